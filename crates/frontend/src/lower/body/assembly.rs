//! The inline assembly that is modelled: barriers, and x86's bit scans, which count zeros.

use floatproof_environment::Mark;
use floatproof_environment::library::Call;
use floatproof_program::{BitsOp, Constant, IntOp, IntPredicate, Op, Scalars, Type, ValueId};
use smallvec::smallvec;

use super::Lowering;

/// What the compiler takes any assembly on x86 to change.
const FLAGS: [&str; 4] = ["~{dirflag}", "~{fpsr}", "~{flags}", "~{cc}"];

impl Lowering<'_, '_> {
    /// The results of some assembly; `None` if it is not modelled.
    pub fn assembly(&mut self, text: &str, constraints: &str, call: &Call<'_>) -> Option<Scalars> {
        // An empty text is a barrier for the optimiser: it gives back the operand that is tied to it.
        match (text, call.arguments, call.results) {
            ("", _, []) => Some(smallvec![]),
            ("", &[operand], [_]) if constraints.contains(",0") => Some(smallvec![operand]),
            _ => {
                let found = self.bit_scan(text, constraints, call)?;
                self.mark(Mark::Library);
                Some(smallvec![found])
            }
        }
    }

    /// The result of a `bsr` or `bsf` from one register to another, and of any `xor` of that with
    /// a number. `None` for all other assembly.
    fn bit_scan(&mut self, text: &str, constraints: &str, call: &Call<'_>) -> Option<ValueId> {
        let (&[operand], &[ty @ Type::Int(width @ (32 | 64))]) = (call.arguments, call.results)
        else {
            return None;
        };
        let registers: Vec<&str> =
            constraints.split(',').filter(|part| !FLAGS.contains(part)).collect();
        if !matches!(registers[..], ["=r", "r" | "rm" | "0"])
            || !constraints.contains(FLAGS[0])
            || self.code.ty(operand) != ty
        {
            return None;
        }
        let text = text.replace("\\0A", ";").replace("\\09", " ").replace(',', " ");
        let mut instructions = text
            .split(';')
            .map(|line| line.split_whitespace().collect::<Vec<_>>())
            .filter(|words| !words.is_empty());
        let suffix = if width == 32 { 'l' } else { 'q' };
        let is = |word: &str, name: &str| word.strip_suffix(suffix).unwrap_or(word) == name;
        let is_reverse = match instructions.next()?[..] {
            [name, "$1", "$0"] if is(name, "bsr") || is(name, "bsf") => is(name, "bsr"),
            _ => return None,
        };
        let mask = instructions.try_fold(0, |mask: i32, words| match words[..] {
            // The assembler reads a leading zero as octal.
            [name, number, "$0"] if is(name, "xor") && !number.starts_with("$$0") => {
                Some(mask ^ i32::from(number.strip_prefix("$$")?.parse::<u8>().ok()?))
            }
            _ => None,
        })?;

        let code = &mut self.code;
        let zeros = code.emit(
            Op::Bits(
                if is_reverse { BitsOp::LeadingZeros } else { BitsOp::TrailingZeros },
                operand,
            ),
            ty,
        );
        // The highest one is at `width - 1 - zeros`, which is this for a width of 2^n.
        let flip =
            code.int(width, (mask ^ if is_reverse { i32::from(width) - 1 } else { 0 }).into());
        let found = code.arithmetic(IntOp::Xor, zeros, flip);
        // A scan of zero leaves its result undefined.
        let (zero, undefined) = (code.int(width, 0), code.constant(Constant::Undefined(ty)));
        let is_zero = code.compare(IntPredicate::Equal, operand, zero);
        Some(code.select(is_zero, undefined, found))
    }
}
