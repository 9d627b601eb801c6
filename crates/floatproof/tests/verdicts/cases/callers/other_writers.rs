// Each type can get a zero by another way than `new`.
#[derive(Default)]
pub struct Derived { size: f64 }
impl Derived {
    pub fn new() -> Self { Self { size: 2.0 } }
    pub fn inverse(&self) -> f64 {
        1.0 / self.size // never-safe: divide-by-zero
    }
}
pub struct Lent { size: f64 }
impl Lent {
    pub fn new() -> Self { Self { size: 2.0 } }
    pub fn size(&mut self) -> &mut f64 { &mut self.size }
    pub fn inverse(&self) -> f64 {
        1.0 / self.size // never-safe: divide-by-zero
    }
}
pub struct Constant { size: f64 }
impl Constant {
    pub const EMPTY: Self = Self { size: 0.0 };
    pub fn new() -> Self { Self { size: 2.0 } }
    pub fn inverse(&self) -> f64 {
        1.0 / self.size // never-safe: divide-by-zero
    }
}
pub struct Generic { size: f64 }
impl Generic {
    pub fn new() -> Self { Self { size: 2.0 } }
    pub fn edit(&mut self, edit: impl FnOnce(f64) -> f64) { self.size = edit(self.size) }
    pub fn inverse(&self) -> f64 {
        1.0 / self.size // never-safe: divide-by-zero
    }
}
pub struct Listed { size: f64 }
impl Listed {
    pub fn new() -> Self { Self { size: 2.0 } }
    pub fn several() -> Vec<Self> { vec![Self { size: 0.0 }] }
    pub fn inverse(&self) -> f64 {
        1.0 / self.size // never-safe: divide-by-zero
    }
}
