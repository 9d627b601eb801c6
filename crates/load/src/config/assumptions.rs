//! Ranges and assumptions, as C expressions.

use std::ops::Range;

use floatproof_environment::{Assumption, Subject, most_similar};
use toml::Value;

use super::accept::{SEPARATE, strings};
use super::callers::PURE;
use super::file::Config;

/// The most elements that one key may stand for.
const MAX_ELEMENTS: usize = 4096;
const ENSURE: &str = "ensure";

/// Something that the user says of inputs.
pub struct UserAssumption {
    /// What the frontend compiles into the program.
    pub assumption: Assumption,
    /// The same for people.
    pub shown: String,
    /// Where the configuration has it; `None` for `--assume`.
    pub(super) span: Option<Range<usize>>,
}

impl UserAssumption {
    /// The assumption of `--assume`.
    pub(crate) fn at_each_entry(expression: &str) -> Self {
        Self::stated(Subject::Entries(None), expression, None)
    }

    /// What `--ensure` states.
    pub(crate) fn at_each_return(expression: &str) -> Self {
        Self::stated(Subject::Returns(None), expression, None)
    }

    /// Whether it is to be checked, and so is not assumed at all.
    pub fn is_ensured(&self) -> bool {
        matches!(self.assumption.subject, Subject::Returns(_))
    }

    fn stated(subject: Subject, expression: &str, span: Option<Range<usize>>) -> Self {
        let assumption = Assumption { subject, expression: expression.into() };
        Self { assumption, shown: expression.into(), span }
    }
}

impl Config {
    /// Every range and assumption in the file.
    pub(crate) fn assumptions(&self) -> anyhow::Result<Vec<UserAssumption>> {
        let content = &self.content;
        let functions = content
            .functions
            .iter()
            .map(|(name, table)| (Subject::Entries(Some(name.get_ref().clone())), table));
        let stubs =
            content.stubs.iter().map(|(name, it)| (Subject::Stub(name.get_ref().clone()), it));
        let tables = [(Subject::Entries(None), &content.globals)].into_iter();
        let ensured = content.ensure.iter().map(|it| {
            UserAssumption::stated(Subject::Returns(None), it.get_ref(), Some(it.span()))
        });
        let mut assumptions = Vec::from_iter(ensured);
        for (subject, table) in tables.chain(functions).chain(stubs) {
            for (key, value) in table {
                read(&subject, key.get_ref(), value, &key.span(), &mut assumptions)
                    .map_err(|message| self.error(key.span(), message))?;
            }
        }
        Ok(assumptions)
    }
}

fn read(
    subject: &Subject,
    key: &str,
    value: &Value,
    span: &Range<usize>,
    assumptions: &mut Vec<UserAssumption>,
) -> Result<(), String> {
    let similar_key = most_similar(key, ["assume", ENSURE, SEPARATE]);
    match (value, strings(value)) {
        (_, Some(expressions)) if key == "assume" => assumptions.extend(
            expressions
                .iter()
                .map(|it| UserAssumption::stated(subject.clone(), it, Some(span.clone()))),
        ),
        (_, None) if key == "assume" => return Err("`assume` takes C expressions in quotes".into()),
        (Value::Boolean(_), _) if key == PURE && matches!(subject, Subject::Stub(_)) => {}
        (_, Some(expressions)) if key == ENSURE => {
            let Subject::Entries(pattern) = subject else {
                return Err("a stub has no code that could ensure anything; use `assume`".into());
            };
            let ensured = |it| {
                UserAssumption::stated(Subject::Returns(pattern.clone()), it, Some(span.clone()))
            };
            assumptions.extend(expressions.into_iter().map(ensured));
        }
        // A variable may be called `separate` too, but its range has no strings.
        (_, Some(_)) if key == SEPARATE && matches!(subject, Subject::Entries(Some(_))) => {}
        (_, Some(_)) if [SEPARATE, "owned"].contains(&key) => {
            return Err(format!("`{key}` with names belongs in an [[accept]] table here"));
        }
        (_, Some(_)) if similar_key.is_some() => {
            let right = similar_key.unwrap_or_default();
            return Err(format!("unknown key `{key}`; did you mean `{right}`?"));
        }
        // TOML reads `state.speed = [0, 1]` as a table in a table.
        (Value::Table(fields), _) => {
            if fields.keys().any(|field| field == "min" || field == "max")
                && !fields.values().any(Value::is_array)
            {
                return Err(format!("write the range of `{key}` as [LOW, HIGH]"));
            }
            for (field, value) in fields {
                read(subject, &format!("{key}.{field}"), value, span, assumptions)?;
            }
        }
        _ => {
            let (low, high) = bounds(key, value)?;
            let each: Vec<String> =
                elements(key)?.iter().map(|path| between(path, low, high)).collect();
            let shown = if low == high {
                format!("{key} == {}", low.literal())
            } else {
                format!("{} <= {key} <= {}", low.literal(), high.literal())
            };
            assumptions.push(UserAssumption {
                assumption: Assumption { subject: subject.clone(), expression: each.join(" && ") },
                shown,
                span: Some(span.clone()),
            });
        }
    }
    Ok(())
}

/// One end of a range.
#[derive(Clone, Copy, PartialEq)]
enum Bound {
    Integer(i64),
    Real(f64),
}

impl Bound {
    fn real(self) -> f64 {
        match self {
            Bound::Integer(value) => value as f64,
            Bound::Real(value) => value,
        }
    }

    fn literal(self) -> String {
        match self {
            Bound::Integer(value) => value.to_string(),
            Bound::Real(value) => format!("{value:?}"),
        }
    }
}

fn bounds(key: &str, value: &Value) -> Result<(Bound, Bound), String> {
    let bound = |value: &Value| match *value {
        Value::Integer(value) => Some(Bound::Integer(value)),
        Value::Boolean(value) => Some(Bound::Integer(value.into())),
        Value::Float(value) if !value.is_nan() => Some(Bound::Real(value)),
        _ => None,
    };
    let ends = match value.as_array().map(Vec::as_slice) {
        Some([low, high]) => bound(low).zip(bound(high)),
        _ => bound(value).zip(bound(value)),
    };
    let (low, high) = ends.ok_or(format!("`{key}` takes a range [LOW, HIGH] or one number"))?;
    if low.real() > high.real() || low.real() == f64::INFINITY || high.real() == -f64::INFINITY {
        return Err(format!("the range of `{key}` is empty; write it as [LOW, HIGH]"));
    }
    Ok((low, high))
}

/// A C condition that holds on the whole range, whatever the type of `path`.
fn between(path: &str, low: Bound, high: Bound) -> String {
    let side = |relation: &str, bound: Bound, outward: std::cmp::Ordering| {
        let (value, literal) = (bound.real(), bound.literal());
        let as_float = f64::from(value as f32);
        if value.is_infinite() {
            format!("({path}) == ({path})")
        } else if matches!(bound, Bound::Integer(..0)) {
            // C would convert a negative integer to the type of an unsigned variable.
            format!("({path}) {relation} {literal}.0")
        } else if matches!(bound, Bound::Real(_))
            && as_float.is_finite()
            && as_float.partial_cmp(&value) == Some(outward)
        {
            // A bound of 0.1 on a float should include 0.1f, which is a little more.
            format!("({path}) {relation} (sizeof({path}) == 4 ? {as_float:?} : {literal})")
        } else {
            format!("({path}) {relation} {literal}")
        }
    };
    let lower = side(">=", low, std::cmp::Ordering::Less);
    format!("{lower} && {}", side("<=", high, std::cmp::Ordering::Greater))
}

/// The paths that a key stands for: `a[0 ... 2].x` is `a[0].x`, `a[1].x` and `a[2].x`.
fn elements(key: &str) -> Result<Vec<String>, String> {
    let malformed = || format!("`{key}` is no C path; write elements as in \"a[0 ... 7].x\"");
    let too_many = || format!("`{key}` stands for more than the limit of {MAX_ELEMENTS} elements");
    let allowed = |c: char| c.is_alphanumeric() || "_$:.->*()[] ".contains(c);
    if !key.chars().all(allowed) || key.trim().is_empty() || key.contains("[*]") {
        return Err(malformed());
    }
    let mut parts = key.split('[');
    let mut paths = vec![parts.next().unwrap_or_default().to_owned()];
    for part in parts {
        let (index, rest) = part.split_once(']').ok_or_else(malformed)?;
        let indices: Vec<String> = match index.split_once("...") {
            None if index.trim().is_empty() || index.contains('.') => return Err(malformed()),
            None => vec![index.into()],
            Some((first, last)) => {
                let number = |text: &str| text.trim().parse::<usize>().map_err(|_| malformed());
                let span = number(first)?..=number(last)?;
                span.take(MAX_ELEMENTS + 1).map(|index| index.to_string()).collect()
            }
        };
        if indices.is_empty() {
            return Err(malformed());
        } else if paths.len() * indices.len() > MAX_ELEMENTS {
            return Err(too_many());
        }
        let longer = |path| indices.iter().map(move |index| format!("{path}[{index}]{rest}"));
        paths = paths.iter().flat_map(longer).collect();
    }
    Ok(paths)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_stands_for_each_element_of_its_spans() {
        let paths = elements("a[0 ... 1].v[2...3]").unwrap();
        assert_eq!(paths, ["a[0].v[2]", "a[0].v[3]", "a[1].v[2]", "a[1].v[3]"]);
        for key in ["a[*]", "a[]", "a[0..2]", "a[2 ... 1]", "x; y", ""] {
            assert!(elements(key).unwrap_err().contains("no C path"), "{key}");
        }
        assert!(elements("a[0 ... 99][0 ... 99]").unwrap_err().contains("limit of 4096"));
    }
}
