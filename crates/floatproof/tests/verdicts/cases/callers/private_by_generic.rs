// Generic code without an instance calls a private inline function.
// floatproof flags: --kinds divide-by-zero
#[inline]
fn recip(x: f64) -> f64 {
    1.0 / x // never-safe: divide-by-zero
}
pub fn all<I: Iterator<Item = f64>>(v: I) -> f64 {
    v.map(|x| recip(x)).sum()
}
pub fn half() -> f64 {
    recip(2.0)
}
