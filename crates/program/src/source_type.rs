//! Types as the source declares them. They name and shape inputs, and say which of them are floats.

use floatproof_float::Format;

use crate::{Signedness, SourceTypeId, Type};

/// A declared type, without its aliases and qualifiers.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct SourceType {
    /// How the source spells it, such as `struct vec3` or `uint8_t`; empty if it has no name.
    pub name: String,
    /// Its size in bytes; 0 if not known.
    pub size: u64,
    /// What it is made of.
    pub shape: Shape,
}

/// The make-up of a declared type.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Shape {
    /// Zero or one.
    Bool,
    /// An integer.
    Int(Signedness),
    /// An integer with named values. It can hold the others too.
    Enum(Signedness, Vec<(String, i128)>),
    /// A floating-point number.
    Float(Format),
    /// A real part, then an imaginary part.
    Complex(Format),
    /// A pointer or a reference.
    Pointer {
        /// What it points to; `None` for `void`.
        target: Option<SourceTypeId>,
        /// Whether the target is `const`.
        read_only: bool,
        /// Whether the language lets it be null.
        nullable: bool,
    },
    /// Elements of one type, and their number if it is fixed.
    Array(SourceTypeId, Option<u64>),
    /// A struct or a class; base classes are fields without a name.
    Struct(Vec<Field>),
    /// Fields that overlap.
    Union(Vec<Field>),
    /// A function; only a pointer can refer to one.
    Function,
    /// Declared but not defined, or of a form that is not modelled.
    Opaque,
}

/// A member of a struct or a union.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Field {
    /// Its name; empty if it has none.
    pub name: String,
    /// Its type.
    pub source_type: SourceTypeId,
    /// Bits from the start of the enclosing type.
    pub bit_offset: u64,
    /// Its number of bits, if it is a bit-field.
    pub bit_width: Option<u8>,
}

impl Field {
    /// The one of some fields that `field0`, `field1` and so on stand for. Stored reports and
    /// configurations name the components of Fortran's types like that.
    pub fn numbered<'f>(fields: &'f [Field], name: &str) -> Option<&'f Field> {
        fields.get(name.strip_prefix("field")?.parse::<usize>().ok()?)
    }
}

impl SourceType {
    /// The type that loads it, if it is one scalar.
    pub fn scalar(&self) -> Option<Type> {
        match (&self.shape, self.size) {
            (Shape::Bool | Shape::Int(_) | Shape::Enum(..), 1..=16) => {
                Some(Type::Int(8 * self.size as u8))
            }
            (&Shape::Float(format), _) => Some(Type::Float(format)),
            (Shape::Pointer { .. }, _) => Some(Type::Pointer),
            _ => None,
        }
    }

    /// What it points to, if it is a pointer to a known type.
    pub fn pointee(&self) -> Option<SourceTypeId> {
        if let Shape::Pointer { target, .. } = self.shape { target } else { None }
    }
}
