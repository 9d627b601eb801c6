// Real run: limit_of(&OPEN) gives NaN
pub struct Range { pub limit: f64, pub gain: f64, pub count: u64 }
pub static OPEN: Range = Range { limit: f64::INFINITY, gain: f64::MAX, count: u64::MAX };
pub fn limit_of(range: &Range) -> f64 { range.limit * 0.0 } // never-safe: invalid
pub fn gain_of(range: &Range) -> f64 { range.gain * 0.0 } // expect-safe: invalid
