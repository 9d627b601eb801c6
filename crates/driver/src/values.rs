//! Reading the values of options.

use std::num::{NonZeroU64, NonZeroUsize};
use std::time::Duration;

/// Reads a positive number of seconds.
pub fn seconds(text: &str) -> Result<Duration, &'static str> {
    const A_YEAR: f64 = 365.0 * 86_400.0;
    let seconds = text.parse().ok().filter(|seconds| *seconds > 0.0 && *seconds <= A_YEAR);
    seconds
        .map(Duration::from_secs_f64)
        .ok_or("expected a positive number of seconds, up to a year")
}

/// Reads a limit on an error.
pub fn error_limit(text: &str) -> Result<f64, &'static str> {
    let limit = text.parse().ok().filter(|limit| (0.0..=f64::MAX).contains(limit));
    limit.ok_or("expected a finite number that is not negative, such as 4 or 1e-9")
}

/// Reads a number of threads.
pub fn jobs(text: &str) -> Result<NonZeroUsize, &'static str> {
    let jobs = text.parse().ok().filter(|jobs: &NonZeroUsize| jobs.get() <= 1024);
    jobs.ok_or("expected a number from 1 to 1024")
}

/// Reads a size with its unit.
pub fn bytes(text: &str) -> Result<NonZeroU64, &'static str> {
    let upper = text.to_ascii_uppercase();
    let mut characters = upper.trim_end_matches('B').trim_end_matches('I').chars();
    let unit = characters.next_back().and_then(|unit| "MGT".find(unit));
    let number = characters.as_str().trim().parse::<f64>().ok();
    let size = unit.zip(number).map(|(unit, number)| number * 1024f64.powi(unit as i32 + 2));
    size.and_then(|size| NonZeroU64::new(size as u64))
        .ok_or("expected a size with its unit, such as 500M or 4G")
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
