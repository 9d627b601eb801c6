//! Reading the values of options.

use std::num::{NonZeroU64, NonZeroUsize};
use std::time::Duration;

use floatproof_frontend::most_similar;
use floatproof_program::{Kind, Kinds};

/// Reads a positive number of seconds.
pub(crate) fn seconds(text: &str) -> Result<Duration, &'static str> {
    const A_YEAR: f64 = 365.0 * 86_400.0;
    let seconds = text.parse().ok().filter(|seconds| *seconds > 0.0 && *seconds <= A_YEAR);
    seconds
        .map(Duration::from_secs_f64)
        .ok_or("expected a positive number of seconds, up to a year")
}

pub(crate) fn jobs(text: &str) -> Result<NonZeroUsize, &'static str> {
    let jobs = text.parse().ok().filter(|jobs: &NonZeroUsize| jobs.get() <= 1024);
    jobs.ok_or("expected a number from 1 to 1024")
}

pub(crate) fn bytes(text: &str) -> Result<NonZeroU64, &'static str> {
    let upper = text.to_ascii_uppercase();
    let mut characters = upper.trim_end_matches('B').trim_end_matches('I').chars();
    let unit = characters.next_back().and_then(|unit| "MGT".find(unit));
    let number = characters.as_str().trim().parse::<f64>().ok();
    let size = unit.zip(number).map(|(unit, number)| number * 1024f64.powi(unit as i32 + 2));
    size.and_then(|size| NonZeroU64::new(size as u64))
        .ok_or("expected a size with its unit, such as 500M or 4G")
}

/// Reads one kind, `default` or `all`.
pub(crate) fn kinds(text: &str) -> Result<Kinds, String> {
    let names = Kind::ALL.map(Kind::name);
    match (text.trim(), Kind::ALL.into_iter().find(|kind| kind.name() == text.trim())) {
        (_, Some(kind)) => Ok(kind.into()),
        ("all", _) => Ok(Kinds::ALL),
        ("default", _) => Ok(Kinds::DEFAULT),
        (text, None) => Err(match most_similar(text, names) {
            Some(name) => format!("`{text}` is no kind; did you mean `{name}`?"),
            None => format!("`{text}` is no kind; use all, default, {}", names.join(", ")),
        }),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_size_needs_its_unit() {
        let size = |text| bytes(text).ok().map(NonZeroU64::get);
        assert_eq!(size("500M"), Some(500 << 20));
        assert_eq!(size("1.5 GiB"), Some(3 << 29));
        assert_eq!(size("4gb"), Some(4 << 30));
        assert_eq!([size("500"), size("0G"), size("-1G"), size("G"), size("")], [None; 5]);
    }
}
