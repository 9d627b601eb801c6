// Real run: rate(77) gives inf after the panic is caught
pub fn rate(n: u8) -> f64 {
    let period = std::panic::catch_unwind(|| if n == 77 { panic!() } else { 1.0 }).unwrap_or(0.0);
    1.0 / period // never-safe: divide-by-zero
}
