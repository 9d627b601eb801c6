//! Runs the engines in turns that grow longer, on one thread or several, with the ranges that they share.

use rand::SeedableRng;

use crate::answer::{Answer, Reason};
use crate::blast::Blaster;
use crate::limits::Meter;
use crate::model::Model;
use crate::options::{Engine, Options, Order};
use crate::problem::Problem;
use crate::propagate::Propagator;
use crate::search::Search;
use crate::statistics::Statistics;
use crate::tree::{Diver, Tree};
use crate::worker::{Random, Shared, Worker};

/// Threads start only once one thread has spent this many steps.
const STEPS_BEFORE_THREADS: u64 = 1_000_000;
/// Further threads would only repeat the random searches, each with its own copy of the ranges.
const MAX_THREADS: usize = 64;
/// The SAT solver is costly to start, so it gets no turn shorter than this.
const SHORTEST_SAT_TURN: u64 = 100_000;
/// From turns of this length on, only those of bit-blasting grow, since it decides most long queries.
const LONG_TURN: u64 = 50_000_000;
/// A query with at most so many terms, and so many gates built for them, is within reach of the SAT solver.
const SMALL_QUERY: usize = 500;
const SMALL_CIRCUIT: u64 = 60_000;
/// Once turns are this long, the other engines seldom decide such a query.
const SAT_PREFERRED_TURN: u64 = 500_000;
/// From then on, the SAT solver's turns are this many times as long.
const SMALL_CIRCUIT_SHARE: u64 = 8;

/// A kind of worker. An engine may have several.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Search,
    StagedSearch,
    Tree,
    Dive,
    Blast,
}

impl Role {
    fn engine(self) -> Engine {
        match self {
            Role::Search | Role::StagedSearch => Engine::Search,
            Role::Tree | Role::Dive => Engine::Labelling,
            Role::Blast => Engine::BitBlasting,
        }
    }

    /// The counter of the queries that its engine has decided.
    fn answers(self, statistics: &mut Statistics) -> &mut u64 {
        match self.engine() {
            Engine::Search => &mut statistics.search_answers,
            Engine::Labelling => &mut statistics.labelling_answers,
            Engine::BitBlasting => &mut statistics.bit_blasting_answers,
        }
    }

    fn start<'a>(self, shared: &'a Shared<'a>, seed: u64) -> Box<dyn Worker + 'a> {
        let random = Random::seed_from_u64(
            shared.options.seed ^ seed.rotate_left(32) ^ (self as u64).rotate_right(8),
        );
        match self {
            Role::Search => Box::new(Search::new(shared, random, false)),
            Role::StagedSearch => Box::new(Search::new(shared, random, true)),
            Role::Tree => Box::new(Tree::new(shared, random)),
            Role::Dive => Box::new(Diver::new(shared, random)),
            Role::Blast => Box::new(Blaster::new(shared)),
        }
    }

    /// Its steps in a round of this length.
    fn turn(self, length: u64, is_small: bool) -> u64 {
        match self {
            Role::Tree => length.min(LONG_TURN),
            Role::Search => length.min(LONG_TURN) / 4 * 3,
            Role::StagedSearch | Role::Dive => length.min(LONG_TURN) / 2,
            Role::Blast if length < SHORTEST_SAT_TURN => 0,
            Role::Blast if length >= SAT_PREFERRED_TURN && is_small => {
                length.min(LONG_TURN) * SMALL_CIRCUIT_SHARE
            }
            Role::Blast => length.min(4 * LONG_TURN),
        }
    }
}

struct Slot<'a> {
    role: Role,
    /// Started at its first turn.
    worker: Option<Box<dyn Worker + 'a>>,
    /// The steps by which it has overrun its turns.
    overrun: u64,
}

pub(crate) fn solve(
    problem: &Problem,
    options: &Options,
    hint: &Model,
    meter: &mut Meter,
) -> Answer {
    let Ok(root) = Propagator::at_root(problem, options, meter) else {
        meter.statistics.propagation_answers += 1;
        return Answer::Unsat;
    };
    if problem.assertions.is_empty() {
        meter.statistics.propagation_answers += 1;
        return Answer::Sat(Model::default());
    }
    let shared = Shared::new(problem, options, hint, root);
    let selected = |role: &Role| {
        options.engines.contains(&role.engine())
            && (*role != Role::Dive || options.order == Order::Guided)
    };
    let roles: Vec<Role> = [Role::Search, Role::Tree, Role::StagedSearch, Role::Dive, Role::Blast]
        .into_iter()
        .filter(selected)
        .collect();
    let alone_until = if options.jobs > 1 { STEPS_BEFORE_THREADS } else { u64::MAX };
    take_turns(&shared, &roles, 0, alone_until, meter)
        .unwrap_or_else(|| race(&shared, &roles, meter))
}

/// `None` if there is no answer yet after `until` steps.
fn take_turns<'a>(
    shared: &'a Shared<'a>,
    roles: &[Role],
    seed: u64,
    until: u64,
    meter: &mut Meter,
) -> Option<Answer> {
    let mut slots: Vec<Slot> =
        roles.iter().map(|&role| Slot { role, worker: None, overrun: 0 }).collect();
    // The first round allows a few passes over the terms; each later one is half as long again.
    let mut length = 500 + 20 * shared.problem.terms.len() as u64;
    let mut reason = Reason::GaveUp;
    while !slots.is_empty() {
        for index in 0..slots.len() {
            let Slot { role, worker, overrun } = &mut slots[index];
            let is_small = shared.problem.terms.len() <= SMALL_QUERY
                && meter.statistics.gates <= SMALL_CIRCUIT;
            let (turn, start) = (role.turn(length, is_small), meter.spent());
            if let Some(limit) = meter.limit_reached() {
                return Some(Answer::Unknown(limit));
            } else if start >= until {
                return None;
            }
            if worker.is_none()
                && turn > *overrun
                && let Err(limit) = meter.reserve(shared.problem.terms.len())
            {
                return Some(Answer::Unknown(limit));
            }
            meter.start_turn(turn.saturating_sub(*overrun));
            let answer = if turn > *overrun {
                worker.get_or_insert_with(|| role.start(shared, seed)).run(meter)
            } else {
                None
            };
            *overrun = (*overrun + meter.spent() - start).saturating_sub(turn);
            match answer {
                // The search has been exhausted with this library, so no engine can find a model.
                Some(Answer::Unknown(Reason::MathLibrary)) if *role == Role::Tree => return answer,
                Some(Answer::Unknown(given)) => {
                    reason = given;
                    slots.remove(index);
                    break;
                }
                Some(_) => {
                    *role.answers(&mut meter.statistics) += 1;
                    return answer;
                }
                None => {}
            }
        }
        length = length.saturating_add(length / 2);
    }
    Some(Answer::Unknown(reason))
}

/// Distributes the roles over threads. Spare threads repeat the randomised roles with other seeds.
fn race<'a>(shared: &'a Shared<'a>, roles: &[Role], meter: &mut Meter) -> Answer {
    let (mut assigned, jobs) = (roles.to_vec(), shared.options.jobs.min(MAX_THREADS));
    assigned.reverse();
    let randomised =
        roles.iter().filter(|role| matches!(role, Role::Search | Role::StagedSearch | Role::Dive));
    assigned.extend(randomised.cycle().take(jobs.saturating_sub(roles.len())));
    let task = |thread: usize| {
        let roles: Vec<Role> = assigned.iter().skip(thread).step_by(jobs).copied().collect();
        let mut meter = Meter::with_interrupt(meter.interrupt.clone());
        move || {
            let answer = take_turns(shared, &roles, thread as u64 + 1, u64::MAX, &mut meter);
            if !matches!(answer, Some(Answer::Unknown(Reason::GaveUp | Reason::Steps))) {
                meter.interrupt.finish();
            }
            (answer, meter.statistics)
        }
    };
    let results: Vec<_> = std::thread::scope(|scope| {
        let threads: Vec<_> =
            (0..jobs.min(assigned.len())).map(|thread| scope.spawn(task(thread))).collect();
        threads
            .into_iter()
            .map(|thread| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
            .collect()
    });
    results.iter().for_each(|(_, statistics)| meter.statistics.absorb(statistics));
    let informativeness = |answer: &Answer| match answer {
        Answer::Unknown(Reason::GaveUp) => 0,
        Answer::Unknown(Reason::Stopped) => 1,
        Answer::Unknown(_) => 2,
        Answer::Sat(_) | Answer::Unsat => 3,
    };
    results
        .into_iter()
        .filter_map(|(answer, _)| answer)
        .max_by_key(informativeness)
        .unwrap_or(Answer::Unknown(Reason::GaveUp))
}
