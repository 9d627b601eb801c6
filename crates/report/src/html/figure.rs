//! A [`Picture`], laid out for its template.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt::Write;

use crate::{Axis, Kind, Picture, Sample, listed};

/// Labels on each axis. An odd number puts one on zero.
const TICKS: usize = 7;
/// The colours of errors, each for three more digits.
const ERRORS: [&str; 7] =
    ["#8fd0a2", "#f3dc6b", "#f0a030", "#e5672f", "#d1342f", "#9c1d4e", "#5e1763"];

pub(super) struct Figure<'a> {
    pub function: &'a str,
    pub columns: usize,
    pub rows: usize,
    pub across: Scale<'a>,
    pub up: Option<Scale<'a>>,
    /// In the order of painting: failures last, and the smallest of them on top.
    pub regions: Vec<Region>,
}

pub(super) struct Scale<'a> {
    pub name: &'a str,
    pub ticks: Vec<Tick>,
}

pub(super) struct Tick {
    /// How far along the axis it is.
    pub percent: f64,
    pub label: String,
}

/// All samples with one outcome.
pub(super) struct Region {
    pub fails: bool,
    pub colour: &'static str,
    /// For SVG, in units of one sample.
    pub path: String,
    /// The outcome, and for a failure the values at which it was seen.
    pub caption: String,
}

impl<'a> Figure<'a> {
    pub fn new(picture: &'a Picture) -> Self {
        let mut areas: BTreeMap<Sample, usize> = BTreeMap::new();
        for &sample in picture.rows.iter().flatten() {
            *areas.entry(sample).or_default() += 1;
        }
        areas.remove(&Sample::Blank);
        let mut samples = Vec::from_iter(areas);
        samples.sort_by_key(|&(sample, area)| match sample {
            Sample::Error(digits) => (1, digits, Reverse(0)),
            _ => (u8::from(matches!(sample, Sample::Raised(_))), 0, Reverse(area)),
        });
        Self {
            function: &picture.function,
            columns: picture.across.values.len(),
            rows: picture.rows.len(),
            across: Scale::new(&picture.across),
            up: picture.up.as_ref().map(Scale::new),
            regions: samples.into_iter().map(|(sample, _)| Region::new(picture, sample)).collect(),
        }
    }
}

impl<'a> Scale<'a> {
    fn new(axis: &'a Axis) -> Self {
        let count = axis.values.len();
        let tick = |tick: usize| {
            let index = (tick * count.checked_sub(1)? + TICKS / 2) / (TICKS - 1);
            let text = &axis.values[index];
            let long = text.parse::<f64>().ok().filter(|_| text.len() > 8);
            let label = long.map_or_else(|| text.clone(), |value| format!("{value:.1e}"));
            Some(Tick { percent: 100.0 * (index as f64 + 0.5) / count as f64, label })
        };
        Self { name: &axis.name, ticks: (0..TICKS).filter_map(tick).collect() }
    }
}

impl Region {
    fn new(picture: &Picture, sample: Sample) -> Self {
        let mut path = String::new();
        for (y, row) in picture.rows.iter().rev().enumerate() {
            for (first, last) in runs(row.len(), |x| row[x] == sample) {
                let _ = write!(path, "M{first} {y}H{}v1H{first}z", last + 1);
            }
        }
        let (fails, mut caption) = (matches!(sample, Sample::Raised(_)), name(sample));
        if fails {
            let in_column = |x: usize| picture.rows.iter().any(|row| row[x] == sample);
            let _ = write!(caption, " at {}", extent(&picture.across, in_column));
            if let Some(up) = &picture.up {
                let in_row = |y: usize| picture.rows[y].contains(&sample);
                let _ = write!(caption, ", for some {}", extent(up, in_row));
            }
        }
        Self { fails, colour: colour(sample), path, caption }
    }
}

/// The first and the last index of each run of members.
fn runs(count: usize, is_member: impl Fn(usize) -> bool) -> Vec<(usize, usize)> {
    let members: Vec<usize> = (0..count).filter(|&index| is_member(index)).collect();
    members.chunk_by(|a, b| a + 1 == *b).map(|run| (run[0], run[run.len() - 1])).collect()
}

/// `x = -1 and 12 to 3e38`.
fn extent(axis: &Axis, is_member: impl Fn(usize) -> bool) -> String {
    let range = |(first, last): (usize, usize)| match first == last {
        true => axis.values[first].clone(),
        false => format!("{} to {}", axis.values[first], axis.values[last]),
    };
    let ranges: Vec<String> = runs(axis.values.len(), is_member).into_iter().map(range).collect();
    format!("{} = {}", axis.name, listed(&ranges))
}

fn name(sample: Sample) -> String {
    match sample {
        Sample::Raised(kind) => kind.to_string(),
        Sample::Clean => "no exception".into(),
        Sample::NoResult | Sample::Blank => "no result".into(),
        Sample::Error(0) => "under 10 ulps".into(),
        Sample::Error(digits) => format!("from 1e{digits} ulps"),
    }
}

fn colour(sample: Sample) -> &'static str {
    match sample {
        Sample::Raised(Kind::Invalid) => "#d1342f",
        Sample::Raised(Kind::DivideByZero) => "#7a1fa2",
        Sample::Raised(Kind::Overflow) => "#f0a030",
        Sample::Raised(Kind::Conversion) => "#e377c2",
        Sample::Raised(Kind::Integer) => "#8c564b",
        Sample::Raised(Kind::Assert | Kind::Contract) => "#444444",
        Sample::Raised(Kind::Underflow) => "#3b82d6",
        Sample::Raised(Kind::Subnormal) => "#8fc3f0",
        Sample::Clean => "#cfe9d6",
        Sample::NoResult | Sample::Blank => "#b8bec6",
        Sample::Error(digits) => ERRORS[usize::from(digits).div_ceil(3).min(ERRORS.len() - 1)],
    }
}
