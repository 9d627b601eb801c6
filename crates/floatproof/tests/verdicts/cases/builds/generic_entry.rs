// Real run: inverse(0.0) is inf.
pub fn inverse<T: Into<f64>>(x: T) -> f64 {
    1.0 / x.into() // never-safe: divide-by-zero
}
pub fn half(x: f64) -> f64 { x * 0.5 }
