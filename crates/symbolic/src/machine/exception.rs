//! The conditions under which a site raises each kind.

use floatproof_program::{Kind, Kinds, SiteId};
use floatproof_solver::Term;
use smallvec::SmallVec;

use super::{Event, Machine, Step};

/// When a goal is met. The last two terms differ only where the standards leave that open.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Condition {
    /// Follows from the next, and is simpler.
    pub rough: Term,
    /// It is met only if this holds.
    pub necessary: Term,
    /// It is met if this holds. For the kinds that end no run, that need only be likely.
    pub sufficient: Term,
}

impl Condition {
    pub fn exactly(term: Term) -> Self {
        Self { rough: term, necessary: term, sufficient: term }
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
    pub(super) fn wanted(kinds: Kinds) -> Self {
        Self { kinds, ..Self::default() }
    }

    pub(super) fn add(&mut self, kind: Kind, exactly: Term) {
        self.add_between(kind, exactly, exactly);
    }

    pub(super) fn add_between(&mut self, kind: Kind, necessary: Term, sufficient: Term) {
        if self.kinds.contains(kind) {
            self.conditions.push((kind, Condition { rough: necessary, necessary, sufficient }));
        }
    }

    /// Notes a simpler condition that is necessary for a kind which has been added.
    pub(super) fn add_rough(&mut self, kind: Kind, rough: Term) {
        let own = self.conditions.iter_mut().filter(|(own, _)| *own == kind);
        own.for_each(|(_, condition)| condition.rough = rough);
    }
}

impl Machine<'_> {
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
}
