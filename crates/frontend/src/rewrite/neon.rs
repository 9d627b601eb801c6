//! The intrinsics of Arm's NEON that move or compute floats, lane by lane.

use super::code::{Code, Value, lanes_of};
use crate::llvm::{Call, Ty};

/// `name` is the instruction's, in the spelling of AArch64 or of 32-bit Arm.
pub(super) fn spell_out(code: &mut Code<'_>, name: &str, call: &Call<'_>) -> Option<Value> {
    match name.trim_start_matches('v').split_at_checked(2)? {
        ("ld", form) => return load(code, is_interleaved(form)?, call),
        ("st", form) => return store(code, is_interleaved(form)?, call),
        _ => {}
    }
    let lanes = call.arguments.iter().map(|it| code.lanes(it)).collect::<Option<Vec<_>>>()?;
    matches!(&*lanes.first()?[0].ty, "float" | "double").then_some(())?;
    let name = match name {
        "vmaxs" => "fmax",
        "vmins" => "fmin",
        "vmaxnm" => "fmaxnm",
        "vminnm" => "fminnm",
        "vabds" => "fabd",
        "vpadd" => "faddp",
        "vpmaxs" => "fmaxp",
        "vpmins" => "fminp",
        name => name,
    };
    let values = match (&lanes[..], name.split_at(name.len() - 1)) {
        ([a], (rounding, sign @ ("s" | "u"))) if rounding.starts_with("fcvt") => {
            let function = match rounding {
                "fcvtz" => "trunc",
                "fcvtn" => "roundeven",
                "fcvta" => "round",
                "fcvtm" => "floor",
                "fcvtp" => "ceil",
                _ => return None,
            };
            let ty = lanes_of(&call.result)?.1;
            Vec::from_iter(a.iter().map(|value| {
                let whole = code.math(function, &[value]);
                code.cast(&format!("fpto{sign}i"), &whole, &ty)
            }))
        }
        // Across a vector: neighbours first.
        ([a], (base, "v")) => {
            let mut values = a.clone();
            while values.len() > 1 {
                values = pairwise(code, base, &values)?;
            }
            values
        }
        ([a, b], (base, "p")) => pairwise(code, base, &[&a[..], b].concat())?,
        ([a, b], _) => {
            a.iter().zip(b).map(|(a, b)| two(code, name, a, b)).collect::<Option<_>>()?
        }
        _ => return None,
    };
    code.gather(&call.result, values)
}

fn pairwise(code: &mut Code<'_>, name: &str, values: &[Value]) -> Option<Vec<Value>> {
    values.chunks_exact(2).map(|pair| two(code, name, &pair[0], &pair[1])).collect()
}

fn two(code: &mut Code<'_>, name: &str, a: &Value, b: &Value) -> Option<Value> {
    Some(match name {
        "fadd" => code.binary(name, a, b),
        "fabd" => {
            let difference = code.binary("fsub", a, b);
            code.math("fabs", &[&difference])
        }
        "fmaxnm" => code.math("maxnum", &[a, b]),
        "fminnm" => code.math("minnum", &[a, b]),
        // These pass a NaN on.
        "fmax" | "fmin" => {
            let ordered = two(code, &format!("{name}nm"), a, b)?;
            [b, a].into_iter().fold(ordered, |otherwise, operand| {
                let is_nan = code.compare("uno", operand, operand);
                code.select(&is_nan, operand, &otherwise)
            })
        }
        _ => return None,
    })
}

/// Whether the lanes of several vectors alternate in memory, as for `ld3`, or follow, as for `ld1x3`.
fn is_interleaved(form: &str) -> Option<bool> {
    match form {
        "2" | "3" | "4" => Some(true),
        "1" | "1x2" | "1x3" | "1x4" => Some(false),
        _ => None,
    }
}

/// The address of a lane of one of some vectors of a type.
fn address(
    code: &mut Code<'_>,
    call: &Call<'_>,
    is_interleaved: bool,
    (vector, vectors): (usize, usize),
    (lane, ty): (usize, &Ty),
) -> Option<Value> {
    let base = Value::of(call.arguments.iter().find(|it| it.ty == Ty::Pointer)?);
    let (lanes, element) = lanes_of(ty)?;
    let index = if is_interleaved { lane * vectors + vector } else { vector * lanes + lane };
    Some(code.element(&element, &base, index))
}

fn load(code: &mut Code<'_>, is_interleaved: bool, call: &Call<'_>) -> Option<Value> {
    let types: Vec<&Ty> = match &call.result {
        Ty::Record(record) => record.fields.iter().map(|it| &it.1).collect(),
        vector => vec![vector],
    };
    let mut whole = Value::new(call.result_text, "zeroinitializer");
    for (index, &ty) in types.iter().enumerate() {
        let (count, element) = lanes_of(ty)?;
        let lanes = (0..count).map(|lane| {
            let from = address(code, call, is_interleaved, (index, types.len()), (lane, ty))?;
            Some(code.load(&element, &from))
        });
        let lanes = lanes.collect::<Option<_>>()?;
        let vector = code.gather(ty, lanes)?;
        whole = match call.result {
            Ty::Record(_) => {
                code.emit(&whole.ty, format!("insertvalue {whole}, {vector}, {index}"))
            }
            _ => vector,
        };
    }
    Some(whole)
}

fn store(code: &mut Code<'_>, is_interleaved: bool, call: &Call<'_>) -> Option<Value> {
    let vectors =
        Vec::from_iter(call.arguments.iter().filter(|it| matches!(it.ty, Ty::Vector(..))));
    for (index, vector) in vectors.iter().enumerate() {
        for (lane, value) in code.lanes(vector)?.iter().enumerate() {
            let to =
                address(code, call, is_interleaved, (index, vectors.len()), (lane, &vector.ty))?;
            code.store(value, &to);
        }
    }
    Some(Value::void())
}
