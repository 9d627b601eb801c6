//! Naming the parts of an input.

mod surroundings;

use std::collections::{BTreeMap, HashMap};

use floatproof_environment::is_vector;
use floatproof_program::{
    Call, Cell, Datum, Field, Input, InputObjectId, Instance, Program, Rules, Shape,
    SourceParameter, SourceTypeId, Type,
};
use floatproof_report::{Assignment, EarlierCall, Witness};

use crate::image::Image;
use crate::layout::{View, element, extent, is_function, vector, view};
use crate::syntax::{NEW, NULL, PLUS, SAME_AS, UNKNOWN_FUNCTION, unique_name};
use crate::values::{number, raw_type_name};
use crate::{objects, text};

/// An input as reports give it.
pub fn name_input(program: &Program, rules: &Rules, input: &Input) -> Witness {
    let (named, variables) = (HashMap::new(), objects::variables(program, input));
    let mut namer =
        Namer { program, input, call: 1, named, variables, lines: Vec::new(), depth: 0 };
    let Some((last, earlier)) = input.calls.split_last() else { return Witness::default() };
    let (mut calls, mut shown) = (Vec::new(), Vec::new());
    for run in earlier.chunk_by(|a, b| a == b) {
        shown.push((namer.call(&run[0]), run.len()));
        let (inputs, memory) = namer.take_lines();
        let function = unique_name(program, run[0].function).into();
        calls.push(EarlierCall { function, inputs, memory, repeat: run.len() });
        namer.call += 1;
    }
    let last_text = namer.call(last);
    match shown.last_mut() {
        Some((_, times)) if earlier.last() == Some(last) => *times += 1,
        _ => shown.push((last_text, 1)),
    }
    namer.depth = 1;
    let mut context = namer.globals(last);
    context.extend(namer.stubs());
    context.extend(namer.nondets(rules));
    let mut text = objects::chained(&shown).unwrap_or_else(|| text::sequence(shown, "; then "));
    if !context.is_empty() {
        text = format!("{text} with {}", text::abridged(&context, ", "));
    }
    let (inputs, memory) = namer.take_lines();
    let mut witness = Witness::default();
    witness.function = unique_name(program, last.function).into();
    (witness.inputs, witness.memory, witness.calls, witness.text) = (inputs, memory, calls, text);
    witness
}

/// One assignment, with its value for people too.
struct Line {
    assignment: Assignment,
    short: String,
    is_memory: bool,
}

/// Each method that names a value adds its lines, and returns it as an initialiser for people.
struct Namer<'a> {
    program: &'a Program,
    input: &'a Input,
    /// The number of the present call, counted from 1; repeats count once.
    call: usize,
    /// The call and the name of the first pointer to each object.
    named: HashMap<InputObjectId, (usize, String)>,
    variables: BTreeMap<Instance, String>,
    lines: Vec<Line>,
    /// How many pointers lead to the present value.
    depth: usize,
}

impl Namer<'_> {
    fn push(&mut self, name: &str, (value, short): (String, String), is_memory: bool) -> String {
        let assignment = Assignment { name: name.into(), value };
        self.lines.push(Line { assignment, short: short.clone(), is_memory });
        short
    }

    /// The lines so far: those of parameters, and the others.
    fn take_lines(&mut self) -> (Vec<Assignment>, Vec<Assignment>) {
        let (memory, inputs): (Vec<_>, _) = self.lines.drain(..).partition(|line| line.is_memory);
        let assignments = |lines: Vec<Line>| lines.into_iter().map(|it| it.assignment).collect();
        (assignments(inputs), assignments(memory))
    }

    /// `name = value` for each line from `start` on.
    fn lines_from(&self, start: usize) -> Vec<String> {
        let shown = |line: &Line| format!("{} = {}", line.assignment.name, line.short);
        self.lines[start..].iter().map(shown).collect()
    }

    fn call(&mut self, call: &Call) -> String {
        let function = &self.program.functions[call.function];
        let argument = |index: usize| {
            Datum::fitted(call.arguments.get(index).copied(), function.parameters[index])
        };
        let driver = self.program.callers.drivers.get(&call.function);
        for Assignment { name, value } in objects::marks(self.program, call.function) {
            self.push(&name, (value, String::new()), true);
        }
        let shown = function.source_parameters.iter().enumerate().map(|(at, parameter)| {
            let is_bound = driver.is_some_and(|it| it.bound.contains_key(&at));
            match (!is_bound).then(|| self.parameter(parameter, &argument)).flatten() {
                Some(value) => format!("{} = {value}", parameter.name),
                None => parameter.name.clone(),
            }
        });
        let shown: Vec<String> = shown.collect();
        match driver {
            Some(driver) => {
                objects::statement(self.program, function, driver, &self.variables, shown)
            }
            // The driver of a setup call is named for all of that.
            None if function.is_driver() => function.name.clone(),
            None => format!("{}({})", function.name, shown.join(", ")),
        }
    }

    fn parameter(
        &mut self,
        parameter: &SourceParameter,
        argument: &dyn Fn(usize) -> Datum,
    ) -> Option<String> {
        let (name, ty) = (&parameter.name, parameter.source_type);
        let declared = &self.program.source_types[ty];
        let image = match view(self.program, parameter) {
            View::Pointer(index, target) => {
                return self.pointer(name, argument(index), target, true);
            }
            // An old-style definition takes a `float` as a `double`.
            View::Scalars(&[(index, _)]) if declared.scalar().is_some() => {
                return self.scalar(name, argument(index), Some(ty));
            }
            View::Scalars(parts) => parts
                .iter()
                .map(|&(index, offset)| Cell { offset, value: argument(index) })
                .collect(),
            View::Copy(index) => {
                let Datum::Object(id) = argument(index) else { return None };
                let zero = declared.scalar().map(|ty| Datum::fitted(None, ty));
                let zero = zero.map(|value| Cell { offset: 0, value });
                zero.into_iter().chain(self.input.objects[id].cells.iter().copied()).collect()
            }
        };
        self.whole(name, image, Some(ty))
    }

    /// A variable with all that is set in it.
    fn whole(&mut self, name: &str, mut image: Image, ty: Option<SourceTypeId>) -> Option<String> {
        let typed = ty.and_then(|ty| self.part(name, &mut image, 0, ty, u64::MAX));
        self.rest(name, image, typed)
    }

    /// Adds what no declared type accounts for. Beside typed parts, zeros are only padding.
    fn rest(&mut self, name: &str, image: Image, typed: Option<String>) -> Option<String> {
        let mut cells = image.into_cells();
        cells.retain(|cell| typed.is_none() || !matches!(cell.value, Datum::Int { bits: 0, .. }));
        let mut shown: Vec<String> = typed.into_iter().collect();
        let is_plain = shown.len() == 1 && cells.is_empty();
        for Cell { offset, value } in cells {
            let step = format!("@{offset}:{}", raw_type_name(value.ty()));
            let short = self.scalar(&format!("{name}{step}"), value, None);
            shown.extend(short.map(|short| format!("{step} = {short}")));
        }
        if is_plain || shown.is_empty() {
            shown.pop()
        } else {
            Some(format!("{{{}}}", text::abridged(&shown, ", ")))
        }
    }

    fn scalar(&mut self, name: &str, value: Datum, ty: Option<SourceTypeId>) -> Option<String> {
        let shape = ty.map(|ty| &self.program.source_types[ty].shape);
        match (value.ty(), shape) {
            (Type::Pointer, Some(&Shape::Pointer { target, .. })) => {
                self.pointer(name, value, target, false)
            }
            (Type::Pointer, _) => self.pointer(name, value, None, false),
            _ => Some(self.push(name, number(value, shape), self.depth > 0)),
        }
    }

    /// The part of type `ty` at `offset`, which ends by `end` at the latest.
    fn part(
        &mut self,
        name: &str,
        image: &mut Image,
        offset: u64,
        ty: SourceTypeId,
        end: u64,
    ) -> Option<String> {
        let program = self.program;
        let declared = &program.source_types[ty];
        let end = offset.saturating_add(extent(program, ty, end.saturating_sub(offset)));
        let first = image.first_in(offset, end)?;
        match &declared.shape {
            &Shape::Complex(format) => {
                let halves = [("re", offset), ("im", offset + declared.size / 2)];
                let shown = halves.into_iter().filter_map(|(half, offset)| {
                    let value = image.take(offset, Type::Float(format))?;
                    Some((half, self.scalar(&format!("{name}.{half}"), value, None)?))
                });
                Some(text::record(&shown.collect::<Vec<_>>(), 2))
            }
            &Shape::Array(element, _) => {
                let elements = self.elements(name, image, offset, element, end);
                (!elements.is_empty()).then(|| text::array(&elements))
            }
            Shape::Struct(fields) if is_vector(&declared.name) => {
                let (start, length) = vector(program, image, offset, ty)?;
                let element =
                    program.source_types[program.leaf_at(ty, 0, None)?.source_type?].pointee();
                let mut elements = Namer {
                    named: HashMap::new(),
                    variables: BTreeMap::new(),
                    lines: Vec::new(),
                    ..*self
                };
                let cells =
                    start.iter().flat_map(|&id| &self.input.objects[id].cells).copied().collect();
                let shown = elements.object(name, cells, element).0.unwrap_or_else(|| "{}".into());
                fields.iter().for_each(|it| _ = self.field(name, image, offset, it, end));
                Some(format!("{shown} of size {length}"))
            }
            Shape::Struct(fields) => {
                let shown = fields.iter().filter_map(|it| self.field(name, image, offset, it, end));
                let shown: Vec<_> = shown.collect();
                (!shown.is_empty()).then(|| text::record(&shown, fields.len()))
            }
            Shape::Union(fields) => {
                let fit = |field: &&Field| {
                    let declared = &program.source_types[field.source_type];
                    (declared.scalar() == image.type_at(first), declared.size)
                };
                let field = fields.iter().rev().max_by_key(fit)?;
                Some(text::record(&[self.field(name, image, offset, field, end)?], 0))
            }
            _ => {
                let value = image.take(offset, declared.scalar()?)?;
                self.scalar(name, value, Some(ty))
            }
        }
    }

    fn field<'f>(
        &mut self,
        holder: &str,
        image: &mut Image,
        offset: u64,
        field: &'f Field,
        end: u64,
    ) -> Option<(&'f str, String)> {
        let dot = if field.name.is_empty() || holder.ends_with("->") { "" } else { "." };
        let name = format!("{holder}{dot}{}", field.name);
        let first_bit = offset * 8 + field.bit_offset;
        let shown = match field.bit_width {
            None => self.part(&name, image, first_bit / 8, field.source_type, end)?,
            Some(width)
                if width > 0 && !field.name.is_empty() && image.has_bits(first_bit, width) =>
            {
                let value = Datum::Int { width, bits: image.take_bits(first_bit, width) };
                self.scalar(&name, value, Some(field.source_type))?
            }
            Some(_) => return None,
        };
        Some((&field.name, shown))
    }

    /// The elements from `start` up to `end` in which something is set.
    fn elements(
        &mut self,
        name: &str,
        image: &mut Image,
        start: u64,
        ty: SourceTypeId,
        end: u64,
    ) -> Vec<(u64, String)> {
        let size = self.program.source_types[ty].size;
        let (mut shown, mut next) = (Vec::new(), start);
        while let Some(found) = image.first_in(next, end).filter(|_| size > 0) {
            let index = (found - start) / size;
            next = start + (index + 1) * size;
            let value = self.part(&format!("{name}[{index}]"), image, next - size, ty, end);
            shown.extend(value.map(|value| (index, value)));
        }
        shown
    }

    /// `None` for a parameter that leads to one element of which nothing is set.
    fn pointer(
        &mut self,
        name: &str,
        value: Datum,
        target: Option<SourceTypeId>,
        is_parameter: bool,
    ) -> Option<String> {
        let mut line =
            |value: &str, short: &str| Some(self.push(name, (value.into(), short.into()), true));
        let id = match value {
            Datum::Object(id) => id,
            Datum::Within(id, bytes) => {
                let (_, first) = self.named.get(&id)?;
                let lines = (
                    format!("{SAME_AS}{first}{PLUS}{bytes}"),
                    format!("{bytes} bytes into {first}"),
                );
                return Some(self.push(name, lines, true));
            }
            Datum::Null => return line(NULL, "NULL"),
            _ => return line(UNKNOWN_FUNCTION, "any function"),
        };
        if let Some((call, first)) = self.named.get(&id) {
            let lines = match *call {
                call if call == self.call => (format!("{SAME_AS}{first}"), first.clone()),
                call => (format!("{SAME_AS}call {call}: {first}"), format!("the earlier {first}")),
            };
            return Some(self.push(name, lines, true));
        }
        self.named.insert(id, (self.call, name.into()));
        let start = self.lines.len();
        self.depth += 1;
        let (shown, named_length) =
            self.object(name, self.input.objects[id].cells.iter().copied().collect(), target);
        self.depth -= 1;

        let length = self.input.objects[id].size.div_ceil(element(self.program, target).1).max(1);
        let is_implied =
            is_parameter && !is_function(self.program, target) || self.lines.len() > start;
        if is_implied && length <= named_length.max(1) {
            return shown;
        }
        let new = self.push(name, (format!("{NEW}{length}]"), format!("{length} zeroed")), true);
        shown.or((!is_parameter || length > 1).then_some(new))
    }

    /// Also returns the number of elements up to the last one that is named.
    fn object(
        &mut self,
        name: &str,
        mut image: Image,
        target: Option<SourceTypeId>,
    ) -> (Option<String>, u64) {
        let (behind, (ty, size)) = (format!("{name}->"), element(self.program, target));
        let (typed, length) = match ty.map(|ty| (ty, &self.program.source_types[ty].shape)) {
            Some((ty, Shape::Struct(_) | Shape::Union(_)))
                if image
                    .first_in(extent(self.program, ty, u64::MAX).max(size), u64::MAX)
                    .is_none() =>
            {
                (self.part(&behind, &mut image, 0, ty, u64::MAX), 1)
            }
            Some((ty, _)) => {
                let elements = self.elements(name, &mut image, 0, ty, u64::MAX);
                let length = elements.last().map_or(0, |(index, _)| index + 1);
                ((length > 0).then(|| text::array(&elements)), length)
            }
            None => (None, 0),
        };
        (self.rest(&behind, image, typed), length)
    }
}
