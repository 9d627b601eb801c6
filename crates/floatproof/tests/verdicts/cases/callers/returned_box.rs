// Callers can call a boxed closure that they are given.
// floatproof flags: --kinds divide-by-zero
pub fn make() -> Box<dyn Fn(f64) -> f64> {
    Box::new(|x| 1.0 / x) // never-safe: divide-by-zero
}
