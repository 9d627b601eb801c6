//! Source types for what debug information does not describe.

use floatproof_program::{Field, Shape, Signedness, SourceTypeId, UnitId};

use super::components::derived_type;
use crate::llvm::Ty;
use crate::lower::Linker;

/// Parts after this many are opaque, which bounds the work on a type that uses one part many times.
const MAX_PARTS: u32 = 10_000;

impl Linker<'_> {
    /// The parts of Fortran's descriptor of an array that the array's user reads.
    pub fn descriptor_type(&mut self, element: SourceTypeId, rank: u64) -> SourceTypeId {
        let word = u64::from(self.program.target.pointer_bytes);
        let field = |name: &str, source_type, offset: u64| Field {
            name: name.to_owned(),
            source_type,
            bit_offset: offset * 8,
            bit_width: None,
        };
        let index = self.inferred_type(&Ty::Int(word as u32 * 8));
        let bounds = ["lower_bound", "extent", "stride_in_bytes"].into_iter().zip(0..);
        let bounds =
            Shape::Struct(bounds.map(|(name, at)| field(name, index, at * word)).collect());
        let dimension = self.intern_type(String::new(), 3 * word, bounds);
        let dimensions =
            self.intern_type(String::new(), 3 * word * rank, Shape::Array(dimension, Some(rank)));
        let pointer = Shape::Pointer { target: Some(element), read_only: false, nullable: true };
        let (elements, start) = (self.intern_type(String::new(), word, pointer), 2 * word + 8);
        let fields = vec![
            field("elements", elements, 0),
            field("element_bytes", index, word),
            field("dimension", dimensions, start),
        ];
        self.intern_type(String::new(), start + 3 * word * rank, Shape::Struct(fields))
    }

    /// A source type for something without debug information.
    pub fn inferred_type(&mut self, ty: &Ty) -> SourceTypeId {
        self.infer(ty, &mut { MAX_PARTS })
    }

    fn infer(&mut self, ty: &Ty, budget: &mut u32) -> SourceTypeId {
        *budget = budget.saturating_sub(1);
        let shape = match ty {
            _ if *budget == 0 => Shape::Opaque,
            Ty::Int(1) => Shape::Bool,
            Ty::Int(_) => Shape::Int(Signedness::Signed),
            Ty::Float(format) => Shape::Float(*format),
            Ty::Pointer => Shape::Pointer { target: None, read_only: false, nullable: true },
            Ty::Array(length, element) | Ty::Vector(length, element) => {
                Shape::Array(self.infer(element, budget), Some(*length).filter(|&n| n > 0))
            }
            Ty::Record(record) => {
                let mut names = self.component_names(record).unwrap_or_default().into_iter();
                let fields = record.fields.iter().enumerate().map(|(index, (offset, ty))| Field {
                    name: names.next().unwrap_or_else(|| format!("field{index}")),
                    source_type: self.infer(ty, budget),
                    bit_offset: offset.saturating_mul(8),
                    bit_width: None,
                });
                Shape::Struct(fields.collect())
            }
            _ => Shape::Opaque,
        };
        let name = if let Ty::Record(record) = ty { derived_type(record) } else { None };
        self.intern_type(
            name.unwrap_or_default().1.into(),
            self.module(UnitId(0)).layout.size(ty),
            shape,
        )
    }
}
