//! Shrinks a witness: few calls, short arrays, ordinary numbers, few digits.
//!
//! The method is greedy, as in delta debugging (Zeller and Hildebrandt, "Simplifying and Isolating
//! Failure-Inducing Input", 2002): a change is kept if the run still meets the goal.

pub mod numbers;
mod objects;

use floatproof_float::Float;
use floatproof_program::interpreter::{self, Taint};
use floatproof_program::{FunctionId, Goal, Input};

use numbers::{bisect, shrink_float, shrink_integer};
use objects::{share_objects, without_element};

use crate::compiled::Compiled;
use crate::convert::{to_genes, to_input};
use crate::fitness::{Observation, widest_windows};
use crate::fuzz::{Scale, counts, nearest};
use crate::genome::{Domain, Gene, Locus};
use crate::goals::Judge;
use crate::point::PointId;
use crate::points::Points;
use crate::run::{Ending, Executor, InputField, Instrumentation, MOST_FUEL, Observer, Trial};

/// What the runs for one witness may cost, in fuel: some milliseconds.
const BUDGET: u64 = 10_000_000;
/// An input with up to this many scalars is simplified one by one, and shown whole.
const SMALL_INPUT: usize = 8;
/// How often all steps are tried, since one may make room for another.
const MOST_ROUNDS: usize = 4;

impl Compiled<'_> {
    /// The simplest input that it can find that still meets `goal` in the interpreter: with few
    /// calls, short arrays, ordinary numbers and few digits. It is `input` if there is no other.
    pub fn shrink(&self, goal: Goal, input: &Input) -> Input {
        self.shrink_while(goal, input, None)
    }

    /// The same, among the inputs that `judge` accepts.
    pub fn shrink_while(&self, goal: Goal, input: &Input, judge: Option<Judge<'_>>) -> Input {
        self.with_executor(|executor| shrink(self, executor, goal, input, judge))
            .unwrap_or_else(|| input.clone())
    }
}

/// A simpler input that meets a goal; `None` if compiled code does not meet it with `input`.
fn shrink(
    compiled: &Compiled<'_>,
    executor: &mut Executor,
    goal: Goal,
    input: &Input,
    judge: Option<Judge<'_>>,
) -> Option<Input> {
    let (entry, sequence) = (input.calls.last()?.function, input.calls.len() > 1);
    let mut observer = GoalObserver { points: &compiled.runtime.code.points, goal, is_met: false };
    // A run may go on for ever after an underflow, so it gets no more fuel than the goal needs.
    let (genes, fuel) =
        [MOST_FUEL / 64, MOST_FUEL / 8, MOST_FUEL].into_iter().find_map(|fuel| {
            let (genes, outcome) =
                to_genes(&compiled.runtime, executor, input, sequence, fuel, &mut observer)?;
            (observer.is_met && counts(goal, outcome.ending)).then_some((genes, fuel))
        })?;
    let mut shrinker = Shrinker {
        compiled,
        executor,
        observer,
        entry,
        sequence,
        genes: Vec::new(),
        fuel,
        ending: Ending::Exhausted,
        spent: 0,
        replays: false,
        judge,
    };
    // Compiled code does not know which bits are undefined. So if the simplest input turns out to
    // need such bits, the interpreter has to see each step.
    let mut undefined = None;
    for replays in [false, true] {
        (shrinker.fuel, shrinker.ending, shrinker.spent) = (fuel, Ending::Exhausted, 0);
        (shrinker.genes, shrinker.replays) = (genes.clone(), replays);
        if !shrinker.accepts(&genes) {
            break;
        }
        shrinker.improve();
        let irrelevant = shrinker.irrelevant_loci();
        match shrinker.replay(&shrinker.genes.clone(), shrinker.fuel, &irrelevant) {
            Some((input, marks)) if !marks.contains(Taint::UNDEFINED) => {
                return Some(share_objects(compiled, goal, input, shrinker.fuel));
            }
            replayed => undefined = replayed.map(|(input, _)| input),
        }
    }
    let basis = compiled.replay(input, fuel).taint_at(goal);
    undefined.filter(|_| basis.is_none_or(|marks| marks.contains(Taint::UNDEFINED)))
}

fn is_repetition(gene: &Gene) -> bool {
    gene.locus == Locus::repetitions(gene.locus.call)
}

/// Observes whether one goal is met, and generates the simplest values.
struct GoalObserver<'a> {
    points: &'a Points<'a>,
    goal: Goal,
    is_met: bool,
}

impl Observer for GoalObserver<'_> {
    fn observe(
        &mut self,
        id: PointId,
        observation: &Observation,
        instrumentation: &mut Instrumentation<'_>,
    ) {
        let wanted = instrumentation.tag(id).unwrap_or_else(|| {
            let point = &self.points.all[id];
            let events = point.goals().filter(|&(_, goal)| goal == self.goal);
            let wanted = events.fold(0, |all, (event, _)| all | 1 << event);
            instrumentation.set_tag(id, wanted.into());
            instrumentation.set_windows(id, widest_windows(point, wanted));
            wanted.into()
        });
        self.is_met |= u32::from(observation.events) & wanted != 0;
    }

    fn generate(&mut self, locus: Locus, domain: Domain, _: InputField, _: &[Gene]) -> u128 {
        u128::from(matches!(domain, Domain::Pointer { .. }) && locus.is_argument())
    }
}

struct Shrinker<'a> {
    compiled: &'a Compiled<'a>,
    executor: &'a mut Executor,
    observer: GoalObserver<'a>,
    entry: FunctionId,
    sequence: bool,
    /// The simplest input so far, with the fuel and the ending of its run.
    genes: Vec<Gene>,
    fuel: u64,
    ending: Ending,
    spent: u64,
    /// Whether each step has to be defined in the interpreter.
    replays: bool,
    judge: Option<Judge<'a>>,
}

impl Shrinker<'_> {
    fn trial<'g>(&self, genes: &'g [Gene], fuel: u64) -> Trial<'g> {
        Trial { entry: self.entry, sequence: self.sequence, genes, fuel }
    }

    /// The input of some genes, and what it rests on in meeting the goal.
    fn replay(&mut self, genes: &[Gene], fuel: u64, omitted: &[Locus]) -> Option<(Input, Taint)> {
        let trial = self.trial(genes, fuel);
        let input = to_input(&self.compiled.runtime, self.executor, trial, omitted);
        let run = self.compiled.replay(&input, fuel);
        self.spent += 10 * run.steps;
        let marks = run.taint_at(self.observer.goal)?;
        (run.ending != interpreter::Ending::BrokenAssumption).then_some((input, marks))
    }

    /// Takes these genes if their run meets the goal, uses no more genes, and ends no worse.
    fn accepts(&mut self, genes: &[Gene]) -> bool {
        if self.spent > BUDGET {
            return false;
        }
        let more = if self.ending == Ending::Exhausted { 0 } else { self.fuel + 5_000 };
        let trial = self.trial(genes, MOST_FUEL.min(self.fuel + more));
        self.observer.is_met = false;
        let outcome = self.executor.run(&self.compiled.runtime, trial, &mut self.observer, None);
        self.spent += outcome.cost;
        let badness = |ending| match ending {
            Ending::Finished => 0,
            Ending::Exception => 1,
            _ => 2,
        };
        let is_good = self.observer.is_met
            && counts(self.observer.goal, outcome.ending)
            && badness(outcome.ending) <= badness(self.ending)
            && self.executor.used().len() <= self.genes.len();
        if !is_good {
            return false;
        }
        let used = self.executor.used().to_vec();
        if self.replays
            && self
                .replay(&used, trial.fuel, &[])
                .is_none_or(|(_, it)| it.contains(Taint::UNDEFINED))
        {
            return false;
        }
        if let Some(judge) = self.judge {
            let trial = self.trial(&used, trial.fuel);
            let judgement = judge(&to_input(&self.compiled.runtime, self.executor, trial, &[]));
            self.spent += outcome.cost + 10 * judgement.steps;
            if !judgement.is_accepted {
                return false;
            }
        }
        // One unit to spare, so that the final run does not exhaust its fuel.
        let fuel = if outcome.ending == Ending::Exhausted { trial.fuel } else { outcome.fuel + 1 };
        (self.genes, self.fuel, self.ending) = (used, fuel, outcome.ending);
        true
    }

    fn accepts_change(&mut self, change: impl Fn(&Gene) -> Option<u128>) -> bool {
        let changed =
            self.genes.iter().map(|gene| Gene { bits: change(gene).unwrap_or(gene.bits), ..*gene });
        let changed: Vec<Gene> = changed.collect();
        changed != self.genes && self.accepts(&changed)
    }

    fn improve(&mut self) {
        for _ in 0..MOST_ROUNDS {
            let before = self.genes.clone();
            // Simpler calls may need some more repetitions, so those are settled last.
            let padded =
                |gene: &Gene| (gene.bits > 0 && is_repetition(gene)).then(|| gene.bits * 3 / 2 + 8);
            self.accepts_change(padded);
            self.drop_calls();
            self.drop_elements();
            if self.genes.len() > SMALL_INPUT {
                self.flatten();
            }
            self.shrink_each();
            let repetitions: Vec<Gene> = self.genes.iter().copied().filter(is_repetition).collect();
            // They get a budget of their own, so that the padding is always taken back.
            let spent = std::mem::take(&mut self.spent);
            repetitions.into_iter().for_each(|gene| self.shrink(gene, &[gene.locus]));
            self.spent += spent;
            if self.genes == before || self.genes.len() == 1 {
                return;
            }
        }
    }

    /// Makes one gene after another simpler.
    fn shrink_each(&mut self) {
        let mut index = 0;
        while let Some(&gene) = self.genes.get(index).filter(|_| self.spent <= BUDGET) {
            // Values that are equal may have to stay so.
            let is_equal = |it: &Gene| it.domain == gene.domain && it.bits == gene.bits;
            let equals: Vec<Locus> =
                self.genes.iter().filter(|it| is_equal(it)).map(|it| it.locus).collect();
            self.spent += self.genes.len() as u64;
            if (2..=64).contains(&equals.len())
                && equals[0] == gene.locus
                && matches!(gene.domain, Domain::Float(_) | Domain::Int(..))
            {
                self.shrink(gene, &equals);
            }
            if let Some(&gene) = self.genes.get(index).filter(|it| !is_repetition(it)) {
                self.shrink(gene, &[gene.locus]);
            }
            index += 1;
        }
    }

    /// The zeros in a large input that do not matter: 1 and -1 meet the goal too.
    fn irrelevant_loci(&mut self) -> Vec<Locus> {
        let (genes, fuel, ending) = (self.genes.clone(), self.fuel, self.ending);
        let zeros = genes.iter().filter(|gene| gene.bits == 0 && genes.len() > SMALL_INPUT);
        let mut is_irrelevant = |gene: &Gene, sign: i8| {
            let bits = match gene.domain {
                Domain::Float(format) => nearest(format, sign.into()).to_memory(),
                Domain::Int(..) => Scale::new(gene.domain, false).bits(sign.into()),
                _ => return false,
            };
            let is_irrelevant =
                bits == 0 || self.accepts_change(|it| (it.locus == gene.locus).then_some(bits));
            (self.genes, self.fuel, self.ending) = (genes.clone(), fuel, ending);
            is_irrelevant
        };
        zeros
            .filter(|gene| is_irrelevant(gene, 1) && is_irrelevant(gene, -1))
            .map(|gene| gene.locus)
            .collect()
    }

    fn drop_calls(&mut self) {
        let earlier = self.genes.iter().find(|gene| gene.locus == Locus::EARLIER_CALLS);
        for dropped in (1..=earlier.map_or(0, |gene| gene.bits as u16)).rev() {
            let kept =
                self.genes.iter().filter(|gene| gene.locus.call != dropped).map(|&gene| match gene
                    .locus
                {
                    Locus::EARLIER_CALLS => Gene { bits: gene.bits.saturating_sub(1), ..gene },
                    Locus { call, .. } if call > dropped && call != Locus::SHARED => {
                        Gene { locus: Locus { call: call - 1, ..gene.locus }, ..gene }
                    }
                    _ => gene,
                });
            self.accepts(&kept.collect::<Vec<_>>());
        }
    }

    /// Takes elements out of the arrays whose length an integer seems to give.
    fn drop_elements(&mut self) {
        let is_length = |gene: &&Gene| matches!(gene.domain, Domain::Int(..)) && gene.bits > 1;
        let lengths: Vec<Gene> = self.genes.iter().filter(is_length).take(8).copied().collect();
        for length in lengths {
            for element in (0..length.bits.min(self.genes.len() as u128) as u32).rev() {
                self.spent += 10 * self.genes.len() as u64;
                match without_element(&self.genes, length.locus, element) {
                    Some(genes) if self.spent <= BUDGET => self.accepts(&genes),
                    _ => break,
                };
            }
        }
    }

    /// Sets long stretches of floats to zero or one in one step.
    fn flatten(&mut self) {
        let mut length = self.genes.len();
        while length > 3 {
            for start in (0..self.genes.len()).step_by(length) {
                for value in [0.0, 1.0] {
                    let mut genes = self.genes.clone();
                    for gene in
                        genes.iter_mut().skip(start).take(length).filter(|gene| gene.bits != 0)
                    {
                        if let Domain::Float(format) = gene.domain {
                            gene.bits = nearest(format, value).to_memory();
                        }
                    }
                    if genes == self.genes || self.accepts(&genes) {
                        break;
                    }
                }
            }
            length /= 4;
        }
    }

    /// Gives the genes at some loci, which are equal to `gene`, a simpler value.
    fn shrink(&mut self, gene: Gene, loci: &[Locus]) {
        let mut accepts = |bits| self.accepts_change(|it| loci.contains(&it.locus).then_some(bits));
        match gene.domain {
            Domain::Float(format) => {
                let value = Float::from_memory(format, gene.bits);
                shrink_float(value, &mut |value| accepts(value.to_memory()));
            }
            Domain::Count(_) => {
                if gene.bits > 0 && !accepts(0) {
                    bisect(0, gene.bits as i128, &mut |count| accepts(count as u128));
                }
            }
            Domain::Int(..) => {
                let scale = Scale::new(gene.domain, false);
                shrink_integer(scale.position(gene.bits), &mut |number| {
                    (scale.low..=scale.high).contains(&number) && accepts(scale.bits(number))
                });
            }
            // Prefers null inside an object, where it ends a chain, and non-null for an argument.
            Domain::Pointer { nullable } if nullable => {
                accepts(gene.locus.is_argument().into());
            }
            Domain::Pointer { .. } | Domain::Entry => {}
        }
    }
}
