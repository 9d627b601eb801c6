//! The statements that put an input's scalars into memory.

use floatproof_program::{
    Cell, Datum, Id, InputObjectId, Op, Shape, Signedness, SourceTypeId, Type,
};

use super::lvalue::Lvalue;
use super::values::{declare, float_literal, int_literal, scalar_type};
use super::writer::Writer;

/// Larger objects go on the heap.
const MAX_LOCAL_BYTES: u64 = 4096;

impl Writer<'_, '_> {
    /// The statements that store a cell. Zeros are left out if the memory is `fresh`.
    pub fn store(&mut self, lvalue: &Lvalue, cell: Cell, fresh: bool) -> Vec<String> {
        let program = self.harness.program;
        let (ty, first_bit) = (cell.value.ty(), cell.offset * 8);
        let bytes = ty.bytes(program.target.pointer_bytes);
        let leaves = lvalue.leaves(program, cell.offset..cell.offset + bytes, Some(ty));
        let bits = match (cell.value, &leaves[..]) {
            (Datum::Int { bits, .. }, _) => bits,
            (Datum::Float(value), _) => value.to_memory(),
            (Datum::Null, _) => 0,
            (pointer, [leaf]) if leaf.ty == Type::Pointer && leaf.first_bit == first_bit => {
                let name = leaf.path.rsplit('.').next().unwrap_or_default();
                return vec![format!(
                    "{} = {};",
                    leaf.path,
                    self.value(pointer, Some(leaf.source_type), name)
                )];
            }
            _ => return vec![self.store_bytes(lvalue, cell)],
        };
        let (mut lines, mut rest) = (Vec::new(), bits);
        for leaf in &leaves {
            let shift =
                leaf.first_bit.checked_sub(first_bit).filter(|it| it + leaf.width <= bytes * 8);
            let part = shift.map(|shift| bits >> shift & u128::MAX >> (128 - leaf.width));
            let (Some(shift), Some(part), Some(literal)) =
                (shift, part, part.and_then(|part| leaf.literal(program, part)))
            else {
                return vec![self.store_bytes(lvalue, cell)];
            };
            rest &= !(part << shift);
            lines.extend((part != 0 || !fresh).then(|| format!("{} = {literal};", leaf.path)));
        }
        if rest == 0 && (fresh || !leaves.is_empty()) {
            lines
        } else {
            vec![self.store_bytes(lvalue, cell)]
        }
    }

    /// Stores a cell that no declared scalar fits.
    fn store_bytes(&mut self, lvalue: &Lvalue, Cell { offset, value }: Cell) -> String {
        let address =
            format!("(char *){}{} + {offset}", if lvalue.indexed { "" } else { "&" }, lvalue.name);
        let bytes = value.ty().bytes(self.harness.program.target.pointer_bytes);
        let (ty, literal) = (scalar_type(value.ty()), self.value(value, None, "object"));
        format!("__builtin_memcpy({address}, &({ty}){{{literal}}}, {bytes});")
    }

    /// The expression for a scalar of a declared type. An object that it is the first to point to
    /// is named after `name`.
    pub fn value(&mut self, datum: Datum, ty: Option<SourceTypeId>, name: &str) -> String {
        let shape = ty.map(|ty| &self.harness.program.source_types[ty].shape);
        match (datum, shape) {
            (Datum::Int { width, bits }, Some(&Shape::Int(sign) | &Shape::Enum(sign, _))) => {
                int_literal(width.into(), bits, sign)
            }
            (Datum::Int { width: 1, bits }, _) => bits.to_string(),
            (Datum::Int { width, bits }, _) => int_literal(width.into(), bits, Signedness::Signed),
            (Datum::Float(value), _) => float_literal(value).unwrap_or_else(|| {
                let (ty, bits) = (
                    scalar_type(datum.ty()),
                    int_literal(128, value.to_memory(), Signedness::Unsigned),
                );
                format!("((union {{ unsigned __int128 bits; {ty} value; }}){{{bits}}}).value")
            }),
            (Datum::Null, _) => "0".to_owned(),
            (Datum::UnknownFunction, _) => self.unknown_function(),
            (Datum::Object(id), Some(&Shape::Pointer { target, .. })) => {
                self.object(id, target, name)
            }
            (Datum::Object(id), _) => self.object(id, None, name),
            (Datum::Within(id, bytes), _) => {
                format!("(void *)((char *){} + {bytes})", self.object(id, None, name))
            }
        }
    }

    /// The name by which this file can declare a value of a type.
    pub fn type_name(&self, id: SourceTypeId, visible: bool) -> Option<String> {
        let (program, declared) = (self.harness.program, &self.harness.program.source_types[id]);
        match (
            visible && !declared.name.is_empty(),
            program.source_types[id].scalar(),
            &declared.shape,
        ) {
            _ if declared.size == 0 => None,
            (true, ..) => Some(declared.name.clone()),
            (_, Some(Type::Int(8)), Shape::Int(Signedness::Unsigned)) => {
                Some("unsigned char".to_owned())
            }
            (_, Some(ty), Shape::Int(Signedness::Unsigned)) => {
                Some(format!("unsigned {}", scalar_type(ty)))
            }
            (_, scalar, _) => scalar.map(|ty| scalar_type(ty).to_owned()),
        }
    }

    /// A pointer to an object, which is declared and filled when it is first met.
    pub fn object(
        &mut self,
        id: InputObjectId,
        element: Option<SourceTypeId>,
        name: &str,
    ) -> String {
        let program = self.harness.program;
        if element.is_some_and(|ty| program.source_types[ty].shape == Shape::Function) {
            return self.unknown_function();
        }
        if let Some(lvalue) = &self.objects[id.index()] {
            return if lvalue.ty == element {
                lvalue.name.clone()
            } else {
                format!("(void *){}", lvalue.name)
            };
        }
        let spelled = element.and_then(|ty| self.type_name(ty, self.sees_types));
        let ty = element.filter(|_| spelled.is_some());
        let (spelled, size) = (
            spelled.unwrap_or_else(|| "long double".to_owned()),
            ty.map_or(16, |ty| program.source_types[ty].size),
        );
        let count = self.input.objects[id].size.div_ceil(size).max(1);
        let name = self.new_name(name);
        let bodies = || program.functions.iter().map(|function| &function.body);
        let on_heap = count * size > MAX_LOCAL_BYTES
            || bodies().flat_map(|it| it.instructions()).any(|it| matches!(it.op, Op::Free(_)));
        let (pointer, allocation) =
            (declare(&spelled, &format!("*{name}")), format!("__builtin_calloc({count}, {size})"));
        if self.shares_objects {
            self.harness.shared.push(format!("static {pointer};"));
            self.declarations.push(format!("{name} = {allocation};"));
        } else if on_heap {
            self.declarations.push(format!("{pointer} = {allocation};"));
        } else {
            self.declarations
                .push(format!("{} = {{0}};", declare(&spelled, &format!("{name}[{count}]"))));
        }
        self.objects[id.index()] = Some(Lvalue { name: name.clone(), ty, indexed: true });
        self.unfilled.push(id);
        if ty.is_some() && self.sees_types { name } else { format!("(void *){name}") }
    }
}
