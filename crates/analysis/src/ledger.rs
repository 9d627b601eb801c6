//! What is known of each goal: its best witness, and the roots from which it is not ruled out.

use std::collections::{BTreeMap, BTreeSet};

use floatproof_program::{Call, FunctionId, Goal, Input, Program};
use floatproof_prover::{Lead, Prover};

use crate::{Finding, InternalError, Progress, Settings};

/// No engine aims at a goal once the native run has rejected this many of its witnesses.
const MOST_REJECTIONS: u32 = 4;

/// The state of one goal.
#[derive(Debug, Default)]
pub(crate) struct Account {
    pub finding: Option<Finding>,
    /// The roots that may meet it outside their deputies, callees before their callers. It is
    /// impossible if there is none.
    pub open_roots: Vec<FunctionId>,
    /// How many roots have been closed since the survey.
    pub closed_roots: usize,
    /// The open roots that cannot meet it within the loop bound.
    pub bounded_roots: BTreeSet<FunctionId>,
    /// How many inputs met it in the interpreter but not natively.
    pub rejections: u32,
}

impl Account {
    /// Whether it has neither a witness nor a proof.
    pub fn is_open(&self) -> bool {
        self.finding.is_none() && !self.open_roots.is_empty()
    }

    /// Whether a proof is still conceivable.
    pub fn wants_proof(&self) -> bool {
        self.is_open() && self.rejections == 0
    }

    /// Whether a witness, ordinary or not, would be an improvement.
    pub fn wants_witness(&self, ordinary: bool) -> bool {
        self.rejections < MOST_REJECTIONS
            && self.finding.as_ref().is_none_or(|known| ordinary && !known.input.is_ordinary())
    }
}

/// The state of all goals.
pub(crate) struct Ledger {
    pub accounts: BTreeMap<Goal, Account>,
    /// The roots that are worked on, callees before their callers.
    pub roots: Vec<FunctionId>,
    /// For each of them, the entries for which the prover may list what it meets inside them.
    pub deputies: BTreeMap<FunctionId, BTreeSet<FunctionId>>,
    /// Places where proofs failed, that search has not been told of yet.
    pub leads: BTreeMap<FunctionId, Vec<Lead>>,
    pub errors: Vec<InternalError<Goal>>,
    /// How many goals have been decided, or have got a better witness, since the survey.
    pub gains: u64,
}

impl Ledger {
    /// What the survey says of `goals`.
    pub fn new(
        program: &Program,
        prover: &Prover,
        entries: &[FunctionId],
        goals: &BTreeSet<Goal>,
        settings: &Settings,
    ) -> Self {
        // Callbacks and handlers are roots too, and belong to every share.
        let is_own = |root: &&FunctionId| {
            !entries.contains(root)
                || settings.share.as_ref().is_none_or(|share| share.contains(root))
        };
        let own = prover.roots().keys().filter(is_own);
        let mut deputies: BTreeMap<FunctionId, BTreeSet<FunctionId>> =
            own.map(|&root| (root, prover.deputies(root))).collect();
        // The deputies of a share's entries are worked on too. Theirs are among them already.
        for deputy in BTreeSet::from_iter(deputies.values().flatten().copied()) {
            deputies.entry(deputy).or_insert_with(|| prover.deputies(deputy));
        }
        let mut roots: Vec<FunctionId> = deputies.keys().copied().collect();
        // A caller reaches more functions than its callees do.
        roots.sort_by_cached_key(|&root| program.reach([root]).functions.len());
        let mut accounts: BTreeMap<Goal, Account> =
            goals.iter().map(|&goal| (goal, Account::default())).collect();
        for &root in &roots {
            for goal in prover.open_goals(root) {
                if let Some(account) = accounts.get_mut(&goal) {
                    account.open_roots.push(root);
                }
            }
        }
        Self { accounts, roots, deputies, leads: BTreeMap::new(), errors: Vec::new(), gains: 0 }
    }

    /// Notes a proof that no run from `root` meets `goal`.
    pub fn close(&mut self, root: FunctionId, goal: Goal) {
        let Some(account) =
            self.accounts.get_mut(&goal).filter(|account| account.open_roots.contains(&root))
        else {
            return;
        };
        if account.finding.is_some() {
            return;
        }
        account.open_roots.retain(|&open| open != root);
        account.closed_roots += 1;
        self.gains += u64::from(account.open_roots.is_empty());
    }

    /// Notes that no run from `root` meets `goal` within the loop bound.
    pub fn bound(&mut self, root: FunctionId, goal: Goal) {
        if let Some(account) = self.accounts.get_mut(&goal) {
            account.bounded_roots.insert(root);
        }
    }

    /// Notes that `input` met `goal` in the interpreter, which overrules any proof.
    pub fn met(&mut self, goal: Goal, input: &Input) {
        let Some(account) = self.accounts.get_mut(&goal) else { return };
        let allows_it = |call: &Call| {
            self.deputies.get(&call.function).is_none_or(|deputies| {
                account
                    .open_roots
                    .iter()
                    .any(|open| *open == call.function || deputies.contains(open))
            })
        };
        if let Some(last) = input.calls.last()
            && !input.calls.iter().any(allows_it)
        {
            account.open_roots.push(last.function);
            self.errors.push(InternalError::RefutedProof(goal));
        }
    }

    /// Notes a confirmed witness, in place of any earlier one.
    pub fn accept(&mut self, goal: Goal, finding: Finding) {
        self.accounts.entry(goal).and_modify(|account| account.finding = Some(finding));
        self.gains += 1;
    }

    /// Notes that the native program did not do what the interpreter did.
    pub fn reject(&mut self, goal: Goal) {
        self.accounts.entry(goal).and_modify(|account| account.rejections += 1);
    }

    /// For each root, the goals that proofs should be tried on next and that `accepts` takes.
    ///
    /// A goal is safe only when all its roots are closed, so it is tried at the first alone. Each
    /// success there allows one more at a time.
    pub fn frontier(
        &self,
        accepts: impl Fn(FunctionId, Goal) -> bool,
    ) -> Vec<(FunctionId, BTreeSet<Goal>)> {
        let mut frontier: BTreeMap<FunctionId, BTreeSet<Goal>> = BTreeMap::new();
        for (&goal, account) in self.accounts.iter().filter(|(_, account)| account.wants_proof()) {
            let next = account.open_roots.iter().take(account.closed_roots + 1);
            for &root in next.take_while(|&&root| accepts(root, goal)) {
                frontier.entry(root).or_default().insert(goal);
            }
        }
        frontier.into_iter().collect()
    }

    pub fn open_count(&self) -> usize {
        self.accounts.values().filter(|account| account.is_open()).count()
    }

    /// The counts after a round of the engine with this name.
    pub fn progress(&self, after: &'static str) -> Progress {
        let raising = self.accounts.values().filter(|account| account.finding.is_some()).count();
        let checks = self.accounts.len();
        let count_sites = |counts: fn(&Account) -> bool| {
            let goals = self.accounts.iter().filter(|(_, account)| counts(account));
            let mut sites: Vec<_> = goals
                .filter_map(|(goal, _)| match goal {
                    Goal::Raise(check) => Some(check.site),
                    Goal::Pass(..) => None,
                })
                .collect();
            sites.dedup();
            sites.len()
        };
        let (sites, open_sites) = (count_sites(|_| true), count_sites(Account::is_open));
        Progress {
            checks,
            raising,
            safe: checks - raising - self.open_count(),
            sites,
            open_sites,
            after: Some(after),
        }
    }
}
