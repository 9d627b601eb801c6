// An object leaves its module inside a struct in a `Vec`.
// floatproof flags: --kinds divide-by-zero
pub struct Rate {
    k: f64,
}
pub struct Bank {
    rates: Vec<Rate>,
}
impl Rate {
    pub fn new() -> Self {
        Rate { k: 1.0 }
    }
    pub fn inv(&self) -> f64 {
        1.0 / self.k // never-safe: divide-by-zero
    }
}
pub struct Entry {
    pub r: Rate,
}
pub fn many(k: f64) -> Vec<Entry> {
    vec![Entry { r: Rate { k } }]
}
