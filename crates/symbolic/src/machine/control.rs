//! Jumps, and the turns of loops.

use floatproof_program::{BlockId, Edge, Kind, Stop, Terminator, Type};
use floatproof_prover::Set;
use floatproof_range::{FloatSet, IntSet, Piece};
use smallvec::SmallVec;

use super::{Event, Machine, Mode, Raises, Step};
use crate::loops::Loop;
use crate::state::Turns;
use crate::value::Value;

/// Turns without a choice do not multiply paths, so far more of them are followed.
const FREE_TURNS: u32 = 1 << 14;

impl Machine<'_> {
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
        self.follow(edge)
    }

    fn follow(&mut self, edge: &Edge) -> Step {
        let arguments: SmallVec<[Value; 8]> =
            edge.arguments.iter().map(|&id| self.get(id)).collect();
        let (explorer, forks, frame) = (self.explorer, self.state.forks, self.frame());
        let from = std::mem::replace(&mut frame.block, edge.target);
        frame.next = 0;
        for (&id, value) in frame.body.blocks[edge.target].parameters.iter().zip(arguments) {
            frame.set(id, value);
        }
        match explorer.loops(frame.function, frame.body).get(&edge.target) {
            Some(found) if found.latches.contains(&from) => self.turn(edge.target, found)?,
            Some(found) if found.single_entry => {
                *frame.turns_of(edge.target) = Turns { forks, ..Turns::default() }
            }
            _ => {}
        }
        Ok(())
    }

    /// Starts another turn of a loop.
    fn turn(&mut self, header: BlockId, found: &Loop) -> Step {
        let (forks, bound) = (self.state.forks, self.bounds.turns);
        let turns = self.frame().turns_of(header);
        if turns.general.is_some() {
            return self.generalise(header, found);
        }
        turns.all += 1;
        turns.chosen += u32::from(std::mem::replace(&mut turns.forks, forks) != forks);
        if turns.chosen <= bound && turns.all <= bound.max(FREE_TURNS) {
            return Ok(());
        } else if !found.single_entry {
            return Err(Event::Stuck);
        } else if self.mode == Mode::Witness {
            return Err(Event::Cut);
        }
        self.generalise(header, found)
    }

    /// Forgets all that a turn can change, but for the signs and classes that numbers have had.
    /// The state then includes every later turn that starts within those, so a path that comes
    /// round within them adds nothing. They can only grow a few times.
    fn generalise(&mut self, header: BlockId, found: &Loop) -> Step {
        let parameters = &self.frame().body.blocks[header].parameters;
        let earlier = self.frame().turns_of(header).general.take();
        let mut sets = Vec::new();
        for (index, &id) in parameters.iter().enumerate() {
            let value = self.get(id);
            sets.push(self.classes(value, earlier.as_ref().and_then(|sets| sets[index].as_ref())));
        }
        if earlier.is_some_and(|earlier| earlier[..] == sets) {
            return Err(Event::End);
        }
        self.state.general = true;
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
        // A pointer that is lost may lead to an object that had not escaped.
        if found.writes || sets.contains(&None) {
            self.forget_memory();
        }
        self.frame().turns_of(header).general = Some(sets.into());
        Ok(())
    }

    /// All numbers with a sign and class that `value` can have, and the `earlier` ones.
    fn classes(&mut self, value: Value, earlier: Option<&Set>) -> Option<Set> {
        Some(match value {
            Value::Float(real) => {
                let range = self.floats(real.term);
                let pieces: Vec<Piece> = range.pieces().collect();
                let mut set = FloatSet::of_pieces(range.format(), &pieces);
                if real.may_signal && range.has_nan() {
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
                let mut range = self.integers(term);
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
