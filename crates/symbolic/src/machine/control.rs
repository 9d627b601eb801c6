//! Jumps, and the turns of loops.

use floatproof_program::{BlockId, Edge, Kind, Stop, Terminator, Type};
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
        if turns.general {
            return Err(Event::End);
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
        self.generalise(header, found);
        Ok(())
    }

    /// Forgets all that a turn can change. The state then includes the start of every later turn,
    /// so a path that comes round again adds nothing.
    fn generalise(&mut self, header: BlockId, found: &Loop) {
        self.frame().turns_of(header).general = true;
        self.state.general = true;
        let mut loses_pointer = false;
        for &id in &self.frame().body.blocks[header].parameters {
            let ty = self.type_of(id);
            loses_pointer |= ty == Type::Pointer;
            let value = self.undefined(ty);
            self.frame().set(id, value);
        }
        if found.writes || loses_pointer {
            self.forget_memory();
        }
    }
}
