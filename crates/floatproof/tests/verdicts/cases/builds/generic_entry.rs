use std::ops::{Div, Mul};
pub fn inverse<T: Into<f64>>(x: T) -> f64 {
    1.0 / x.into() // expect: divide-by-zero
}
pub fn root(x: impl Into<f64>) -> f64 {
    x.into().sqrt() // expect: invalid
}
pub mod shapes {
    pub struct Pair<'a, T>(pub &'a T, pub T);
    impl<'a, T> super::Mul<T> for Pair<'a, T>
    where
        T: Copy + super::Div<Output = T>,
    {
        type Output = T;
        fn mul(self, by: T) -> T {
            *self.0 / by // expect: divide-by-zero
        }
    }
}
// No float is a closure, so this one is skipped.
pub fn apply<F: Fn() -> f64>(f: F) -> f64 {
    1.0 / f() // never-safe: divide-by-zero
}
