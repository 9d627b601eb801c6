pub fn above(n: i8) -> f32 {
    1.0 / (n.saturating_add(100) as f32 + 29.0) // expect-safe: divide-by-zero
}
pub fn below(n: i8) -> f32 {
    1.0 / (n.min(-100).saturating_sub(100) as f32 + 128.0) // expect: divide-by-zero
}
