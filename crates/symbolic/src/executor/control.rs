//! Jumps, the iterations of loops, and exceptions that end a run.

use floatproof_program::{BlockId, Edge, Kind, SiteId, Stop, Terminator, Type};
use floatproof_prover::Set;
use floatproof_range::{FloatSet, IntSet, Piece};
use smallvec::SmallVec;

use super::{Event, Executor, Mode, Step};
use crate::loops::Loop;
use crate::raises::Raises;
use crate::state::Iterations;
use crate::value::Value;

/// Iterations without a choice do not multiply paths, so far more of them are followed.
const FREE_ITERATIONS: u32 = 1 << 14;

impl Executor<'_> {
    /// Keeps the runs that the site does not end.
    pub fn survive(&mut self, site: SiteId, raises: &Raises) -> Step {
        if raises.ends {
            return Err(Event::End);
        }
        let fatal = self.rules.fatal(self.program, site);
        let ends_at = |kind| fatal.contains(kind);
        let infinite =
            raises.infinite.filter(|_| ends_at(Kind::Overflow) && ends_at(Kind::DivideByZero));
        let conditions = raises.conditions.iter().filter(|(kind, _)| ends_at(*kind));
        for ending in infinite.into_iter().chain(conditions.map(|(_, it)| it.sufficient)) {
            let goes_on = self.terms.not(ending);
            self.assume(goes_on)?;
        }
        Ok(())
    }

    pub(super) fn terminate(&mut self, terminator: &Terminator) -> Step {
        let edge = match terminator {
            Terminator::Jump(edge) => edge,
            Terminator::Branch { condition, then, otherwise } => {
                let condition = self.int(*condition)?;
                if self.decide(condition)? { then } else { otherwise }
            }
            Terminator::Switch { value, cases, default } => {
                let value = self.int(*value)?;
                let value = self.vector(value);
                let (width, mut chosen) = (self.terms.sort(value).width(), default);
                for (case, edge) in cases {
                    let case = self.terms.bits(width, *case);
                    let matches = self.terms.equal(value, case);
                    if self.decide(matches)? {
                        chosen = edge;
                        break;
                    }
                }
                chosen
            }
            Terminator::Return(values) => return self.leave(values),
            Terminator::Stop(Stop::Assertion(site)) if !self.in_setup() => {
                let mut raises = Raises::wanted(self.rules.checked(self.program, *site));
                raises.add(Kind::Assert, self.terms.boolean(true));
                raises.ends = true;
                return Err(Event::Site(*site, Box::new(raises)));
            }
            Terminator::Stop(_) => return Err(Event::End),
        };
        self.jump(edge)
    }

    fn jump(&mut self, edge: &Edge) -> Step {
        let arguments: SmallVec<[Value; 8]> =
            edge.arguments.iter().map(|&id| self.get(id)).collect();
        let (explorer, forks, frame) = (self.explorer, self.state.forks, self.frame());
        let from = std::mem::replace(&mut frame.block, edge.target);
        frame.next = 0;
        for (&id, value) in frame.body.blocks[edge.target].parameters.iter().zip(arguments) {
            frame.set(id, value);
        }
        match explorer.loops(frame.function, frame.body).get(&edge.target) {
            Some(found) if found.latches.contains(&from) => self.iterate(edge.target, found)?,
            Some(found) if found.single_entry => {
                *frame.iterations_of(edge.target) = Iterations { forks, ..Iterations::default() }
            }
            _ => {}
        }
        Ok(())
    }

    /// Starts another iteration of a loop.
    fn iterate(&mut self, header: BlockId, found: &Loop) -> Step {
        let (forks, bound) = (self.state.forks, self.bounds.iterations);
        let iterations = self.frame().iterations_of(header);
        if iterations.widened.is_some() {
            return self.widen(header, found);
        }
        iterations.all += 1;
        iterations.chosen += u32::from(std::mem::replace(&mut iterations.forks, forks) != forks);
        if iterations.chosen <= bound && iterations.all <= bound.max(FREE_ITERATIONS) {
            return Ok(());
        } else if !found.single_entry {
            return Err(Event::Unmodelled);
        } else if self.mode == Mode::Witness {
            return Err(Event::BeyondBounds);
        }
        self.widen(header, found)
    }

    /// Widening: havocs all that an iteration can change, and keeps only the signs and classes that
    /// numbers have had. The state then includes every later iteration that starts within those, so
    /// a path that returns to the header within them adds no run and may end. They can grow only a
    /// few times.
    fn widen(&mut self, header: BlockId, found: &Loop) -> Step {
        let parameters = &self.frame().body.blocks[header].parameters;
        let earlier = self.frame().iterations_of(header).widened.take();
        let mut sets = Vec::new();
        for (index, &id) in parameters.iter().enumerate() {
            let value = self.get(id);
            sets.push(self.classes(value, earlier.as_ref().and_then(|sets| sets[index].as_ref())));
        }
        if earlier.is_some_and(|earlier| earlier[..] == sets) {
            return Err(Event::End);
        }
        self.state.widened = true;
        for (&id, set) in parameters.iter().zip(&sets) {
            let value = match set {
                Some(set) => {
                    let (value, constraint) = self.new_member(set);
                    self.assume(constraint)?;
                    value
                }
                None => self.undefined(Type::Pointer),
            };
            self.frame().set(id, value);
        }
        // A top pointer may lead to an object that had not escaped.
        if found.writes || sets.contains(&None) {
            self.havoc_memory();
        }
        self.frame().iterations_of(header).widened = Some(sets.into());
        Ok(())
    }

    /// All numbers with a sign and class that `value` can have, and the `earlier` ones.
    fn classes(&mut self, value: Value, earlier: Option<&Set>) -> Option<Set> {
        Some(match value {
            Value::Float(float) => {
                let range = self.float_range(float.term);
                let pieces: Vec<Piece> = range.pieces().collect();
                let mut set = FloatSet::of_pieces(range.format(), &pieces);
                if float.may_signal && range.has_nan() {
                    set = FloatSet::any_bits(range.format());
                }
                Set::Float(if let Some(Set::Float(earlier)) = earlier {
                    earlier.join(&set)
                } else {
                    set
                })
            }
            Value::Int(term) => {
                let term = self.vector(term);
                let mut range = self.int_range(term);
                if let Some(Set::Int(earlier)) = earlier {
                    range = range.join(earlier);
                }
                let (width, least) =
                    (range.width(), range.signed_bounds().map_or(-1, |(low, _)| low));
                Set::Int(match least {
                    0.. if width > 2 => {
                        IntSet::signed(width, least.min(1), i128::MAX >> (128 - width))
                    }
                    _ => IntSet::full(width),
                })
            }
            Value::Pointer(_) => return None,
        })
    }
}
