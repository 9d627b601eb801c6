//! Test-suite minimisation: few tests that meet every objective that any test meets.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, BinaryHeap};

use floatproof_program::{FunctionId, ProbeId};

use crate::{Objective, Test, Verdict};

/// Something that one test shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Fact {
    /// It passes a probe.
    Passes(ProbeId, bool),
    /// It evaluates the test vector with this index, of the decision that starts with this probe.
    Evaluates(ProbeId, usize),
    /// It ends with a call of this entry.
    Calls(FunctionId),
    /// It is the test with this index.
    Is(usize),
}

/// The alternatives that meet an objective. Each is one fact, or a pair.
pub(crate) type Alternatives = Vec<Vec<Fact>>;

/// All tests so far, and the objectives that they meet.
#[derive(Default)]
pub(crate) struct Suite {
    pub tests: Vec<Test>,
    shown_by: BTreeMap<Fact, Vec<usize>>,
    met: BTreeMap<Objective, Alternatives>,
}

impl Suite {
    /// Adds a test with what it shows besides the probes that it passes, and returns its index.
    pub fn add(&mut self, test: Test, more: impl IntoIterator<Item = Fact>) -> usize {
        let index = self.tests.len();
        let passes = test.passes.iter().map(|&(probe, truth)| Fact::Passes(probe, truth));
        let entry = test.input.calls.last().map(|call| Fact::Calls(call.function));
        for fact in passes.chain(entry).chain(more).chain([Fact::Is(index)]) {
            self.shown_by.entry(fact).or_default().push(index);
        }
        self.tests.push(test);
        index
    }

    pub fn showing(&self, fact: Fact) -> &[usize] {
        self.shown_by.get(&fact).map_or(&[], Vec::as_slice)
    }

    /// Notes the objective if the tests meet it in one of these ways, and says whether they do.
    pub fn claim(&mut self, objective: Objective, mut alternatives: Alternatives) -> bool {
        // A test that does not return is of little use in a test program, so it is a last resort.
        let ending = |alternative: &Vec<Fact>| {
            let best = |&fact| self.showing(fact).iter().map(|&it| self.tests[it].ending).min();
            alternative.iter().map(best).collect::<Option<Vec<_>>>()?.into_iter().max()
        };
        let Some(best) = alternatives.iter().filter_map(ending).min() else { return false };
        alternatives.retain(|alternative| ending(alternative) == Some(best));
        self.met.insert(objective, alternatives);
        true
    }

    /// The tests that are kept, and the verdicts of the objectives that they meet.
    pub fn minimise(mut self) -> (Vec<Test>, BTreeMap<Objective, Verdict>) {
        for tests in self.shown_by.values_mut() {
            let best = tests.iter().map(|&index| self.tests[index].ending).min();
            tests.retain(|&index| Some(self.tests[index].ending) == best);
        }
        let entries = self.shown_by.keys().filter(|fact| matches!(fact, Fact::Calls(_)));
        let entries: Vec<Alternatives> = entries.map(|&fact| vec![vec![fact]]).collect();
        let requirements: Vec<&Alternatives> = self.met.values().chain(&entries).collect();
        let mut kept = self.choose(&requirements);
        let entry = |index: usize| self.tests[index].input.calls.last().map(|call| call.function);
        kept.sort_by_key(|&index| (entry(index), index));

        let numbers: BTreeMap<usize, usize> = kept.iter().copied().zip(0..).collect();
        let number = |&fact| self.showing(fact).iter().filter_map(|it| numbers.get(it)).min();
        let verdicts = self.met.iter().filter_map(|(objective, alternatives)| {
            let tests = alternatives
                .iter()
                .find_map(|alternative| alternative.iter().map(|it| number(it).copied()).collect());
            Some((objective.clone(), Verdict::Covered(tests?)))
        });
        (kept.iter().map(|&index| self.tests[index].clone()).collect(), verdicts.collect())
    }

    /// A greedy set cover of the facts that objectives need, less each test that the others make
    /// redundant.
    fn choose(&self, requirements: &[&Alternatives]) -> Vec<usize> {
        let mut needed_by: BTreeMap<Fact, BTreeSet<usize>> = BTreeMap::new();
        for (index, alternatives) in requirements.iter().enumerate() {
            for &fact in alternatives.iter().flatten() {
                needed_by.entry(fact).or_default().insert(index);
            }
        }
        let mut shows: Vec<Vec<Fact>> = vec![Vec::new(); self.tests.len()];
        for &fact in needed_by.keys() {
            self.showing(fact).iter().for_each(|&test| shows[test].push(fact));
        }
        let mut counts: BTreeMap<Fact, usize> = needed_by.keys().map(|&fact| (fact, 0)).collect();
        let rank =
            |test: usize, gain: usize| (gain, self.tests[test].input.is_ordinary(), Reverse(test));
        let mut queue: BinaryHeap<_> =
            (0..shows.len()).map(|it| rank(it, shows[it].len())).collect();
        let mut chosen = Vec::new();
        while let Some((expected @ 1.., _, Reverse(test))) = queue.pop() {
            let gain = shows[test].iter().filter(|fact| counts[fact] == 0).count();
            if gain < expected {
                queue.push(rank(test, gain));
            } else {
                shows[test].iter().for_each(|&fact| *counts.entry(fact).or_default() += 1);
                chosen.push(test);
            }
        }
        // Tests that serve few objectives are the first to be dropped.
        let uses =
            |test: usize| shows[test].iter().map(|fact| needed_by[fact].len()).sum::<usize>();
        chosen.sort_by_key(|&test| (uses(test), Reverse(test)));
        chosen.retain(|&test| {
            let only_here: Vec<Fact> =
                shows[test].iter().copied().filter(|it| counts[it] == 1).collect();
            let survives = |alternative: &Vec<Fact>| {
                alternative.iter().all(|it| counts[it] > 0 && !only_here.contains(it))
            };
            let mut touched = only_here.iter().flat_map(|fact| &needed_by[fact]);
            let is_needed =
                touched.any(|&requirement| !requirements[requirement].iter().any(survives));
            if !is_needed {
                shows[test].iter().for_each(|&fact| *counts.entry(fact).or_default() -= 1);
            }
            is_needed
        });
        chosen
    }
}
