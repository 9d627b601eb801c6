//! Operations of one operand, selections, and conversions.

use floatproof_float::{Flags, Float, Format, Rounding};
use floatproof_range::{FloatSet, IntOp, IntSet, Outcome, Relation, backward, forward};
use rand::Rng;

use crate::sample::{Sampler, allows, format, hull, solves};

fn check_unary(
    x: &FloatSet,
    wanted: &FloatSet,
    forbidden: Flags,
    outcome: Outcome,
    kept: FloatSet,
    apply: impl Fn(Float) -> (Float, Flags),
) {
    assert!(x.members().all(|a| allows(&outcome, apply(a))), "{x:?} gave {outcome:?}");
    assert_eq!(
        outcome.all.bounds(),
        hull(wanted.format(), x.members().map(|a| apply(a).0)).bounds(),
        "{x:?}"
    );
    let solutions = hull(x.format(), x.members().filter(|&a| solves(wanted, forbidden, apply(a))));
    assert!(solutions.is_subset(&kept) && kept.is_subset(x), "{x:?} for {wanted:?} gave {kept:?}");
    if *wanted == wanted.without_grain() {
        assert_eq!(kept.bounds(), solutions.bounds(), "{x:?} for {wanted:?}");
    }
}

#[test]
fn roots_roundings_and_format_conversions_are_exact() {
    let mut sampler = Sampler::new(11);
    for _ in 0..8_000 {
        let (from, to) = (sampler.small_format(), sampler.small_format());
        let (rounding, forbidden) = (sampler.rounding(), sampler.forbidden());
        let (x, z, other) = (sampler.set(from), sampler.set(from), sampler.set(to));
        check_unary(
            &x,
            &z,
            forbidden,
            forward::sqrt(&x, rounding),
            backward::sqrt(&x, &z, rounding, forbidden),
            |a| a.sqrt(rounding),
        );
        let kept = backward::round_to_integral(&x, &z, rounding);
        check_unary(&x, &z, Flags::NONE, forward::round_to_integral(&x, rounding), kept, |a| {
            a.round_to_integral(rounding)
        });
        let kept = backward::convert(&x, &other, rounding, forbidden);
        check_unary(&x, &other, forbidden, forward::convert(&x, to, rounding), kept, |a| {
            a.convert(to, rounding)
        });
        check_unary(&x, &z, Flags::NONE, Outcome::quiet(x.abs()), backward::abs(&x, &z), |a| {
            (a.abs(), Flags::NONE)
        });
    }
}

#[test]
fn selections_keep_every_solution() {
    let mut sampler = Sampler::new(12);
    for _ in 0..4_000 {
        let format = sampler.pick(&[format(2, 2), format(3, 2)]);
        let [x, y, z] = [(); 3].map(|()| sampler.set(format));
        let check = |results: FloatSet,
                     kept: (FloatSet, FloatSet),
                     (a, b): (Float, Float),
                     result: Float| {
            assert!(results.contains(result), "{a:?} {b:?} in {x:?} {y:?}");
            assert!(
                !z.contains(result) || kept.0.contains(a) && kept.1.contains(b),
                "{a:?} {b:?} in {x:?} {y:?} for {z:?}"
            );
        };
        for (a, b) in x.members().flat_map(|a| y.members().map(move |b| (a, b))) {
            let either_zero = |usual| if a.is_zero() && b.is_zero() { [a, b] } else { [usual; 2] };
            for (least, greatest) in either_zero(a.min(b)).into_iter().zip(either_zero(a.max(b))) {
                check(forward::min(&x, &y), backward::min(&x, &y, &z), (a, b), least);
                check(forward::max(&x, &y), backward::max(&x, &y, &z), (a, b), greatest);
            }
            check(
                forward::copy_sign(&x, &y),
                backward::copy_sign(&x, &y, &z),
                (a, b),
                a.with_sign(b.is_negative()),
            );
        }
    }
}

#[test]
fn conversions_to_and_from_integers() {
    let mut sampler = Sampler::new(13);
    for _ in 0..20_000 {
        let wide = sampler.0.random_bool(0.2);
        let (format, width) = if wide {
            (sampler.wide_format(), sampler.pick(&[32, 64, 128]))
        } else {
            (sampler.small_format(), sampler.0.random_range(1..8))
        };
        let (rounding, signed, may_fail) =
            (sampler.rounding(), sampler.0.random(), sampler.0.random());
        let (x, n) = (sampler.set(format), sampler.integers(width));
        let (conversion, kept_floats) = (
            forward::to_int(&x, width, signed, rounding),
            backward::to_int(&x, &n, signed, rounding, may_fail),
        );
        let (outcome, kept_integers) = (
            forward::from_int(&n, signed, format, rounding),
            backward::from_int(&n, &x, signed, rounding),
        );
        for _ in 0..10 {
            let (a, i) = (sampler.member(&x), sampler.integer(&n));
            let case = || format!("{a:?} in {x:?}, {i} in {n:?}, {rounding:?}, signed {signed}");
            match a.to_int(width, signed, rounding).0 {
                Some(bits) => assert!(
                    conversion.valid.contains(bits)
                        && (!n.contains(bits) || kept_floats.contains(a)),
                    "{}",
                    case()
                ),
                None => assert!(
                    conversion.may_fail && (!may_fail || kept_floats.contains(a)),
                    "{}",
                    case()
                ),
            }
            let result = Float::from_int(format, i, width, signed, rounding);
            assert!(
                allows(&outcome, result) && (!x.contains(result.0) || kept_integers.contains(i)),
                "{}",
                case()
            );
        }
    }
}

#[test]
fn bits_go_both_ways() {
    let mut sampler = Sampler::new(14);
    for _ in 0..20_000 {
        let format = sampler.pick(&[
            format(2, 2),
            format(3, 3),
            Format::BINARY64,
            Format::X87,
            Format::BINARY128,
        ]);
        let x = sampler.set(format);
        let bits = sampler.integers(forward::to_bits(&x).width());
        let (a, pattern) = (sampler.member(&x), sampler.integer(&bits));
        assert!(forward::to_bits(&x).contains(a.to_memory()), "{a:?} in {x:?}");
        let (value, values) =
            (Float::from_memory(format, pattern), forward::from_bits(&bits, format));
        assert!(
            values.contains(value) && values.has_signalling_nan() >= value.is_signalling(),
            "{pattern:#x} in {bits:?}"
        );
        assert!(
            backward::from_bits(&bits, &FloatSet::singleton(value)).contains(pattern),
            "{pattern:#x} in {bits:?}"
        );
    }
}

#[test]
fn a_test_on_the_high_word_bounds_the_magnitude() {
    let x = FloatSet::finite(Format::BINARY64);
    let (amount, mask) = (IntSet::singleton(64, 32), IntSet::singleton(32, 0x7fff_ffff));
    let bits = forward::to_bits(&x);
    let shifted = bits.apply(IntOp::LShr, &amount);
    let word = shifted.truncate(32);
    let high = word.apply(IntOp::And, &mask);
    assert_eq!(high.unsigned_bounds(), Some((0, 0x7fef_ffff)));
    let operands_where = |relation| {
        let high = high.narrow_comparison(relation, &IntSet::singleton(32, 0x3e40_0000), true).0;
        let shifted = shifted.narrow_resize(&word.narrow(IntOp::And, &mask, &high).0, false);
        backward::to_bits(&x, &bits.narrow(IntOp::LShr, &amount, &shifted).0)
    };
    let threshold = Float::from_f64(2f64.powi(-27));
    assert_eq!(
        operands_where(Relation::LESS),
        FloatSet::between(-threshold.pred(), threshold.pred())
    );
    assert_eq!(operands_where(!Relation::LESS), x.meet(&FloatSet::at_least(threshold)).symmetric());
}

#[test]
fn an_integer_becomes_an_integral_float() {
    let floats = forward::from_int(
        &IntSet::signed(32, -3, 9).without(0),
        true,
        Format::BINARY64,
        Rounding::NearestEven,
    )
    .all;
    assert_eq!(format!("{floats:?}"), "{[-3, -1] or [1, 9], step 2^0}");
}
