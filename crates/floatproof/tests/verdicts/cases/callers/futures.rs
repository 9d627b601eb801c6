// The body of a future has checks.
// floatproof flags: --kinds divide-by-zero
pub async fn rate(x: f64) -> f64 {
    1.0 / x // never-safe: divide-by-zero
}
pub fn blk(x: f64) -> impl std::future::Future<Output = f64> {
    async move { 1.0 / x } // never-safe: divide-by-zero
}
pub fn half(x: f64) -> f64 {
    x / 2.0
}
