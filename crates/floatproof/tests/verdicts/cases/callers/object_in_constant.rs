// A public constant holds an object that a private function has made.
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
pub struct Config {
    pub rate: Rate,
}
const fn off() -> Config {
    Config { rate: Rate { k: 0.0 } }
}
pub const OFF: Config = off();
