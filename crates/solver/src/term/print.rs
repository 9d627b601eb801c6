//! Sorts, values and assertions as SMT-LIB text.

use std::fmt::{self, Write};

use floatproof_float::{BinaryOp, Float, Rounding};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{BitOp, Class, Op, Relation, Term, Terms};
use crate::value::{Sort, Value, mask};

impl fmt::Display for Sort {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Sort::Bool => f.write_str("Bool"),
            Sort::Bits(width) => write!(f, "(_ BitVec {width})"),
            Sort::Float(_) => write!(f, "(_ FloatingPoint {})", indices(*self)),
            Sort::Rounding => f.write_str("RoundingMode"),
        }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Value::Bool(truth) => write!(f, "{truth}"),
            Value::Bits { width, bits } => {
                write!(f, "#b{:01$b}", bits & mask(width), width as usize)
            }
            Value::Float(float) if float.is_nan() => write!(f, "(_ NaN {})", indices(self.sort())),
            Value::Float(float) => {
                let (format, bits) = (float.format(), float.bits());
                let field = |width, low: u32| Value::Bits { width, bits: bits >> low };
                let (sign, fraction) =
                    (field(1, format.width() - 1), field(format.fraction_bits(), 0));
                write!(
                    f,
                    "(fp {sign} {} {fraction})",
                    field(format.exponent_bits(), format.fraction_bits())
                )
            }
            Value::Rounding(mode) => f.write_str(match mode {
                Rounding::NearestEven => "RNE",
                Rounding::NearestAway => "RNA",
                Rounding::TowardPositive => "RTP",
                Rounding::TowardNegative => "RTN",
                Rounding::TowardZero => "RTZ",
            }),
        }
    }
}

/// The numerals that name a sort inside an indexed symbol.
fn indices(sort: Sort) -> String {
    match sort {
        Sort::Float(format) => format!("{} {}", format.exponent_bits(), format.precision()),
        _ => sort.width().to_string(),
    }
}

impl BitOp {
    /// Every operation.
    pub const ALL: [BitOp; 11] = [
        BitOp::Add,
        BitOp::Sub,
        BitOp::Mul,
        BitOp::UnsignedDiv,
        BitOp::UnsignedRem,
        BitOp::And,
        BitOp::Or,
        BitOp::Xor,
        BitOp::ShiftLeft,
        BitOp::ShiftRight,
        BitOp::ArithmeticShiftRight,
    ];

    /// The SMT-LIB name.
    pub fn name(self) -> &'static str {
        match self {
            BitOp::Add => "bvadd",
            BitOp::Sub => "bvsub",
            BitOp::Mul => "bvmul",
            BitOp::UnsignedDiv => "bvudiv",
            BitOp::UnsignedRem => "bvurem",
            BitOp::And => "bvand",
            BitOp::Or => "bvor",
            BitOp::Xor => "bvxor",
            BitOp::ShiftLeft => "bvshl",
            BitOp::ShiftRight => "bvlshr",
            BitOp::ArithmeticShiftRight => "bvashr",
        }
    }
}

impl Class {
    /// Every class.
    pub const ALL: [Class; 7] = [
        Class::Nan,
        Class::Infinite,
        Class::Zero,
        Class::Normal,
        Class::Subnormal,
        Class::Negative,
        Class::Positive,
    ];

    /// The SMT-LIB name of the test for this class.
    pub fn name(self) -> &'static str {
        match self {
            Class::Nan => "fp.isNaN",
            Class::Infinite => "fp.isInfinite",
            Class::Zero => "fp.isZero",
            Class::Normal => "fp.isNormal",
            Class::Subnormal => "fp.isSubnormal",
            Class::Negative => "fp.isNegative",
            Class::Positive => "fp.isPositive",
        }
    }
}

impl Terms {
    /// An SMT-LIB script that checks the assertions, for any solver.
    ///
    /// A call of the math library becomes a free constant, with a comment that names the call.
    pub fn to_smtlib(&self, assertions: &[Term]) -> String {
        let mut printer = Printer {
            terms: self,
            symbols: FxHashMap::default(),
            taken: FxHashSet::default(),
            text: String::new(),
        };
        printer.script(assertions).expect("a string accepts any text");
        printer.text
    }
}

struct Printer<'a> {
    terms: &'a Terms,
    symbols: FxHashMap<Term, String>,
    taken: FxHashSet<String>,
    text: String,
}

impl Printer<'_> {
    fn script(&mut self, assertions: &[Term]) -> fmt::Result {
        self.text.push_str("(set-logic QF_BVFP)\n");
        for (number, term) in self.terms.reachable(assertions).into_iter().enumerate() {
            let symbol = match self.terms.as_constant(term) {
                Some(value) => value.to_string(),
                None => self.introduce(term, number)?,
            };
            self.symbols.insert(term, symbol);
        }
        for assertion in assertions {
            writeln!(self.text, "(assert {})", self.symbols[assertion])?;
        }
        writeln!(self.text, "(check-sat)")
    }

    /// A symbol that no other term and no theory function has: a repeated name gets a number, and the latter have no `$`.
    fn fresh_symbol(&mut self, wanted: &str) -> String {
        let mut name = format!(
            "${}",
            wanted.replace(|c: char| !c.is_ascii_graphic() || "|\\".contains(c), "_")
        );
        while !self.taken.insert(name.clone()) {
            name += &format!(".{}", self.taken.len());
        }
        if name[1..].chars().all(|c| c.is_ascii_alphanumeric() || "_.".contains(c)) {
            name
        } else {
            format!("|{name}|")
        }
    }

    fn introduce(&mut self, term: Term, number: usize) -> Result<String, fmt::Error> {
        let (op, sort) = (self.terms.op(term), self.terms.sort(term));
        let symbol = self.fresh_symbol(self.terms.name(term).unwrap_or(&format!("t{number}")));
        let args: Vec<String> =
            self.terms.args(term).iter().map(|arg| self.symbols[arg].clone()).collect();
        let body = match op {
            Op::Variable(_) | Op::Math(_) | Op::ToBits => None,
            Op::ToInt { signed } => Some(self.conversion_to_integer(term, signed, &args)),
            _ => Some(format!("({} {})", self.function_name(term), args.join(" "))),
        };
        match body {
            Some(body) => writeln!(self.text, "(define-fun {symbol} () {sort} {body})")?,
            None => writeln!(self.text, "(declare-fun {symbol} () {sort})")?,
        }
        if let Op::Math(call) = op {
            writeln!(
                self.text,
                "; {symbol} is {}({})",
                call.function.c_name(call.format),
                args.join(", ")
            )?;
        } else if op == Op::ToBits {
            let format = self.terms.format(self.terms.args(term)[0]);
            let (x, nan) = (&args[0], Value::from_bits(sort, Float::nan(format).bits()));
            let decoded = format!("((_ to_fp {}) {symbol})", indices(Sort::Float(format)));
            writeln!(
                self.text,
                "(assert (ite (fp.isNaN {x}) (= {symbol} {nan}) (= {decoded} {x})))"
            )?;
        }
        Ok(symbol)
    }

    /// SMT-LIB leaves a conversion out of range unspecified, so the range is tested first.
    fn conversion_to_integer(&self, term: Term, signed: bool, args: &[String]) -> String {
        let (format, width) = (self.terms.format(self.terms.args(term)[1]), self.terms.width(term));
        let (mode, x, otherwise) = (&args[0], &args[1], &args[2]);
        let limit = |negative, magnitude| {
            Value::Float(Float::from_scaled(format, negative, magnitude, 0, Rounding::TowardZero).0)
        };
        let greatest = mask(width - u32::from(signed));
        let (low, high) =
            (limit(true, if signed { greatest + 1 } else { 0 }), limit(false, greatest));
        let (name, whole) = (
            if signed { "fp.to_sbv" } else { "fp.to_ubv" },
            format!("(fp.roundToIntegral {mode} {x})"),
        );
        format!(
            "(ite (and (fp.leq {low} {whole}) (fp.leq {whole} {high})) ((_ {name} {width}) {mode} {x}) {otherwise})"
        )
    }

    fn function_name(&self, term: Term) -> String {
        let (sort, first) = (self.terms.sort(term), self.terms.args(term)[0]);
        let name = match self.terms.op(term) {
            Op::Extract { low } => return format!("(_ extract {} {low})", low + sort.width() - 1),
            Op::SignExtend => {
                return format!("(_ sign_extend {})", sort.width() - self.terms.width(first));
            }
            Op::Convert | Op::FromBits | Op::FromInt { signed: true } => {
                return format!("(_ to_fp {})", indices(sort));
            }
            Op::FromInt { signed: false } => {
                return format!("(_ to_fp_unsigned {})", indices(sort));
            }
            Op::Not => "not",
            Op::And => "and",
            Op::Ite => "ite",
            Op::Same => "=",
            Op::Bits(op) => op.name(),
            Op::BitsLess { signed: true } => "bvslt",
            Op::BitsLess { signed: false } => "bvult",
            Op::Concat => "concat",
            Op::Neg => "fp.neg",
            Op::Abs => "fp.abs",
            Op::Arithmetic(BinaryOp::Add) => "fp.add",
            Op::Arithmetic(BinaryOp::Sub) => "fp.sub",
            Op::Arithmetic(BinaryOp::Mul) => "fp.mul",
            Op::Arithmetic(BinaryOp::Div) => "fp.div",
            Op::Sqrt => "fp.sqrt",
            Op::Fma => "fp.fma",
            Op::Remainder => "fp.rem",
            Op::RoundToIntegral => "fp.roundToIntegral",
            Op::Compare(Relation::Less) => "fp.lt",
            Op::Compare(Relation::LessEqual) => "fp.leq",
            Op::Compare(Relation::Equal) => "fp.eq",
            Op::Is(class) => class.name(),
            Op::Constant(_) | Op::Variable(_) | Op::Math(_) | Op::ToBits | Op::ToInt { .. } => {
                unreachable!("not printed as a plain application")
            }
        };
        name.to_owned()
    }
}
