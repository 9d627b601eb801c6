//! Everything that decides one run. Whatever is left out is zero.

use std::ops::RangeInclusive;

use floatproof_float::{Float, Rounding};

use crate::{FunctionId, GlobalId, IdVec, InputObjectId, Type};

/// The inputs of one run: a witness, or a test.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Input {
    /// The calls of entries, in order, after setup.
    pub calls: Vec<Call>,
    /// The memory that pointers in this input point to.
    pub objects: IdVec<InputObjectId, InputObject>,
    /// What the globals that are inputs hold before the first call.
    pub globals: Vec<(GlobalId, Cell)>,
    /// What the stubs do. The nth [`crate::Havoc`] of a stub follows the nth record that names it.
    pub stub_calls: Vec<StubCall>,
    /// The results of volatile reads and of [`crate::Op::Nondet`], in the order of the run.
    pub nondets: Vec<Datum>,
}

impl Input {
    /// Every scalar in it.
    pub fn data(&self) -> impl Iterator<Item = Datum> {
        let arguments = self.calls.iter().flat_map(|call| &call.arguments);
        let results = self.stub_calls.iter().flat_map(|call| &call.results);
        let cells = (self.objects.iter().flat_map(|object| &object.cells))
            .chain(self.globals.iter().map(|(_, cell)| cell))
            .chain(self.stub_calls.iter().flat_map(|call| &call.writes).map(|(_, cell)| cell));
        arguments.chain(results).chain(&self.nondets).copied().chain(cells.map(|cell| cell.value))
    }

    /// Removes the objects that no call, global, stub or nondeterministic value leads to, and renumbers the others.
    pub fn drop_unused_objects(&mut self) {
        let mut old = std::mem::take(&mut self.objects).map(|object| (object.clone(), None));
        let mut kept = IdVec::<InputObjectId, InputObject>::new();
        let mut keep = |datum: &mut Datum, kept: &mut IdVec<_, _>| {
            if let Datum::Object(id) | Datum::Within(id, _) = datum {
                let (object, new) = &mut old[*id];
                *id = *new.get_or_insert_with(|| kept.push(std::mem::take(object)));
            }
        };
        let arguments = self.calls.iter_mut().flat_map(|call| &mut call.arguments);
        let of_stubs = self.stub_calls.iter_mut().flat_map(|call| {
            call.results.iter_mut().chain(call.writes.iter_mut().map(|(_, cell)| &mut cell.value))
        });
        (arguments.chain(self.globals.iter_mut().map(|(_, cell)| &mut cell.value)))
            .chain(of_stubs)
            .chain(&mut self.nondets)
            .for_each(|datum| keep(datum, &mut kept));
        let mut next = InputObjectId(0);
        while (next.0 as usize) < kept.len() {
            let mut cells = std::mem::take(&mut kept[next].cells);
            cells.iter_mut().for_each(|cell| keep(&mut cell.value, &mut kept));
            kept[next].cells = cells;
            next.0 += 1;
        }
        self.objects = kept;
    }

    /// Whether it sets a global as a whole: what it leaves out of that one is zero.
    pub fn sets(&self, global: GlobalId) -> bool {
        self.globals.iter().any(|&(id, _)| id == global)
    }

    /// Whether it sets a global itself, or has a stub write memory.
    pub fn sets_statics(&self) -> bool {
        !self.globals.is_empty() || self.stub_calls.iter().any(|call| !call.writes.is_empty())
    }

    /// Whether each of its floats is zero or has a magnitude in [`ORDINARY_MAGNITUDES`].
    pub fn is_ordinary(&self) -> bool {
        self.data().all(Datum::is_ordinary)
    }

    /// Whether each of its floats is zero or has a magnitude in [`PLAIN_MAGNITUDES`].
    pub fn is_plain(&self) -> bool {
        self.data().all(|datum| datum.is_within(&PLAIN_MAGNITUDES))
    }
}

/// The magnitudes, besides zero, of the floats that a person would write in a test.
pub const PLAIN_MAGNITUDES: RangeInclusive<f64> = 1e-3..=1e3;

/// The magnitudes, besides zero, of the floats that a program meets every day.
pub const ORDINARY_MAGNITUDES: RangeInclusive<f64> = 1e-9..=1e9;

/// One call of an entry.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Call {
    /// The entry.
    pub function: FunctionId,
    /// One scalar for each of [`crate::Function::parameters`].
    pub arguments: Vec<Datum>,
}

/// A scalar in an input.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Datum {
    /// An integer.
    Int {
        /// Its number of bits.
        width: u8,
        /// Its bits, zero-extended.
        bits: u128,
    },
    /// A floating-point number.
    Float(Float),
    /// The null pointer.
    Null,
    /// The start of an object.
    Object(InputObjectId),
    /// So many bytes into an object, as the end of a vector's elements is.
    Within(InputObjectId, u32),
    /// A function that the program does not hold.
    UnknownFunction,
}

impl Datum {
    /// What a run takes where it needs a `ty`: `given`, converted if it is a number of another
    /// width or format, and otherwise zero.
    pub fn fitted(given: Option<Datum>, ty: Type) -> Datum {
        match (given, ty) {
            (Some(datum), _) if datum.ty() == ty => datum,
            (Some(Datum::Int { bits, .. }), Type::Int(width)) => {
                Datum::Int { width, bits: bits & (u128::MAX >> (128 - u32::from(width))) }
            }
            (Some(Datum::Float(value)), Type::Float(format)) => {
                Datum::Float(value.convert(format, Rounding::NearestEven).0)
            }
            (_, Type::Int(width)) => Datum::Int { width, bits: 0 },
            (_, Type::Float(format)) => Datum::Float(Float::zero(format, false)),
            (_, Type::Pointer) => Datum::Null,
        }
    }

    /// False for a float that is neither zero nor within [`ORDINARY_MAGNITUDES`].
    pub fn is_ordinary(self) -> bool {
        self.is_within(&ORDINARY_MAGNITUDES)
    }

    /// False for a float that is neither zero nor of one of these magnitudes.
    pub fn is_within(self, magnitudes: &RangeInclusive<f64>) -> bool {
        match self {
            Datum::Float(it) => it.is_zero() || magnitudes.contains(&it.abs().to_f64()),
            _ => true,
        }
    }

    /// Its type.
    pub fn ty(self) -> Type {
        match self {
            Datum::Int { width, .. } => Type::Int(width),
            Datum::Float(value) => Type::Float(value.format()),
            Datum::Null | Datum::Object(_) | Datum::Within(..) | Datum::UnknownFunction => {
                Type::Pointer
            }
        }
    }
}

/// A scalar at a byte offset.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Cell {
    /// Bytes from the start of the object.
    pub offset: u64,
    /// What lies there.
    pub value: Datum,
}

/// A block of memory that an input supplies.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct InputObject {
    /// Enough bytes for every read and write of the run.
    pub size: u64,
    /// The scalars that the run reads before it writes them.
    pub cells: Vec<Cell>,
}

/// What one call of a stub does.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct StubCall {
    /// The stub; `None` for a call through an unknown pointer.
    pub function: Option<FunctionId>,
    /// What it returns.
    pub results: Vec<Datum>,
    /// What it writes.
    pub writes: Vec<(StubTarget, Cell)>,
}

/// What the offset of a stub's write counts from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum StubTarget {
    /// The address in the argument with this index.
    Argument(usize),
    /// The start of an external global.
    Global(GlobalId),
}
