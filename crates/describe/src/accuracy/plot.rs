//! The error of a small function against its inputs, for the HTML report.

use floatproof_accuracy::estimated_ulps;
use floatproof_load::Loaded;
use floatproof_program::Input;
use floatproof_program::interpreter::Interpreter;
use floatproof_report::{AccuracyReport, Axis, OutputResult, Picture, Sample};

use crate::picture::picture;

const MOST_PLOTS: usize = 12;
/// The greatest power of ten that a plot tells apart.
const MOST_DIGITS: u8 = 18;

/// Plots of the first results whose entries have one or two numbers as inputs. Once it `is_late`,
/// one is enough.
pub fn error_plots(
    loaded: &Loaded,
    report: &AccuracyReport,
    is_late: &dyn Fn() -> bool,
) -> Vec<Picture> {
    let interpreter = Interpreter::new(&loaded.project.program, &loaded.rules);
    let mut plots = Vec::new();
    for (_, result) in report.ranked() {
        if plots.len() == MOST_PLOTS || !plots.is_empty() && is_late() {
            break;
        }
        plots.extend(plot(loaded, &interpreter, result));
    }
    plots
}

fn plot(loaded: &Loaded, interpreter: &Interpreter<'_>, result: &OutputResult) -> Option<Picture> {
    let samples = |inputs: Vec<Input>| {
        let digits =
            |ulps: f64| Sample::Error((ulps.log10().floor().max(0.0) as u8).min(MOST_DIGITS));
        let errors = estimated_ulps(interpreter, &result.output, &inputs);
        errors.into_iter().map(|it| it.map_or(Sample::NoResult, digits)).collect()
    };
    let others = Vec::from_iter(result.largest.iter().map(|it| &it.witness));
    let mut plot = picture(loaded, &result.worst.as_ref()?.witness, &others, &samples)?;
    if result.output != "return" {
        plot.function = format!("{} of {}", result.output, plot.function);
    }
    if plot.up.is_none() {
        // With one input there is room for bars, which rise to the error.
        let errors = plot.rows.pop()?;
        let cell = |level: u8, sample: Sample| match sample {
            Sample::Error(digits) if digits >= level => banded(sample),
            Sample::NoResult if level == 0 => sample,
            _ => Sample::Blank,
        };
        plot.rows = (0..=MOST_DIGITS)
            .map(|level| errors.iter().map(|&it| cell(level, it)).collect())
            .collect();
        let values = (0..=MOST_DIGITS)
            .map(|level| if level == 0 { "1".into() } else { format!("1e{level}") });
        plot.up = Some(Axis { name: "ulps of error".into(), values: values.collect() });
    } else {
        plot.rows.iter_mut().flatten().for_each(|it| *it = banded(*it));
    }
    Some(plot)
}

/// The least error that has the same colour. Each colour but the first is for three digits.
fn banded(sample: Sample) -> Sample {
    match sample {
        Sample::Error(digits @ 1..) => Sample::Error(digits - (digits - 1) % 3),
        other => other,
    }
}
