// No valid NonZeroU32, Rate or Duration raises.
pub fn per(n: std::num::NonZeroU32) -> f64 {
    1.0 / n.get() as f64 // never-raises: divide-by-zero
}
pub enum Rate { Slow = 1, Fast = 2 }
pub fn period(r: Rate) -> f64 {
    1.0 / (r as u8) as f64 // never-raises: divide-by-zero
}
pub fn rest(d: std::time::Duration) -> f64 {
    1.0 / (1_000_000_000 - d.subsec_nanos()) as f64 // never-raises: divide-by-zero
}
