//! Sampling a small function on a grid, to show where it fails.

use floatproof_float::{Float, Format, Rounding};
use floatproof_load::{Loaded, report_kind};
use floatproof_program::interpreter::{Ending, Interpreter, Limits};
use floatproof_program::{Datum, Input, Passing, Shape, Signedness, Type};
use floatproof_report::{Axis, Picture, Report, Sample, Witness};
use floatproof_witness::parse_witness;
use rayon::prelude::*;

const MOST_PICTURES: usize = 12;
/// How many witnesses of one entry add their values to the axes.
const MOST_WITNESSES: usize = 8;
/// The values on each side of zero, for one parameter and for two.
const HALF_AXIS: [usize; 2] = [180, 32];
const STEPS_PER_SAMPLE: u64 = 10_000;

/// The index of a scalar argument, and the values that it takes.
struct Sweep {
    argument: usize,
    values: Vec<Datum>,
    axis: Axis,
}

/// Pictures of the entries of the first findings, where they have one or two numbers as inputs.
/// Once it `is_late`, one is enough.
pub fn pictures(loaded: &Loaded, report: &Report, is_late: &dyn Fn() -> bool) -> Vec<Picture> {
    let interpreter = Interpreter::new(&loaded.project.program, &loaded.rules)
        .with_limits(Limits { steps: STEPS_PER_SAMPLE, ..Limits::default() });
    let outcome = |input: &Input| {
        let run = interpreter.run(input);
        match (run.raised.iter().map(|raised| raised.check.kind).min(), run.ending) {
            (Some(kind), _) => Sample::Raised(report_kind(kind)),
            (None, Ending::Returned | Ending::Exited) => Sample::Clean,
            (None, _) => Sample::NoResult,
        }
    };
    let outcomes = |inputs: Vec<Input>| inputs.iter().map(outcome).collect();
    let mut pictures: Vec<Picture> = Vec::new();
    let findings = report.findings();
    for (_, finding) in &findings {
        let witness = &finding.witness;
        if pictures.len() == MOST_PICTURES || !pictures.is_empty() && is_late() {
            break;
        } else if pictures.iter().all(|picture| picture.function != witness.function) {
            let others = findings.iter().map(|(_, other)| &other.witness);
            let others: Vec<&Witness> =
                others.filter(|it| it.function == witness.function).collect();
            pictures.extend(picture(loaded, witness, &others, &outcomes));
        }
    }
    pictures
}

/// A grid through a witness. `outcomes` gives those of one row.
pub(crate) fn picture(
    loaded: &Loaded,
    witness: &Witness,
    others: &[&Witness],
    outcomes: &(dyn Fn(Vec<Input>) -> Vec<Sample> + Sync),
) -> Option<Picture> {
    let is_plain = witness.memory.is_empty() && witness.calls.is_empty();
    let half = *HALF_AXIS.get(witness.inputs.len().checked_sub(1)?).filter(|_| is_plain)?;
    let parse = |witness| parse_witness(&loaded.project.program, &loaded.rules, witness).ok();
    let base = parse(witness)?;
    let others = others.iter().filter(|it| it.calls.is_empty()).take(MOST_WITNESSES);
    let others: Vec<Input> = others.copied().filter_map(parse).collect();
    let sweeps = witness.inputs.iter().map(|it| sweep(loaded, &base, &others, &it.name, half));
    let mut sweeps = sweeps.collect::<Option<Vec<Sweep>>>()?.into_iter();
    let (across, up) = (sweeps.next()?, sweeps.next());
    let row = |index: usize| {
        let mut input = base.clone();
        up.iter().for_each(|up| input.calls[0].arguments[up.argument] = up.values[index]);
        let sample = |&value: &Datum| {
            input.calls[0].arguments[across.argument] = value;
            input.clone()
        };
        outcomes(across.values.iter().map(sample).collect())
    };
    let height = up.as_ref().map_or(1, |up| up.values.len());
    let rows = (0..height).into_par_iter().map(row).collect();
    let function = witness.function.clone();
    Some(Picture { function, across: across.axis, up: up.map(|up| up.axis), rows })
}

/// `None` unless the parameter is a number. The values of the witnesses are always on the axis,
/// since a function may fail at just one.
fn sweep(
    loaded: &Loaded,
    base: &Input,
    others: &[Input],
    name: &str,
    half: usize,
) -> Option<Sweep> {
    let (program, call) = (&loaded.project.program, &base.calls[0]);
    let parameters = &program.functions[call.function].source_parameters;
    let parameter = parameters.iter().find(|parameter| parameter.name == name)?;
    let Passing::Direct(parts) = &parameter.passing else { return None };
    let argument = parts.first()?.0;
    let own = call.arguments[argument];
    let theirs = others.iter().filter_map(|it| it.calls.first()?.arguments.get(argument).copied());
    let labelled: Vec<(Datum, String)> =
        match (own, &program.source_types[parameter.source_type].shape) {
            (Datum::Float(own), _) if !own.is_nan() => {
                let mut values = floats(own.format(), half);
                for datum in theirs.chain([Datum::Float(own)]) {
                    if let Datum::Float(value) = datum
                        && !value.is_zero()
                        && !value.is_nan()
                    {
                        values.extend([value, -value]);
                    }
                }
                values.sort_by_key(|value| value.ordinal());
                values.dedup();
                values.into_iter().map(|value| (Datum::Float(value), value.to_string())).collect()
            }
            (Datum::Int { width: width @ 2..=64, .. }, Shape::Int(sign) | Shape::Enum(sign, _)) => {
                let signed = *sign == Signedness::Signed;
                let mut values = integers(width - u8::from(signed), half, signed);
                for datum in theirs.chain([own]) {
                    let Datum::Int { bits, .. } = datum else { continue };
                    let extended = (bits << (128 - width)) as i128 >> (128 - width);
                    values.push(if signed { extended } else { bits as i128 });
                }
                values.sort_unstable();
                values.dedup();
                let datum = |value| {
                    Datum::fitted(
                        Some(Datum::Int { width: 128, bits: value as u128 }),
                        Type::Int(width),
                    )
                };
                values.into_iter().map(|value| (datum(value), value.to_string())).collect()
            }
            _ => return None,
        };
    let (values, labels) = labelled.into_iter().unzip();
    Some(Sweep { argument, values, axis: Axis { name: name.into(), values: labels } })
}

/// Zero, and magnitudes of both signs over the whole format. The exponent grows with the fourth
/// power of the distance from 1, which gives everyday numbers most of the axis.
fn floats(format: Format, half: usize) -> Vec<Float> {
    let largest = f64::from(format.max_exponent().min(1023)) + 0.9;
    let smallest = f64::from(format.subnormal_exponent().max(-1074));
    let magnitudes = (0..=half).map(|index| {
        let from_one = 2.0 * index as f64 / half as f64 - 1.0;
        let exponent = from_one.powi(4) * if from_one < 0.0 { smallest } else { largest };
        let exponent = exponent + from_one * (1.0 - from_one.abs()) * 4.0;
        let short = format!("{:.1e}", exponent.exp2());
        Float::parse(format, &short, Rounding::NearestEven).ok().map(|(value, _)| value)
    });
    let positive = magnitudes.flatten().filter(|value| value.is_finite() && !value.is_zero());
    let both = positive.flat_map(|value| [value, -value]);
    both.chain([Float::zero(format, false)]).collect()
}

/// The small integers, then magnitudes up to the greatest of so many bits.
fn integers(bits: u8, half: usize, signed: bool) -> Vec<i128> {
    let greatest = (1 << bits) - 1;
    let magnitudes = (0..=half).map(|index| {
        let spread = (f64::from(bits) * (index as f64 / half as f64).powi(2)).exp2() as i128;
        (spread - 1).max(index as i128).min(greatest)
    });
    magnitudes.flat_map(|value| [value, if signed { -value } else { value }]).collect()
}
