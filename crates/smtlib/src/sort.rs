//! Reading sorts.

use std::fmt;

use floatproof_float::Format;
use floatproof_solver::{Sort, Value};

use crate::error::{Position, Result};
use crate::scope::{Kind, Scope, SortSymbol};
use crate::syntax::{Expression, Form, Syntax};

const OTHER_THEORIES: [&str; 6] = ["Array", "String", "RegLan", "Seq", "Set", "List"];

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Kind::Term(sort) => sort.fmt(f),
            Kind::Real => f.write_str("Real"),
        }
    }
}

pub(crate) fn bits_sort(width: u64, at: Position) -> Result<Sort> {
    match u32::try_from(width) {
        Ok(0) => at.invalid("a bit-vector needs at least one bit"),
        Ok(width @ ..=Sort::MAX_WIDTH) => Ok(Sort::Bits(width)),
        _ => at.unsupported(format!(
            "a bit-vector of {width} bits (the limit is {})",
            Sort::MAX_WIDTH
        )),
    }
}

pub(crate) fn format(exponent_bits: u32, precision: u32, at: Position) -> Result<Format> {
    match Format::new(exponent_bits, precision) {
        Some(format) => Ok(format),
        None if exponent_bits < 2 || precision < 2 => {
            at.invalid("a float needs at least 2 bits of exponent and 2 of significand")
        }
        None => at.unsupported(format!(
            "(_ FloatingPoint {exponent_bits} {precision}) \
             (the limits are 128 bits in all and {} in the exponent)",
            Format::MAX_EXPONENT_BITS
        )),
    }
}

pub(crate) fn read(syntax: &Syntax, scope: &Scope, expression: Expression) -> Result<Kind> {
    match resolve(syntax, scope, &[], expression)? {
        Resolved::Kind(kind) => Ok(kind),
        Resolved::Parameter(_) => unreachable!("there are no parameters"),
    }
}

/// A value of this sort as text, if it is a number, a supported sort or an array of those.
pub(crate) fn some_value(syntax: &Syntax, scope: &Scope, mut sort: Expression) -> Option<String> {
    const MAX_DIMENSIONS: usize = 8;
    let mut arrays = Vec::new();
    while let Form::List(items) = syntax.form(sort)
        && let [family, _, element] = items[..]
        && syntax.word(family) == "Array"
        && arrays.len() < MAX_DIMENSIONS
    {
        arrays.push(format!("((as const {}) ", syntax.text(sort)));
        sort = element;
    }
    let element = match (read(syntax, scope, sort).ok()?, syntax.word(sort)) {
        (Kind::Term(sort), _) => Value::from_bits(sort, 0).to_string(),
        (Kind::Real, "Real") => "0.0".into(),
        (Kind::Real, _) => "0".into(),
    };
    Some(arrays.concat() + &element + &")".repeat(arrays.len()))
}

/// The meaning of a `define-sort`.
pub(crate) fn read_alias(
    syntax: &Syntax,
    scope: &Scope,
    parameters: &[Expression],
    body: Expression,
) -> Result<SortSymbol> {
    let names: Vec<&str> = parameters
        .iter()
        .map(|&name| syntax.symbol(name).map(|name| &**name))
        .collect::<Result<_>>()?;
    let count = names.len();
    Ok(match resolve(syntax, scope, &names, body)? {
        Resolved::Kind(kind) => SortSymbol::Alias { kind, count },
        Resolved::Parameter(position) => SortSymbol::Parameter { position, count },
    })
}

enum Resolved {
    Kind(Kind),
    Parameter(usize),
}

fn resolve(
    syntax: &Syntax,
    scope: &Scope,
    parameters: &[&str],
    mut expression: Expression,
) -> Result<Resolved> {
    loop {
        let at = syntax.at(expression);
        let (name, args) = match syntax.form(expression) {
            Form::Symbol(name) => (&**name, &[][..]),
            Form::List(items) if let [head, args @ ..] = &items[..] => (syntax.word(*head), args),
            _ => return syntax.expected("a sort", expression),
        };
        if let Some(position) = parameters.iter().position(|&parameter| parameter == name) {
            return Ok(Resolved::Parameter(position));
        }
        let sort = match (scope.sort(name), name, args) {
            (Some(&SortSymbol::Alias { kind, count }), ..) if count == args.len() => {
                return Ok(Resolved::Kind(kind));
            }
            (Some(&SortSymbol::Parameter { position, count }), ..) if count == args.len() => {
                expression = args[position];
                continue;
            }
            (Some(SortSymbol::Unsupported(what)), ..) => return at.unsupported(what),
            (_, "Real" | "Int", []) => return Ok(Resolved::Kind(Kind::Real)),
            (_, "Bool", []) => Sort::Bool,
            (_, "RoundingMode", []) => Sort::Rounding,
            (_, "Float16", []) => Sort::Float(Format::BINARY16),
            (_, "Float32", []) => Sort::Float(Format::BINARY32),
            (_, "Float64", []) => Sort::Float(Format::BINARY64),
            (_, "Float128", []) => Sort::Float(Format::BINARY128),
            (_, "_", &[family, width]) if syntax.word(family) == "BitVec" => {
                bits_sort(syntax.numeral(width)?.into(), at)?
            }
            (_, "_", &[family, exponent, precision]) if syntax.word(family) == "FloatingPoint" => {
                Sort::Float(format(syntax.numeral(exponent)?, syntax.numeral(precision)?, at)?)
            }
            _ if OTHER_THEORIES.contains(&name) => {
                return at.unsupported(format!("the sort {name}"));
            }
            _ => return at.invalid(format!("unknown sort {}", syntax.excerpt(expression))),
        };
        return Ok(Resolved::Kind(Kind::Term(sort)));
    }
}
