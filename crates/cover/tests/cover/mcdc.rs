//! MC/DC, against its definition on generated decisions.

use std::collections::BTreeMap;

use floatproof_cover::{Criterion, Objective, Verdict};
use floatproof_program::Datum;
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::{Subject, arguments};

const VARIABLES: usize = 4;

/// Conditions are numbered from the left, and several may read one variable.
enum Formula {
    Leaf { number: usize, variable: usize },
    Not(Box<Formula>),
    Join { is_and: bool, sides: Box<[Formula; 2]> },
}

/// The result of a decision, and the conditions that it looked at.
type Evaluation = (bool, BTreeMap<usize, bool>);

impl Formula {
    fn random(random: &mut impl Rng, first: usize, leaves: usize) -> Self {
        if leaves == 1 {
            return Self::Leaf { number: first, variable: random.random_range(0..VARIABLES) };
        }
        let left = random.random_range(1..leaves);
        let sides = [(first, left), (first + left, leaves - left)];
        let sides = Box::new(sides.map(|(first, leaves)| Self::random(random, first, leaves)));
        let joined = Self::Join { is_and: random.random(), sides };
        if random.random_ratio(1, 3) { Self::Not(Box::new(joined)) } else { joined }
    }

    /// A condition is spelt with its number.
    fn code(&self) -> String {
        match self {
            Self::Leaf { number, variable } => format!("v{variable} > 0 * {number}"),
            Self::Not(inner) => format!("!{}", inner.code()),
            Self::Join { is_and, sides } => {
                let sign = if *is_and { "&&" } else { "||" };
                format!("({} {sign} {})", sides[0].code(), sides[1].code())
            }
        }
    }

    fn value(&self, variables: &[bool], seen: &mut BTreeMap<usize, bool>) -> bool {
        match self {
            &Self::Leaf { number, variable } => *seen.entry(number).or_insert(variables[variable]),
            Self::Not(inner) => !inner.value(variables, seen),
            Self::Join { is_and: true, sides } => sides.iter().all(|it| it.value(variables, seen)),
            Self::Join { is_and: false, sides } => sides.iter().any(|it| it.value(variables, seen)),
        }
    }

    fn evaluate(&self, variables: &[bool]) -> Evaluation {
        let mut seen = BTreeMap::new();
        (self.value(variables, &mut seen), seen)
    }
}

fn shows_effect(number: usize, a: &Evaluation, b: &Evaluation) -> bool {
    let differing = a.1.iter().filter(|&(key, &truth)| b.1.get(key) == Some(&!truth));
    a.0 != b.0 && differing.map(|(&key, &truth)| (key, truth)).eq([(number, true)])
}

#[test]
fn pairs_and_proofs_agree_with_enumeration() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    let formulas: Vec<Formula> =
        (0..40).map(|it| Formula::random(&mut random, 0, 2 + it % 5)).collect();
    let uses = [
        "return @;",
        "if (@) return 1; return 0;",
        "while (@) return 1; return 0;",
        "return @ ? 3 : 4;",
    ];
    let functions = formulas.iter().enumerate().map(|(index, formula)| {
        let body = uses[index % uses.len()].replace('@', &formula.code());
        format!("int f{index}(int v0, int v1, int v2, int v3) {{ {body} }}\n")
    });
    let mut subject = Subject::new(&functions.collect::<String>());
    let coverage = subject.cover(Criterion::Mcdc);
    let (covered, infeasible) = subject.sorted(&coverage);
    assert_eq!(covered.len() + infeasible.len(), 160);
    assert!(covered.len() > 40 && infeasible.len() > 20);

    for (objective, verdict) in &coverage.verdicts {
        let &Objective::Independence(probe) = objective else { panic!("{objective:?}") };
        let formula = &formulas[subject.project.program.probes[probe].start.line as usize - 1];
        let number = subject.text(probe).rsplit(' ').next().unwrap().parse().unwrap();
        let name = format!("condition {number} of {}", formula.code());
        if let Verdict::Covered(tests) = verdict {
            let [a, b] = [tests[0], tests[1]].map(|test| {
                let is_positive =
                    |it: &Datum| matches!(it, Datum::Int { bits: 1..0x8000_0000, .. });
                formula.evaluate(
                    &arguments(&coverage, test).iter().map(is_positive).collect::<Vec<_>>(),
                )
            });
            assert!(shows_effect(number, &a, &b), "{name}");
        } else {
            let rows = (0..1 << VARIABLES).map(|bits| [0, 1, 2, 3].map(|bit| bits >> bit & 1 == 1));
            let all: Vec<Evaluation> = rows.map(|row| formula.evaluate(&row)).collect();
            assert!(!all.iter().any(|a| all.iter().any(|b| shows_effect(number, a, b))), "{name}");
        }
    }
}

#[test]
fn a_decision_of_n_free_conditions_takes_one_more_test() {
    let mut subject = Subject::new(
        "int f(double a, double b, double c, int d) { return (a > 1 || b > 2) && (c > 3 || d); }",
    );
    let coverage = subject.cover(Criterion::Mcdc);
    assert_eq!((subject.sorted(&coverage).0.len(), coverage.tests.len()), (4, 5));
}

#[test]
fn a_decision_may_be_evaluated_again_in_the_middle_of_itself() {
    let mut subject =
        Subject::new("int f(unsigned char n) { return n == 0 || (n < 4 && !f(n - 1)); }");
    let coverage = subject.cover(Criterion::Mcdc);
    assert_eq!(subject.sorted(&coverage).0, ["n == 0", "n < 4", "!f(n - 1)"]);
}
