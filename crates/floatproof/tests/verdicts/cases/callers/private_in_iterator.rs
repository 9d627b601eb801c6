// A returned iterator calls a private inline function.
// floatproof flags: --kinds divide-by-zero
#[inline]
fn recip(x: f64) -> f64 {
    1.0 / x // never-safe: divide-by-zero
}
pub fn all(v: &[f64]) -> impl Iterator<Item = f64> + '_ {
    v.iter().copied().map(recip)
}
pub fn h() -> f64 {
    recip(2.0)
}
