// Callers get closures from methods, generic functions, constants and statics.
// floatproof flags: --kinds divide-by-zero
pub struct S {
    pub v: Vec<f64>,
}
impl S {
    pub fn f(&self) -> impl Fn(f64) -> f64 {
        |x| 1.0 / x // never-safe: divide-by-zero
    }
}
pub fn curry() -> impl Fn(f64) -> Box<dyn Fn(f64) -> f64> {
    |a| Box::new(move |b| a / b) // never-safe: divide-by-zero
}
#[inline]
fn inverse(x: f64) -> f64 {
    1.0 / x // never-safe: divide-by-zero
}
pub fn half() -> f64 {
    inverse(2.0)
}
pub fn generic<T>(_: T) -> impl Fn(f64) -> f64 {
    |x| inverse(x)
}
pub const C: fn(f64) -> f64 = |x| 1.0 / x; // never-safe: divide-by-zero
pub static D: fn(f64) -> f64 = |x| 1.0 / x; // never-safe: divide-by-zero
pub fn rows(v: &[Vec<f64>]) -> impl Iterator<Item = f64> + '_ {
    v.iter().flat_map(|r| r.iter().map(|x| 1.0 / x)) // never-safe: divide-by-zero
}
impl S {
    pub fn it(&self) -> impl Iterator<Item = f64> + '_ {
        self.v.iter().map(|x| 1.0 / x) // never-safe: divide-by-zero
    }
}
