// Cells behind an erased pointer or in a variant, and raw pointers of two types.
// floatproof flags: --kinds divide-by-zero
use std::cell::Cell;
pub fn in_vector(all: &Vec<&Cell<f64>>, one: &Cell<f64>) -> f64 {
    one.set(1.0);
    all[0].set(0.0);
    1.0 / one.get() // never-safe: divide-by-zero
}
pub fn in_option(maybe: Option<&Cell<f64>>, one: &Cell<f64>) -> f64 {
    one.set(1.0);
    if let Some(cell) = maybe { cell.set(0.0) }
    1.0 / one.get() // never-safe: divide-by-zero
}
pub unsafe fn as_bits(x: *mut f64, bits: *mut u64) -> f64 {
    (*x, *bits) = (1.0, 0);
    1.0 / *x // never-safe: divide-by-zero
}
pub fn without_cells(maybe: &mut Option<f64>, one: &Cell<f64>) -> f64 {
    one.set(1.0);
    *maybe = Some(0.0);
    1.0 / one.get() // expect-safe: divide-by-zero
}
