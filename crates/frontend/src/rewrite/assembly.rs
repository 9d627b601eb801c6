//! Inline assembly: the instructions that firmware uses around its arithmetic, and the constraints
//! of any other.

use super::code::{Code, Value, lanes_of};
use super::x86;
use crate::llvm::{Call, Ty, unescape};
use crate::modes::may_set_mode;

/// These wait, order accesses or mask interrupts, and change no value of the program.
const WITHOUT_EFFECT: &str = "nop yield pause wfi wfe sev dsb dmb isb clrex cpsid cpsie cli sei \
    fence fence.i mfence lfence sfence";
/// Cortex-M's registers that mask interrupts.
const MASKS: &str = "primask basepri basepri_max faultmask";
/// The stub that stands for the handlers that may run where the compiler is told to read memory anew.
const INTERRUPTS: &str = "__interrupts";

fn is_in(list: &str, word: &str) -> bool {
    list.split(' ').any(|it| it == word)
}

/// The result of some assembly; `None` if it may do anything, or is left to the lowering.
pub(super) fn spell_out(
    code: &mut Code<'_>,
    text: &str,
    constraints: &str,
    call: &Call<'_>,
) -> Option<Value> {
    let text = String::from_utf8_lossy(&unescape(text)).to_ascii_lowercase();
    let lines = text.split(['\n', ';']).map(|line| {
        let words = line.split([' ', '\t', ',']).filter(|word| !word.is_empty());
        // `${0:s}` is the operand `$0`, in a register of some size.
        let plain = |word: &str| word.split(':').next().unwrap_or(word).replace("${", "$");
        words.map(|word| plain(word).replace('}', "")).collect::<Vec<_>>()
    });
    let owned: Vec<Vec<String>> = lines.filter(|words| !words.is_empty()).collect();
    let lines: Vec<Vec<&str>> =
        owned.iter().map(|it| it.iter().map(|it| &**it).collect()).collect();
    let touches_memory = constraints.contains("~{memory}");
    let is_harmless = |words: &Vec<&str>| match words[..] {
        ["msr", register, _] => is_in(MASKS, register),
        _ => is_in(WITHOUT_EFFECT, words[0]),
    };
    let has_addresses = call.arguments.iter().any(|it| it.ty == Ty::Pointer);
    let mut others = lines.iter().filter(|words| !is_harmless(words));
    let value = match (others.next().map(Vec::as_slice), others.next(), &call.result) {
        (None, _, Ty::Void) if lines.is_empty() && !has_addresses => Value::void(),
        _ if lines.is_empty()
            || lines[0][0].starts_with("bsr")
            || lines[0][0].starts_with("bsf") =>
        {
            return None;
        }
        (None, _, Ty::Void) if !has_addresses => Value::void(),
        (Some(["mrs" | "vmrs", "$0", _]), None, Ty::Int(32 | 64)) if !has_addresses => {
            code.call(call.result_text, &format!("floatproof_any_{}", call.result_text), &[])
        }
        (Some(words), None, Ty::Float(_))
            if let Some(value) = arithmetic(code, words, constraints, call) =>
        {
            value
        }
        (Some(words), None, _) if let Some(value) = extremum(code, words, constraints, call) => {
            value
        }
        _ if touches_memory || may_set_mode(&text) => return None,
        _ => by_constraints(code, constraints, call)?,
    };
    if touches_memory {
        code.call("void", INTERRUPTS, &[]);
    }
    Some(value)
}

/// A square root, an absolute value or a negation, from one register to another.
fn arithmetic(
    code: &mut Code<'_>,
    words: &[&str],
    constraints: &str,
    call: &Call<'_>,
) -> Option<Value> {
    let [operand] = &call.arguments[..] else { return None };
    lanes_of(&operand.ty).filter(|_| operand.ty == call.result)?;
    let value = Value::of(operand);
    let is_tied = constraints.split(',').any(|it| it == "0");
    let (name, is_at_and_t) = (words[0], words[0].starts_with("sqrts"));
    match words[1..] {
        ["$0", "$0"] if is_tied => {}
        ["$0", "$1"] if !is_at_and_t => {}
        ["$1", "$0"] if is_at_and_t => {}
        _ => return None,
    }
    // The suffixes of Arm, RISC-V and x86 must name the operand's type. AArch64 has none.
    let suffixes = if value.bits() == 32 { [".f32", ".s", "ss"] } else { [".f64", ".d", "sd"] };
    Some(match suffixes.iter().find_map(|it| name.strip_suffix(it)).unwrap_or(name) {
        "vsqrt" | "fsqrt" | "sqrt" => code.math("sqrt", &[&value]),
        "vabs" | "fabs" => code.math("fabs", &[&value]),
        "vneg" | "fneg" => code.emit(&value.ty, format!("fneg {value}")),
        _ => return None,
    })
}

/// SSE's minimum or maximum of whole registers, as Eigen writes them to keep their order of operands.
fn extremum(
    code: &mut Code<'_>,
    words: &[&str],
    constraints: &str,
    call: &Call<'_>,
) -> Option<Value> {
    let constraints = Vec::from_iter(constraints.split(',').filter(|it| !it.starts_with('~')));
    let (name, order) = match (words, &constraints[..]) {
        (&[name, "$1", "$0"], ["=x", "x", "0"]) => (name, [1, 0]),
        (&[name, "$2", "$1", "$0"], ["=x", "x", "x"]) => (name.strip_prefix('v')?, [0, 1]),
        _ => return None,
    };
    let (end, lanes) = name.split_at_checked(3).filter(|it| is_in("min max", it.0))?;
    (lanes == if lanes_of(&call.result)?.1 == "float" { "ps" } else { "pd" }).then_some(())?;
    let arguments =
        order.iter().map(|&at| call.arguments.get(at).cloned()).collect::<Option<_>>()?;
    x86::spell_out(code, &[end, lanes], &Call { arguments, ..call.clone() })
}

/// Assembly that does not name `memory` may change only its outputs.
fn by_constraints(code: &mut Code<'_>, constraints: &str, call: &Call<'_>) -> Option<Value> {
    let is_passed = |it: &&str| {
        !it.is_empty() && !it.starts_with('~') && (!it.starts_with('=') || it.contains('*'))
    };
    let passed: Vec<&str> = constraints.split(',').filter(is_passed).collect();
    (passed.len() == call.arguments.len()).then_some(())?;
    let result = code.unknown(call.result_text, "inline assembly");
    for ((constraint, argument), attributes) in
        passed.iter().zip(&call.arguments).zip(&call.attributes)
    {
        match (constraint.starts_with('='), constraint.contains('*')) {
            (true, _) => {
                let ty = attributes.split_once("elementtype(")?.1.split_once(')')?.0;
                // An array may stand for all the memory behind a pointer.
                ty.chars().all(char::is_alphanumeric).then_some(())?;
                let any = code.any_bits(ty);
                code.store(&any, &Value::of(argument));
            }
            // It may keep an address that it is given, or call it.
            (false, false) if argument.ty == Ty::Pointer => return None,
            _ => {}
        }
    }
    Some(result)
}
