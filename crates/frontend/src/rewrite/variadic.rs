//! Variable arguments.
//!
//! A variadic function gets a copy with one more fixed parameter, which points to the rest of its
//! arguments as they would lie on the stack. Calls in its own file go to that. In the function
//! itself, proofs take each argument to have any bits, and no witness reads one.

use floatproof_environment::library::prints_argument_list;
use floatproof_program::Processor;
use rustc_hash::FxHashSet;

use super::code::{Code, Value};
use crate::llvm::{Call, Item, Lexer, Linkage, Module, Statement};

/// What the symbols of the copies end in.
pub(crate) const FIXED_SUFFIX: &str = ".fixed";
const REST: &str = "%plain.rest";
/// The room that a run's `vsnprintf` finds behind a list without arguments.
const SPARE_BYTES: usize = 256;

/// What a `va_list` holds.
#[derive(Clone, Copy)]
enum List {
    /// The address of the next argument.
    Pointer,
    /// System V on x86-64: two offsets into the saved registers, and then that address.
    Amd64,
    /// AArch64: that address, two more, and two offsets.
    Aapcs64,
}

pub(super) struct Variadics<'m> {
    module: &'m Module,
    list: Option<List>,
    /// The functions that get a copy.
    copied: FxHashSet<&'m str>,
    /// Whether any function of the module takes an argument from a list.
    reads: bool,
}

/// Whether some code has `va_arg`, which clang spells out with these names.
pub(crate) fn reads_list(text: &str) -> bool {
    [" = va_arg ", "%vaarg", "%argp.cur", "%overflow_arg_area"]
        .iter()
        .any(|name| text.contains(name))
}

impl<'m> Variadics<'m> {
    pub fn of(module: &'m Module) -> Self {
        let has_plain_list = module.triple.contains("windows") || module.triple.contains("mingw");
        let list = match Processor::of(&module.triple) {
            Processor::X86_64 if module.layout.pointer_bytes != 8 => None,
            Processor::X86_64 if !has_plain_list => Some(List::Amd64),
            Processor::Arm64 if !has_plain_list && !module.triple.contains("apple") => {
                Some(List::Aapcs64)
            }
            Processor::Other => None,
            _ => Some(List::Pointer),
        };
        let is_used = list.is_some() && module.text().contains("@llvm.va_start");
        let reads = is_used && reads_list(module.text());
        let copied = module.items.iter().filter(|item| {
            reads
                && !matches!(item.linkage, Linkage::Declared | Linkage::Weak)
                && module.item_text(item).contains("@llvm.va_start")
                && module.item_text(item).lines().next().is_some_and(|it| it.contains(", ...)"))
        });
        Self { module, list, copied: copied.map(|item| item.name.as_str()).collect(), reads }
    }

    /// The first line of a function's copy, if it gets one.
    pub fn fixed_header(&self, item: &Item) -> Option<String> {
        self.copied.get(item.name.as_str())?;
        let (header, line) =
            (self.module.header(item)?, self.module.item_text(item).lines().next()?);
        let name = item.name.as_str();
        let (_, parameters) = line.split_once('@')?.1.split_once('(')?;
        let parameters = parameters.replacen(", ...)", &format!(", ptr {REST})"), 1);
        Some(format!(
            "define internal {} @\"{name}{FIXED_SUFFIX}\"({parameters}",
            header.result_text
        ))
    }

    /// Writes a call as one of the callee's copy. Returns the statement that makes room for the
    /// arguments, which belongs at the start of the caller.
    pub fn call(&self, code: &mut Code<'_>, call: &Call<'_>) -> Option<String> {
        let name = self.copied.get(call.symbol()?)?;
        let header = self.module.header(self.module.item(name)?)?;
        let (fixed, rest) = call.arguments.split_at_checked(header.parameters.len())?;
        let slot = usize::from(self.module.layout.pointer_bytes);
        // Larger ones are aligned, or passed in other ways.
        let fits = rest
            .iter()
            .all(|it| it.ty.scalar().is_some() && self.module.layout.size(&it.ty) <= slot as u64);
        (fits && call.by_value.iter().all(|&index| index < fixed.len())).then_some(())?;
        let room = Value::new("ptr", code.new_name());
        for (index, argument) in rest.iter().enumerate() {
            let address = code.element("i8", &room, index * slot);
            code.store(&Value::of(argument), &address);
        }
        let fixed = fixed.iter().zip(&call.attributes);
        let list = String::from_iter(
            fixed.map(|(it, attributes)| format!("{} {attributes} {}, ", it.type_text, it.text)),
        );
        let target = format!("{} @\"{name}{FIXED_SUFFIX}\"({list}{room})", call.result_text);
        code.last(match call.labels {
            Some((next, pad)) => format!("invoke {target} to label %{next} unwind label %{pad}"),
            None => format!("call {target}"),
        });
        Some(format!("  {} = alloca [{} x i8], align 8\n", room.text, rest.len().max(1) * slot))
    }

    /// `va_start`, `va_copy`, and the alignment in `va_arg`, in a function or in its copy.
    pub fn intrinsic(
        &self,
        code: &mut Code<'_>,
        function: &Item,
        is_fixed: bool,
        statement: &Statement<'_>,
        call: &Call<'_>,
    ) -> Option<Value> {
        let list = self.list?;
        // The offsets say that no register is left, so the rest of a list is never read.
        let (next, offsets) = match list {
            List::Pointer => (0, &[][..]),
            List::Amd64 => (8, &[(0, 48), (4, 176)][..]),
            List::Aapcs64 => (0, &[(24, 0), (28, 0)][..]),
        };
        let arguments = match (call.symbol()?.split('.').nth(1)?, &call.arguments[..]) {
            ("va_start", [_]) if is_fixed => Value::new("ptr", REST),
            ("va_start", [_]) => self.unknown_arguments(code, function),
            ("va_copy", [_, source]) => {
                let address = code.element("i8", &Value::of(source), next);
                code.load("ptr", &address)
            }
            ("ptrmask", _) if statement.result?.contains(".aligned") => {
                return Some(code.unknown("ptr", "reading this variable argument"));
            }
            _ => return None,
        };
        let numbers = offsets.iter().map(|&(at, number)| (at, Value::new("i32", number)));
        for (at, value) in numbers.chain([(next, arguments)]) {
            let address = code.element("i8", &Value::of(&call.arguments[0]), at);
            code.store(&value, &address);
        }
        Some(Value::void())
    }

    fn unknown_arguments(&self, code: &mut Code<'_>, function: &Item) -> Value {
        let text = self.module.item_text(function);
        let prints = Lexer::new(text).globals().any(prints_argument_list);
        // A run that reads through null is no witness.
        let in_runs = match reads_list(text) || self.reads && !prints {
            true => Value::new("ptr", "null"),
            false => code.emit("ptr", format!("alloca [{SPARE_BYTES} x i8], align 8")),
        };
        let (is_proof, anywhere) = (code.is_proof(), code.any_bits("ptr"));
        code.select(&is_proof, &anywhere, &in_runs)
    }
}
