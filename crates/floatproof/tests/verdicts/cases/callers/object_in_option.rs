// An object leaves its module inside a struct in an `Option`.
// floatproof flags: --kinds divide-by-zero
pub struct Rate {
    k: f64,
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
    pub n: u32,
}
pub fn find(k: f64) -> Option<Entry> {
    Some(Entry { r: Rate { k }, n: 0 })
}
