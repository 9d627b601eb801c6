//! Tests of the range analysis as a whole.

mod enumeration;
mod filters;
mod short_of_time;

use std::collections::BTreeSet;

use floatproof_program::{Goal, Program, Rules};
use floatproof_prover::Prover;

/// The goals that are still open at some root after each has had `steps`.
fn open_after(program: &Program, rules: &Rules, steps: u64) -> BTreeSet<Goal> {
    let mut prover = Prover::first_pass(program, rules, &|| false);
    let roots: Vec<_> = prover.roots().keys().copied().collect();
    let induced = prover.induce(&roots.iter().copied().collect(), usize::MAX, &|| false);
    assert_eq!(induced.unwrap_or_default().1, []);
    for &root in &roots {
        assert_eq!(prover.roots()[&root].failure, None);
        prover.accept(prover.deepen(root, &prover.open_goals(root), steps, &|| false));
    }
    roots.into_iter().flat_map(|root| prover.open_goals(root)).collect()
}
