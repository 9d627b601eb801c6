//! Memory that C can name.

use floatproof_program::{SourceTypeId, Type};

use super::values::{Leaf, Leaves};

/// A variable, or the array behind a pointer.
#[derive(Clone)]
pub(super) struct Lvalue {
    pub name: String,
    /// Its type, or that of its elements; `None` where the file cannot see that type.
    pub ty: Option<SourceTypeId>,
    /// Whether the name is that of an array or a pointer.
    pub indexed: bool,
}

impl Lvalue {
    pub fn leaves(
        &self,
        program: &floatproof_program::Program,
        bytes: std::ops::Range<u64>,
        preferred: Option<Type>,
    ) -> Vec<Leaf> {
        let mut leaves = Leaves { program, bytes, preferred, found: Vec::new() };
        match self.ty {
            Some(ty) if self.indexed => leaves.elements(&self.name, ty, None, 0),
            Some(ty) => leaves.visit(&self.name, ty, 0),
            None => {}
        }
        leaves.found
    }
}
