//! Typed terms, and their builders.

use std::marker::PhantomData;
use std::sync::atomic::{AtomicU64, Ordering};

use floatproof_float::{BinaryOp, MathFunction, MathMode, MathType, Rounding};
use floatproof_solver::{BitOp, Class, Sort, Term as Untyped};

use super::value::{Bits, Float, Format, Value};

/// Tells stores apart, so that a term cannot be taken for another store's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct StoreId(u64);

/// A variable, a constant or an operation in one [`Terms`] store, whose values are of type `T`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Term<T: Value> {
    store: StoreId,
    untyped: Untyped,
    value: PhantomData<T>,
}

/// Builds and holds terms. Operations mean what they do in SMT-LIB.
///
/// # Panics
///
/// Every method panics on a term or a model of another store. The builders also panic on floats of
/// different formats, on bit-vectors of different widths, and on a width outside 1 to 128.
#[derive(Debug)]
pub struct Terms {
    pub(super) id: StoreId,
    pub(super) inner: floatproof_solver::Terms,
}

impl Default for Terms {
    fn default() -> Self {
        Self::new()
    }
}

/// Variables and constants. A new variable differs from all others, whatever its name.
impl Terms {
    /// An empty store.
    pub fn new() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Self { id: StoreId(NEXT.fetch_add(1, Ordering::Relaxed)), inner: Default::default() }
    }

    /// A variable for a float, which may be NaN or infinite.
    pub fn float_variable(&mut self, name: &str, format: Format) -> Term<Float> {
        self.build(|terms| terms.variable(name, Sort::Float(format.0)))
    }

    /// A variable for a bit-vector.
    pub fn bits_variable(&mut self, name: &str, width: u32) -> Term<Bits> {
        self.build(|terms| terms.variable(name, Sort::Bits(width)))
    }

    /// A variable for a truth value.
    pub fn bool_variable(&mut self, name: &str) -> Term<bool> {
        self.build(|terms| terms.variable(name, Sort::Bool))
    }

    /// A variable for any of the five rounding modes.
    pub fn rounding_variable(&mut self, name: &str) -> Term<Rounding> {
        self.build(|terms| terms.variable(name, Sort::Rounding))
    }

    /// A constant.
    pub fn constant<T: Value>(&mut self, value: T) -> Term<T> {
        self.build(|terms| terms.constant(value.untyped()))
    }

    pub(super) fn untyped<T: Value>(&self, term: Term<T>) -> Untyped {
        assert_eq!(term.store, self.id, "the term belongs to another store");
        term.untyped
    }

    pub(super) fn all_untyped<T: Value>(&self, terms: &[Term<T>]) -> Vec<Untyped> {
        terms.iter().map(|&term| self.untyped(term)).collect()
    }

    fn build<T: Value>(
        &mut self,
        make: impl FnOnce(&mut floatproof_solver::Terms) -> Untyped,
    ) -> Term<T> {
        Term { store: self.id, untyped: make(&mut self.inner), value: PhantomData }
    }
}

/// Each row is a method: its operands, which are terms, then plain parameters after a semicolon,
/// and its body on the solver's own store and terms.
macro_rules! builders {
    ($terms:ident: $(
        $(#[$doc:meta])*
        $name:ident $(<$generic:ident>)? ($($operand:ident: $of:ty),* $(; $($plain:ident: $kind:ty),*)?)
            -> $result:ty = $body:expr;
    )*) => {$(
        $(#[$doc])*
        pub fn $name $(<$generic: Value>)? (
            &mut self, $($operand: Term<$of>,)* $($($plain: $kind),*)?
        ) -> Term<$result> {
            $(let $operand = self.untyped($operand);)*
            self.build(|$terms| $body)
        }
    )*};
}

/// Logic.
impl Terms {
    /// Whether all hold.
    pub fn and(&mut self, conjuncts: &[Term<bool>]) -> Term<bool> {
        let conjuncts = self.all_untyped(conjuncts);
        self.build(|terms| terms.and(&conjuncts))
    }

    /// Whether one holds.
    pub fn or(&mut self, disjuncts: &[Term<bool>]) -> Term<bool> {
        let disjuncts = self.all_untyped(disjuncts);
        self.build(|terms| terms.or(&disjuncts))
    }

    builders! { terms:
        /// The negation.
        not(a: bool) -> bool = terms.not(a);
        /// `then` if the condition holds, else `otherwise`.
        ite<T>(condition: bool, then: T, otherwise: T) -> T = terms.ite(condition, then, otherwise);
        /// SMT-LIB's `=`: the zeros differ, and NaN equals itself. See [`Terms::float_equal`].
        equal<T>(a: T, b: T) -> bool = terms.equal(a, b);
    }
}

/// Floats.
impl Terms {
    builders! { terms:
        /// `-a`.
        neg(a: Float) -> Float = terms.neg(a);
        /// `|a|`.
        abs(a: Float) -> Float = terms.abs(a);
        /// `a + b`.
        add(mode: Rounding, a: Float, b: Float) -> Float = terms.arithmetic(BinaryOp::Add, mode, a, b);
        /// `a - b`.
        sub(mode: Rounding, a: Float, b: Float) -> Float = terms.arithmetic(BinaryOp::Sub, mode, a, b);
        /// `a * b`.
        mul(mode: Rounding, a: Float, b: Float) -> Float = terms.arithmetic(BinaryOp::Mul, mode, a, b);
        /// `a / b`.
        div(mode: Rounding, a: Float, b: Float) -> Float = terms.arithmetic(BinaryOp::Div, mode, a, b);
        /// `a * b + c`, rounded once.
        fma(mode: Rounding, a: Float, b: Float, c: Float) -> Float = terms.fma(mode, a, b, c);
        /// The square root.
        sqrt(mode: Rounding, a: Float) -> Float = terms.sqrt(mode, a);
        /// IEEE 754's remainder, whose quotient is rounded to nearest.
        remainder(a: Float, b: Float) -> Float = terms.remainder(a, b);
        /// The integer that `a` rounds to, as a float.
        round_to_integral(mode: Rounding, a: Float) -> Float = terms.round_to_integral(mode, a);
        /// The lesser operand, ignoring a NaN. Of opposite zeros, each call may give either.
        min(a: Float, b: Float) -> Float = {
            let first_on_tie = terms.variable("tie", Sort::Bool);
            terms.min(a, b, first_on_tie)
        };
        /// The greater operand, as [`Terms::min`] gives the lesser.
        max(a: Float, b: Float) -> Float = {
            let first_on_tie = terms.variable("tie", Sort::Bool);
            terms.max(a, b, first_on_tie)
        };

        /// `a < b`; false for NaN.
        less(a: Float, b: Float) -> bool = terms.less(a, b);
        /// `a <= b`; false for NaN.
        less_equal(a: Float, b: Float) -> bool = terms.less_equal(a, b);
        /// `a == b` as in C and Rust: false for NaN, and true for the two zeros.
        float_equal(a: Float, b: Float) -> bool = terms.float_equal(a, b);
        /// Whether `a` is NaN.
        is_nan(a: Float) -> bool = terms.is(Class::Nan, a);
        /// Whether `a` is +∞ or −∞.
        is_infinite(a: Float) -> bool = terms.is(Class::Infinite, a);
        /// Whether `a` is +0 or −0.
        is_zero(a: Float) -> bool = terms.is(Class::Zero, a);
        /// Whether `a` is finite, with full precision.
        is_normal(a: Float) -> bool = terms.is(Class::Normal, a);
        /// Whether `a` is not zero, and below the least normal magnitude.
        is_subnormal(a: Float) -> bool = terms.is(Class::Subnormal, a);
        /// Whether `a` lies from −∞ to −0.
        is_negative(a: Float) -> bool = terms.is(Class::Negative, a);
        /// Whether `a` lies from +0 to +∞.
        is_positive(a: Float) -> bool = terms.is(Class::Positive, a);
    }

    /// A call of a function that C's math library only approximates, such as `sin` or `pow`, at
    /// nearest-even. The name has no suffix: the operands give the format.
    ///
    /// A model holds with this machine's library, and [`Answer::Unsat`](super::Answer::Unsat) with
    /// every library that keeps the error bounds of the manual's page on math libraries.
    ///
    /// `None` unless this machine has such a function for these operands.
    pub fn math(&mut self, name: &str, operands: &[Term<Float>]) -> Option<Term<Float>> {
        let operands = self.all_untyped(operands);
        let format = self.inner.sort(*operands.first()?).format()?;
        let function = *MathFunction::ALL.iter().find(|function| function.name() == name)?;
        let fits = function.signature().operands == vec![MathType::Float; operands.len()];
        (fits && !function.is_exact() && function.is_on_host(format)).then(|| {
            self.build(|terms| terms.math(function, format, MathMode::default(), &operands))
        })
    }
}

/// Conversions.
impl Terms {
    builders! { terms:
        /// `a` rounded into another format.
        convert(mode: Rounding, a: Float; to: Format) -> Float = terms.convert(mode, a, to.0);
        /// The integer in two's complement, rounded.
        signed_to_float(mode: Rounding, a: Bits; to: Format) -> Float =
            terms.int_to_float(mode, a, true, to.0);
        /// The unsigned integer, rounded.
        unsigned_to_float(mode: Rounding, a: Bits; to: Format) -> Float =
            terms.int_to_float(mode, a, false, to.0);
        /// The integer that `a` rounds to, in two's complement and as wide as `otherwise`, which is
        /// the result if it does not fit or `a` is NaN.
        float_to_signed(mode: Rounding, a: Float, otherwise: Bits) -> Bits =
            terms.float_to_int(mode, a, true, otherwise);
        /// As [`Terms::float_to_signed`], for an unsigned integer.
        float_to_unsigned(mode: Rounding, a: Float, otherwise: Bits) -> Bits =
            terms.float_to_int(mode, a, false, otherwise);
        /// The float with this interchange encoding, which must be as wide as the format.
        bits_to_float(a: Bits; format: Format) -> Float = terms.bits_to_float(a, format.0);
        /// The interchange encoding. For NaN, each call may give any sign and payload.
        float_to_bits(a: Float) -> Bits = {
            let nan_bits = terms.variable("nan", Sort::Bits(terms.sort(a).width()));
            terms.float_to_bits(a, nan_bits)
        };
    }
}

/// Bit-vectors. Arithmetic wraps around.
impl Terms {
    builders! { terms:
        /// `a + b`.
        bits_add(a: Bits, b: Bits) -> Bits = terms.bit_op(BitOp::Add, a, b);
        /// `a - b`.
        bits_sub(a: Bits, b: Bits) -> Bits = terms.bit_op(BitOp::Sub, a, b);
        /// `a * b`.
        bits_mul(a: Bits, b: Bits) -> Bits = terms.bit_op(BitOp::Mul, a, b);
        /// `a & b`.
        bits_and(a: Bits, b: Bits) -> Bits = terms.bit_op(BitOp::And, a, b);
        /// `a | b`.
        bits_or(a: Bits, b: Bits) -> Bits = terms.bit_op(BitOp::Or, a, b);
        /// `a ^ b`.
        bits_xor(a: Bits, b: Bits) -> Bits = terms.bit_op(BitOp::Xor, a, b);
        /// Each bit inverted.
        bits_not(a: Bits) -> Bits = terms.bit_not(a);
        /// `a << b`; zero from the width on.
        shift_left(a: Bits, b: Bits) -> Bits = terms.bit_op(BitOp::ShiftLeft, a, b);
        /// `a >> b`, bringing in zeros.
        unsigned_shift_right(a: Bits, b: Bits) -> Bits = terms.bit_op(BitOp::ShiftRight, a, b);
        /// `a >> b`, copying the sign.
        signed_shift_right(a: Bits, b: Bits) -> Bits = terms.bit_op(BitOp::ArithmeticShiftRight, a, b);
        /// `a / b`; all ones for a zero divisor.
        unsigned_div(a: Bits, b: Bits) -> Bits = terms.bit_op(BitOp::UnsignedDiv, a, b);
        /// `a % b`; the dividend for a zero divisor.
        unsigned_rem(a: Bits, b: Bits) -> Bits = terms.bit_op(BitOp::UnsignedRem, a, b);
        /// `a / b`, rounded toward zero: SMT-LIB's `bvsdiv`.
        signed_div(a: Bits, b: Bits) -> Bits = terms.signed_div(a, b);
        /// `a % b`, with the dividend's sign: SMT-LIB's `bvsrem`.
        signed_rem(a: Bits, b: Bits) -> Bits = terms.signed_rem(a, b);
        /// `a < b`, read as unsigned.
        unsigned_less(a: Bits, b: Bits) -> bool = terms.bits_less(a, b, false);
        /// `a < b`, read in two's complement.
        signed_less(a: Bits, b: Bits) -> bool = terms.bits_less(a, b, true);
        /// The bits of `high` above those of `low`.
        concat(high: Bits, low: Bits) -> Bits = terms.concat(high, low);
        /// The bits from `high` down to `low`, both included. It panics unless `a` has them.
        extract(a: Bits; high: u32, low: u32) -> Bits = terms.extract(a, high, low);
        /// `a` cut to `width` bits, or extended with zeros.
        unsigned_resize(a: Bits; width: u32) -> Bits = terms.resize(a, width, false);
        /// `a` cut to `width` bits, or extended with its sign.
        signed_resize(a: Bits; width: u32) -> Bits = terms.resize(a, width, true);
    }
}
