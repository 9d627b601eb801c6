//! The IEEE 754 operations as circuits.

use floatproof_float::{Format, Rounding};

use super::circuit::{Circuit, Lit};
use super::round::{Packed, Rounder, Scaled, Special, bias, exponent_width, precision};
use super::word::{
    Word, bits_for, constant, padded_below, resized, sign_extended, signed_constant, top,
};
use crate::term::Class;

impl Circuit {
    pub fn has_class(&mut self, x: &Packed, class: Class) -> Lit {
        let (infinite, zero, hidden) = (self.is_infinite(x), self.is_zero(x), self.any(x.field()));
        let holds = match class {
            Class::Nan => return x.nan,
            Class::Infinite => infinite,
            Class::Zero => zero,
            Class::Normal => self.and(hidden, !infinite),
            Class::Subnormal => self.and(!hidden, !zero),
            Class::Negative => x.sign,
            Class::Positive => !x.sign,
        };
        self.and(!x.nan, holds)
    }

    fn same_encoding(&mut self, a: &Packed, b: &Packed) -> Lit {
        let (magnitudes, signs_differ) =
            (self.equal(&a.magnitude, &b.magnitude), self.xor(a.sign, b.sign));
        self.and(magnitudes, !signs_differ)
    }

    fn both_zero(&mut self, a: &Packed, b: &Packed) -> Lit {
        let (a, b) = (self.is_zero(a), self.is_zero(b));
        self.and(a, b)
    }

    pub fn identical(&mut self, a: &Packed, b: &Packed) -> Lit {
        let same = self.same_encoding(a, b);
        let same_number = self.and(!b.nan, same);
        self.select(a.nan, b.nan, same_number)
    }

    pub fn float_equal(&mut self, a: &Packed, b: &Packed) -> Lit {
        let (same, zeros) = (self.same_encoding(a, b), self.both_zero(a, b));
        let equal = self.or(same, zeros);
        self.all(&[!a.nan, !b.nan, equal])
    }

    /// `a < b`, unless one is NaN.
    fn below(&mut self, a: &Packed, b: &Packed) -> Lit {
        let (smaller, larger) =
            (self.less(&a.magnitude, &b.magnitude), self.less(&b.magnitude, &a.magnitude));
        let zeros = self.both_zero(a, b);
        let (if_negative, if_positive) =
            (self.select(b.sign, larger, !zeros), self.and(!b.sign, smaller));
        self.select(a.sign, if_negative, if_positive)
    }

    pub fn float_less(&mut self, a: &Packed, b: &Packed) -> Lit {
        let below = self.below(a, b);
        self.all(&[!a.nan, !b.nan, below])
    }

    pub fn float_less_equal(&mut self, a: &Packed, b: &Packed) -> Lit {
        let above = self.below(b, a);
        self.all(&[!a.nan, !b.nan, !above])
    }

    /// The magnitude of a sum, where `swap` says that `b` is the larger. Three bits below the significands are enough to round it:
    /// bits fall out only if the exponents are far apart, and then at most one leading bit cancels.
    fn aligned_sum(&mut self, a: &Scaled, b: &Scaled, subtracts: Lit, swap: Lit) -> Scaled {
        let (high, low) = (
            self.choose(swap, &b.exponent, &a.exponent),
            self.choose(swap, &a.exponent, &b.exponent),
        );
        let large = self.choose(swap, &b.significand, &a.significand);
        let small = self.choose(swap, &a.significand, &b.significand);
        let gap = self.subtract(&high, &low);
        let width = large.len() + 4;
        let small = self.shift_right_sticky(&padded_below(&small, 3), &gap);
        let small = self.invert_if(&resized(&small, width), subtracts);
        let (significand, _) =
            self.add_carrying(&resized(&padded_below(&large, 3), width), &small, subtracts);
        Scaled { exponent: self.add_constant(&high, 1), significand }
    }

    /// The sign of a sum. Exact cancellation gives −0 when rounding down, and +0 otherwise.
    fn sum_sign(
        &mut self,
        mode: &[Lit],
        larger_sign: Lit,
        subtracts: Lit,
        special: Special,
    ) -> Lit {
        let cancels = self.all(&[subtracts, special.zero, !special.infinite]);
        let down = self.is_mode(mode, Rounding::TowardNegative);
        self.select(cancels, down, larger_sign)
    }

    pub fn float_add(&mut self, mode: &[Lit], a: &Packed, b: &Packed) -> Packed {
        let width = exponent_width(a.format);
        let (subtracts, swap) = (self.xor(a.sign, b.sign), self.less(&a.magnitude, &b.magnitude));
        let (x, y) = (self.unpack(a, width), self.unpack(b, width));
        let sum = self.aligned_sum(&x, &y, subtracts, swap);
        let (a_infinite, b_infinite) = (self.is_infinite(a), self.is_infinite(b));
        let invalid = self.all(&[a_infinite, b_infinite, subtracts]);
        let special = Special {
            nan: self.any(&[a.nan, b.nan, invalid]),
            infinite: self.or(a_infinite, b_infinite),
            zero: !self.any(&sum.significand),
        };
        let larger_sign = self.select(swap, b.sign, a.sign);
        let sign = self.sum_sign(mode, larger_sign, subtracts, special);
        let sum = self.normalise_within_range(sum);
        self.pack(a.format, mode, sign, sum, special)
    }

    fn exact_product(&mut self, a: &Packed, b: &Packed) -> (Scaled, Special) {
        let width = exponent_width(a.format);
        let (x, y) = (self.unpack_normalised(a, width), self.unpack_normalised(b, width));
        let significand = self.multiply(&x.significand, &y.significand, 2 * precision(a.format));
        let exponent = self.add(&x.exponent, &y.exponent);
        let exponent = self.add_constant(&exponent, 1 - bias(a.format));
        let flags = [self.is_infinite(a), self.is_infinite(b), self.is_zero(a), self.is_zero(b)];
        let (infinite, zero) = (self.any(&flags[..2]), self.any(&flags[2..]));
        let invalid = self.and(infinite, zero);
        let special = Special { nan: self.any(&[a.nan, b.nan, invalid]), infinite, zero };
        (self.normalise_once(Scaled { exponent, significand }), special)
    }

    pub fn float_multiply(&mut self, rounder: Rounder, a: &Packed, b: &Packed) -> Packed {
        let (product, special) = self.exact_product(a, b);
        let sign = self.xor(a.sign, b.sign);
        self.round(a.format, rounder, sign, product, special)
    }

    /// Gives a zero the least exponent and no digits, so that it is the smaller term of any sum.
    fn vanish_if(&mut self, x: Scaled, zero: Lit) -> Scaled {
        let width = x.exponent.len();
        let exponent = self.choose(zero, &signed_constant(-(1 << (width - 2)), width), &x.exponent);
        Scaled { exponent, significand: self.masked(&x.significand, !zero) }
    }

    pub fn float_fma(&mut self, rounder: Rounder, a: &Packed, b: &Packed, c: &Packed) -> Packed {
        let (product, of_product) = self.exact_product(a, b);
        let product = self.vanish_if(product, of_product.zero);
        let mut addend = self.unpack_normalised(c, exponent_width(c.format));
        addend.significand = padded_below(&addend.significand, precision(c.format));
        let (c_zero, c_infinite) = (self.is_zero(c), self.is_infinite(c));
        let addend = self.vanish_if(addend, c_zero);

        let product_sign = self.xor(a.sign, b.sign);
        let subtracts = self.xor(product_sign, c.sign);
        let key = |x: &Scaled| [&x.significand[..], &x.exponent].concat();
        let swap = self.signed_less(&key(&product), &key(&addend));
        let sum = self.aligned_sum(&product, &addend, subtracts, swap);
        let invalid = self.all(&[of_product.infinite, c_infinite, subtracts]);
        let special = Special {
            nan: self.any(&[of_product.nan, c.nan, invalid]),
            infinite: self.or(of_product.infinite, c_infinite),
            zero: !self.any(&sum.significand),
        };
        let finite_addend_leads = self.and(swap, !of_product.infinite);
        let addend_leads = self.or(c_infinite, finite_addend_leads);
        let larger_sign = self.select(addend_leads, c.sign, product_sign);
        let sign = self.sum_sign(rounder.mode, larger_sign, subtracts, special);
        let sum = self.normalise(sum);
        self.round(a.format, rounder, sign, sum, special)
    }

    pub fn float_divide(&mut self, rounder: Rounder, a: &Packed, b: &Packed) -> Packed {
        let width = exponent_width(a.format);
        let (x, y) = (self.unpack_normalised(a, width), self.unpack_normalised(b, width));
        let low = padded_below(&x.significand[..1], precision(a.format) + 1);
        let (quotient, remainder) = self.divide(&x.significand[1..], &low, &y.significand);
        let exponent = self.subtract(&x.exponent, &y.exponent);
        let exponent = self.add_constant(&exponent, bias(a.format));
        let mut quotient = self.normalise_once(Scaled { exponent, significand: quotient });
        quotient.significand.insert(0, self.any(&remainder));

        let (a_infinite, b_infinite, a_zero, b_zero) =
            (self.is_infinite(a), self.is_infinite(b), self.is_zero(a), self.is_zero(b));
        let invalid = [a.nan, b.nan, self.and(a_infinite, b_infinite), self.and(a_zero, b_zero)];
        let special = Special {
            nan: self.any(&invalid),
            infinite: self.or(a_infinite, b_zero),
            zero: self.or(a_zero, b_infinite),
        };
        let sign = self.xor(a.sign, b.sign);
        self.round(a.format, rounder, sign, quotient, special)
    }

    pub fn float_sqrt(&mut self, rounder: Rounder, a: &Packed) -> Packed {
        let (digits, width) = (precision(a.format), exponent_width(a.format));
        let x = self.unpack_normalised(a, width);
        // The bias is added twice, so this has the parity of the true exponent, and its half is biased once.
        let doubled = self.add_constant(&x.exponent, bias(a.format));
        let odd = padded_below(&x.significand, digits + 2);
        let radicand = self.choose(doubled[0], &odd, &resized(&odd[1..], odd.len()));
        let (mut significand, inexact) = self.square_root(&radicand);
        significand.insert(0, inexact);
        let zero = self.is_zero(a);
        let negative = self.and(a.sign, !zero);
        let special =
            Special { nan: self.or(a.nan, negative), infinite: self.is_infinite(a), zero };
        let root = Scaled { exponent: sign_extended(&doubled[1..], width), significand };
        self.round(a.format, rounder, a.sign, root, special)
    }

    /// `factor · 2^power` modulo `modulus`, by squaring: its size grows with the exponent's width, not with its range.
    fn scaled_residue(&mut self, factor: &[Lit], power: &[Lit], modulus: &[Lit]) -> Word {
        let width = modulus.len();
        let mut residue = constant(1, width);
        for &bit in power.iter().rev() {
            let square = self.multiply(&residue, &residue, 2 * width);
            let (_, square) = self.divide(&square[width..], &square[..width], modulus);
            let scaled = self.choose(bit, &padded_below(&square, 1), &resized(&square, width + 1));
            residue = resized(&self.subtract_if_fits(&scaled, modulus).0, width);
        }
        let product = self.multiply(&residue, factor, width + factor.len());
        self.divide(&product[factor.len()..], &product[..factor.len()], modulus).1
    }

    pub fn float_remainder(&mut self, rounder: Rounder, a: &Packed, b: &Packed) -> Packed {
        let (digits, width) = (precision(a.format), exponent_width(a.format));
        let (x, y) = (self.unpack_normalised(a, width), self.unpack_normalised(b, width));
        let gap = self.subtract(&x.exponent, &y.exponent);
        let power = self.add_constant(&gap, 1);
        // In halves of the divisor's last place, reduce modulo twice the divisor, which keeps the quotient's parity.
        let power_width = bits_for(2 * bias(a.format) as usize + digits);
        let residue = self.scaled_residue(
            &x.significand,
            &power[..power_width],
            &padded_below(&y.significand, 2),
        );
        let (half, divisor) = (
            resized(&y.significand, digits + 2),
            resized(&padded_below(&y.significand, 1), digits + 2),
        );
        let (rest, odd) = self.subtract_if_fits(&residue, &divisor);
        let (above_half, below_half) = (self.less(&half, &rest), self.less(&rest, &half));
        let goes_up = self.select(odd, !below_half, above_half);
        let complement = self.subtract(&divisor, &rest);
        let significand = resized(&self.choose(goes_up, &complement, &rest), digits + 1);

        let (a_infinite, b_infinite, a_zero, b_zero) =
            (self.is_infinite(a), self.is_infinite(b), self.is_zero(a), self.is_zero(b));
        let (nan, unchanged) = (
            self.any(&[a.nan, b.nan, a_infinite, b_zero]),
            self.any(&[top(&power), b_infinite, a_zero]),
        );
        let special = Special { nan, infinite: unchanged, zero: !self.any(&significand) };
        let reduced = self.normalise(Scaled { exponent: y.exponent, significand });
        let sign = self.xor(a.sign, goes_up);
        let reduced = self.round(a.format, rounder, sign, reduced, special);
        Packed { nan, ..self.choose_float(unchanged, a.clone(), reduced) }
    }

    pub fn float_convert(&mut self, rounder: Rounder, a: &Packed, to: Format) -> Packed {
        let mut x = self.unpack_normalised(a, exponent_width(a.format).max(exponent_width(to)));
        x.exponent = self.add_constant(&x.exponent, bias(to) - bias(a.format));
        let special = Special { nan: a.nan, infinite: self.is_infinite(a), zero: self.is_zero(a) };
        let widens = to.exponent_bits() > a.format.exponent_bits()
            && bias(to) - bias(a.format) >= precision(a.format) as i64;
        self.round(
            to,
            Rounder { never_tiny: rounder.never_tiny || widens, ..rounder },
            a.sign,
            x,
            special,
        )
    }

    pub fn magnitude_to_float(
        &mut self,
        mode: &[Lit],
        sign: Lit,
        magnitude: Word,
        to: Format,
    ) -> Packed {
        let width = exponent_width(to).max(bits_for(magnitude.len()) + 3);
        let special =
            Special { nan: Lit::FALSE, infinite: Lit::FALSE, zero: !self.any(&magnitude) };
        let exponent = signed_constant(bias(to) + magnitude.len() as i64 - 1, width);
        let x = self.normalise(Scaled { exponent, significand: magnitude });
        self.pack(to, mode, sign, x, special)
    }

    /// The magnitude of `a` rounded to an integer, and whether it is infinite or at least `2^digits` and so is not given.
    fn integer_part(&mut self, mode: &[Lit], a: &Packed, digits: usize) -> (Word, Lit) {
        let width = exponent_width(a.format).max(bits_for(digits) + 3);
        let x = self.unpack(a, width);
        let gap =
            self.subtract(&signed_constant(bias(a.format) + digits as i64 - 1, width), &x.exponent);
        let guarded = self.guarded(&x.significand, digits);
        let guarded = self.shift_right_sticky(&guarded, &gap);
        let (increment, infinite) = (self.rounds_up(mode, a.sign, &guarded), self.is_infinite(a));
        (
            self.increment_if(&resized(&guarded[2..], digits + 1), increment),
            self.or(top(&gap), infinite),
        )
    }

    pub fn float_round_to_integral(&mut self, mode: &[Lit], a: &Packed) -> Packed {
        let (magnitude, huge) = self.integer_part(mode, a, precision(a.format));
        let rounded = self.magnitude_to_float(mode, a.sign, magnitude, a.format);
        Packed { nan: a.nan, ..self.choose_float(huge, a.clone(), rounded) }
    }

    /// The integer that `a` rounds to, or `otherwise` if it does not fit in a word as wide as that.
    pub fn float_to_integer(
        &mut self,
        mode: &[Lit],
        a: &Packed,
        signed: bool,
        otherwise: &[Lit],
    ) -> Word {
        let width = otherwise.len();
        let (magnitude, huge) = self.integer_part(mode, a, precision(a.format).max(width));
        let value = self.negate_if(&resized(&magnitude, magnitude.len() + 1), a.sign);
        let kept = &value[..width];
        let restored =
            if signed { sign_extended(kept, value.len()) } else { resized(kept, value.len()) };
        let same = self.equal(&restored, &value);
        let fits = self.all(&[same, !huge, !a.nan]);
        self.choose(fits, kept, otherwise)
    }
}
