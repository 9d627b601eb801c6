//! The messages between a runner and `server.c`: lists of 64-bit words.

use std::collections::BTreeSet;

use floatproof_float::{Float, Rounding};
use floatproof_program::{
    Cell, Check, Datum, FunctionId, GlobalId, GlobalRole, Goal, IdVec, Input, Kind, Kinds, ProbeId,
    Program, Rules, SiteId, StubTarget, Type,
};

use crate::{Ending, Read, Run};

/// Stands for a call through an unknown pointer, in place of a stub's number.
pub(crate) const UNKNOWN_STUB: u32 = u32::MAX;

/// What a scalar is, in the high bits of its code; the low byte is its size.
#[derive(Clone, Copy, Debug)]
enum Class {
    Int = 0x100,
    Float = 0x200,
    Null = 0x300,
    Object = 0x400,
    Function = 0x500,
}

/// The low byte of the first word of an event.
#[derive(Clone, Copy, Debug)]
enum Event {
    Raise,
    Probe,
    Result,
    Return,
    Read,
}

/// The first word of the event that meets a goal, and nothing else.
fn event_of(goal: Goal) -> u64 {
    let (event, detail, id) = match goal {
        Goal::Raise(Check { site, kind }) => (Event::Raise, Kinds::from(kind).bits(), site.0),
        Goal::Pass(probe, truth) => (Event::Probe, truth.into(), probe.0),
    };
    event as u64 | u64::from(detail) << 8 | u64::from(id) << 32
}

/// The macro of `fenv.h` for a rounding mode, if it has one.
pub(crate) fn fenv_name(rounding: Rounding) -> Option<&'static str> {
    match rounding {
        Rounding::NearestEven => Some("FE_TONEAREST"),
        Rounding::TowardPositive => Some("FE_UPWARD"),
        Rounding::TowardNegative => Some("FE_DOWNWARD"),
        Rounding::TowardZero => Some("FE_TOWARDZERO"),
        Rounding::NearestAway => None,
    }
}

/// The numbers that both sides must agree on, as macros for `server.c`.
pub(crate) fn definitions(rules: &Rules) -> Option<Vec<String>> {
    fn define(group: &str, name: impl std::fmt::Debug, value: u32) -> String {
        format!("-D{group}_{}={value}", format!("{name:?}").to_uppercase())
    }
    let rounding = fenv_name(rules.rounding)?;
    let mut all = vec![
        format!("-DROUNDING={rounding}"),
        format!("-DFLUSH_TO_ZERO={}", u8::from(rules.flush_to_zero)),
    ];
    all.extend(Kind::ALL.map(|kind| define("KIND", kind, Kinds::from(kind).bits().into())));
    all.extend(Ending::ALL.map(|ending| define("ENDING", ending, ending as u32)));
    let classes = [Class::Int, Class::Float, Class::Null, Class::Object, Class::Function];
    all.extend(classes.map(|class| define("CLASS", class, class as u32)));
    let events = [Event::Raise, Event::Probe, Event::Result, Event::Return, Event::Read];
    all.extend(events.map(|event| define("EVENT", event, event as u32)));
    Some(all)
}

/// How the server knows a type.
pub(crate) fn type_code(ty: Type) -> u64 {
    let class = match ty {
        Type::Int(_) => Class::Int,
        Type::Float(_) => Class::Float,
        Type::Pointer => Class::Null,
    };
    class as u64 | ty.bytes(size_of::<usize>() as u8)
}

/// What requests and replies need to know of a program.
pub(crate) struct Signatures {
    /// The parameters and results of each function.
    functions: IdVec<FunctionId, (Vec<Type>, Vec<Type>)>,
    /// Whether an input that sets a part of each global clears the rest.
    is_replaced: IdVec<GlobalId, bool>,
    rules: Rules,
    setup_answers: Input,
}

impl Signatures {
    pub fn new(program: &Program, rules: &Rules) -> Self {
        Self {
            functions: program.functions.map(|it| (it.parameters.clone(), it.results.clone())),
            is_replaced: program
                .globals
                .map(|it| it.role == GlobalRole::Input && it.initial.is_some()),
            rules: rules.clone(),
            setup_answers: program.callers.setup.answers.clone(),
        }
    }

    fn answers(&self, input: &Input, out: &mut Writer) {
        out.list(&input.stub_calls, |out, call| {
            out.word(call.function.map_or(UNKNOWN_STUB, |id| id.0).into());
            match call.function {
                Some(id) => out.fitted(&call.results, &self.functions[id].1),
                None => out.list(&call.results, Writer::datum),
            }
            out.list(&call.writes, |out, (target, cell)| {
                out.0.extend(match *target {
                    StubTarget::Argument(index) => [0, index as u64],
                    StubTarget::Global(id) => [1, id.0.into()],
                });
                out.cell(cell);
            });
        });
        out.list(&input.nondets, Writer::datum);
    }

    /// The request for one run. Each list is preceded by its length.
    pub fn encode(&self, input: &Input, max_probes: usize, goal: Option<Goal>) -> Vec<u64> {
        let mut out = Writer(Vec::new());
        self.answers(&self.setup_answers, &mut out);
        out.list(self.rules.setup_before(input), |out, id| out.word(id.0.into()));
        out.0.extend([max_probes as u64, goal.map_or(u64::MAX, event_of)]);
        out.list(&input.objects, |out, object| out.word(object.size));
        for object in input.objects.iter() {
            out.list(&object.cells, Writer::cell);
        }
        let set = input.globals.iter().map(|it| it.0).filter(|&id| self.is_replaced[id]);
        out.list(&Vec::from_iter(BTreeSet::from_iter(set)), |out, id| out.word(id.0.into()));
        out.list(&input.globals, |out, (id, cell)| {
            out.word(id.0.into());
            out.cell(cell);
        });
        self.answers(input, &mut out);
        out.list(&input.calls, |out, call| {
            out.word(call.function.0.into());
            out.fitted(&call.arguments, &self.functions[call.function].0);
        });
        out.0
    }

    /// Reads a reply: the ending, then events. `None` if the code under test overwrote it.
    pub fn decode(&self, input: &Input, reply: &[u64]) -> Option<Run> {
        let mut words = reply.iter().copied();
        let ending = *Ending::ALL.get(usize::try_from(words.next()?).ok()?)?;
        let mut run =
            Run { raised: Vec::new(), probes: Vec::new(), results: Vec::new(), read: None, ending };
        let mut results = Vec::new();
        while let Some(word) = words.next() {
            let (detail, id) = ((word >> 8) as u16, (word >> 32) as u32);
            match word as u8 {
                tag if tag == Event::Raise as u8 => {
                    let kinds = Kinds::from_bits(detail).iter();
                    run.raised.extend(kinds.map(|kind| Check { site: SiteId(id), kind }));
                }
                tag if tag == Event::Probe as u8 => run.probes.push((ProbeId(id), detail != 0)),
                tag if tag == Event::Result as u8 => {
                    let bits = u128::from(words.next()?) | u128::from(words.next()?) << 64;
                    let function = input.calls.get(run.results.len())?.function;
                    results.push(match *self.functions[function].1.get(results.len())? {
                        Type::Int(width) => {
                            Some(Datum::Int { width, bits: bits & u128::MAX >> (128 - width) })
                        }
                        Type::Float(format) => Some(Datum::Float(Float::from_memory(format, bits))),
                        Type::Pointer => None,
                    });
                }
                tag if tag == Event::Return as u8 => run.results.push(std::mem::take(&mut results)),
                tag if tag == Event::Read as u8 => {
                    run.read = Some(u128::from(words.next()?) | u128::from(words.next()?) << 64);
                }
                _ => return None,
            }
        }
        Some(run)
    }
}

/// The end of a request: what to read once the last call has returned.
pub(crate) fn encode_read(read: Option<Read<'_>>) -> Vec<u64> {
    let mut out = Writer(Vec::new());
    out.list(read.map_or(&[], |it| it.offsets), |out, &offset| out.word(offset as u64));
    out.0.extend(read.into_iter().flat_map(|it| [it.object.0.into(), type_code(it.ty)]));
    out.0
}

struct Writer(Vec<u64>);

impl Writer {
    fn word(&mut self, word: u64) {
        self.0.push(word);
    }

    fn list<T>(&mut self, items: &[T], mut write: impl FnMut(&mut Self, &T)) {
        self.word(items.len() as u64);
        items.iter().for_each(|item| write(self, item));
    }

    fn datum(&mut self, datum: &Datum) {
        let code = type_code(datum.ty());
        let (code, bits) = match *datum {
            Datum::Int { bits, .. } => (code, bits),
            Datum::Float(value) => (code, value.to_memory()),
            Datum::Null => (code, 0),
            Datum::Object(id) => (code & 0xff | Class::Object as u64, id.0.into()),
            Datum::Within(id, bytes) => {
                (code & 0xff | Class::Object as u64, u128::from(bytes) << 64 | u128::from(id.0))
            }
            Datum::UnknownFunction => (code & 0xff | Class::Function as u64, 0),
        };
        self.0.extend([code, bits as u64, (bits >> 64) as u64]);
    }

    fn fitted(&mut self, given: &[Datum], types: &[Type]) {
        let mut given = given.iter().copied();
        self.list(types, |out, &ty| out.datum(&Datum::fitted(given.next(), ty)));
    }

    fn cell(&mut self, cell: &Cell) {
        self.word(cell.offset);
        self.datum(&cell.value);
    }
}
