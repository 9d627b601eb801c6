//! The report of `accuracy`.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use crate::{Conclusion, Confirmed, EntryStatus, Header, Place, Policy, Witness, counted};

/// An error of this part of a value shows in its leading digits.
const VISIBLE: f64 = 1e-9;

/// How far the floats that some entries give are from their exact values.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AccuracyReport {
    /// What every report says.
    #[serde(flatten)]
    pub header: Header,
    /// What a proof was asked of.
    #[serde(default)]
    pub limits: ErrorLimits,
    /// One for each output of each entry, by place.
    pub results: Vec<OutputResult>,
}

/// The limits of `--max-ulps` and `--max-error`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ErrorLimits {
    /// On the error in ulps.
    pub ulps: Option<f64>,
    /// On the absolute error.
    pub absolute: Option<f64>,
}

/// What is known of one output.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct OutputResult {
    /// A name that survives edits of the code.
    pub id: String,
    /// The entry.
    pub function: String,
    /// `return`, or what a parameter leads to, such as `*out` or `s->x`.
    pub output: String,
    /// Where it is returned or stored.
    #[serde(flatten)]
    pub place: Place,
    /// The most ulps of error that were found, or an unstable error if there is one.
    pub worst: Option<MeasuredError>,
    /// The greatest absolute error that was found.
    pub largest: Option<MeasuredError>,
    /// Whether any run could be compared with an exact one.
    pub measured: bool,
    /// What no error exceeds.
    pub bound: Option<ErrorBound>,
    /// Why there is no bound.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// The user's reason for accepting its errors.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub suppressed: Option<String>,
    /// Against a baseline: whether it was no better there.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub known: Option<bool>,
}

/// The error on one input.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MeasuredError {
    /// The input.
    pub witness: Witness,
    /// The float, such as `out[3]`.
    pub element: String,
    /// What the code gives, as a decimal.
    pub computed: String,
    /// What real arithmetic gives, as a decimal.
    pub exact: String,
    /// The distance between the two.
    pub absolute: f64,
    /// The same in ulps of the exact value.
    pub ulps: f64,
    /// The ulps by which the exact value moves if each input moves by one.
    pub sensitivity: f64,
    /// Whether the error is far more than such a move explains.
    pub unstable: bool,
    /// The operation that loses most.
    pub blame: Option<Blame>,
    /// Whether each floating input is zero or between 1e-9 and 1e9 in magnitude.
    pub ordinary: bool,
    /// Whether the witness does what no ordinary caller would.
    pub forged: bool,
    /// What ran the witness.
    pub confirmed: Confirmed,
}

/// The operation that loses most.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Blame {
    /// Where it is.
    #[serde(flatten)]
    pub place: Place,
    /// Its operands, and its computed and exact results.
    pub message: String,
    /// How it loses digits.
    pub cause: String,
    /// What usually helps.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub repair: Option<String>,
}

/// A proved bound.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct ErrorBound {
    /// On the absolute error.
    pub absolute: f64,
    /// On the error in ulps; `None` if that could be as large as the value.
    pub ulps: Option<f64>,
}

/// How an output stands, the most alarming first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Accuracy {
    /// An error exceeds a limit.
    Exceeds,
    /// It is unstable on an ordinary input.
    Unstable,
    /// It is unstable only on an extreme or forged one.
    Extreme,
    /// A limit is neither proved nor exceeded.
    Unproved,
    /// It has no bound, and no limit was asked for.
    Unbounded,
    /// It is no worse than in the baseline.
    Known,
    /// The user accepts it.
    Suppressed,
    /// It has a bound, which is within the limits if there are any.
    Bounded,
}

impl ErrorLimits {
    /// Whether there is any.
    pub fn are_set(self) -> bool {
        self.ulps.is_some() || self.absolute.is_some()
    }

    fn are_exceeded_by(self, error: &MeasuredError) -> bool {
        self.ulps.is_some_and(|it| error.ulps > it)
            || self.absolute.is_some_and(|it| error.absolute > it)
    }

    fn are_kept_by(self, bound: ErrorBound) -> bool {
        self.ulps.is_none_or(|limit| bound.ulps.is_some_and(|it| it <= limit))
            && self.absolute.is_none_or(|limit| bound.absolute <= limit)
    }

    /// `4 ulps and 1e-9`
    pub(crate) fn describe(self) -> String {
        let ulps = self.ulps.map(|it| format!("{} ulps", shortest(it)));
        Vec::from_iter(ulps.into_iter().chain(self.absolute.map(shortest))).join(" and ")
    }
}

fn shortest(value: f64) -> String {
    if value == 0.0 || (1e-3..1e6).contains(&value) {
        value.to_string()
    } else {
        format!("{value:e}")
    }
}

/// A size with three digits.
pub(crate) fn about(value: f64) -> String {
    shortest(
        format!("{value:.2e}").parse().ok().filter(|it: &f64| it.is_finite()).unwrap_or(1.79e308),
    )
}

/// The same for a bound, which must not be shown as less than it is.
pub(crate) fn at_most(value: f64) -> String {
    let raised = (0..12).map(|step| value * (1.0 + 0.001 * f64::from(step)));
    let mut texts = raised.map(about);
    texts.find(|it| it.parse().is_ok_and(|it: f64| it >= value)).unwrap_or_else(|| shortest(value))
}

impl OutputResult {
    /// How it stands by its own errors.
    fn plain_accuracy(&self, limits: ErrorLimits) -> Accuracy {
        match (self.finding(limits), self.bound) {
            (Some(_), _) if limits.are_set() => Accuracy::Exceeds,
            (Some(error), _) if error.ordinary && !error.forged => Accuracy::Unstable,
            (Some(_), _) => Accuracy::Extreme,
            (_, Some(bound)) if limits.are_kept_by(bound) => Accuracy::Bounded,
            _ if limits.are_set() => Accuracy::Unproved,
            _ => Accuracy::Unbounded,
        }
    }

    /// How it stands.
    pub fn accuracy(&self, limits: ErrorLimits) -> Accuracy {
        match self.plain_accuracy(limits) {
            Accuracy::Bounded => Accuracy::Bounded,
            _ if self.suppressed.is_some() => Accuracy::Suppressed,
            Accuracy::Unbounded => Accuracy::Unbounded,
            _ if self.known == Some(true) => Accuracy::Known,
            plain => plain,
        }
    }

    /// The error that exceeds a limit, or without limits the unstable one.
    pub fn finding(&self, limits: ErrorLimits) -> Option<&MeasuredError> {
        let mut errors = self.worst.iter().chain(&self.largest);
        if limits.are_set() {
            errors.find(|it| limits.are_exceeded_by(it))
        } else {
            errors.next().filter(|it| it.unstable)
        }
    }

    /// The place that a finding is shown at.
    pub(crate) fn place_of<'a>(&'a self, error: Option<&'a MeasuredError>) -> &'a Place {
        error.and_then(|it| it.blame.as_ref()).map_or(&self.place, |it| &it.place)
    }

    /// `` `f` `` or `` `*out` of `f` ``
    pub(crate) fn subject(&self) -> String {
        match self.output.as_str() {
            "return" => format!("`{}`", self.function),
            output => format!("`{output}` of `{}`", self.function),
        }
    }

    /// The computed and the exact value, side by side.
    pub(crate) fn headline(&self, error: &MeasuredError) -> String {
        let MeasuredError { element, computed, exact, .. } = error;
        let gives = match element.as_str() {
            "return" => "returns".to_owned(),
            _ => format!("gives `{element}` the value"),
        };
        format!("`{}` {gives} {computed}, but the exact value is {exact}", self.function)
    }

    /// What is proved, or why nothing is.
    pub(crate) fn proof(&self) -> String {
        match self.bound {
            Some(ErrorBound { absolute: 0.0, .. }) => "proved exact".into(),
            Some(ErrorBound { absolute, ulps: Some(ulps) }) => {
                format!("proved within {} ulps, and within {}", at_most(ulps), at_most(absolute))
            }
            Some(ErrorBound { absolute, ulps: None }) => {
                format!(
                    "proved within {}, but not in ulps: that may be all of a small result",
                    at_most(absolute)
                )
            }
            None => format!("no bound: {}", self.reason.as_deref().unwrap_or("none was proved")),
        }
    }

    /// The sentences that follow the input of an error in every format.
    pub(crate) fn remarks(&self, error: &MeasuredError, limits: ErrorLimits) -> Vec<String> {
        let size = format!("the error is {} ulps, or {}", about(error.ulps), about(error.absolute));
        let mut remarks = vec![match (error.unstable, error.sensitivity) {
            (true, 0.0) => format!("{size}, and no change of an input by an ulp explains it"),
            (true, moved) => {
                format!("{size}; a change of the inputs by an ulp explains {}", about(moved))
            }
            (_, moved) if error.ulps > 100.0 && moved > 1.0 => {
                format!(
                    "{size}; but a change of the inputs by an ulp moves the exact value by {}",
                    about(moved)
                )
            }
            _ => size,
        }];
        remarks.extend(limits.are_set().then(|| format!("the limit is {}", limits.describe())));
        if let Some(blame) = error.blame.as_ref().filter(|_| error.unstable) {
            remarks.push(blame.cause.clone());
            remarks.extend(blame.repair.iter().map(|it| format!("repair: {it}")));
        }
        remarks.extend(error.forged.then(|| "no ordinary caller gives this input".into()));
        remarks.extend(self.suppressed.iter().map(|reason| format!("suppressed: {reason}")));
        remarks.extend((self.known == Some(true)).then(|| "known from the baseline".into()));
        remarks.push(error.confirmed.describe().into());
        remarks
    }
}

impl AccuracyReport {
    /// A report with its results in order.
    pub fn new(header: Header, limits: ErrorLimits, mut results: Vec<OutputResult>) -> Self {
        results.sort_by(|a, b| {
            (&a.place, &a.function, &a.output).cmp(&(&b.place, &b.function, &b.output))
        });
        Self { header, limits, results }
    }

    /// The results, the most worth reading first: by how they stand, by whether the error shows in
    /// the leading digits, by a known repair, and by the ulps that the inputs do not explain.
    pub fn ranked(&self) -> Vec<(Accuracy, &OutputResult)> {
        let mut ranked =
            Vec::from_iter(self.results.iter().map(|it| (it.accuracy(self.limits), it)));
        let weight = |result: &OutputResult| {
            let Some(error) = result.finding(self.limits) else { return ((false, false), 0.0) };
            let exact = error.exact.parse().map_or(0.0, f64::abs);
            let is_visible = exact > 0.0 && error.absolute >= VISIBLE * exact;
            let has_repair = error.blame.as_ref().is_some_and(|it| it.repair.is_some());
            ((is_visible, has_repair), error.ulps / (1.0 + error.sensitivity))
        };
        ranked.sort_by(|a, b| {
            let (first, second) = (weight(a.1), weight(b.1));
            a.0.cmp(&b.0).then(second.0.cmp(&first.0)).then(second.1.total_cmp(&first.1))
        });
        ranked
    }

    /// Notes on each result whether `baseline` had it as bad, by this report's limits.
    pub fn compare_with(&mut self, baseline: &AccuracyReport) {
        let limits = self.limits;
        let earlier: HashMap<&str, Accuracy> =
            baseline.results.iter().map(|it| (it.id.as_str(), it.plain_accuracy(limits))).collect();
        for result in &mut self.results {
            result.known = Some(
                earlier
                    .get(result.id.as_str())
                    .is_some_and(|&it| it <= result.plain_accuracy(limits)),
            );
        }
        self.header.compare_with(&baseline.header);
    }

    /// Whether it passes. With limits, only they count.
    pub fn conclusion(&self, policy: Policy) -> Conclusion {
        let has = |accuracy| self.results.iter().any(|it| it.accuracy(self.limits) == accuracy);
        let lacks_bound = |it: &OutputResult| {
            it.bound.is_none() && it.suppressed.is_none() && it.known != Some(true)
        };
        let is_skipped =
            |status: &EntryStatus| matches!(status, EntryStatus::Skipped { known: false, .. });
        if has(Accuracy::Exceeds)
            || has(Accuracy::Unstable)
            || has(Accuracy::Extreme) && !policy.ordinary_only && !policy.likely_only
        {
            Conclusion::Findings
        } else if has(Accuracy::Unproved)
            || policy.require_proof && self.results.iter().any(lacks_bound)
            || self.header.stopped.is_some()
            || self.header.entries.iter().any(|it| is_skipped(&it.status))
        {
            Conclusion::Incomplete
        } else {
            Conclusion::Clean
        }
    }

    /// `3 outputs`
    pub(crate) fn total(&self) -> String {
        counted(self.results.len(), "output")
    }

    /// How many results stand in each way, and the words that follow that count.
    pub(crate) fn counts(&self) -> Vec<(Accuracy, usize, String)> {
        let ranked = self.ranked();
        let count = |run: &[(Accuracy, &OutputResult)]| {
            let (accuracy, limits) = (run[0].0, self.limits.describe());
            let phrase = match accuracy {
                Accuracy::Exceeds => format!("beyond {limits}"),
                Accuracy::Unstable => "unstable".into(),
                Accuracy::Extreme => "unstable only on extreme or forged input".into(),
                Accuracy::Unproved => format!("not proved within {limits}"),
                Accuracy::Unbounded => "without a bound".into(),
                Accuracy::Known => "known from the baseline".into(),
                Accuracy::Suppressed => "suppressed".into(),
                Accuracy::Bounded if self.limits.are_set() => format!("proved within {limits}"),
                Accuracy::Bounded => "with a proved bound".into(),
            };
            (accuracy, run.len(), phrase)
        };
        ranked.chunk_by(|a, b| a.0 == b.0).map(count).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bound_is_shown_rounded_up() {
        let shown = [0.5, 1.0004, 9.991e-16, 1234567.0, 5e-324, f64::MAX].map(at_most);
        assert_eq!(shown, ["0.5", "1.01", "1e-15", "1.24e6", "5e-324", "1.7976931348623157e308"]);
    }
}
