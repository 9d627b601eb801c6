//! The operands of sums, differences, products and quotients.

use floatproof_float::{BinaryOp, Flags, Float, Rounding};

use super::{Kept, max_ulp};
use crate::kernel::Kernel;
use crate::outcome::wanted_magnitudes;
use crate::span::Span;
use crate::{FloatSet, Piece, forward, special};

/// How [`binary`] narrows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Options {
    /// Operands that raise one of these flags are dropped.
    pub forbidden: Flags,
    /// Whether sums that cancel are filtered by maximum ULP.
    pub max_ulp: bool,
    /// The most rounds on one pair of pieces. Sums need two; products can need millions to reach
    /// their fixpoint, but any number is sound.
    pub rounds: u32,
}

impl Options {
    /// The default options, for operands that raise none of `forbidden`.
    pub const fn forbidding(forbidden: Flags) -> Self {
        Self { forbidden, max_ulp: true, rounds: 3 }
    }
}

impl Default for Options {
    fn default() -> Self {
        Self::forbidding(Flags::NONE)
    }
}

/// The operands that [`binary`] kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Narrowed {
    /// The left operand.
    pub left: FloatSet,
    /// The right operand.
    pub right: FloatSet,
    /// Whether filtering by maximum ULP moved a bound.
    pub max_ulp_pruned: bool,
}

/// Narrows the operands of `result = x op y`.
pub fn binary(
    op: BinaryOp,
    x: &FloatSet,
    y: &FloatSet,
    result: &FloatSet,
    rounding: Rounding,
    options: Options,
) -> Narrowed {
    if op == BinaryOp::Sub {
        let narrowed = binary(BinaryOp::Add, x, &y.negated(), result, rounding, options);
        return Narrowed { right: narrowed.right.negated(), ..narrowed };
    }
    let mut search =
        Search { result, rounding, options, kept: [Kept::NOTHING; 2], max_ulp_pruned: false };
    let table = special::table(op, rounding);
    for a in x.pieces() {
        for b in y.pieces() {
            let spans = [x.span(a.is_negative()), y.span(b.is_negative())];
            let (piece, flags) = table[a as usize][b as usize];
            if a.is_span() && b.is_span() {
                search.finite_pair(op, [a, b], spans);
            } else if piece.is_span() {
                // Adding a zero leaves the other operand as it is.
                let unchanged =
                    spans[usize::from(b.is_span())].meet(result.span(piece.is_negative()));
                search.keep([a, b], [unchanged; 2], !unchanged.is_empty());
            } else {
                search.keep(
                    [a, b],
                    spans,
                    result.has(piece) && !flags.intersects(options.forbidden),
                );
            }
        }
    }
    Narrowed {
        left: search.kept[0].of(x),
        right: search.kept[1].of(y),
        max_ulp_pruned: search.max_ulp_pruned,
    }
}

/// Gathers the operands that take part in a solution, one pair of pieces at a time.
struct Search<'a> {
    result: &'a FloatSet,
    rounding: Rounding,
    options: Options,
    kept: [Kept; 2],
    max_ulp_pruned: bool,
}

impl Search<'_> {
    #[inline]
    fn keep(&mut self, pieces: [Piece; 2], spans: [Span; 2], possible: bool) {
        if possible {
            self.kept[0].add(pieces[0], spans[0]);
            self.kept[1].add(pieces[1], spans[1]);
        }
    }

    fn finite_pair(&mut self, op: BinaryOp, pieces: [Piece; 2], [x, y]: [Span; 2]) {
        let (format, [a, b]) = (self.result.format(), pieces.map(Piece::is_negative));
        if op == BinaryOp::Add && a != b {
            let equal = x.meet(y);
            self.keep(
                pieces,
                [equal; 2],
                !equal.is_empty()
                    && self.result.has(Piece::zero(self.rounding == Rounding::TowardNegative)),
            );
            if let Some(spans) = self.difference(a, x, y) {
                self.keep(pieces, spans, true);
            }
            if let Some([y, x]) = self.difference(b, y, x) {
                self.keep(pieces, [x, y], true);
            }
            return;
        }
        let negative = if op == BinaryOp::Add { a } else { a != b };
        let kernel = Kernel::new(op, format, self.rounding, negative);
        for wanted in
            wanted_magnitudes(self.result, negative, self.rounding, self.options.forbidden)
        {
            if let Some(spans) = contract(kernel, x, y, wanted, self.options.rounds) {
                self.keep(pieces, spans, true);
            }
        }
    }

    /// The magnitudes for which `larger - smaller` is positive, and a result with this sign.
    fn difference(
        &mut self,
        negative: bool,
        mut larger: Span,
        mut smaller: Span,
    ) -> Option<[Span; 2]> {
        let wanted = self.result.span(negative);
        if wanted.is_empty() || larger.hi <= smaller.lo {
            return None;
        }
        let kernel = Kernel::new(BinaryOp::Sub, self.result.format(), self.rounding, negative);
        if self.options.max_ulp
            && let Some((minuend, subtrahend)) = max_ulp::limits(kernel, wanted)
        {
            // The rule is credited only with what one ordinary round leaves.
            [larger, smaller] = contract(kernel, larger, smaller, wanted, 1)?;
            self.max_ulp_pruned |= larger.hi > minuend || smaller.hi > subtrahend;
            larger = larger.meet(Span::new(0, minuend));
            smaller = smaller.meet(Span::new(0, subtrahend));
        }
        contract(kernel, larger, smaller, wanted, self.options.rounds)
    }
}

/// Moves the ends of `x` and `y` inward while they cannot give a magnitude in `z`.
fn contract(kernel: Kernel, mut x: Span, mut y: Span, z: Span, rounds: u32) -> Option<[Span; 2]> {
    if x.is_empty() || y.is_empty() || z.is_empty() {
        return None;
    }
    // Guesses invert the operation on a result that is finite and not zero.
    let finite = |z: u128| z.clamp(1, kernel.format.infinity_bits() - 1);
    let guess_x = |z, y| {
        let inverse = match kernel.op {
            BinaryOp::Add => BinaryOp::Sub,
            BinaryOp::Sub => BinaryOp::Add,
            BinaryOp::Mul => BinaryOp::Div,
            BinaryOp::Div => BinaryOp::Mul,
        };
        kernel.with(inverse).eval(finite(z), y)
    };
    let guess_y = |z, x| if kernel.falls() { kernel.eval(x, finite(z)) } else { guess_x(z, x) };
    for _ in 0..rounds {
        let before = y;
        let (least, greatest) = kernel.extremes(y);
        x = x.suffix(|| guess_x(z.lo, greatest), |x| kernel.eval(x, greatest) >= z.lo);
        x = x.prefix(|| guess_x(z.hi, least), |x| kernel.eval(x, least) <= z.hi);
        if x.is_empty() {
            return None;
        }
        let (reaches, fits) = (|y| kernel.eval(x.hi, y) >= z.lo, |y| kernel.eval(x.lo, y) <= z.hi);
        let (reach_guess, fit_guess) = (|| guess_y(z.lo, x.hi), || guess_y(z.hi, x.lo));
        y = if kernel.falls() {
            y.prefix(reach_guess, reaches).suffix(fit_guess, fits)
        } else {
            y.suffix(reach_guess, reaches).prefix(fit_guess, fits)
        };
        if y.is_empty() {
            return None;
        } else if y == before {
            break;
        }
    }
    Some([x, y])
}

/// Narrows the operand of `result = x * x`.
fn square(x: &FloatSet, result: &FloatSet, rounding: Rounding, forbidden: Flags) -> FloatSet {
    let format = x.format();
    let kernel = Kernel::new(BinaryOp::Mul, format, rounding, false);
    let root = |z| move || Float::from_bits(format, z).sqrt(Rounding::NearestEven).0.bits();
    let mut kept = Kept { mask: result.with_sign(false).symmetric().mask(), ..Kept::NOTHING };
    for wanted in wanted_magnitudes(result, false, rounding, forbidden)
        .into_iter()
        .filter(|wanted| !wanted.is_empty())
    {
        for negative in [false, true] {
            let reaching =
                x.span(negative).suffix(root(wanted.lo), |x| kernel.eval(x, x) >= wanted.lo);
            kept.add(
                Piece::span(negative),
                reaching.prefix(root(wanted.hi), |x| kernel.eval(x, x) <= wanted.hi),
            );
        }
    }
    kept.of(x)
}

/// Narrows the operand of `result = x op x`, where both operands are the same value.
pub fn diagonal(
    op: BinaryOp,
    x: &FloatSet,
    result: &FloatSet,
    rounding: Rounding,
    forbidden: Flags,
) -> FloatSet {
    match op {
        BinaryOp::Mul => square(x, result, rounding, forbidden),
        BinaryOp::Add => {
            let two = FloatSet::singleton(Float::from_i128(x.format(), 2, rounding).0);
            binary(BinaryOp::Mul, x, &two, result, rounding, Options::forbidding(forbidden)).left
        }
        BinaryOp::Sub | BinaryOp::Div => x
            .split()
            .filter(|piece| {
                !forward::diagonal(op, piece, rounding).surviving(forbidden).meet(result).is_empty()
            })
            .fold(FloatSet::empty(x.format()), |kept, piece| kept.join(&piece)),
    }
}
