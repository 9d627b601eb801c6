//! Arrays, and what can be known of many of their elements at once.

use floatproof_program::{Signedness, Type};
use floatproof_range::Relation;

use crate::graph::NodeId;
use crate::states::state::Recent;

/// The scalars at `base + index * scale + constant`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Array {
    pub base: NodeId,
    pub scale: i64,
    pub constant: i64,
    pub ty: Type,
}

/// One of them.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Element {
    pub array: Array,
    pub index: NodeId,
    /// How the index is widened.
    pub extension: Option<Signedness>,
}

/// The elements from a constant index up to a node.
#[derive(Clone, Copy)]
pub(crate) struct Segment {
    /// The first element past it.
    pub end: Element,
    /// The first index. It is not negative.
    pub start: i128,
    /// How indices are compared.
    pub sign: Signedness,
    /// A node that the end has been compared with.
    pub limit: Option<NodeId>,
    /// How each element compares with some node.
    pub bound: Option<(Relation, NodeId)>,
    /// How each compares with the one before or after it. Such a segment says nothing else.
    pub neighbour: Option<Neighbour>,
    pub sentinel: Recent,
}

/// How an element compares with the one at a distance of 1 or -1.
#[derive(Clone, Copy)]
pub(crate) struct Neighbour {
    pub distance: i128,
    pub relation: Relation,
}

/// The index of an element that equals an extremum.
#[derive(Clone, Copy)]
pub(crate) struct Witness {
    pub index: NodeId,
    /// It is less than this.
    pub limit: NodeId,
    pub sign: Signedness,
    pub array: Array,
    /// The element.
    pub access: Recent,
}
