//! A [`Picture`] as inline SVG.

use std::collections::BTreeSet;
use std::fmt::Write;

use super::Escaped;
use crate::{Axis, Kind, Picture, Sample};

const LEFT: f64 = 72.0;
const TOP: f64 = 8.0;
const WIDTH: f64 = 360.0;
/// Labels on each axis. An odd number puts one on zero.
const TICKS: usize = 7;

/// The pictures under their heading; nothing if there are none.
pub(super) fn gallery(pictures: &[Picture]) -> String {
    if pictures.is_empty() {
        return String::new();
    }
    let figures: String = pictures.iter().map(render).collect();
    format!(
        r#"<details open><summary>Where functions fail (samples, not proofs)</summary>
<div class="gallery">{figures}</div></details>"#
    )
}

fn render(picture: &Picture) -> String {
    let height = if picture.up.is_some() { 260.0 } else { 28.0 };
    let (columns, rows) = (picture.across.values.len(), picture.rows.len());
    let mut out = format!(
        r#"<figure><b>{0}</b><svg viewBox="0 0 460 {1}" role="img" aria-label="Where {0} fails">
<svg x="{LEFT}" y="{TOP}" width="{WIDTH}" height="{height}" viewBox="0 0 {columns} {rows}"
preserveAspectRatio="none">"#,
        Escaped(&picture.function),
        TOP + height + 34.0,
    );
    for (y, row) in picture.rows.iter().rev().enumerate() {
        push_row(&mut out, &picture.across, y, row);
    }
    out.push_str("</svg>");
    push_labels(&mut out, picture, height);
    out.push_str("</svg><figcaption>");
    for sample in picture.rows.iter().flatten().copied().collect::<BTreeSet<_>>() {
        let (colour, name) = (colour(sample), name(sample));
        let _ = write!(out, r#"<span><i style="background:{colour}"></i>{name}</span> "#);
    }
    out + "</figcaption></figure>\n"
}

/// One rectangle for each run of equal samples.
fn push_row(out: &mut String, across: &Axis, y: usize, row: &[Sample]) {
    let mut x = 0;
    for run in row.chunk_by(|a, b| a == b) {
        let (width, fill) = (run.len(), colour(run[0]));
        let (first, last) = (&across.values[x], &across.values[x + width - 1]);
        let title = Escaped(format!("{} from {first} to {last}: {}", across.name, name(run[0])));
        let _ = write!(out, r#"<rect x="{x}" y="{y}" width="{width}" height="1" fill="{fill}">"#);
        let _ = write!(out, "<title>{title}</title></rect>");
        x += width;
    }
}

fn push_labels(out: &mut String, picture: &Picture, height: f64) {
    let bottom = TOP + height;
    let mut label = |x: f64, y: f64, anchor: &str, text: &str| {
        let text = Escaped(text);
        let _ = write!(out, r#"<text x="{x:.0}" y="{y:.0}" text-anchor="{anchor}">{text}</text>"#);
    };
    for (share, value) in ticks(&picture.across) {
        label(LEFT + share * WIDTH, bottom + 14.0, "middle", &value);
    }
    label(LEFT + WIDTH / 2.0, bottom + 29.0, "middle", &picture.across.name);
    if let Some(up) = &picture.up {
        for (share, value) in ticks(up) {
            label(LEFT - 5.0, bottom - share * height + 3.0, "end", &value);
        }
        label(0.0, TOP + height / 2.0 + 3.0, "start", &up.name);
    }
}

/// Evenly spread values, each with its place along the axis from 0 to 1.
fn ticks(axis: &Axis) -> impl Iterator<Item = (f64, String)> {
    let count = axis.values.len();
    (0..TICKS).filter_map(move |tick| {
        let index = (tick * count.checked_sub(1)? + TICKS / 2) / (TICKS - 1);
        let text = &axis.values[index];
        let short = text.parse::<f64>().ok().filter(|_| text.len() > 9).map(|x| format!("{x:.1e}"));
        Some(((index as f64 + 0.5) / count as f64, short.unwrap_or_else(|| text.clone())))
    })
}

fn name(sample: Sample) -> String {
    match sample {
        Sample::Raised(kind) => kind.to_string(),
        Sample::Clean => "no exception".into(),
        Sample::NoResult => "no result".into(),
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
        Sample::NoResult => "#b8bec6",
    }
}
