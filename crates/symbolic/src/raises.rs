//! The conditions under which a site raises each kind.

use floatproof_program::{Kind, Kinds};
use floatproof_solver::Term;
use smallvec::SmallVec;

/// When a goal is met. The last two terms differ only where the standards leave that open.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Condition {
    /// A simpler condition that `necessary` implies.
    pub relaxed: Term,
    /// It is met only if this holds.
    pub necessary: Term,
    /// It is met if this holds. For the kinds that end no run, that need only be likely.
    pub sufficient: Term,
}

impl Condition {
    pub fn exactly(term: Term) -> Self {
        Self { relaxed: term, necessary: term, sufficient: term }
    }
}

/// What one execution of a site may raise.
#[derive(Clone, Debug, Default)]
pub(crate) struct Raises {
    /// The kinds that are checked there.
    pub kinds: Kinds,
    /// A kind that is not listed is not raised.
    pub conditions: SmallVec<[(Kind, Condition); 4]>,
    /// Suffices for one of overflow and divide-by-zero, and propagates better than the two.
    pub infinite: Option<Term>,
    /// Whether the run ends there in any case.
    pub ends: bool,
}

impl Raises {
    pub fn wanted(kinds: Kinds) -> Self {
        Self { kinds, ..Self::default() }
    }

    pub fn add(&mut self, kind: Kind, exactly: Term) {
        self.add_between(kind, exactly, exactly);
    }

    pub fn add_between(&mut self, kind: Kind, necessary: Term, sufficient: Term) {
        if self.kinds.contains(kind) {
            self.conditions.push((kind, Condition { relaxed: necessary, necessary, sufficient }));
        }
    }

    /// Lets a kind be raised for any operands. What suffices for it stays as it is.
    pub fn allow(&mut self, kind: Kind, always: Term, never: Term) {
        match self.conditions.iter_mut().find(|(own, _)| *own == kind) {
            Some((_, condition)) => (condition.relaxed, condition.necessary) = (always, always),
            None => self.add_between(kind, always, never),
        }
    }

    /// Notes a simpler condition that is necessary for a kind which has been added.
    pub fn add_relaxed(&mut self, kind: Kind, relaxed: Term) {
        let own = self.conditions.iter_mut().filter(|(own, _)| *own == kind);
        own.for_each(|(_, condition)| condition.relaxed = relaxed);
    }
}
