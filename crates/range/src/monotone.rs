//! The rules of monotonicity: how results compare, given how operands do.
//!
//! These hold with no slack, so neither intervals nor error terms can show them. They survive
//! rounding because it is monotone in every mode: if `x ≤ y`, so are their roundings. Each rule
//! speaks only of the case that the values it compares are not NaN.
//!
//! A *sign* is how a number compares with zero. A *slope* is the sign of a derivative.

use floatproof_float::{BinaryOp, Float, Format, Rounding};

use crate::{FloatSet, Piece, Relation, compare};

const LESS: Relation = Relation::LESS;
const EQUAL: Relation = Relation::EQUAL;
const GREATER: Relation = Relation::GREATER;

/// Whether a relation allows both `<` and `>`, and so orders nothing.
pub fn is_open(relation: Relation) -> bool {
    relation.intersects(LESS) && relation.intersects(GREATER)
}

/// How `a` compares with `c`, given how `a` does with `b` and `b` with `c`, where `b` is not NaN.
pub fn chained(first: Relation, second: Relation) -> Relation {
    let has = Relation::intersects;
    let reverses =
        has(first, LESS) && has(second, GREATER) || has(first, GREATER) && has(second, LESS);
    let equal = reverses || has(first, EQUAL) && has(second, EQUAL);
    Relation::new(has(first | second, LESS), equal, has(first | second, GREATER), true)
}

/// How two values compare once they are rounded, which can make unequal ones equal.
pub fn rounded(relation: Relation) -> Relation {
    relation | EQUAL | Relation::UNORDERED
}

/// The signs of the members.
pub fn sign(set: &FloatSet) -> Relation {
    Relation::new(
        set.has(Piece::Negative) || set.has(Piece::NegativeInfinity),
        set.has_zero(),
        set.has(Piece::Positive) || set.has(Piece::PositiveInfinity),
        set.has_nan(),
    )
}

/// How two values compare after a rounded function with this slope.
pub fn along(relation: Relation, slope: Relation) -> Relation {
    let part = |case, relation| if slope.intersects(case) { relation } else { Relation::NONE };
    rounded(part(GREATER, relation) | part(LESS, relation.swapped()))
}

/// The slopes of the two steps from `x op y` by way of `u op y` to `u op v`; `None` if the way may
/// cross a pole. The ends compare as one of the steps does [`along`] its slope.
///
/// Where the middle is NaN, as 0·∞ is, some number between the ends takes its place.
pub fn slopes(op: BinaryOp, y: &FloatSet, u: &FloatSet, v: &FloatSet) -> Option<[Relation; 2]> {
    match op {
        BinaryOp::Add => Some([GREATER, GREATER]),
        BinaryOp::Sub => Some([GREATER, LESS]),
        BinaryOp::Mul => Some([sign(y), sign(u)]),
        // A quotient is a product with the reciprocal, which falls on each side of zero.
        BinaryOp::Div => {
            let side = sign(y) | sign(v);
            (!side.intersects(EQUAL) && !is_open(side)).then(|| [side, sign(u).swapped()])
        }
    }
}

/// How a result compares with its operand at `index`; `None` if there is no rule.
///
/// The operand is the result for a neutral other operand, 0 or 1.
pub fn against_operand(op: BinaryOp, operands: [&FloatSet; 2], index: usize) -> Option<Relation> {
    let (own, other) = (operands[index], operands[1 - index]);
    let against_one = || compare::possible(other, &FloatSet::singleton(Float::one(other.format())));
    match (op, index) {
        (BinaryOp::Add, _) => Some(rounded(sign(other))),
        (BinaryOp::Sub, 0) => Some(rounded(sign(other).swapped())),
        (BinaryOp::Mul, _) => Some(along(against_one(), sign(own))),
        (BinaryOp::Div, 0) if sign(other) == GREATER => {
            Some(along(against_one().swapped(), sign(own)))
        }
        _ => None,
    }
}

/// The `differences` that operands with this relation can have. With gradual underflow a
/// difference has the sign of the comparison, and is zero only for equal operands.
pub fn differences(differences: &FloatSet, operands: Relation) -> FloatSet {
    let cases = [
        (LESS, [Piece::NegativeInfinity, Piece::Negative]),
        (EQUAL, [Piece::NegativeZero, Piece::PositiveZero]),
        (GREATER, [Piece::Positive, Piece::PositiveInfinity]),
    ];
    let excluded = cases.iter().filter(|(case, _)| !operands.intersects(*case));
    excluded.fold(*differences, |set, (_, pieces)| set.without(pieces))
}

/// The quotients of operands whose magnitudes have this relation: it is theirs to 1, rounded.
pub fn quotients(format: Format, magnitudes: Relation) -> FloatSet {
    against_one(format, rounded(magnitudes))
}

/// As [`quotients`], but without ±1, if one magnitude is strictly less; else `None`.
///
/// Two floats of precision p differ by at least 2^−p of the larger. So the lesser over the greater
/// is at most 1 − 2^−p, a float if it is normal, and the inverse is past the tie above 1. The
/// second needs a known `rounding` that does not truncate a quotient of this sign.
pub fn strict_quotients(
    format: Format,
    magnitudes: Relation,
    rounding: Option<Rounding>,
    negative: bool,
) -> Option<FloatSet> {
    let is_strict = match magnitudes & !Relation::UNORDERED {
        LESS => true,
        GREATER => !rounding?.truncates(negative),
        _ => false,
    };
    (is_strict && Float::one(format).pred().is_normal()).then(|| against_one(format, magnitudes))
}

/// NaN, and the floats whose magnitude has this relation to 1.
fn against_one(format: Format, relation: Relation) -> FloatSet {
    let (magnitudes, one) = (FloatSet::full(format).abs(), FloatSet::singleton(Float::one(format)));
    compare::narrow_left(relation | Relation::UNORDERED, &magnitudes, &one).symmetric()
}
