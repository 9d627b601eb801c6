//! Values in an input that fit their types, but that callers do not give: an enumerator without a
//! name, and the nodes of a container that do not link to each other.

use std::collections::BTreeSet;

use floatproof_program::{
    Call, Datum, Input, InputObjectId, Passing, Program, Shape, SourceTypeId,
};

use crate::Forgery;

/// How many pointers are followed from an argument.
const MAX_POINTERS: u32 = 3;
/// An enumeration with so many single bits is taken for a set of flags.
const FEWEST_FLAGS: usize = 3;
/// What the links of libstdc++'s lists, maps and sets lead to.
const NODES: [&str; 3] =
    ["std::__detail::_List_node_base", "std::_Rb_tree_node_base", "std::__detail::_Hash_node_base"];

/// Those among a call's arguments, and behind them.
pub(crate) fn misused(program: &Program, input: &Input, call: &Call) -> Vec<Forgery> {
    let mut walk = Walk { program, input, found: Vec::new(), nodes: BTreeSet::new() };
    for parameter in &program.functions[call.function].source_parameters {
        let (ty, argument) = (parameter.source_type, |at: usize| call.arguments.get(at).copied());
        match &parameter.passing {
            Passing::Direct(parts) => {
                let given = parts.iter().filter_map(|&(at, offset)| Some((argument(at)?, offset)));
                given.for_each(|(value, offset)| walk.scalar(ty, offset, value, 0));
            }
            &Passing::Indirect(at) => {
                argument(at).into_iter().for_each(|it| walk.behind(ty, it, 0))
            }
        }
    }
    // The objects of an input form a tree, so only a single node can be part of a real container.
    walk.found.extend((walk.nodes.len() > 1).then_some(Forgery::Nodes));
    walk.found
}

struct Walk<'a> {
    program: &'a Program,
    input: &'a Input,
    found: Vec<Forgery>,
    nodes: BTreeSet<InputObjectId>,
}

impl Walk<'_> {
    fn behind(&mut self, ty: SourceTypeId, pointer: Datum, depth: u32) {
        if let (Datum::Object(id), true) = (pointer, depth < MAX_POINTERS) {
            self.nodes.extend(NODES.contains(&&*self.program.source_types[ty].name).then_some(id));
            for cell in &self.input.objects[id].cells {
                self.scalar(ty, cell.offset, cell.value, depth + 1);
            }
        }
    }

    fn scalar(&mut self, within: SourceTypeId, offset: u64, value: Datum, depth: u32) {
        if matches!(value, Datum::Float(_)) {
            return;
        }
        let leaf = self.program.repeated_leaf(within, offset as i64, Some(value.ty()));
        let Some(ty) = leaf.filter(|it| it.ty == value.ty()).and_then(|it| it.source_type) else {
            return;
        };
        match (&self.program.source_types[ty].shape, value) {
            (Shape::Enum(_, names), Datum::Int { width, bits }) => {
                let mask = u128::MAX >> (128 - u32::from(width));
                let named = Vec::from_iter(names.iter().map(|it| it.1 as u128 & mask));
                self.found.extend((!is_meant(bits, &named)).then_some(Forgery::Enumerator(ty)));
            }
            (&Shape::Pointer { target: Some(target), .. }, _) => self.behind(target, value, depth),
            _ => {}
        }
    }
}

/// Zero is what memory holds that a caller has not filled in.
fn is_meant(value: u128, named: &[u128]) -> bool {
    let flags = Vec::from_iter(named.iter().filter(|it| it.is_power_of_two()));
    let is_set_of_flags = flags.len() >= FEWEST_FLAGS && 2 * flags.len() > named.len();
    let all_flags = flags.into_iter().fold(0, |all, it| all | it);
    named.is_empty()
        || value == 0
        || named.contains(&value)
        || is_set_of_flags && value & !all_flags == 0
}
