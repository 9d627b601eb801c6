// An object leaves its module inside an enum.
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
pub enum Src {
    None,
    One(Rate),
}
pub fn mk(k: f64) -> Src {
    Src::One(Rate { k })
}
