// The default method of a trait calls a private inline function.
// floatproof flags: --kinds divide-by-zero
pub trait Filter {
    fn x(&self) -> f64;
    fn gain(&self) -> f64 {
        recip(self.x())
    }
}
#[inline]
fn recip(x: f64) -> f64 {
    1.0 / x // never-safe: divide-by-zero
}
pub fn h() -> f64 {
    recip(2.0)
}
