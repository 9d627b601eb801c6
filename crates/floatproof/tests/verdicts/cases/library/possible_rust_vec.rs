// There is no input; they always give 0.5 and 1.
pub fn pushed() -> f64 {
    let mut v = Vec::new();
    for _ in 0..5 { v.push(2.0f64); }
    1.0 / v[0] // never-raises: divide-by-zero
}
pub fn zeroed() -> f64 {
    let v = vec![0.0f64; 4];
    1.0 / (v[0] + 1.0) // never-raises: divide-by-zero
}
pub fn cloned(text: &String) -> f64 {
    let copy = text.clone();
    if text.is_empty() { return 0.0; }
    1.0 / copy.len() as f64 // never-raises: divide-by-zero
}
