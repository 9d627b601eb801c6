//! The basic operations.

use floatproof_float::{BinaryOp, Flags, Float, Format, Rounding};
use floatproof_range::backward::{self, Options};
use floatproof_range::{FloatSet, Relation, compare, forward};
use rand::Rng;

use crate::sample::{Sampler, allows, hull, solves};

fn pairs(x: &FloatSet, y: &FloatSet) -> Vec<(Float, Float)> {
    let right: Vec<_> = y.members().collect();
    x.members().flat_map(|a| right.iter().map(move |&b| (a, b))).collect()
}

#[test]
fn forward_holds_every_result_and_attains_its_bounds_and_severe_flags() {
    let mut sampler = Sampler::new(1);
    for _ in 0..20_000 {
        let (format, rounding, op) =
            (sampler.small_format(), sampler.rounding(), sampler.pick(&BinaryOp::ALL));
        let (x, y) = (sampler.set(format), sampler.set(format));
        let outcome = forward::binary(op, &x, &y, rounding);
        let results: Vec<_> =
            pairs(&x, &y).into_iter().map(|(a, b)| op.apply(a, b, rounding)).collect();
        let case = || format!("{format} {rounding:?} {x:?} {op:?} {y:?} gave {outcome:?}");
        assert!(results.iter().all(|&result| allows(&outcome, result)), "{}", case());
        let raised = results.iter().fold(Flags::NONE, |all, result| all | result.1);
        assert_eq!(outcome.flags & Flags::SEVERE, raised & Flags::SEVERE, "{}", case());
        assert_eq!(
            outcome.all.bounds(),
            hull(format, results.iter().map(|result| result.0)).bounds(),
            "{}",
            case()
        );
    }
}

#[test]
fn backward_keeps_every_solution_and_reaches_their_hull() {
    let mut sampler = Sampler::new(2);
    for _ in 0..20_000 {
        let (format, rounding, op) =
            (sampler.small_format(), sampler.rounding(), sampler.pick(&BinaryOp::ALL));
        let (x, y, z) = (sampler.set(format), sampler.set(format), sampler.set(format));
        let options = Options {
            forbidden: sampler.forbidden(),
            max_ulp: sampler.0.random(),
            rounds: sampler.pick(&[1, 2, 1000]),
        };
        let narrowed = backward::binary(op, &x, &y, &z, rounding, options);
        let solutions: Vec<_> = pairs(&x, &y)
            .into_iter()
            .filter(|&(a, b)| solves(&z, options.forbidden, op.apply(a, b, rounding)))
            .collect();
        let (left, right) = (
            hull(format, solutions.iter().map(|pair| pair.0)),
            hull(format, solutions.iter().map(|pair| pair.1)),
        );
        let case = || {
            format!(
                "{format} {rounding:?} {options:?} {x:?} {op:?} {y:?} in {z:?} gave {narrowed:?}"
            )
        };
        assert!(left.is_subset(&narrowed.left) && right.is_subset(&narrowed.right), "{}", case());
        assert!(narrowed.left.is_subset(&x) && narrowed.right.is_subset(&y), "{}", case());
        if options.rounds == 1000 && [x, y, z].iter().all(|set| *set == set.without_grain()) {
            assert_eq!(
                (narrowed.left.bounds(), narrowed.right.bounds()),
                (left.bounds(), right.bounds()),
                "{}",
                case()
            );
        }
    }
}

#[test]
fn wide_formats_keep_sampled_solutions() {
    let mut sampler = Sampler::new(3);
    for _ in 0..30_000 {
        let format = sampler.wide_format();
        let (rounding, op) = (
            sampler.pick(&[Rounding::NearestEven, Rounding::NearestEven, Rounding::TowardNegative]),
            sampler.pick(&BinaryOp::ALL),
        );
        let (x, y) = (sampler.set(format), sampler.set(format));
        let (a, b) = (sampler.member(&x), sampler.member(&y));
        let result = op.apply(a, b, rounding);
        assert!(
            allows(&forward::binary(op, &x, &y, rounding), result),
            "{a:?} {op:?} {b:?} in {x:?}, {y:?}"
        );
        let narrowed = backward::binary(
            op,
            &x,
            &y,
            &FloatSet::singleton(result.0),
            rounding,
            Options::default(),
        );
        assert!(
            narrowed.left.contains(a) && narrowed.right.contains(b),
            "{a:?} {op:?} {b:?} in {x:?}, {y:?}"
        );
    }
}

#[test]
fn operations_on_one_value_twice() {
    let mut sampler = Sampler::new(4);
    for _ in 0..20_000 {
        let (format, rounding, op) =
            (sampler.small_format(), sampler.rounding(), sampler.pick(&BinaryOp::ALL));
        let (x, z, forbidden) = (sampler.set(format), sampler.set(format), sampler.forbidden());
        let (outcome, kept) = (
            forward::diagonal(op, &x, rounding),
            backward::diagonal(op, &x, &z, rounding, forbidden),
        );
        for a in x.members() {
            let result = op.apply(a, a, rounding);
            assert!(allows(&outcome, result), "{a:?} {op:?} {rounding:?} in {x:?}");
            assert!(
                !solves(&z, forbidden, result) || kept.contains(a),
                "{a:?} {op:?} {rounding:?} in {x:?} for {z:?}"
            );
        }
        assert_eq!(
            outcome.all.bounds(),
            hull(format, x.members().map(|a| op.value(a, a, rounding))).bounds(),
            "{op:?} {x:?}"
        );
    }
}

#[test]
fn fused_multiply_add() {
    let mut sampler = Sampler::new(5);
    for _ in 0..10_000 {
        let format =
            if sampler.0.random_bool(0.2) { sampler.wide_format() } else { sampler.small_format() };
        let (rounding, forbidden) = (sampler.rounding(), sampler.forbidden());
        let [x, y, z, wanted] = [(); 4].map(|()| sampler.set(format));
        let (outcome, kept) = (
            forward::fma(&x, &y, &z, rounding),
            backward::fma(&x, &y, &z, &wanted, rounding, forbidden),
        );
        for _ in 0..12 {
            let operands = [x, y, z].map(|set| sampler.member(&set));
            let result = operands[0].fma(operands[1], operands[2], rounding);
            assert!(allows(&outcome, result), "{operands:?} {rounding:?} in {x:?} {y:?} {z:?}");
            assert!(
                !solves(&wanted, forbidden, result)
                    || (0..3).all(|index| kept[index].contains(operands[index])),
                "{operands:?} for {wanted:?}"
            );
        }
    }
}

#[test]
fn comparisons_are_exact() {
    let mut sampler = Sampler::new(6);
    for _ in 0..10_000 {
        let format = sampler.small_format();
        let (x, y) = (sampler.set(format), sampler.set(format));
        let relation = Relation::new(
            sampler.0.random(),
            sampler.0.random(),
            sampler.0.random(),
            sampler.0.random(),
        );
        let all = pairs(&x, &y);
        let cases =
            all.iter().fold(Relation::NONE, |cases, (a, b)| cases | Relation::of(a.compare(*b)));
        assert_eq!(compare::possible(&x, &y), cases, "{x:?} {y:?}");
        let related =
            || all.iter().filter(|(a, b)| relation.intersects(Relation::of(a.compare(*b))));
        let expected = (
            hull(format, related().map(|pair| pair.0)),
            hull(format, related().map(|pair| pair.1)),
        );
        assert_eq!(compare::narrow(relation, &x, &y), expected, "{x:?} {relation:?} {y:?}");
    }
}

#[test]
fn grain_rules_out_underflow_and_tiny_differences() {
    let (format, rounding) = (Format::BINARY64, Rounding::NearestEven);
    let any = FloatSet::finite(format);
    let underflows =
        |op, y: FloatSet| forward::binary(op, &any, &y, rounding).flags.contains(Flags::UNDERFLOW);
    let constant = |value| FloatSet::singleton(Float::from_f64(value));
    assert!(
        !underflows(BinaryOp::Mul, constant(4.0))
            && !underflows(BinaryOp::Mul, any.multiples_of(0))
    );
    assert!(!underflows(BinaryOp::Add, any) && !underflows(BinaryOp::Div, constant(0.5)));
    assert!(underflows(BinaryOp::Mul, constant(1.5)) && underflows(BinaryOp::Div, constant(2.0)));
    let difference = forward::binary(BinaryOp::Sub, &any, &constant(1.0), rounding).all;
    assert_eq!(difference.nonzero_magnitudes().unwrap().0.to_f64(), f64::EPSILON / 2.0);
}
