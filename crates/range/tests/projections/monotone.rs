//! Each rule of monotonicity, on every value of small formats.

use floatproof_float::BinaryOp::{self, Add, Div, Mul, Sub};
use floatproof_float::{Float, Format, Rounding};
use floatproof_range::{FloatSet, Relation, compare, monotone};

use crate::sample::format;

const OPERATIONS: [BinaryOp; 4] = [Add, Sub, Mul, Div];

fn relation(a: Float, b: Float) -> Relation {
    Relation::of(a.compare(b))
}

fn pairs(format: Format) -> Vec<(Float, Float)> {
    let all = || FloatSet::full(format).members();
    all().flat_map(|a| all().map(move |b| (a, b))).collect()
}

#[test]
fn two_results_compare_as_their_slopes_say() {
    let pairs = pairs(format(2, 3));
    for (&(x, y), &(u, v)) in pairs.iter().flat_map(|a| pairs.iter().map(move |b| (a, b))) {
        let sets = [y, u, v].map(FloatSet::singleton);
        for op in OPERATIONS {
            let Some([first, second]) = monotone::slopes(op, &sets[0], &sets[1], &sets[2]) else {
                continue;
            };
            let allowed =
                monotone::along(relation(x, u), first) | monotone::along(relation(y, v), second);
            for mode in [Rounding::NearestEven, Rounding::TowardNegative] {
                let found = relation(op.value(x, y, mode), op.value(u, v, mode));
                assert!(allowed.intersects(found), "{op:?} of {x}, {y} and of {u}, {v}");
            }
        }
    }
}

#[test]
fn chains_hold() {
    let format = format(2, 3);
    for (a, c) in pairs(format) {
        for b in FloatSet::full(format).without_nan().members() {
            assert!(monotone::chained(relation(a, b), relation(b, c)).intersects(relation(a, c)));
        }
    }
}

#[test]
fn a_result_lies_where_its_operands_say() {
    for format in [format(2, 3), format(3, 4)] {
        let (all, zero) = (FloatSet::full(format), FloatSet::singleton(Float::zero(format, false)));
        for ((a, b), mode) in
            pairs(format).into_iter().flat_map(|it| Rounding::ALL.map(|m| (it, m)))
        {
            let sets = [a, b].map(FloatSet::singleton);
            assert_eq!(monotone::sign(&sets[0]), compare::possible(&sets[0], &zero));
            for (op, index) in OPERATIONS.into_iter().flat_map(|op| [(op, 0), (op, 1)]) {
                let found = relation(op.value(a, b, mode), [a, b][index]);
                let allowed = monotone::against_operand(op, sets.each_ref(), index);
                assert!(allowed.is_none_or(|it| it.intersects(found)), "{op:?} of {a}, {b}");
            }
            assert!(monotone::differences(&all, relation(a, b)).contains(Sub.value(a, b, mode)));
            let (quotient, magnitudes) = (Div.value(a, b, mode), relation(a.abs(), b.abs()));
            assert!(monotone::quotients(format, magnitudes).contains(quotient), "{a} / {b}");
            let negative = a.is_negative() != b.is_negative();
            let strict = monotone::strict_quotients(format, magnitudes, Some(mode), negative);
            assert!(strict.is_none_or(|set| set.contains(quotient)), "{a} / {b}, {mode:?}");
        }
    }
}

#[test]
fn quotients_leave_out_the_other_side_of_one() {
    let (format, less) = (format(3, 4), Relation::LESS);
    let one = Float::one(format);
    assert_eq!(monotone::quotients(format, less).max(), Some(one));
    let strict = monotone::strict_quotients(format, less, None, false).unwrap();
    assert_eq!(strict.max(), Some(one.pred()));
}
