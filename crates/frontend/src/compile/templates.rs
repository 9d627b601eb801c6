//! Finding the functions and the templates that preprocessed C++ defines.

use std::ops::Range;

use super::tokens::{Kind, Token};

/// Namespaces whose contents are by custom not for a library's users.
pub(super) const PRIVATE_NAMESPACES: &str = "detail details internal impl _detail __detail";
/// A parenthesis after one of these starts no list of parameters.
const NOT_NAMES: &str = "decltype __attribute__ __declspec alignas noexcept requires __typeof__ \
    typeof explicit static_assert sizeof";

type Tokens<'s, 't> = &'s [Token<'t>];

/// What a definition is, as far as its use needs.
pub(super) enum Form<'s, 't> {
    /// A function template outside classes, and its parameters in their parentheses.
    Function(Tokens<'s, 't>),
    /// A class template: its keyword, and the arguments of a partial specialisation in their brackets.
    Class(&'s Token<'t>, Tokens<'s, 't>),
    /// A function that is, or is part of, a template, and that cannot be named alone.
    Member,
    /// A function outside all templates.
    Plain,
}

pub(super) struct Definition<'s, 't> {
    /// The offset of its first token.
    pub start: usize,
    pub namespaces: Vec<String>,
    pub name: String,
    pub parameters: Vec<Tokens<'s, 't>>,
    pub form: Form<'s, 't>,
}

fn spelled(token: &Token<'_>) -> String {
    String::from_utf8_lossy(token.text).into_owned()
}

/// The index just past the group that starts at an index. Inside other brackets, `<` and `>` compare.
fn past_group(all: Tokens<'_, '_>, start: usize) -> usize {
    let (mut others, mut angles) = (0_usize, 0_usize);
    for (at, token) in all.iter().enumerate().skip(start) {
        match token.text {
            b"(" | b"[" | b"{" => others += 1,
            b")" | b"]" | b"}" => others = others.saturating_sub(1),
            b"<" if others == 0 => angles += 1,
            b">" if others == 0 && !(at > 0 && all[at - 1].is("-")) => {
                angles = angles.saturating_sub(1)
            }
            _ => {}
        }
        if others + angles == 0 {
            return at + 1;
        }
    }
    all.len()
}

/// The ranges of the single tokens and the bracketed groups.
fn groups(all: Tokens<'_, '_>) -> impl Iterator<Item = Range<usize>> {
    let from = |start: usize| (start < all.len()).then(|| start..past_group(all, start));
    std::iter::successors(from(0), move |last| from(last.end))
}

/// The parts between the signs that are outside all brackets.
fn split<'s, 't>(all: Tokens<'s, 't>, sign: &str) -> Vec<Tokens<'s, 't>> {
    let (mut parts, mut start) = (Vec::new(), 0);
    for at in groups(all).map(|it| it.start).filter(|&at| all[at].is(sign)) {
        parts.push(&all[std::mem::replace(&mut start, at + 1)..at]);
    }
    parts.extend(Some(&all[start..]).filter(|it| !it.is_empty()));
    parts
}

/// The name of the function that a head declares, whether that is qualified, and its parameters.
fn function<'s, 't>(head: Tokens<'s, 't>) -> Option<(String, bool, Tokens<'s, 't>)> {
    let (name, open) = groups(head).take_while(|it| !head[it.start].is("=")).find_map(|group| {
        let (at, next) = (group.start, head.get(group.start + 1)?);
        if head[at].is("operator") {
            // The call operator has parentheses in its name.
            return Some((at, at + 2 + head[at + 2..].iter().position(|it| it.is("("))?));
        }
        (head[at].kind == Kind::Word && !head[at].is(NOT_NAMES) && next.is("("))
            .then_some((at, at + 1))
    })?;
    let text =
        head[name..open].iter().enumerate().filter(|(at, it)| *at == 0 || it.kind == Kind::Sign);
    let is_qualified = name > 0 && head[name - 1].is(": ~");
    Some((
        text.map(|it| spelled(it.1)).collect(),
        is_qualified,
        &head[open..past_group(head, open)],
    ))
}

/// The keyword, the name and the specialised arguments of the class that a head declares.
fn class<'s, 't>(head: Tokens<'s, 't>) -> Option<(&'s Token<'t>, String, Tokens<'s, 't>)> {
    let keyword = head.first().filter(|it| it.is("class struct union"))?;
    let before_bases = groups(head).take_while(|it| !head[it.start].is(":"));
    let is_name = |it: &Token<'_>| it.kind == Kind::Word && !it.is(NOT_NAMES) && !it.is("final");
    let names = before_bases.skip(1).filter(|it| is_name(&head[it.start]));
    let name = names.last()?.start;
    let arguments = match head.get(name + 1).is_some_and(|it| it.is("<")) {
        true => &head[name + 1..past_group(head, name + 1)],
        false => &[],
    };
    Some((keyword, spelled(&head[name]), arguments))
}

/// Where a declaration is.
#[derive(Clone, Default)]
struct Scope {
    namespaces: Vec<String>,
    is_class: bool,
    is_generic: bool,
}

/// The definitions outside private and unnamed namespaces.
pub(super) fn definitions<'s, 't>(all: Tokens<'s, 't>) -> Vec<Definition<'s, 't>> {
    let (mut found, mut scopes, mut start) = (Vec::new(), Vec::<Scope>::new(), 0);
    while let Some(length) = all[start..].iter().position(|it| it.is("{ } ;")) {
        let (mut head, end) = (&all[start..start + length], start + length);
        let offset = all[start].start;
        start = end + 1;
        if !all[end].is("{") {
            scopes.truncate(scopes.len().saturating_sub(usize::from(all[end].is("}"))));
            continue;
        }
        let mut scope = scopes.last().cloned().unwrap_or_default();
        let mut parameters = Vec::new();
        loop {
            head = match head {
                [access, _, rest @ ..] if access.is("public protected private") => rest,
                [keyword, ..] if keyword.is("template") && head.len() > 2 => {
                    let close = past_group(head, 1);
                    parameters = split(head.get(2..close - 1).unwrap_or_default(), ",");
                    scope.is_generic |= !parameters.is_empty();
                    &head[close..]
                }
                _ => break,
            };
        }
        let mut add = |name, form| {
            let (namespaces, parameters) = (scope.namespaces.clone(), parameters.clone());
            found.push(Definition { start: offset, namespaces, name, parameters, form });
        };
        let is_free_template = !scope.is_class && !parameters.is_empty();
        if let Some(at) = head.iter().position(|it| it.is("namespace")) {
            let words = head[at + 1..].iter().take_while(|it| !it.is(NOT_NAMES));
            let names = Vec::from_iter(words.filter(|it| it.kind == Kind::Word));
            if !names.is_empty() && !names.iter().any(|it| it.is(PRIVATE_NAMESPACES)) {
                scope.namespaces.extend(names.into_iter().map(spelled));
                scopes.push(scope);
                continue;
            }
        } else if matches!(head, [keyword, language] if keyword.is("extern") && language.kind == Kind::Text)
        {
            scopes.push(scope);
            continue;
        } else if let Some((keyword, name, arguments)) = class(head) {
            if is_free_template {
                add(name, Form::Class(keyword, arguments));
            }
            scopes.push(Scope { is_class: true, ..scope });
            continue;
        } else if let Some((name, is_qualified, list)) = function(head) {
            match (is_free_template && !is_qualified, scope.is_generic) {
                (true, _) => add(name, Form::Function(list)),
                (false, true) => add(name, Form::Member),
                (false, false) => add(name, Form::Plain),
            }
        }
        start = past_group(all, end);
    }
    found
}

/// Some tokens as text, with values in place of names.
fn substituted(all: Tokens<'_, '_>, values: &[(&[u8], String)]) -> String {
    let mut text = String::new();
    for (at, token) in all.iter().enumerate() {
        if at > 0 && all[at - 1].start + all[at - 1].text.len() < token.start {
            text.push(' ');
        }
        text +=
            &values.iter().find(|it| it.0 == token.text).map_or(spelled(token), |it| it.1.clone());
    }
    text
}

/// The arguments of a template, as in `Fixed, 4`.
pub(super) fn arguments(all: Tokens<'_, '_>) -> Vec<String> {
    split(all, ",").into_iter().map(|it| substituted(it, &[])).collect()
}

impl Definition<'_, '_> {
    /// One line of C++ that makes the compiler write the code of an instance, inside a namespace of
    /// this name. The `given` arguments come first. After them a parameter takes its default, unless
    /// it is the first type; or else `real` for a type, 3 for a number and 0 for an enumeration.
    pub fn instance(&self, holder: &str, given: &[String], real: &str) -> Option<String> {
        let (mut values, mut aliases, mut has_type) = (Vec::new(), String::new(), false);
        for (index, parameter) in self.parameters.iter().enumerate() {
            let parts = split(parameter, "=");
            let (&declared, default) = (parts.first()?, parts.get(1));
            let is_type = declared.len() <= 2 && declared.first()?.is("class typename");
            let (name, before) = declared.split_last()?;
            let ty = substituted(before, &values);
            let mut value = match (given.get(index), default) {
                (Some(value), _) => value.clone(),
                (_, Some(default)) if has_type || !is_type => substituted(default, &values),
                _ if is_type => real.to_owned(),
                _ => format!("(({ty})(__is_enum({ty}) ? 0 : 3))"),
            };
            if is_type {
                // `long double` or `double *` cannot stand wherever a name can.
                aliases += &format!("typedef {value} {holder}_{index}; ");
                (value, has_type) = (format!("{holder}_{index}"), true);
            }
            let is_named = name.kind == Kind::Word && !before.is_empty();
            values.push((if is_named { name.text } else { &[][..] }, value));
        }
        let list = Vec::from_iter(values.iter().map(|it| &*it.1)).join(", ");
        let name = &self.name;
        let body = match self.form {
            Form::Class(keyword, []) => format!("template {} {name}<{list}>;", spelled(keyword)),
            Form::Class(keyword, arguments) => {
                format!("template {} {name}{};", spelled(keyword), substituted(arguments, &values))
            }
            // Overloads have no one address, so it is called with its own types of parameters.
            Form::Function(parameters) => format!(
                "namespace {holder} {{ void signature{}; template <class... A> struct Caller {{ \
                 static void call(A... a) {{ {}::{name} <{list}>(static_cast<A &&>(a)...); }} }}; \
                 template <class... A> void *of(void (*)(A...)) {{ return (void *)&Caller<A...>::call; }} \
                 void *hold() {{ return of((__typeof__(&signature))0); }} }}",
                substituted(parameters, &values),
                String::from_iter(self.namespaces.iter().map(|it| format!("::{it}"))),
            ),
            Form::Member | Form::Plain => return None,
        };
        let open =
            String::from_iter(self.namespaces.iter().map(|it| format!("namespace {it} {{ ")));
        Some(format!("{open}{aliases}{body}{}", " }".repeat(self.namespaces.len())))
    }
}
