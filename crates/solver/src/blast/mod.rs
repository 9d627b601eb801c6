//! Bit-blasting to CaDiCaL, which makes the solver complete.
//!
//! A costly operation starts as an unknown inside its range, and gets its circuit only once a SAT
//! model has given it a wrong result. That only ever allows too much, so "unsatisfiable" is final.
//! This is counterexample-guided abstraction refinement.
//! A math function has no circuit; it is narrowed by lemmas from its enclosure.

mod circuit;
mod encode;
mod float;
mod round;
mod word;

use std::sync::Arc;

use cadical_sys::{CaDiCal, Status, Terminator};
use floatproof_float::Float;
use floatproof_range::{FloatSet, IntSet};

use self::circuit::{Circuit, Lit, Signals};
use self::encode::read;
use self::word::Word;
use crate::answer::{Answer, Reason};
use crate::limits::{Interrupt, Meter};
use crate::propagate::{Domain, Domains};
use crate::search::Tape;
use crate::term::{BitOp, MathCall, Op, Term, TermMap, Terms};
use crate::value::{Sort, mask};
use crate::worker::{Shared, Worker};

const STEPS_PER_GATE: u64 = 50;
const STEPS_PER_TICK: u64 = 4;

impl Terminator for Interrupt {
    fn terminated(&mut self) -> bool {
        self.reason().is_some()
    }
}

pub(crate) struct Blaster<'a> {
    shared: &'a Shared<'a>,
    terms: &'a Terms,
    bounds: Arc<Domains>,
    circuit: Circuit,
    words: TermMap<Word>,
    /// The terms without a word yet; the next is last.
    unseen: Vec<Term>,
    /// The operations whose results are still unknowns.
    postponed: Vec<Term>,
    /// Those of them that are to get their circuits before the next SAT call.
    due: Vec<Term>,
    sat: CaDiCal,
    tape: Tape<'a>,
    /// Whether some lemma holds for this machine's math library only.
    depends_on_library: bool,
}

impl Worker for Blaster<'_> {
    fn run(&mut self, meter: &mut Meter) -> Option<Answer> {
        self.adopt_bounds();
        while !meter.must_pause() {
            let size = self.circuit.size();
            if size > self.shared.options.most_gates {
                return Some(Answer::Unknown(Reason::GaveUp));
            } else if let Some(term) = self.unseen.pop() {
                self.introduce(term);
            } else if let Some(term) = self.due.pop() {
                self.refine(term);
                meter.statistics.refinements += 1;
            } else if let Some(answer) = self.solve(meter) {
                return Some(answer);
            }
            self.circuit.take_clauses().into_iter().for_each(|lit| self.sat.add(lit));
            let gates = (self.circuit.size() - size) as u64;
            meter.statistics.gates += gates;
            meter.spend(20 + gates * STEPS_PER_GATE);
        }
        None
    }
}

impl<'a> Blaster<'a> {
    pub fn new(shared: &'a Shared<'a>) -> Blaster<'a> {
        let terms = &shared.problem.terms;
        let mut sat = CaDiCal::new();
        // These passes would be repeated, uncounted, at the start of every turn.
        sat.set("lucky", 0);
        Blaster {
            shared,
            terms,
            bounds: shared.bounds(),
            circuit: Circuit::new(),
            words: TermMap::new(terms, |_| Word::new()),
            unseen: terms.all().rev().collect(),
            postponed: Vec::new(),
            due: Vec::new(),
            sat,
            tape: Tape::new(shared.problem),
            depends_on_library: false,
        }
    }

    /// Passes on what labelling has ruled out since the last turn.
    fn adopt_bounds(&mut self) {
        let earlier = std::mem::replace(&mut self.bounds, self.shared.bounds());
        for &variable in &self.shared.problem.variables {
            if !self.words[variable].is_empty() && earlier[variable] != self.bounds[variable] {
                self.circuit.confine(&self.words[variable], &self.bounds[variable], true);
            }
        }
    }

    /// The assertions need no clauses of their own: their ranges hold only `true`.
    fn introduce(&mut self, term: Term) {
        let costly = matches!(
            self.terms.op(term),
            Op::Arithmetic(_)
                | Op::Sqrt
                | Op::Fma
                | Op::Remainder
                | Op::Math(_)
                | Op::Bits(BitOp::Mul | BitOp::UnsignedDiv | BitOp::UnsignedRem)
        );
        let word = if costly {
            self.postponed.push(term);
            self.circuit.unknown(self.terms.sort(term))
        } else {
            self.circuit.operation(self.terms, &self.words, term, &self.bounds[term])
        };
        self.words[term] =
            self.circuit.confine(&word, &self.bounds[term], costly || self.terms.is_variable(term));
    }

    fn refine(&mut self, term: Term) {
        let exact = self.circuit.operation(self.terms, &self.words, term, &self.bounds[term]);
        exact
            .into_iter()
            .zip(&self.words[term])
            .for_each(|(exact, &unknown)| self.circuit.require_same(exact, unknown));
    }

    fn solve(&mut self, meter: &mut Meter) -> Option<Answer> {
        self.circuit.take_clauses().into_iter().for_each(|lit| self.sat.add(lit));
        let counters =
            |sat: &CaDiCal| ["ticks", "conflicts"].map(|name| sat.get_statistic_value(name) as u64);
        let before = counters(&self.sat);
        self.sat.connect_terminator(meter.interrupt.clone());
        self.sat.limit(
            "ticks",
            (meter.remaining() / STEPS_PER_TICK).clamp(self.circuit.size() as u64, i32::MAX as u64)
                as i32,
        );
        let status = self.sat.solve();
        let after = counters(&self.sat);
        meter.spend((after[0] - before[0]) * STEPS_PER_TICK + 5 * self.circuit.size() as u64);
        meter.statistics.conflicts += after[1] - before[1];
        meter.poll();
        match status {
            Status::SATISFIABLE => {
                let signals = self.circuit.simulate(|variable| self.sat.val(variable) > 0);
                self.judge(&signals)
            }
            Status::UNSATISFIABLE if self.depends_on_library => {
                Some(Answer::Unknown(Reason::MathLibrary))
            }
            Status::UNSATISFIABLE => Some(Answer::Unsat),
            Status::UNKNOWN => None,
        }
    }

    /// Accepts a SAT model whose variables satisfy the assertions, or else rules out its wrong results.
    fn judge(&mut self, signals: &Signals) -> Option<Answer> {
        let (problem, terms) = (self.shared.problem, self.terms);
        let values = TermMap::new(terms, |term| read(signals, terms.sort(term), &self.words[term]));
        problem.variables.iter().for_each(|&variable| self.tape.set(variable, values[variable]));
        self.tape.evaluate_all();
        if problem.assertions.iter().all(|&assertion| self.tape.truth(assertion)) {
            return Some(Answer::Sat(self.tape.model()));
        }
        let mut all_right = true;
        for term in std::mem::take(&mut self.postponed) {
            let Some(right) = terms.compute_from(term, |arg| values[arg]) else {
                return Some(Answer::Unknown(Reason::MathLibrary));
            };
            let right = Domain::singleton(terms.sort(term), right);
            all_right &= right.contains(values[term]);
            match terms.op(term) {
                _ if right.contains(values[term]) => {}
                Op::Math(call) => self.add_lemma(term, call, &values, &right),
                _ => {
                    self.due.push(term);
                    continue;
                }
            }
            self.postponed.push(term);
        }
        // With every operation right, the circuits and evaluation disagree: the final check will report it.
        all_right.then(|| Answer::Sat(self.tape.model()))
    }

    /// Finds a wide box around the operands whose enclosure excludes the wrong result, or else settles for the host's `right` one.
    fn add_lemma(&mut self, term: Term, call: MathCall, values: &TermMap<u128>, right: &Domain) {
        let (terms, args) = (self.terms, self.terms.args(term));
        let boxed = |loose: u32| {
            args.iter().map(move |&arg| neighbourhood(terms.sort(arg), values[arg], loose))
        };
        let excluding = |loose| {
            Some((loose, call.enclosure(boxed(loose))))
                .filter(|(_, enclosure)| !enclosure.contains(values[term]))
        };
        let (loose, enclosure) = (0..call.format.width())
            .rev()
            .step_by(2)
            .chain([0])
            .find_map(excluding)
            .unwrap_or_else(|| {
                self.depends_on_library |= !call.is_determined();
                (0, *right)
            });
        let mut clause: Vec<Lit> = args
            .iter()
            .zip(boxed(loose))
            .map(|(&arg, part)| !self.circuit.lies_in(&self.words[arg], &part))
            .collect();
        // Intervals alone may still admit the wrong result, if only the enclosure's grain or known bits exclude it.
        let wrong = self
            .circuit
            .lies_in(&self.words[term], &Domain::singleton(self.terms.sort(term), values[term]));
        let inside = self.circuit.lies_in(&self.words[term], &enclosure);
        clause.push(self.circuit.and(inside, !wrong));
        self.circuit.require(&clause);
    }
}

/// The values whose encodings differ from `bits` in the `loose` lowest bits at most, sign aside. NaN stays alone.
fn neighbourhood(sort: Sort, bits: u128, loose: u32) -> Domain {
    let free = mask(loose.min(sort.width() - 1));
    match sort {
        Sort::Float(format) if !Float::from_bits(format, bits).is_nan() => {
            let [a, b] =
                [bits & !free, bits | free].map(|end| Float::from_bits(format, end).ordinal());
            FloatSet::from_ordinals(format, a.min(b), a.max(b)).into()
        }
        Sort::Bits(width) => IntSet::unsigned(width, bits & !free, bits | free).into(),
        _ => Domain::singleton(sort, bits),
    }
}
