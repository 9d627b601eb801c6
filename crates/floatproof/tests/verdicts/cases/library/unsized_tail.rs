// The reference has the parts of a slice, but leads to a header first.
// floatproof flags: --kinds divide-by-zero
#[repr(C)]
pub struct Packet<T: ?Sized> { pub id: std::num::NonZeroU32, pub data: T }
pub fn f(p: &Packet<[u32]>) -> f64 { if p.data.len() < 2 { 0.0 } else { 1.0 / p.data[0] as f64 } } // never-safe: divide-by-zero
