//! Scalars and types, as C writes them.

use floatproof_float::{Float, Format};
use floatproof_program::{Program, Shape, Signedness, SourceTypeId, Type};

/// C programs are built for the host, whatever the target is.
pub(super) const HOST_POINTER_BYTES: u8 = size_of::<usize>() as u8;

/// A scalar of a declared type.
pub(super) struct Leaf {
    /// The C expression for it.
    pub path: String,
    pub first_bit: u64,
    pub width: u64,
    pub ty: Type,
    pub source_type: SourceTypeId,
}

/// A literal that reads back bit for bit; `None` for a NaN with a payload.
pub(super) fn float_literal(value: Float) -> Option<String> {
    let suffix = match value.format() {
        Format::BINARY64 => "",
        Format::BINARY16 | Format::BINARY32 => "f",
        Format::X87 => "L",
        _ => "Q",
    };
    let (sign, size) = (if value.is_negative() { "-" } else { "" }, value.abs());
    Some(match size.to_string() {
        _ if size == Float::nan(value.format()).abs() => format!("{sign}__builtin_nan(\"\")"),
        _ if size.is_nan() => return None,
        _ if size.is_infinite() => format!("{sign}__builtin_inf()"),
        digits if digits.contains(['.', 'e']) => format!("{sign}{digits}{suffix}"),
        digits => format!("{sign}{digits}.0{suffix}"),
    })
}

pub(super) fn int_literal(width: u64, bits: u128, signedness: Signedness) -> String {
    let signed = (bits as i128) << (128 - width) >> (128 - width);
    match signedness {
        _ if width > 64 => {
            format!("((unsigned __int128){:#x}u << 64 | {:#x}u)", bits >> 64, bits as u64)
        }
        Signedness::Signed if signed == i64::MIN.into() => format!("({} - 1)", signed + 1),
        Signedness::Signed => signed.to_string(),
        Signedness::Unsigned if bits > i32::MAX as u128 => format!("{bits}u"),
        Signedness::Unsigned => bits.to_string(),
    }
}

/// The C type of a scalar of the program.
pub(super) fn scalar_type(ty: Type) -> &'static str {
    match ty {
        Type::Int(1) => "_Bool",
        Type::Int(..=8) => "signed char",
        Type::Int(..=16) => "short",
        Type::Int(..=32) => "int",
        Type::Int(..=64) => "long long",
        Type::Int(_) => "__int128",
        Type::Float(Format::BINARY16) => "_Float16",
        Type::Float(Format::BINARY32) => "float",
        Type::Float(Format::BINARY64) => "double",
        Type::Float(Format::X87) => "long double",
        Type::Float(_) => "__float128",
        Type::Pointer => "void *",
    }
}

/// Declares `declarator` with the type that has this name.
pub(super) fn declare(ty: &str, declarator: &str) -> String {
    match ty {
        _ if ty.contains(['(', '[']) => format!("__typeof__({ty}) {declarator}"),
        _ if ty.ends_with('*') => format!("{ty}{declarator}"),
        _ => format!("{ty} {declarator}"),
    }
}

impl Leaf {
    /// The literal for these bits; `None` if there is none.
    pub fn literal(&self, program: &Program, bits: u128) -> Option<String> {
        Some(match (&program.source_types[self.source_type].shape, self.ty) {
            (_, Type::Float(format)) => return float_literal(Float::from_memory(format, bits)),
            (_, Type::Pointer) => return (bits == 0).then(|| "0".to_owned()),
            (Shape::Bool, _) if bits > 1 => return None,
            (&Shape::Int(signedness) | &Shape::Enum(signedness, _), _) => {
                int_literal(self.width, bits, signedness)
            }
            _ => bits.to_string(),
        })
    }
}

/// Collects the scalars of a value that overlap some bytes.
pub(super) struct Leaves<'p> {
    pub program: &'p Program,
    pub bytes: std::ops::Range<u64>,
    /// The type that decides between the members of a union.
    pub preferred: Option<Type>,
    pub found: Vec<Leaf>,
}

impl Leaves<'_> {
    /// Visits the value `path` of a type, which starts `start` bytes in.
    pub fn visit(&mut self, path: &str, id: SourceTypeId, start: u64) {
        let declared = &self.program.source_types[id];
        if declared.size > 0 && start + declared.size <= self.bytes.start || start >= self.bytes.end
        {
            return;
        }
        let leaf = |path: String, start: u64, ty: Type| {
            let width = ty.bytes(self.program.target.pointer_bytes) * 8;
            Leaf { path, first_bit: start * 8, width, ty, source_type: id }
        };
        match &declared.shape {
            &Shape::Complex(format) => {
                for (part, start) in [("__real__", start), ("__imag__", start + declared.size / 2)]
                {
                    let inside = self.bytes.contains(&start);
                    self.found.extend(
                        inside.then(|| leaf(format!("{part} {path}"), start, Type::Float(format))),
                    );
                }
            }
            &Shape::Array(element, length) => self.elements(path, element, length, start),
            Shape::Struct(fields) | Shape::Union(fields) => {
                let before = self.found.len();
                for field in fields {
                    let path = if field.name.is_empty() {
                        path.to_owned()
                    } else {
                        format!("{path}.{}", field.name)
                    };
                    if matches!(declared.shape, Shape::Union(_)) && self.found.len() > before {
                        if self.preferred.is_none_or(|ty| self.found[before].ty == ty) {
                            break;
                        }
                        self.found.truncate(before);
                    }
                    let first_bit = start * 8 + field.bit_offset;
                    match (
                        field.bit_width.map(u64::from),
                        self.program.source_types[field.source_type].scalar(),
                    ) {
                        (None, _) => self.visit(&path, field.source_type, first_bit / 8),
                        (Some(width), Some(ty))
                            if first_bit + width > self.bytes.start * 8
                                && first_bit < self.bytes.end * 8 =>
                        {
                            self.found.push(Leaf {
                                path,
                                first_bit,
                                width,
                                ty,
                                source_type: field.source_type,
                            });
                        }
                        _ => {}
                    }
                }
            }
            _ => self.found.extend(
                self.program.source_types[id].scalar().map(|ty| leaf(path.to_owned(), start, ty)),
            ),
        }
    }

    pub fn elements(&mut self, path: &str, element: SourceTypeId, length: Option<u64>, start: u64) {
        let size = self.program.source_types[element].size;
        let Some(first) = self.bytes.start.saturating_sub(start).checked_div(size) else { return };
        let end = (self.bytes.end - start).div_ceil(size).min(length.unwrap_or(u64::MAX));
        (first..end).for_each(|index| {
            self.visit(&format!("{path}[{index}]"), element, start + index * size)
        });
    }
}
