//! The state of writing one input as C.

use std::collections::{BTreeMap, BTreeSet};

use floatproof_program::{Input, InputObjectId, Instance};

use super::Harness;
use super::lvalue::Lvalue;

/// A scenario while it is written.
pub(super) struct Writer<'h, 'p> {
    pub harness: &'h mut Harness<'p>,
    pub input: &'h Input,
    /// Whether the types that are being met are declared in the included sources.
    pub sees_types: bool,
    /// Whether objects live outside the scenario's function, because stubs point to them.
    pub shares_objects: bool,
    pub objects: Vec<Option<Lvalue>>,
    /// The pointers to the objects that constructors make.
    pub instances: BTreeMap<Instance, String>,
    pub unfilled: Vec<InputObjectId>,
    pub declarations: Vec<String>,
    pub caveats: BTreeSet<String>,
    pub names: BTreeSet<String>,
}
