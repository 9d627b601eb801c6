// An `async` function makes an object.
// floatproof flags: --kinds divide-by-zero
pub struct Rate {
    k: f64,
}
impl Rate {
    pub fn new() -> Self {
        Rate { k: 1.0 }
    }
    pub async fn load(k: f64) -> Self {
        Rate { k }
    }
    pub fn inv(&self) -> f64 {
        1.0 / self.k // never-safe: divide-by-zero
    }
}
