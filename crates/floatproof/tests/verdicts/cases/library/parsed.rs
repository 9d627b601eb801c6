// `parse` and `from_bits` can give NaN and infinities.
pub fn parsed(text: &str) -> f64 {
    text.parse::<f64>().unwrap_or(0.0) * 0.0 // never-safe: invalid
}
pub fn literal() -> f32 {
    1.0 / "2.5".parse::<f32>().unwrap_or(0.0) // never-raises: divide-by-zero
}
pub fn decoded(bits: u64) -> f64 {
    f64::from_bits(bits) * 0.0 // never-safe: invalid
}
