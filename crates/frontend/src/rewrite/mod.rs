//! Spelling out what only one processor or calling convention understands, in plain instructions.
//!
//! It is done to the text before anything else sees it, so the program and the native run agree.
//! What is not recognised stays, and is later lowered as unsupported.

mod assembly;
mod code;
mod neon;
mod variadic;
mod x86;

use self::code::{Additions, Code, Value};
use self::variadic::Variadics;
pub(crate) use self::variadic::{FIXED_SUFFIX, reads_list};
use crate::llvm::patches::{Patches, apply, range_of};
use crate::llvm::{BasicBlock, Call, Item, ItemKind, Module, Operation, Term, Ty};

/// The text of a function that has anything to rewrite holds one of these, or calls a variadic one.
const SIGNS: [&str; 8] = [
    "@llvm.x86.",
    ".neon.",
    " asm ",
    "@llvm.va_",
    "@llvm.ptrmask",
    "@llvm.maximum.",
    "@llvm.minimum.",
    "...) @",
];

pub(crate) fn rewritten(module: Module) -> Module {
    let variadics = Variadics::of(&module);
    let (mut patches, mut additions, mut copies) =
        (Patches::new(), Additions::default(), String::new());
    for item in module.items.iter().filter(|item| item.kind == ItemKind::Function) {
        let text = module.item_text(item);
        if !SIGNS.iter().any(|sign| text.contains(sign)) {
            continue;
        }
        let blocks = module.blocks(item);
        patches.extend(function(item, &blocks, &variadics, false, &mut additions));
        if let Some(header) = variadics.fixed_header(item) {
            let mut own = function(item, &blocks, &variadics, true, &mut additions);
            let start = item.range.start;
            own.iter_mut().for_each(|(range, _)| *range = range.start - start..range.end - start);
            own.push((0..text.find('\n').unwrap_or(0), header));
            copies += &format!("\n{}\n", apply(text, own));
        }
    }
    if patches.is_empty() {
        return module;
    }
    Module::new(apply(module.text(), patches) + &copies + &additions.declarations(&module))
}

/// The patches for a function, or for its copy with fixed parameters.
fn function(
    item: &Item,
    blocks: &[BasicBlock<'_>],
    variadics: &Variadics<'_>,
    is_fixed: bool,
    additions: &mut Additions,
) -> Patches {
    let mut patches = Patches::new();
    for statement in blocks.iter().flat_map(|block| &block.statements) {
        let Operation::Call(call) = &statement.operation else { continue };
        let mut code = Code::new(statement, additions);
        let replaced = match (call.symbol(), &call.callee.term) {
            (Some(name), _) if !name.starts_with("llvm.") => {
                variadics.call(&mut code, call).map(|room| {
                    let start = blocks[0].statements[0].offset;
                    patches.push((start..start, room));
                })
            }
            _ if call.labels.is_some() => None,
            (Some(name), _) => (variadics.intrinsic(&mut code, item, is_fixed, statement, call))
                .or_else(|| intrinsic(&mut code, name, call))
                .map(|value| code.give(value)),
            (None, Term::Assembly(text, constraints)) => {
                assembly::spell_out(&mut code, text, constraints, call).map(|it| code.give(it))
            }
            _ => None,
        };
        patches.extend(replaced.map(|()| (range_of(statement, statement.text), code.finish())));
    }
    patches
}

fn intrinsic(code: &mut Code<'_>, name: &str, call: &Call<'_>) -> Option<Value> {
    let parts: Vec<&str> = name.split('.').collect();
    let known = match parts[1..] {
        // The control register is taken to hold anything, as for `mrs`.
        ["x86", "sse", "stmxcsr"] => {
            let bits = code.call("i32", "floatproof_any_i32", &[]);
            code.store(&bits, &Value::of(call.arguments.first()?));
            return Some(Value::void());
        }
        ["x86", set, ref rest @ ..]
            if ["sse", "ssse", "avx"].iter().any(|it| set.starts_with(it)) =>
        {
            x86::spell_out(code, rest, call)
        }
        ["aarch64" | "arm", "neon", name, ..] => neon::spell_out(code, name, call),
        ["maximum", ..] => return neon::spell_out(code, "fmax", call),
        ["minimum", ..] => return neon::spell_out(code, "fmin", call),
        _ => return None,
    };
    // The rest of these sets' operations on integers have no effect but their result.
    let mut types = call.arguments.iter().map(|it| &it.ty).chain([&call.result]);
    known.or_else(|| {
        types.all(is_of_integers).then(|| code.unknown(call.result_text, "this SIMD intrinsic"))
    })
}

fn is_of_integers(ty: &Ty) -> bool {
    match ty {
        Ty::Vector(_, element) => is_of_integers(element),
        _ => matches!(ty, Ty::Int(_)),
    }
}
