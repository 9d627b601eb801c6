//! The rules that the types of C++'s and Rust's libraries, and Rust's and Fortran's own, put on an entry's input.
//!
//! They become tests at the start of the entry. Rust guarantees them of every value, so proofs use
//! them too. In C++ a pointer may lead to an object that is not yet constructed, so only runs do.

use floatproof_program::Signedness::{Signed, Unsigned};
use floatproof_program::{
    Aliasing, BlockId, Body, Builder, Cast, Constant, Field, FunctionId, IntOp, IntPredicate, Op,
    Passing, Program, Shape, SourceParameter, SourceType, SourceTypeId, Stop, Terminator, Type,
    ValueId,
};

use crate::names::is_constructor;
use crate::vectors::{is_header, is_vector};

/// How many references are followed from a parameter.
const MAX_DEPTH: u32 = 3;
/// How many elements of an array or a slice are tested.
const MAX_ELEMENTS: u64 = 4;
/// How many values of one entry are tested.
const MAX_VALUES: usize = 64;
/// The characters that a `std::string` holds without the heap.
const SHORT_STRING: i128 = 15;

/// What a type asks of its values, besides what its parts ask.
#[derive(Clone, Copy)]
enum Rule<'p> {
    /// One of these.
    Variants(&'p [(String, i128)]),
    NonZero,
    /// At most this, without a sign.
    AtMost(i128),
    /// A scalar value of Unicode.
    Char,
    /// A pointer and a length, which no object is too small for.
    Slice,
    /// No more elements than there is room for.
    Vec,
    /// No more characters than there is room for, and a null after them.
    String,
    /// Pointers that rise, and that lead into one object.
    Vector,
    /// A size of zero only if it links to itself.
    List,
    /// A root if and only if there are nodes.
    Tree,
    /// Fortran's descriptor of an array: sizes that fit its elements.
    Descriptor,
}

fn rule(declared: &SourceType, is_rust: bool) -> Option<Rule<'_>> {
    let name = declared.name.as_str();
    let begins = |start| name.starts_with(start);
    Some(match &declared.shape {
        Shape::Enum(_, variants) if is_rust && !variants.is_empty() => Rule::Variants(variants),
        Shape::Int(_) if is_rust && name == "char" => Rule::Char,
        Shape::Struct(fields) if is_rust => match &fields[..] {
            [data, length] if data.name == "data_ptr" && length.name == "length" => {
                // A struct that ends in a slice has the same parts.
                ["&[", "&mut [", "&str", "&mut str"]
                    .into_iter()
                    .any(begins)
                    .then_some(Rule::Slice)?
            }
            _ if begins("core::num::nonzero::NonZero<")
                || begins("core::ptr::non_null::NonNull<") =>
            {
                Rule::NonZero
            }
            _ if name == "core::num::niche_types::Nanoseconds" => Rule::AtMost(999_999_999),
            _ if begins("alloc::vec::Vec<") => Rule::Vec,
            _ => return None,
        },
        Shape::Struct(fields) => {
            let has = |wanted| fields.iter().any(|field| field.name == wanted);
            match name {
                _ if has("_M_string_length") && has("_M_dataplus") => Rule::String,
                _ if is_header(&declared.shape) && !name.contains("_Bvector") => Rule::Vector,
                "std::__detail::_List_node_header" => Rule::List,
                "std::_Rb_tree_header" => Rule::Tree,
                _ if has("elements") && has("element_bytes") && name.is_empty() => Rule::Descriptor,
                _ => return None,
            }
        }
        _ => return None,
    })
}

/// Where the bytes of a value lie.
#[derive(Clone, Copy)]
enum Storage<'s> {
    Memory(ValueId),
    /// In parameters, each at its offset.
    Scalars(&'s [(ValueId, u64)]),
}

/// A value of a type, at an offset in some storage.
#[derive(Clone, Copy)]
struct Part<'s> {
    storage: Storage<'s>,
    offset: u64,
    ty: SourceTypeId,
}

impl Part<'_> {
    fn field(self, field: &Field) -> Self {
        Self { offset: self.offset + field.bit_offset / 8, ty: field.source_type, ..self }
    }

    fn behind(address: ValueId, ty: SourceTypeId) -> Self {
        Self { storage: Storage::Memory(address), offset: 0, ty }
    }
}

/// Adds the tests to each entry. They hold at the program's own calls too.
pub(crate) fn test_inputs(program: &mut Program, entries: &[FunctionId]) {
    for &id in entries {
        if let Some(body) = with_tests(program, id) {
            program.functions[id].body = body;
        }
    }
}

fn with_tests(program: &Program, id: FunctionId) -> Option<Body> {
    let function = &program.functions[id];
    let is_rust = function.aliasing == Aliasing::Rust;
    let mut tester = Tester { program, is_rust, code: Builder::default(), budget: MAX_VALUES };
    let is_constructed = |name: &str| name != "this" || !is_constructor(&function.name);
    let tested: Vec<_> = (function.source_parameters.iter())
        .filter(|it| is_constructed(&it.name) && tester.has_rules(it.source_type, 0))
        .collect();
    if tested.is_empty() {
        return None;
    }
    tester.code = Builder::reopen(function.body.clone());
    let rest = tester.code.split(Body::ENTRY, 0);
    let arguments = &function.body.blocks[Body::ENTRY].parameters;
    if !is_rust {
        tested.iter().for_each(|it| _ = tester.test_constant_vector(it, arguments));
    }
    if !is_rust && function.aliasing != Aliasing::Fortran {
        let is_summary = tester.code.is_summary();
        tester.leave_if(is_summary, rest);
    }
    for parameter in tested {
        let scalars: Vec<_>;
        let storage = match &parameter.passing {
            &Passing::Indirect(index) => Storage::Memory(arguments[index]),
            Passing::Direct(parts) => {
                scalars = parts.iter().map(|&(index, offset)| (arguments[index], offset)).collect();
                Storage::Scalars(&scalars)
            }
        };
        tester.test(Part { storage, offset: 0, ty: parameter.source_type }, 0);
    }
    tester.code.jump(rest, &[]);
    Some(tester.code.draft.finish(program.target.pointer_bytes))
}

struct Tester<'p> {
    program: &'p Program,
    is_rust: bool,
    code: Builder,
    budget: usize,
}

impl Tester<'_> {
    /// Whether a value of a type has anything to test, after so many references.
    fn has_rules(&self, id: SourceTypeId, depth: u32) -> bool {
        let declared = &self.program.source_types[id];
        match (rule(declared, self.is_rust), &declared.shape) {
            (Some(_), _) => true,
            (_, &Shape::Pointer { target: Some(target), nullable: false, .. }) => {
                depth < MAX_DEPTH && self.has_rules(target, depth + 1)
            }
            (_, &Shape::Array(element, Some(1..))) => self.has_rules(element, depth),
            (_, Shape::Struct(fields)) => {
                fields.iter().any(|it| self.has_rules(it.source_type, depth))
            }
            _ => false,
        }
    }

    /// Leaving a test out is sound, so whatever is not understood is passed over.
    fn test(&mut self, part: Part<'_>, depth: u32) -> Option<()> {
        let program = self.program;
        let declared = &program.source_types[part.ty];
        (self.budget > 0 && self.has_rules(part.ty, depth)).then_some(())?;
        match (rule(declared, self.is_rust), &declared.shape) {
            (Some(rule), _) => {
                self.budget -= 1;
                self.apply(rule, part, depth)?;
            }
            (_, &Shape::Pointer { target: Some(target), .. }) => {
                let address = self.read(part, Type::Pointer)?;
                self.test(Part::behind(address, target), depth + 1);
            }
            (_, &Shape::Array(ty, Some(length))) => {
                for index in 0..length.min(MAX_ELEMENTS) {
                    let offset = part.offset + index * program.source_types[ty].size;
                    self.test(Part { offset, ty, ..part }, depth);
                }
            }
            (_, Shape::Struct(fields)) => {
                fields.iter().for_each(|it| _ = self.test(part.field(it), depth))
            }
            _ => {}
        }
        Some(())
    }

    fn apply(&mut self, rule: Rule<'_>, part: Part<'_>, depth: u32) -> Option<()> {
        let greatest_size = (1 << (8 * self.program.target.pointer_bytes - 1)) - 1;
        match rule {
            Rule::Variants(variants) => {
                let value = self.integer(part)?;
                let tests: Vec<_> =
                    variants.iter().map(|it| self.is(IntPredicate::Equal, value, it.1)).collect();
                let any = tests.into_iter().reduce(|a, b| self.code.arithmetic(IntOp::Or, a, b))?;
                self.require(any);
            }
            Rule::NonZero => {
                let is_pointer = self.member(part, "pointer").is_some();
                let value =
                    if is_pointer { self.read(part, Type::Pointer) } else { self.integer(part) }?;
                let is_set = self.is(IntPredicate::NotEqual, value, 0);
                self.require(is_set);
            }
            Rule::AtMost(most) => _ = self.at_most(part, most)?,
            Rule::Char => {
                let value = self.at_most(part, char::MAX as i128)?;
                let mask = self.code.int(32, !0x7ff);
                let block = self.code.arithmetic(IntOp::And, value, mask);
                let is_no_surrogate = self.is(IntPredicate::NotEqual, block, 0xd800);
                self.require(is_no_surrogate);
            }
            Rule::Slice => {
                let data = self.member(part, "data_ptr")?;
                let element = self.program.source_types[data.ty].pointee()?;
                // The length of a slice of things without a size may be any.
                let most = greatest_size / self.size(element).max(1);
                let length = self.member(part, "length").filter(|_| self.size(element) > 0)?;
                let length = self.at_most(length, most)?;
                self.elements(data, length, element, depth)?;
            }
            Rule::Vec => {
                let (length, room) = (self.member(part, "len")?, self.member(part, "cap")?);
                let (length, room) = (self.integer(length)?, self.at_most(room, greatest_size)?);
                // A vector of things without a size keeps no capacity, so proofs cannot use this.
                let is_summary = self.code.is_summary();
                let fits = self.code.compare(IntPredicate::LessOrEqual(Unsigned), length, room);
                let holds = self.code.arithmetic(IntOp::Or, is_summary, fits);
                self.require(holds);
            }
            Rule::String => {
                let length =
                    self.at_most(self.member(part, "_M_string_length")?, greatest_size / 2)?;
                let text = self.member(part, "_M_p")?;
                let character = self.program.source_types[text.ty].pointee()?;
                let (done, base) = (self.code.new_block(), self.read(text, Type::Pointer)?);
                let scale = self.size(character) as i64;
                let end = Op::Offset { base, index: Some(length), scale, constant: 0 };
                let end = self.code.emit(end, Type::Pointer);
                if let Some(last) = self.integer(Part::behind(end, character)) {
                    let is_null = self.is(IntPredicate::Equal, last, 0);
                    self.require(is_null);
                }
                // A short string keeps its characters in the place of its capacity.
                let is_short = self.is(IntPredicate::LessOrEqual(Unsigned), length, SHORT_STRING);
                self.leave_if(is_short, done);
                if let Some(room) =
                    self.member(part, "_M_allocated_capacity").and_then(|it| self.integer(it))
                {
                    let fits = self.code.compare(IntPredicate::LessOrEqual(Unsigned), length, room);
                    self.require(fits);
                }
                self.go_on_at(done);
            }
            Rule::Vector => {
                let [start, finish, end] = self.vector_pointers(part)?;
                let is_full = self.code.compare(IntPredicate::Equal, finish, end);
                self.require(is_full);
                let rises = self.rises(start, finish);
                self.require(rises);
                let [has_start, has_end] =
                    [start, finish].map(|it| self.is(IntPredicate::NotEqual, it, 0));
                let agree = self.code.compare(IntPredicate::Equal, has_start, has_end);
                self.require(agree);
            }
            Rule::Descriptor => {
                let done = self.code.new_block();
                self.descriptor(part, done);
                self.go_on_at(done);
            }
            Rule::List => {
                let Storage::Memory(base) = part.storage else { return None };
                let own = self.code.offset(base, part.offset as i64);
                self.is_empty_if(
                    self.member(part, "_M_size")?,
                    self.member(part, "_M_next")?,
                    own,
                )?;
            }
            Rule::Tree => {
                let (null, root) =
                    (self.code.constant(Constant::Null), self.member(part, "_M_parent")?);
                self.is_empty_if(self.member(part, "_M_node_count")?, root, null)?;
            }
        }
        Some(())
    }

    fn vector_pointers(&mut self, part: Part<'_>) -> Option<[ValueId; 3]> {
        let mut read = |name| self.read(self.member(part, name)?, Type::Pointer);
        Some([read("_M_start")?, read("_M_finish")?, read("_M_end_of_storage")?])
    }

    /// Whether the distance between two pointers is not negative, as `size()` computes it.
    fn rises(&mut self, start: ValueId, finish: ValueId) -> ValueId {
        let word = Type::Int(8 * self.program.target.pointer_bytes);
        let [finish, start] =
            [finish, start].map(|it| self.code.emit(Op::Cast(Cast::PointerToInt, it), word));
        let (distance, zero) = (
            self.code.arithmetic(IntOp::Sub, finish, start),
            self.code.constant(Constant::zero(word)),
        );
        self.code.compare(IntPredicate::LessOrEqual(Signed), zero, distance)
    }

    /// A reference to a constant vector leads to one that is constructed, so proofs may use this.
    fn test_constant_vector(
        &mut self,
        parameter: &SourceParameter,
        arguments: &[ValueId],
    ) -> Option<()> {
        let types = &self.program.source_types;
        let Shape::Pointer { target: Some(ty), read_only: true, nullable: false } =
            types[parameter.source_type].shape
        else {
            return None;
        };
        let index = parameter.passing.scalars().next().filter(|_| is_vector(&types[ty].name))?;
        let [start, finish, _] = self.vector_pointers(Part::behind(arguments[index], ty))?;
        let rises = self.rises(start, finish);
        self.require(rises);
        Some(())
    }

    /// The elements of an array of numbers are aligned. Witnesses also have them side by side.
    fn descriptor(&mut self, part: Part<'_>, done: BlockId) -> Option<()> {
        let (Storage::Memory(address), elements) = (part.storage, self.member(part, "elements")?)
        else {
            return None;
        };
        let element = self.program.source_types[elements.ty].pointee()?;
        // flang describes a derived type as an integer, so the size of that says nothing.
        let size = self.size(element);
        let alignment = match self.program.source_types[element].shape {
            Shape::Float(_) => size,
            Shape::Complex(_) => size / 2,
            _ => return None,
        };
        let alignment = alignment.min(self.program.target.pointer_bytes.into());
        // An optional argument may be absent, and an allocatable one not allocated.
        let is_absent = self.is(IntPredicate::Equal, address, 0);
        self.leave_if(is_absent, done);
        let first = self.read(elements, Type::Pointer)?;
        let is_unallocated = self.is(IntPredicate::Equal, first, 0);
        self.leave_if(is_unallocated, done);

        let dimensions = self.member(part, "dimension")?;
        let Shape::Array(ty, Some(rank)) = self.program.source_types[dimensions.ty].shape else {
            return None;
        };
        let (is_summary, mut packed) =
            (self.code.is_summary(), self.integer(self.member(part, "element_bytes")?)?);
        let fits = self.is(IntPredicate::Equal, packed, size);
        self.require(fits);
        for axis in 0..rank {
            let bounds =
                Part { offset: dimensions.offset + axis * self.size(ty) as u64, ty, ..part };
            let extent = self.integer(self.member(bounds, "extent")?)?;
            let stride = self.integer(self.member(bounds, "stride_in_bytes")?)?;
            let low_bits = self.code.int(self.code.width(stride)?, alignment - 1);
            let rest = self.code.arithmetic(IntOp::And, stride, low_bits);
            let is_aligned = self.is(IntPredicate::Equal, rest, 0);
            self.require(is_aligned);
            let is_packed = self.code.compare(IntPredicate::Equal, stride, packed);
            let is_counted = self.is(IntPredicate::LessOrEqual(Unsigned), extent, i32::MAX.into());
            for in_runs in [is_packed, is_counted] {
                let holds = self.code.arithmetic(IntOp::Or, is_summary, in_runs);
                self.require(holds);
            }
            packed = self.code.arithmetic(IntOp::Mul, packed, extent);
        }
        Some(())
    }

    /// Requires that a count is zero if and only if a pointer has some value.
    fn is_empty_if(&mut self, count: Part<'_>, pointer: Part<'_>, value: ValueId) -> Option<()> {
        let (count, pointer) = (self.integer(count)?, self.read(pointer, Type::Pointer)?);
        let is_zero = self.is(IntPredicate::Equal, count, 0);
        let is_equal = self.code.compare(IntPredicate::Equal, pointer, value);
        let agree = self.code.compare(IntPredicate::Equal, is_zero, is_equal);
        self.require(agree);
        Some(())
    }

    /// Tests the first elements of a slice.
    fn elements(
        &mut self,
        data: Part<'_>,
        length: ValueId,
        ty: SourceTypeId,
        depth: u32,
    ) -> Option<()> {
        (depth < MAX_DEPTH && self.has_rules(ty, depth + 1)).then_some(())?;
        let first = Part::behind(self.read(data, Type::Pointer)?, ty);
        let done = self.code.new_block();
        for index in 0..MAX_ELEMENTS {
            let is_past = self.is(IntPredicate::Equal, length, index.into());
            self.leave_if(is_past, done);
            self.test(Part { offset: index * self.size(ty) as u64, ..first }, depth + 1);
        }
        self.go_on_at(done);
        Some(())
    }

    fn size(&self, id: SourceTypeId) -> i128 {
        self.program.source_types[id].size.into()
    }

    /// The member with a name, of a value or of any of its members.
    fn member<'s>(&self, part: Part<'s>, name: &str) -> Option<Part<'s>> {
        let (Shape::Struct(fields) | Shape::Union(fields)) =
            &self.program.source_types[part.ty].shape
        else {
            return None;
        };
        let own = fields.iter().find(|field| field.name == name).map(|field| part.field(field));
        own.or_else(|| fields.iter().find_map(|field| self.member(part.field(field), name)))
    }

    /// All the bytes of a value, as an integer.
    fn integer(&mut self, part: Part<'_>) -> Option<ValueId> {
        let width = u8::try_from(8 * self.size(part.ty)).ok().filter(|it| it.is_power_of_two())?;
        self.read(part, Type::Int(width))
    }

    fn read(&mut self, part: Part<'_>, ty: Type) -> Option<ValueId> {
        let scalars = match part.storage {
            Storage::Memory(base) => {
                let address = self.code.offset(base, part.offset as i64);
                return Some(self.code.load(address, ty));
            }
            Storage::Scalars(scalars) => scalars,
        };
        let &(value, start) = scalars.iter().rfind(|&&(_, start)| start <= part.offset)?;
        let skipped = 8 * (part.offset - start);
        match (self.code.ty(value), ty) {
            (own, _) if own == ty && skipped == 0 => Some(value),
            // A small struct may be passed as one integer.
            (Type::Int(whole), Type::Int(width)) if skipped + u64::from(width) <= whole.into() => {
                let count = self.code.int(whole, skipped.into());
                let shifted = self.code.arithmetic(IntOp::ShiftRight(Unsigned), value, count);
                self.code.resize(shifted, width, Unsigned)
            }
            _ => None,
        }
    }

    /// Compares an integer with a number, or a pointer with null.
    fn is(&mut self, predicate: IntPredicate, value: ValueId, number: i128) -> ValueId {
        let other =
            self.code.width(value).map_or(Constant::Null, |width| Constant::int(width, number));
        let other = self.code.constant(other);
        self.code.compare(predicate, value, other)
    }

    fn at_most(&mut self, part: Part<'_>, most: i128) -> Option<ValueId> {
        let value = self.integer(part)?;
        let holds = self.is(IntPredicate::LessOrEqual(Unsigned), value, most);
        self.require(holds);
        Some(value)
    }

    fn require(&mut self, condition: ValueId) {
        let (passed, broken) = self.code.fork(condition);
        self.code.draft.body.blocks[broken].terminator = Terminator::Stop(Stop::Assumption);
        self.code.block = passed;
    }

    fn leave_if(&mut self, condition: ValueId, target: BlockId) {
        let (leaving, staying) = self.code.fork(condition);
        self.code.block = leaving;
        self.code.jump(target, &[]);
        self.code.block = staying;
    }

    fn go_on_at(&mut self, block: BlockId) {
        self.code.jump(block, &[]);
        self.code.block = block;
    }
}
