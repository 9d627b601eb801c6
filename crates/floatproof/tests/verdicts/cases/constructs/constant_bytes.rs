// rustc gives constants as bytes.
// floatproof flags: --kinds default
// expect-others-safe by ranges
static GAINS: [f64; 3] = [1.0, 2.5, 4.0];
static WITH_ZERO: [f32; 3] = [1.0, 0.0, 4.0];
pub fn by_gain(i: usize) -> f64 { 1.0 / GAINS[i] }
pub fn by_zero(i: usize) -> f32 { 1.0 / WITH_ZERO[i] } // expect: divide-by-zero
pub fn within(x: f64) -> f64 { if (1.0..=100.0).contains(&x) { 1.0 / x } else { 0.0 } }
pub fn from_zero(x: f64) -> f64 { if (0.0..1.0).contains(&x) { x.ln() } else { 0.0 } } // expect: divide-by-zero
const PAIRS: [(u8, f32); 2] = [(0, 0.5), (7, 3.0)];
pub fn by_field(i: usize) -> f32 { 1.0 / PAIRS[i].1 }
pub fn changed(i: usize, j: usize) -> f32 { let mut copy = PAIRS; copy[j].1 = 0.0; 1.0 / copy[i].1 } // expect: divide-by-zero
