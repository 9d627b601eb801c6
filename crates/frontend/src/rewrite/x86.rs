//! The intrinsics of SSE and AVX on floats, lane by lane, as Intel's manual defines them.

use super::code::{Code, Value, lanes_of};
use crate::llvm::{Call, Term};

/// By the low four bits of a comparison's last operand.
const PREDICATES: [&str; 16] = [
    "oeq", "olt", "ole", "uno", "une", "uge", "ugt", "ord", "ueq", "ult", "ule", "false", "one",
    "oge", "ogt", "true",
];
/// By the low three bits of a rounding's last operand; from 4 on, it follows the current mode.
const ROUNDINGS: [&str; 5] = ["roundeven", "floor", "ceil", "trunc", "rint"];
/// The last operand by which an instruction of AVX-512 behaves as the older one does.
const CURRENT_MODE: usize = 4;

/// `name` holds the parts of the intrinsic's name after the instruction set.
pub(super) fn spell_out(code: &mut Code<'_>, name: &[&str], call: &Call<'_>) -> Option<Value> {
    let immediate = match call.arguments.last()?.term {
        Term::Int(number) => Some(usize::from(number as u8)),
        _ => None,
    };
    let operands = &call.arguments[..call.arguments.len() - usize::from(immediate.is_some())];
    let lanes = operands.iter().map(|it| code.lanes(it)).collect::<Option<Vec<_>>>()?;
    let (first, result) = (lanes.first()?, lanes_of(&call.result)?.1);
    let is_float = matches!(&*first[0].ty, "float" | "double");
    let joined = name.join(".");
    // Most instructions act on each 128 bits alone, and the scalar ones on the first lane.
    let group = 128 / first[0].bits();
    let count = if matches!(name.get(1), Some(&("ss" | "sd"))) { 1 } else { first.len() };
    let mut values = match (name[0], &lanes[..], immediate) {
        _ if !is_float => return None,
        (end @ ("min" | "max"), [a, b], None | Some(CURRENT_MODE)) => {
            let pairs = a.iter().zip(b).take(count);
            Vec::from_iter(pairs.map(|(a, b)| {
                let beyond = code.compare(if end == "min" { "olt" } else { "ogt" }, a, b);
                code.select(&beyond, a, b)
            }))
        }
        (operation @ ("hadd" | "hsub"), [a, b], None) => {
            let halves = a.chunks(group).zip(b.chunks(group));
            let pairs = halves.flat_map(|(a, b)| a.chunks_exact(2).chain(b.chunks_exact(2)));
            let opcode = operation.replace('h', "f");
            pairs.map(|pair| code.binary(&opcode, &pair[0], &pair[1])).collect()
        }
        ("addsub", [a, b], None) => {
            let pairs = a.iter().zip(b).zip(["fsub", "fadd"].iter().cycle());
            pairs.map(|((a, b), opcode)| code.binary(opcode, a, b)).collect()
        }
        ("cmp", [a, b], Some(number)) => {
            let pairs = a.iter().zip(b).take(count);
            Vec::from_iter(pairs.map(|(a, b)| {
                let holds = code.compare(PREDICATES[number % 16], a, b);
                let mask = code.cast("sext", &holds, &format!("i{}", a.bits()));
                code.cast("bitcast", &mask, &a.ty)
            }))
        }
        ("round", [.., source], Some(number)) => {
            let function = ROUNDINGS[(number % 8).min(4)];
            source.iter().take(count).map(|it| code.math(function, &[it])).collect()
        }
        ("dpps" | "dppd" | "dp", [a, b], Some(mask)) => {
            let halves = a.chunks(group).zip(b.chunks(group));
            halves.flat_map(|(a, b)| dot_product(code, a, b, mask)).collect()
        }
        ("blendvps" | "blendvpd" | "blendv", [a, b, mask], None) => {
            Vec::from_iter(a.iter().zip(b).zip(mask).map(|((a, b), mask)| {
                let is_set = sign(code, mask);
                code.select(&is_set, b, a)
            }))
        }
        ("movmsk", [a], None) => {
            vec![a.iter().enumerate().fold(Value::new("i32", 0), |bits, (lane, value)| {
                let is_set = sign(code, value);
                let bit =
                    code.select(&is_set, &Value::new("i32", 1 << lane), &Value::new("i32", 0));
                code.binary("or", &bits, &bit)
            })]
        }
        // These estimates raise nothing, and differ from one processor to the next.
        ("rcp" | "rsqrt", [_], None) => {
            return Some(code.unknown(call.result_text, "an estimate of a reciprocal"));
        }
        (test, [a, b], None) if test.starts_with("comi") || test.starts_with("ucomi") => {
            let relation = test.split_once("comi")?.1;
            let predicate = if relation == "neq" { "une".into() } else { format!("o{relation}") };
            let holds = code.compare(&predicate, &a[0], &b[0]);
            vec![code.cast("zext", &holds, &result)]
        }
        ("cvtsd2ss", [_, b], None) => vec![code.cast("fptrunc", &b[0], "float")],
        (_, [a], None) if matches!(&*joined, "cvtpd2ps" | "cvt.pd2.ps.256") => {
            let narrowed = a.iter().map(|it| code.cast("fptrunc", it, "float")).collect();
            return code.gather(&call.result, narrowed);
        }
        (_, [a], None) if joined.starts_with("cvt") && result.starts_with('i') => {
            let count =
                if joined.contains("2dq") { a.len() } else { joined.contains("2si").into() };
            Vec::from_iter(a[..count].iter().map(|value| {
                let is_cut = joined.starts_with("cvtt");
                let whole = if is_cut { value.clone() } else { code.math("rint", &[value]) };
                code.cast("fptosi", &whole, &result)
            }))
        }
        _ => return None,
    };
    if values.first()?.ty == first[0].ty {
        values.extend_from_slice(first.get(values.len()..)?);
    }
    code.gather(&call.result, values)
}

fn sign(code: &mut Code<'_>, value: &Value) -> Value {
    let bits = code.cast("bitcast", value, &format!("i{}", value.bits()));
    code.emit("i1", format!("icmp slt {bits}, 0"))
}

/// The mask's high bits choose the products, and its low ones the lanes that get their sum.
fn dot_product(code: &mut Code<'_>, a: &[Value], b: &[Value], mask: usize) -> Vec<Value> {
    let (zero, is_set) = (Value::new(&a[0].ty, "0.0"), |bit: usize| mask >> bit & 1 == 1);
    let mut terms = Vec::from_iter((0..a.len()).map(|lane| match is_set(4 + lane) {
        true => code.binary("fmul", &a[lane], &b[lane]),
        false => zero.clone(),
    }));
    while terms.len() > 1 {
        terms = terms.chunks_exact(2).map(|it| code.binary("fadd", &it[0], &it[1])).collect();
    }
    (0..a.len()).map(|lane| if is_set(lane) { &terms[0] } else { &zero }.clone()).collect()
}
