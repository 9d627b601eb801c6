//! C's hexadecimal notation.

use crate::Float;

impl Float {
    /// The exact value as C's `%a` prints a normal one: `0x1.8p+3`, `-0x0p+0`, `inf`, `nan`.
    pub fn to_hex(self) -> String {
        let sign = if self.is_negative() { "-" } else { "" };
        if self.is_nan() {
            return "nan".to_owned();
        } else if self.is_infinite() {
            return format!("{sign}inf");
        } else if self.is_zero() {
            return format!("{sign}0x0p+0");
        }
        let significand = self.decompose().0;
        let fraction = format!("{:032x}", significand << significand.leading_zeros() << 1);
        let fraction = fraction.trim_end_matches('0');
        let point = if fraction.is_empty() { "" } else { "." };
        format!("{sign}0x1{point}{fraction}p{:+}", self.highest_bit())
    }
}
