//! Sets of integers.

use floatproof_range::{IntOp, IntSet, Relation};
use rand::Rng;

use crate::sample::Sampler;

const OPS: [IntOp; 13] = {
    use IntOp::*;
    [Add, Sub, Mul, UDiv, SDiv, URem, SRem, Shl, LShr, AShr, And, Or, Xor]
};

fn signed(bits: u128, width: u32) -> i128 {
    (bits << (128 - width)) as i128 >> (128 - width)
}

/// The result, or `None` if it is undefined, and whether it overflowed as signed.
fn apply(op: IntOp, a: u128, b: u128, width: u32) -> (Option<u128>, bool) {
    let (p, q) = (signed(a, width), signed(b, width));
    let fits =
        |exact: Option<i128>| exact.is_some_and(|exact| signed(exact as u128, width) == exact);
    let amount = (b < width.into()).then_some(b as u32);
    match op {
        IntOp::Add => (Some(a.wrapping_add(b)), !fits(p.checked_add(q))),
        IntOp::Sub => (Some(a.wrapping_sub(b)), !fits(p.checked_sub(q))),
        IntOp::Mul => (Some(a.wrapping_mul(b)), !fits(p.checked_mul(q))),
        IntOp::UDiv => (a.checked_div(b), false),
        IntOp::URem => (a.checked_rem(b), false),
        IntOp::SDiv => {
            ((q != 0).then(|| p.wrapping_div(q) as u128), q != 0 && !fits(p.checked_div(q)))
        }
        IntOp::SRem => {
            ((q != 0).then(|| p.wrapping_rem(q) as u128), q != 0 && !fits(p.checked_div(q)))
        }
        IntOp::Shl => (amount.map(|amount| a << amount), false),
        IntOp::LShr => (amount.map(|amount| a >> amount), false),
        IntOp::AShr => (amount.map(|amount| (p >> amount) as u128), false),
        IntOp::And => (Some(a & b), false),
        IntOp::Or => (Some(a | b), false),
        IntOp::Xor => (Some(a ^ b), false),
    }
}

/// Every pair of members for a small width, and a sample otherwise.
fn pairs(sampler: &mut Sampler, x: &IntSet, y: &IntSet) -> Vec<(u128, u128)> {
    if x.width() <= 6 {
        x.members().flat_map(|a| y.members().map(move |b| (a, b))).collect()
    } else {
        (0..8).map(|_| (sampler.integer(x), sampler.integer(y))).collect()
    }
}

fn width(sampler: &mut Sampler) -> u32 {
    sampler.pick(&[1, 2, 3, 4, 5, 5, 6, 32, 64, 127, 128])
}

#[test]
fn operations_keep_every_solution() {
    let mut sampler = Sampler::new(31);
    for _ in 0..100_000 {
        let (width, op) = (width(&mut sampler), sampler.pick(&OPS));
        let [x, y, z] = [(); 3].map(|()| sampler.integers(width));
        let y = if sampler.0.random_bool(0.2) {
            IntSet::singleton(width, sampler.0.random_range(0..width).into())
        } else {
            y
        };
        let all = pairs(&mut sampler, &x, &y);
        let z = apply(op, all[0].0, all[0].1, width)
            .0
            .filter(|_| width > 6)
            .map_or(z, |result| IntSet::singleton(width, result));
        let (outcome, (left, right)) = (x.binary(op, &y), x.narrow(op, &y, &z));
        assert!(left.is_subset(&x) && right.is_subset(&y));
        for (a, b) in all {
            let case = || {
                format!(
                    "{a} {op:?} {b} in {x:?} {y:?} for {z:?} gave {outcome:?}, {left:?}, {right:?}"
                )
            };
            let (result, overflows) = apply(op, a, b, width);
            assert!(outcome.may_overflow >= overflows, "{}", case());
            match result {
                Some(bits) => assert!(
                    outcome.all.contains(bits) && (overflows || outcome.clean.contains(bits)),
                    "{}",
                    case()
                ),
                None => assert_eq!(outcome.all, IntSet::full(width), "{}", case()),
            }
            assert!(
                result.is_some_and(|bits| !z.contains(bits))
                    || left.contains(a) && right.contains(b),
                "{}",
                case()
            );
            if let (Some(bits), Some(_), Some(_)) = (result, x.as_singleton(), y.as_singleton()) {
                assert_eq!(outcome.all, IntSet::singleton(width, bits), "{}", case());
            }
        }
    }
}

#[test]
fn the_lattice_comparisons_and_casts_keep_every_member() {
    let mut sampler = Sampler::new(32);
    for _ in 0..30_000 {
        let (width, other_width, is_signed) =
            (width(&mut sampler), width(&mut sampler), sampler.0.random());
        let (x, y, z) =
            (sampler.integers(width), sampler.integers(width), sampler.integers(other_width));
        let relation =
            Relation::new(sampler.0.random(), sampler.0.random(), sampler.0.random(), false);
        let (cases, (left, right)) =
            (x.compare(&y, is_signed), x.narrow_comparison(relation, &y, is_signed));
        let (joined, widened, met, halves) =
            (x.join(&y), x.widen(&y, &[-3, 7]), x.meet(&y), x.bisect());
        let (resized, sources) = (x.resize(other_width, is_signed), x.narrow_resize(&z, is_signed));
        assert!(met.is_subset(&x) && halves.is_none() == x.as_singleton().is_some());
        for (a, b) in pairs(&mut sampler, &x, &y) {
            let case =
                || format!("{a} {b} in {x:?} {y:?}, {z:?}, {relation:?}, signed {is_signed}");
            assert!(
                [joined, widened].iter().all(|set| set.contains(a) && set.contains(b)),
                "{}",
                case()
            );
            assert!(!y.contains(a) || met.contains(a), "{}", case());
            assert!(a == b || x.without(b).contains(a), "{}", case());
            assert!(
                halves.is_none_or(|(low, high)| low.contains(a) != high.contains(a)),
                "{}",
                case()
            );
            let order = Relation::of(Some(if is_signed {
                signed(a, width).cmp(&signed(b, width))
            } else {
                a.cmp(&b)
            }));
            assert!(
                cases.intersects(order)
                    && (!relation.intersects(order) || left.contains(a) && right.contains(b)),
                "{}",
                case()
            );
            let image = if is_signed { signed(a, width) as u128 } else { a };
            assert!(
                resized.contains(image) && (!z.contains(image) || sources.contains(a)),
                "{}",
                case()
            );
        }
    }
}

#[test]
fn a_counter_overflows_only_at_the_end_of_its_type() {
    let one = IntSet::singleton(32, 1);
    let below_limit = IntSet::full(32).narrow_comparison(Relation::LESS, &IntSet::full(32), true).0;
    assert!(!below_limit.binary(IntOp::Add, &one).may_overflow);
    let outcome = IntSet::signed(32, 0, i128::MAX).binary(IntOp::Add, &one);
    assert_eq!(
        (outcome.may_overflow, outcome.clean.to_string()),
        (true, "[1, 2147483647]".to_owned())
    );
}
