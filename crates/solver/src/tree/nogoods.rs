//! Learnt combinations of Boolean values that no solution has.

use rustc_hash::FxHashMap;

use crate::limits::Meter;
use crate::propagate::{Cause, Conflict, Propagator};
use crate::term::Term;

/// Long combinations seldom recur.
const MAX_LENGTH: usize = 12;
const MAX_COUNT: usize = 4096;

type Literal = (Term, bool);

#[derive(Default)]
pub(super) struct Nogoods {
    all: Vec<Vec<Literal>>,
    containing: FxHashMap<Literal, Vec<usize>>,
}

impl Nogoods {
    /// Says whether the combination was worth keeping.
    pub fn add(&mut self, nogood: Vec<Literal>) -> bool {
        if nogood.len() > MAX_LENGTH {
            return false;
        }
        if self.all.len() == MAX_COUNT {
            *self = Nogoods::default();
        }
        nogood
            .iter()
            .for_each(|&literal| self.containing.entry(literal).or_default().push(self.all.len()));
        self.all.push(nogood);
        true
    }

    /// Where all but one literal of a nogood have come true, makes the last one false.
    pub fn enforce(
        &self,
        propagator: &mut Propagator,
        mark: usize,
        meter: &mut Meter,
    ) -> Result<(), Conflict> {
        if self.all.is_empty() {
            return Ok(());
        }
        let watchers = |term| self.containing.get(&(term, propagator.domains[term].truth()?));
        let touched: Vec<usize> =
            propagator.narrowed_since(mark).filter_map(watchers).flatten().copied().collect();
        meter.spend(2 * touched.len() as u64);
        for nogood in touched.into_iter().map(|index| &self.all[index]) {
            let holds =
                |&&(term, truth): &&Literal| propagator.domains[term].truth() == Some(truth);
            let cause = nogood
                .iter()
                .filter(holds)
                .fold(Cause::NONE, |cause, literal| cause | propagator.causes[literal.0]);
            let mut open = nogood.iter().filter(|literal| !holds(literal));
            match (open.next(), open.next()) {
                (None, _) => return Err(cause),
                (Some(&(term, truth)), None) => {
                    propagator.restrict(term, &(!truth).into(), cause)?
                }
                _ => {}
            }
        }
        Ok(())
    }
}
