//! The places in a state that hold a node, and their names.

use floatproof_program::{Program, Selector, SourceTypeId, Type};

use crate::graph::NodeId;
use crate::sets::pointer::ObjectId;
use crate::states::object::Content;
use crate::states::state::{Key, State};

/// A live value, or a scalar in memory by its object and offset.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Location {
    Value(Key),
    Cell(ObjectId, i64, Type),
}

impl State {
    /// Each location that has a node, with that node.
    pub fn locations(&self) -> impl Iterator<Item = (Location, NodeId)> {
        let cells = self.memory.objects.iter().flat_map(|(id, object)| {
            object.cells.iter().filter_map(|cell| match cell.content {
                Content::Scalar(ty, node) => Some((Location::Cell(*id, cell.offset, ty), node)),
                Content::Filled(_) => None,
            })
        });
        self.values.iter().map(|&(key, node)| (Location::Value(key), node)).chain(cells)
    }

    pub fn node_at(&self, location: Location) -> Option<NodeId> {
        match location {
            Location::Value(key) => self.values.iter().find(|it| it.0 == key).map(|it| it.1),
            Location::Cell(id, offset, ty) => {
                self.scalar_at(id, offset).filter(|it| it.0 == ty).map(|it| it.1)
            }
        }
    }

    /// The scalar that is known to start at an offset.
    pub fn scalar_at(&self, id: ObjectId, offset: i64) -> Option<(Type, NodeId)> {
        let object = self.memory.object(id)?;
        let cell = object.cells[object.touching(offset, offset + 1)].first()?;
        match cell.content {
            Content::Scalar(ty, node) if cell.offset == offset => Some((ty, node)),
            _ => None,
        }
    }
}

/// The way to a scalar in a value, such as `.state[1]`, if one of this type is declared there.
pub(crate) fn path_to(
    program: &Program,
    declared: SourceTypeId,
    offset: u64,
    ty: Type,
) -> Option<String> {
    let mut path = String::new();
    let leaf = program.select_leaf(declared, offset, Some(ty), &mut |selector| {
        path += &match selector {
            Selector::Field(field) if field.name.is_empty() => String::new(),
            Selector::Field(field) => format!(".{}", field.name),
            Selector::Index(index) => format!("[{index}]"),
            Selector::Imaginary(true) => ".imag".to_owned(),
            Selector::Imaginary(false) => ".real".to_owned(),
        };
    })?;
    ((leaf.offset, leaf.ty) == (offset, ty)).then_some(path)
}
