// Generic code without an instance calls a private generic function.
// floatproof flags: --kinds divide-by-zero
fn recip<T: Into<f64>>(x: T) -> f64 {
    1.0 / x.into() // never-safe: divide-by-zero
}
pub fn all<const N: usize>(v: [f64; N]) -> f64 {
    recip(v[0])
}
pub fn half() -> f64 {
    recip(2.0)
}
