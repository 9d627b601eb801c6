// Real run: hand_over(&c, &c) gives inf, in safe Rust
use std::cell::Cell;
pub fn hand_over(to: &Cell<f64>, from: &Cell<f64>) -> f64 {
    to.set(1.0);
    from.set(0.0);
    1.0 / to.get() // never-safe: divide-by-zero
}
