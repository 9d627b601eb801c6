//! Generated formulas, judged by trying every assignment.
//!
//! Constraints are added until no solution is left. The formula before the last constraint has
//! few solutions and the one after it has none, so half of the formulas are unsatisfiable, and barely so.

use floatproof_solver::{Answer, Engine, Limits, Model, Options, Order, Solver, Statistics, Term};
use rand::seq::IndexedRandom;

use crate::generate::{Family, Generator, seeds};

struct Case {
    generator: Generator,
    /// All but the last have solutions, and the last excludes them.
    assertions: Vec<Term>,
}

fn case(family: Family, seed: u64) -> Option<Case> {
    let mut generator = Generator::new(family, seed);
    let mut solutions: Vec<Model> = generator.assignments().collect();
    let mut assertions = generator.windows.clone();
    for attempt in 0..60 {
        let near = solutions.choose(&mut generator.random)?.clone();
        let constraint = generator.constraint(&near);
        let holds = |model: &&Model| generator.terms.satisfies(&[constraint], model);
        let kept: Vec<Model> = solutions.iter().filter(holds).cloned().collect();
        if !kept.is_empty() && kept.len() < solutions.len() {
            assertions.push(constraint);
            solutions = kept;
        } else if kept.is_empty()
            && attempt >= seed % 12
            // A constraint that nothing satisfies would be too easy.
            && generator.assignments().step_by(7).any(|model| holds(&&model))
        {
            assertions.push(constraint);
            return Some(Case { generator, assertions });
        }
    }
    None
}

fn configurations() -> Vec<Options> {
    let only = |engine| Options { engines: vec![engine], ..Options::default() };
    let labelling = only(Engine::Labelling);
    vec![
        Options::default(),
        only(Engine::Search),
        labelling.clone(),
        only(Engine::BitBlasting),
        Options { simplify: false, ..only(Engine::BitBlasting) },
        Options { simplify: false, relaxation: false, ..labelling.clone() },
        Options { order: Order::Static, max_ulp: false, ..labelling.clone() },
        Options { order: Order::Dynamic, epsilon: 0.0, ..labelling },
    ]
}

/// Returns the statistics of each configuration.
fn agree(family: Family, count: u64) -> Vec<Statistics> {
    let mut solvers: Vec<Solver> = configurations().into_iter().map(Solver::new).collect();
    for (seed, case) in seeds(count).filter_map(|seed| Some((seed, case(family, seed)?))) {
        let Case { generator: Generator { terms, .. }, assertions } = &case;
        let satisfiable = &assertions[..assertions.len() - 1];
        for solver in &mut solvers {
            let complete = solver.options.engines != [Engine::Search];
            let limits = Limits::steps(if complete { 1_000_000_000 } else { 20_000 });
            for (formula, expected) in [(satisfiable, true), (assertions, false)] {
                let answer = solver.check(terms, formula, &limits);
                let right = match &answer {
                    Answer::Sat(model) => expected && terms.satisfies(formula, model),
                    Answer::Unsat => !expected,
                    Answer::Unknown(reason) => {
                        !complete && *reason == floatproof_solver::Reason::Steps
                    }
                };
                assert!(
                    right,
                    "{family:?} {seed}: {answer:?} with {:?} for\n{}",
                    solver.options,
                    terms.to_smtlib(formula)
                );
            }
        }
    }
    let statistics: Vec<Statistics> = solvers.into_iter().map(|solver| solver.statistics).collect();
    // Most seeds give a case, and each engine gets a fair share that propagation has left open.
    assert!(statistics[0].checks > count);
    assert!(statistics[1].search_answers > count / 3, "{:?}", statistics[1]);
    assert!(statistics[2].labelling_answers > count / 2, "{:?}", statistics[2]);
    assert!(statistics[3].bit_blasting_answers > count / 2, "{:?}", statistics[3]);
    statistics
}

#[test]
fn every_operation_on_tiny_formats() {
    let statistics = agree(Family::Mixed, 400);
    assert!(statistics[0].eliminated > 0);
}

#[test]
fn arithmetic_on_small_formats() {
    let statistics = agree(Family::Arithmetic, 200);
    assert!(statistics[2].relaxation_refutations > 0);
}

#[test]
fn arithmetic_on_windows_of_the_standard_formats() {
    let statistics = agree(Family::Windows, 100);
    assert!(statistics[3].refinements > 0);
}

#[test]
fn parallel_operations_on_tiny_formats() {
    let statistics = agree(Family::Twins, 100);
    assert!(statistics[2].monotone > 0);
}

#[test]
fn every_operation_on_windows_of_extreme_formats() {
    assert!(agree(Family::Extreme, 12)[3].gates > 0);
}
