// Real run: make()(0.0)
// floatproof flags: --kinds divide-by-zero
pub fn make() -> impl Fn(f64) -> f64 { |x| 1.0 / x } // never-safe: divide-by-zero
pub fn half() -> f64 { make()(2.0) }
pub fn kept() -> f64 { (|x: f64| 1.0 / x)(2.0) } // expect-safe: divide-by-zero
