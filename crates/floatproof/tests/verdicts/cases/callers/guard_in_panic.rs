// A guard writes a field while a panic unwinds.
// floatproof flags: --kinds divide-by-zero
pub struct Rate {
    k: f64,
}
struct Guard<'a>(&'a mut f64, f64);
impl Drop for Guard<'_> {
    fn drop(&mut self) {
        *self.0 = self.1
    }
}
impl Rate {
    pub fn new() -> Self {
        Rate { k: 1.0 }
    }
    pub fn set(&mut self, x: f64) {
        let _g = Guard(&mut self.k, x);
        assert!(x >= 1.0);
    }
    pub fn inv(&self) -> f64 {
        1.0 / self.k // never-safe: divide-by-zero
    }
}
