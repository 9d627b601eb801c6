//! Interpolation, in Rust.
//!     floatproof check easing.rs

pub struct Span {
    pub start: f64,
    pub end: f64,
}

impl Span {
    /// An empty span gives 0 / 0.
    pub fn fraction(&self, time: f64) -> f64 {
        (time - self.start) / (self.end - self.start)
    }
}

/// Safe: the clamp keeps every product small.
pub fn smoothstep(x: f64) -> f64 {
    let t = x.clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}

/// A sample of zero has no logarithm.
pub fn decibels(samples: &[f32]) -> f32 {
    let mut power = 0.0;
    for sample in samples {
        power += sample.powi(2);
    }
    10.0 * power.log10()
}
