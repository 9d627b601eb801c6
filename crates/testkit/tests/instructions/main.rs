//! Holds the JIT, symbolic execution and the prover to the interpreter, for every instruction.
//!
//! Each row of the `table` becomes small programs (`harness`), whose probes compare the row's result
//! with the interpreter's. Results and exceptions are then all goals, and `engines` compares what
//! each engine says of them with the goals that the interpreter meets.

mod builder;
mod engines;
mod harness;
mod known;
mod operands;
mod row;
mod table;

use std::collections::BTreeMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use floatproof_testkit::seeds;
use rand::SeedableRng;
use rand_xoshiro::Xoshiro256PlusPlus;
use rayon::prelude::*;

use engines::Report;
use harness::{Case, Form, Harness, Subject};

/// The operands that the interpreter runs for a subject, and how many of them each engine gets.
const CANDIDATES: usize = 120;
const JIT_CASES: usize = 40;
/// The forms for the proving engines, and their cases. General terms cost the solver most.
const PROOF_CASES: [(Form, usize); 3] =
    [(Form::FixedBefore, 8), (Form::FixedAfter, 3), (Form::Near, 6)];

/// Cases for a subject. Each kind of outcome comes once before any comes twice, so that a few
/// cases include the rare exceptions.
fn cases(subject: Subject<'_>, free: &Harness, seed: u64) -> Vec<Case> {
    let seed = BuildHasherDefault::<DefaultHasher>::new().hash_one((seed, subject.to_string()));
    let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
    let candidates = operands::sample(&subject.row.operands, CANDIDATES, &mut random);
    let mut counts = BTreeMap::new();
    let mut cases = free.cases(subject, candidates);
    cases.sort_by_cached_key(|case| {
        *counts.entry(case.outcome()).and_modify(|count| *count += 1).or_insert(0)
    });
    cases
}

fn compare(subject: Subject<'_>, seed: u64) -> Report {
    let mut report = Report::default();
    let free = Harness::new(subject, Form::Free, &[]);
    let cases = cases(subject, &free, seed);
    if cases.is_empty() {
        return report;
    }
    report.compare_jit(subject, &free, &cases[..cases.len().min(JIT_CASES)]);
    for (form, count) in PROOF_CASES {
        let cases = &cases[..cases.len().min(count)];
        report.compare_proofs(subject, &Harness::new(subject, form, cases), cases);
    }
    report
}

#[test]
fn every_engine_agrees_with_the_interpreter() {
    let rows = table::rows();
    let subjects: Vec<_> = rows.iter().flat_map(Subject::all_of).collect();
    let reports = seeds().flat_map(|seed| {
        subjects.par_iter().map(|&subject| compare(subject, seed)).collect::<Vec<_>>()
    });
    let report = reports.fold(Report::default(), Report::merge);
    assert!(report.disagreements.is_empty(), "{}", report.disagreements.join("\n"));
    // A prover that proved nothing would agree too.
    let Report { unmet, proved, .. } = report;
    assert!(10 * proved > 8 * unmet, "the prover ruled out only {proved} of {unmet} goals");
}
