//! Fitness functions: how far an operation is from an exception, and a test from its other outcome
//! (the branch distance of Korel, "Automated Software Test Data Generation", 1990).
//!
//! Values are compared as *words*: the top 64 bits of a float's encoding, or an integer. So a
//! distance between floats counts the floats between them, whatever their format.

use floatproof_float::{BinaryOp, Float, Format, MathFunction, Rounding};
use floatproof_program::{Cast, IntOp, Kind, Op, Signedness, Type};
use smallvec::SmallVec;

use crate::context::Window;
use crate::point::{Key, Point};

/// The sign of a float's word, and the truth value in the key of a test.
pub const TOP: u64 = 1 << 63;

/// The values at one execution of a point, as words.
#[derive(Clone, Copy, Debug)]
pub struct Observation {
    pub operands: [u64; 2],
    pub result: u64,
    /// One bit for each event that happened.
    pub events: u16,
}

/// The word of a value that has these bits in memory; bits beyond its type are ignored.
#[inline]
pub fn word(ty: Type, signedness: Signedness, bits: u128) -> u64 {
    match ty {
        Type::Float(Format::BINARY64) | Type::Pointer => bits as u64,
        Type::Float(Format::BINARY32) => (bits as u64) << 32,
        Type::Float(format) => float_word(Float::from_memory(format, bits)),
        Type::Int(width) => {
            let unused = 128 - u32::from(width);
            match signedness {
                Signedness::Signed => ((bits << unused) as i128 >> unused)
                    .clamp(i64::MIN.into(), i64::MAX.into())
                    as u64,
                Signedness::Unsigned => (bits << unused >> unused).min(u64::MAX.into()) as u64,
            }
        }
    }
}

#[inline]
pub fn float_word(value: Float) -> u64 {
    let aligned = value.bits() << (128 - value.format().width());
    // The lowest bit keeps a tiny value of a wide format apart from zero.
    (aligned >> 64) as u64 | u64::from(aligned as u64 != 0)
}

/// The word of infinity.
#[inline]
pub fn infinite(format: Format) -> u64 {
    (TOP - 1) & !(least_normal(format) - 1)
}

/// The word of the least normal number.
#[inline]
pub fn least_normal(format: Format) -> u64 {
    TOP >> format.exponent_bits()
}

fn magnitude(ty: Type, word: u64) -> u64 {
    if let Type::Float(_) = ty { word & !TOP } else { (word as i64).unsigned_abs().min(!TOP) }
}

/// A number that rises with a float, or with a signed integer.
fn rank(ty: Type, word: u64) -> u64 {
    if matches!(ty, Type::Float(_)) && word & TOP != 0 { !word } else { word ^ TOP }
}

impl Key {
    /// Whether a value of this key is on the way to an exception. Zero is not on the way to an
    /// underflow, nor infinity to an overflow.
    #[inline]
    pub fn is_progress(self, point: &Point<'_>, value: u64) -> bool {
        match (self, point.result) {
            (Key::Result, Type::Float(format)) => value != 0 && value < infinite(format),
            _ => self != Key::Nothing,
        }
    }

    #[inline]
    pub fn of(self, point: &Point<'_>, observation: &Observation) -> u64 {
        let [a, b] = observation.operands;
        match self {
            Key::Nothing => 0,
            Key::Result => observation.result & !TOP,
            Key::Magnitude(index) => magnitude(point.operands[index], observation.operands[index]),
            Key::Rank(index) => rank(point.operands[index], observation.operands[index]),
            Key::Outcome => {
                let mask = if let Type::Float(_) = point.operands[0] { !TOP } else { u64::MAX };
                let gap = ((a & mask).wrapping_sub(b & mask) as i64).unsigned_abs();
                observation.result << 63 | gap & !TOP
            }
        }
    }
}

/// The operand that decides whether an operation is outside its domain.
pub fn operand_key(op: &Op) -> Key {
    use MathFunction as M;
    match op {
        Op::Float(BinaryOp::Div, ..)
        | Op::Int(IntOp::Div(_) | IntOp::Rem(_), ..)
        | Op::Math(M::Fmod | M::Remainder, _) => Key::Magnitude(1),
        Op::Math(M::Jn | M::Yn, _) => Key::Rank(1),
        Op::Math(..) | Op::Cast(Cast::FloatToInt(_), _) | Op::Int(..) => Key::Rank(0),
        _ => Key::Nothing,
    }
}

/// The widest windows that report every exception that can end a run, and the events in `wanted`.
pub fn widest_windows(point: &Point<'_>, wanted: u16) -> [Window; 2] {
    let all = Window::between(0, u64::MAX);
    let first = match (point.keys[0], point.result) {
        (Key::Result, Type::Float(format)) => {
            let tiny = wanted & floatproof_program::Kinds::TINY.bits() != 0;
            let low = if tiny { least_normal(format) + 1 } else { 0 };
            Window::between(low, infinite(format) - 1)
        }
        (Key::Outcome, _) => match wanted & 3 {
            0 => all,
            1 => Window::between(TOP, u64::MAX),
            2 => Window::between(0, !TOP),
            _ => Window::CLOSED,
        },
        _ => all,
    };
    [first, all]
}

/// A fitness function: an event, and one measure of the distance from it.
#[derive(Clone, Copy, Debug)]
pub struct Fitness {
    pub event: u8,
    pub metric: Metric,
}

/// A distance. Operands are given by their index, and limits as words.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Metric {
    /// Between the two operands of a test.
    Gap,
    /// Of the result's magnitude from a limit above it.
    Large(u64),
    /// The same for a sum, whose lesser term has to grow although the result does not show it.
    LargeSum(u64),
    /// Of a result that is not zero from a limit below it.
    Tiny(u64),
    /// Of an operand from a limit that it has to rise to.
    Above(u8, u64),
    /// Of an operand from a limit that it has to fall to.
    Below(u8, u64),
    /// Of an operand from a value.
    At(u8, u64),
    /// Of an operand's magnitude from a value.
    Magnitude(u8, u64),
    /// Of the magnitudes of both operands, each from zero or from infinity.
    Magnitudes([u64; 2]),
    /// Of the first operand from zero, and of the second from the negative numbers.
    ZeroAndNegative,
}

impl Metric {
    /// Never 0, which stands for the event itself.
    #[inline]
    pub fn distance(self, point: &Point<'_>, observation: &Observation) -> u64 {
        let size = |index: u8| {
            magnitude(point.operands[index as usize], observation.operands[index as usize])
        };
        let ranked = |index: u8, word| rank(point.operands[index as usize], word);
        let operand = |index: u8| ranked(index, observation.operands[index as usize]);
        let result = magnitude(point.result, observation.result);
        let distance = match self {
            Metric::Gap if point.signedness == Signedness::Unsigned => {
                observation.operands[0].abs_diff(observation.operands[1])
            }
            Metric::Gap => operand(0).abs_diff(operand(1)),
            // An infinity or a NaN that only passes through is no step towards an overflow.
            Metric::Large(limit) | Metric::LargeSum(limit) if result >= limit => limit,
            Metric::Large(limit) => limit - result,
            Metric::LargeSum(limit) => {
                limit - result + (limit.saturating_sub(size(0).min(size(1))) >> 12)
            }
            Metric::Tiny(_) if result == 0 => TOP,
            Metric::Tiny(limit) => result.saturating_sub(limit),
            Metric::Above(index, limit) => ranked(index, limit).saturating_sub(operand(index)),
            Metric::Below(index, limit) => operand(index).saturating_sub(ranked(index, limit)),
            Metric::At(index, value) => operand(index).abs_diff(ranked(index, value)),
            Metric::Magnitude(index, value) => size(index).abs_diff(value),
            Metric::Magnitudes([a, b]) => size(0).abs_diff(a) + size(1).abs_diff(b),
            Metric::ZeroAndNegative => size(0) + operand(1).saturating_sub(TOP - 2),
        };
        distance.saturating_add(1).min(u64::MAX - 1)
    }
}

/// The fitness functions of a point.
pub fn fitness_functions(point: &Point<'_>) -> SmallVec<[Fitness; 6]> {
    let fitness = |event: u8, metric| Fitness { event, metric };
    match (point.keys[0], point.op()) {
        (_, Some(Op::Probe(..))) => SmallVec::new(),
        (Key::Outcome, _) => (0..2).map(|truth| fitness(truth, Metric::Gap)).collect(),
        (_, Some(op)) => (point.checked.iter())
            .flat_map(|kind| {
                metrics(point, op, kind).into_iter().map(move |it| fitness(kind as u8, it))
            })
            .collect(),
        _ => SmallVec::new(),
    }
}

fn metrics(point: &Point<'_>, op: &Op, kind: Kind) -> SmallVec<[Metric; 2]> {
    use Metric::*;
    let one = |metric| SmallVec::from_slice(&[metric]);
    let mut types = point.operands.into_iter().chain([point.result]);
    let format = types.find_map(|ty| if let Type::Float(it) = ty { Some(it) } else { None });
    let Some(format) = format else {
        return match (op, point.result) {
            (Op::Int(IntOp::Div(_) | IntOp::Rem(_), ..), _) => one(Magnitude(1, 0)),
            (_, Type::Int(width)) => one(Large(1 << (width.min(64) - 1))),
            _ => SmallVec::new(),
        };
    };
    let at =
        |value: f64| float_word(Float::from_f64(value).convert(format, Rounding::NearestEven).0);
    let infinity = infinite(format);
    let rounded = if let Type::Float(result) = point.result { result } else { format };
    match (kind, op) {
        (Kind::Overflow, Op::Float(BinaryOp::Add | BinaryOp::Sub, ..)) => one(LargeSum(infinity)),
        (Kind::Overflow, Op::Math(MathFunction::Exp | MathFunction::Expm1, _)) => {
            one(Above(0, at(f64::from(format.max_exponent() + 1) * std::f64::consts::LN_2)))
        }
        (Kind::Underflow, Op::Math(MathFunction::Exp, _)) => {
            one(Below(0, at(f64::from(format.min_exponent()) * std::f64::consts::LN_2)))
        }
        (Kind::Overflow, _) => one(Large(infinite(rounded))),
        (Kind::Underflow | Kind::Subnormal, _) => one(Tiny(least_normal(rounded))),
        (Kind::DivideByZero, Op::Float(..)) => one(Magnitude(1, 0)),
        (Kind::Invalid, Op::Float(op, ..)) => match op {
            BinaryOp::Add | BinaryOp::Sub => one(Magnitudes([infinity; 2])),
            BinaryOp::Mul => [Magnitudes([0, infinity]), Magnitudes([infinity, 0])].into(),
            BinaryOp::Div => [Magnitudes([0; 2]), Magnitudes([infinity; 2])].into(),
        },
        (Kind::Conversion, &Op::Cast(Cast::FloatToInt(signedness), _)) => {
            let (low, high) = conversion_limits(signedness, point.result);
            [Above(0, at(high)), Below(0, at(low))].into()
        }
        (Kind::Invalid | Kind::DivideByZero, &Op::Math(function, _)) => {
            use MathFunction as M;
            one(match (function, kind == Kind::Invalid) {
                (M::Acos | M::Asin | M::Atanh, true) => {
                    return [Above(0, at(1.0) + 1), Below(0, at(-1.0) + 1)].into();
                }
                (M::Atanh, false) => Magnitude(0, at(1.0)),
                (M::Acosh, _) => Below(0, at(1.0) - 1),
                (M::Log1p, true) => Below(0, at(-1.0) + 1),
                (M::Log1p, false) => At(0, at(-1.0)),
                (M::Fmod | M::Remainder, _) | (M::Yn, false) => Magnitude(1, 0),
                (M::Yn, true) => Below(1, TOP + 1),
                (M::Pow, false) => ZeroAndNegative,
                (M::Sqrt | M::Log | M::Log2 | M::Log10 | M::Pow | M::Y0 | M::Y1, true) => {
                    Below(0, TOP + 1)
                }
                (M::Tgamma, true) => Below(0, at(-1.0)),
                (M::Ilogb, _) | (_, false) => Magnitude(0, 0),
                (_, true) => Magnitude(0, infinity),
            })
        }
        _ => SmallVec::new(),
    }
}

/// A float converts to the integer type `ty` if it lies strictly between these, or is the least
/// integer itself where that has no neighbour at a distance of 1.
pub fn conversion_limits(signedness: Signedness, ty: Type) -> (f64, f64) {
    let width = if let Type::Int(width) = ty { i32::from(width) } else { 64 };
    match signedness {
        Signedness::Signed => (-2f64.powi(width - 1) - 1.0, 2f64.powi(width - 1)),
        Signedness::Unsigned => (-1.0, 2f64.powi(width)),
    }
}
