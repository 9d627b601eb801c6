//! The objects of a witness: their marks in its lists, and their variables in its text.

use std::collections::BTreeMap;

use floatproof_program::{Driver, Function, FunctionId, Input, Instance, Program};
use floatproof_report::Assignment;

use crate::syntax::{CONSTRUCTED, OBJECT};

/// What tells the call of a driver from that of the function itself.
pub(crate) fn marks(program: &Program, id: FunctionId) -> Vec<Assignment> {
    let Some(driver) = program.callers.drivers.get(&id) else { return Vec::new() };
    let parameters = &program.functions[id].source_parameters;
    let bound = driver.bound.iter().map(|(&at, &it)| (parameters[at].name.as_str(), it));
    let mark = |(name, instance): (&str, Instance)| Assignment {
        name: name.to_owned(),
        value: format!("{OBJECT}{}", instance.number + 1),
    };
    bound.chain(driver.made.map(|it| (CONSTRUCTED, it.0))).map(mark).collect()
}

pub(crate) fn is_mark(assignment: &Assignment) -> bool {
    assignment.value.starts_with(OBJECT)
}

/// A name for the variable of each instance that an input uses: that of a parameter which takes it,
/// or else its type's in small letters.
pub(crate) fn variables(program: &Program, input: &Input) -> BTreeMap<Instance, String> {
    let mut names: BTreeMap<Instance, String> = BTreeMap::new();
    for call in input.calls.iter().rev() {
        let Some(driver) = program.callers.drivers.get(&call.function) else { continue };
        let bound = driver.bound.iter().map(|(&at, &it)| (it, Some(at)));
        for (instance, parameter) in bound.chain(driver.made) {
            if names.contains_key(&instance) {
                continue;
            }
            let own =
                parameter.map(|at| &program.functions[call.function].source_parameters[at].name);
            let own = own.filter(|it| !is_receiver(it) && !it.starts_with("argument")).cloned();
            let base = own.unwrap_or_else(|| {
                in_small_letters(&program.callers.object_types[instance.ty].name)
            });
            let mut numbered =
                [base.clone()].into_iter().chain((2..).map(|it| format!("{base}{it}")));
            let free = numbered.find(|it| names.values().all(|taken| taken != it));
            names.insert(instance, free.unwrap_or(base));
        }
    }
    names
}

fn is_receiver(parameter: &str) -> bool {
    matches!(parameter, "this" | "self")
}

/// A name without its namespaces and its arguments in angle brackets.
pub(crate) fn last_part(name: &str) -> &str {
    let mut depth = 0;
    let start = name.char_indices().rev().find(|&(_, letter)| {
        depth += i32::from(letter == '>') - i32::from(letter == '<');
        depth == 0 && letter == ':'
    });
    let is_letter = |it: char| it.is_alphanumeric() || it == '_';
    let is_keyword = |&(at, word): &(usize, &str)| {
        !name[..at].ends_with(is_letter) && !name[at + word.len()..].starts_with(is_letter)
    };
    match name.rmatch_indices("operator").find(is_keyword) {
        Some((at, _)) => &name[at..],
        None => name[start.map_or(0, |it| it.0 + 1)..].split('<').next().unwrap_or(name),
    }
}

fn in_small_letters(ty: &str) -> String {
    let (own, mut name) = (last_part(ty), String::new());
    for (letter, before) in own.chars().zip(" ".chars().chain(own.chars())) {
        name.extend((letter.is_uppercase() && before.is_lowercase()).then_some('_'));
        name.extend(letter.to_lowercase());
    }
    if name == own { format!("the_{name}") } else { name }
}

/// The call of a driver as a statement. `arguments` has the text of each source parameter.
pub(crate) fn statement(
    program: &Program,
    function: &Function,
    driver: &Driver,
    variables: &BTreeMap<Instance, String>,
    mut arguments: Vec<String>,
) -> String {
    driver.bound.iter().for_each(|(&at, instance)| arguments[at].clone_from(&variables[instance]));
    let has_receiver = function.source_parameters.first().is_some_and(|it| is_receiver(&it.name));
    let made =
        driver.made.map(|(instance, parameter)| (&variables[&instance], instance, parameter));
    if let Some((variable, instance, Some(at))) = made {
        if has_receiver && at == 0 {
            let (ty, rest) =
                (&program.callers.object_types[instance.ty].name, arguments[1..].join(", "));
            return if rest.is_empty() {
                format!("{ty} {variable}")
            } else {
                format!("{ty} {variable}({rest})")
            };
        }
        // What is left after the parameter's name are the fields that its caller has set.
        let settings = arguments[at].split_once(" = ").map(|it| format!(" = {}", it.1));
        arguments[at] = format!("{variable}{}", settings.unwrap_or_default());
    }
    let call = match has_receiver && driver.bound.contains_key(&0) {
        true => {
            format!("{}.{}({})", arguments[0], last_part(&function.name), arguments[1..].join(", "))
        }
        false => format!("{}({})", short_path(&function.name), arguments.join(", ")),
    };
    match made {
        Some((variable, _, None)) => format!("{variable} = {call}"),
        _ => call,
    }
}

/// A function's name with at most the type that it belongs to.
fn short_path(name: &str) -> String {
    let own = last_part(name);
    let Some(owner) = name.rfind(&format!("::{own}")).map(|at| &name[..at]) else {
        return name.into();
    };
    let ty = owner.strip_prefix('<').map_or(owner, |it| it.split(" as ").next().unwrap_or(it));
    format!("{}::{own}", last_part(ty))
}

/// `T::new(1).f(2)` for `t = T::new(1)` and then `t.f(2)`.
pub(crate) fn chained(statements: &[(String, usize)]) -> Option<String> {
    let [(first, 1), (second, 1)] = statements else { return None };
    let (variable, constructor) = first.split_once(" = ").filter(|it| !it.0.contains('('))?;
    Some(format!("{constructor}.{}", second.strip_prefix(variable)?.strip_prefix('.')?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_lose_their_namespaces_and_arguments() {
        assert_eq!(last_part("<a::Gamma as a::Continuous<f64,f64>>::pdf"), "pdf");
        assert_eq!(last_part("dsp::Filter<std::complex<float> >::operator>"), "operator>");
        assert_eq!(short_path("<a::Gamma as core::default::Default>::default"), "Gamma::default");
        assert_eq!(short_path("a::b::Gamma::new"), "Gamma::new");
        assert_eq!(in_small_letters("dsp::LowPass<float>"), "low_pass");
    }

    #[test]
    fn only_the_keyword_makes_an_operator() {
        let names = ["a::Gain::apply_operator", "operators::Gain<int>::get", "a::Gain::operator>"];
        assert_eq!(names.map(last_part), ["apply_operator", "get", "operator>"]);
    }
}
