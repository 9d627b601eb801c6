//! The member functions of the classes that a unit's functions take.
//!
//! clang writes no code for one that is inline until something calls it, though any caller may. So
//! the unit is compiled again, with a call of each.

use floatproof_program::UnitId;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::Build;
use super::library_files::mark_like;
use super::tokens::{Token, tokens};
use crate::debug_info::{layers, tag};
use crate::llvm::{ItemKind, Linkage, Module, Node};
use crate::names::qualified_name;
use crate::records::{Access, access, field_accesses, identity, is_own, record_behind, signature};
use crate::spelling::spell;
use crate::{Language, Unit};

/// What the names of the added functions begin with.
const CALLER: &str = "floatproof_calls_";

/// What is known of the classes of a build, by their identities.
#[derive(Default)]
pub(crate) struct Classes {
    /// Those without a friend, a member template or a nested class that has functions.
    pub closed: FxHashSet<String>,
    /// The members that are known to need no code, by [`member_key`].
    pub trivial: FxHashSet<String>,
}

/// What the declarations of a member function in all units share.
pub(crate) fn member_key(class: Node<'_>, member: Node<'_>) -> String {
    let types = signature(member).into_iter().map(|ty| spell(ty, "", Language::Cpp, 0));
    let qualifier = if member.has_flag("DIFlagRValueReference") { "&&" } else { "" };
    format!("{}::{}{:?}{qualifier}", identity(class), member.name(), Vec::from_iter(types))
}

/// The member functions that a class declares, and that can be called.
pub(crate) fn member_functions(class: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let all = class.list("elements").into_iter().flatten();
    all.filter(|it| it.class == "DISubprogram" && !it.has_flag("DISPFlagDeleted"))
}

/// The functions that a module defines, with their debug information.
fn definitions(module: &Module) -> impl Iterator<Item = (Linkage, Node<'_>)> {
    let functions = module.items.iter().filter(|it| it.kind == ItemKind::Function);
    functions.filter_map(|item| Some((item.linkage, module.subprogram(item)?)))
}

/// A function that calls a member, or for `None` the default constructor that the compiler writes.
fn caller(class: Node<'_>, member: Option<Node<'_>>, number: usize) -> String {
    let own = qualified_name(class);
    let types = member.map(signature).unwrap_or_default();
    let mut types = Vec::from_iter(types.into_iter().skip(1).flatten());
    let this =
        types.first().is_some_and(|it| it.has_flag("DIFlagObjectPointer")).then(|| types.remove(0));
    let names = Vec::from_iter((0..types.len()).map(|at| format!("a{at}")));
    let declared =
        types.into_iter().zip(&names).map(|(ty, name)| spell(Some(ty), name, Language::Cpp, 0));
    let declared =
        this.map(|it| spell(Some(it), "object", Language::Cpp, 0)).into_iter().chain(declared);
    let passed =
        Vec::from_iter(names.iter().map(|it| format!("static_cast<decltype({it}) &&>({it})")));
    let callee = match member.map(|it| it.name()) {
        Some(name) if Some(&*name) != class.name().split('<').next() => {
            format!("{}{own}::{name}", if this.is_some() { "object->" } else { "" })
        }
        _ => format!("::new {own}"),
    };
    let (declared, passed) = (Vec::from_iter(declared).join(", "), passed.join(", "));
    format!("void {CALLER}{number}_({declared}) {{ (void){callee}({passed}); }}")
}

/// What one unit is asked.
#[derive(Default)]
struct Questions {
    /// The identities and the plain names of the classes with private fields.
    private: Vec<(String, String)>,
    /// Each call, with the key of its member if that may be trivial.
    calls: Vec<(String, Option<String>)>,
}

impl Build {
    /// Adds the missing members of each class to the first source that uses it.
    pub(super) fn add_members(&mut self) {
        let is_cpp = |id: &UnitId| self.units[*id].recipe.language == Language::Cpp;
        let sources = Vec::from_iter(self.units.ids().take(self.source_count).filter(is_cpp));
        let mut defined: FxHashSet<String> = FxHashSet::default();
        for &id in &sources {
            let declarations =
                definitions(&self.units[id].module).filter_map(|it| it.1.link("declaration"));
            let own = declarations
                .filter_map(|it| Some((it.link("scope").filter(|&it| is_own(it))?, it)));
            defined.extend(own.map(|(class, member)| member_key(class, member)));
        }
        let mut seen = FxHashSet::default();
        let questions =
            sources.iter().map(|&id| (id, questions(&self.units[id].module, &defined, &mut seen)));
        let questions: Vec<(UnitId, Questions)> = questions.collect();
        let answers = questions.par_iter().map(|(id, asked)| {
            let (unit, lines) =
                (&self.units[*id], Vec::from_iter(asked.calls.iter().map(|it| it.0.clone())));
            let module =
                (!lines.is_empty()).then(|| self.driver.compile_with(unit, lines)).flatten();
            (module, self.closed_classes(unit, &asked.private))
        });
        let answers: Vec<_> = answers.collect();
        for ((id, asked), (unit, closed)) in questions.into_iter().zip(answers) {
            self.classes.closed.extend(closed);
            let Some(Unit { mut module, .. }) = unit else { continue };
            for (number, (_, key)) in asked.calls.into_iter().enumerate() {
                let name = format!("{CALLER}{number}_");
                let Some(at) = module.items.iter().position(|it| it.name.contains(&name)) else {
                    continue;
                };
                module.items[at].linkage = Linkage::Internal;
                let text = module.item_text(&module.items[at]);
                let calls_member = text.lines().skip(1).any(|it| it.contains("@_ZN"));
                self.classes.trivial.extend(key.filter(|_| !calls_member));
            }
            let unit = &mut self.units[id];
            mark_like(&mut module, &unit.recipe, &unit.module);
            unit.module = module;
        }
    }

    /// Macros may hide a friend, so this reads what the preprocessor writes.
    fn closed_classes(&self, unit: &Unit, classes: &[(String, String)]) -> Vec<String> {
        let (recipe, flags) = (&unit.recipe, &unit.facts.overlay_flags);
        let run = || {
            self.driver
                .run(recipe, |it| _ = it.args(flags).args(["-E", "-P"]).arg(&recipe.path), b"")
                .ok()
        };
        let Some(said) = (!classes.is_empty()).then(run).flatten().filter(|it| it.success) else {
            return Vec::new();
        };
        let all = tokens(&said.output, Language::Cpp);
        classes.iter().filter(|it| is_closed(&all, &it.1)).map(|it| it.0.clone()).collect()
    }
}

fn questions<'m>(
    module: &'m Module,
    defined: &FxHashSet<String>,
    seen: &mut FxHashSet<String>,
) -> Questions {
    let external = definitions(module).filter(|it| it.0 >= Linkage::Weak);
    let class = |debug: Node<'m>| debug.link("declaration")?.link("scope");
    let used = external.flat_map(|it| signature(it.1).into_iter().chain([class(it.1)]));
    let mut pending = Vec::from_iter(used.flatten());
    let (mut asked, mut visited) = (Questions::default(), FxHashSet::default());
    while let Some(ty) = pending.pop() {
        let Some(class) = record_behind(ty).filter(|it| visited.insert(it.id)) else { continue };
        if !is_own(class) || class.name().is_empty() || !seen.insert(identity(class)) {
            continue;
        }
        let (fields, name) = (field_accesses(class), class.name());
        let plain = name.split('<').next().unwrap_or_default().to_owned();
        let members = Vec::from_iter(member_functions(class));
        let has_constructor = members.iter().any(|it| it.name() == plain);
        // A struct of public fields that declares no constructor is plain data.
        let is_plain = !has_constructor && fields.iter().all(|&it| it == Access::Public);
        if is_plain && !members.iter().any(|&it| defined.contains(&member_key(class, it))) {
            continue;
        }
        if !has_constructor && !is_plain {
            asked.calls.push((caller(class, None, asked.calls.len()), None));
        }
        for member in members.into_iter().filter(|&it| access(class, it) == Access::Public) {
            let key = member_key(class, member);
            pending
                .extend(signature(member).into_iter().flatten().filter(|_| member.name() == plain));
            if !defined.contains(&key) && !member.has_flag("DIFlagArtificial") {
                let is_special = is_special(class, member);
                asked.calls.push((
                    caller(class, Some(member), asked.calls.len()),
                    is_special.then_some(key),
                ));
            }
        }
        if fields.iter().any(|&it| it != Access::Public) {
            asked.private.push((identity(class), plain));
        }
    }
    asked
}

/// Whether a member copies, moves or destroys an object, so that `= default` keeps its state.
fn is_special(class: Node<'_>, member: Node<'_>) -> bool {
    let (name, types) = (member.name(), signature(member));
    let is_reference = |ty: Node<'_>| layers(ty).any(|it| tag(it).ends_with("reference_type"));
    let takes_its_like = matches!(types[..], [_, _, Some(other)]
        if is_reference(other) && record_behind(other).is_some_and(|it| it.id == class.id));
    name.starts_with('~')
        || takes_its_like && (name == "operator=" || Some(&*name) == class.name().split('<').next())
}

/// The tokens between the brace at the start and its match.
fn inside<'s, 't>(all: &'s [Token<'t>]) -> &'s [Token<'t>] {
    let mut depth = 0;
    let end = all.iter().position(|token| {
        depth += i32::from(token.is("{")) - i32::from(token.is("}"));
        depth == 0
    });
    &all[1..end.unwrap_or(all.len()).max(1)]
}

/// Whether all code that can name the private members of the classes with a name is in their
/// debug information.
fn is_closed(all: &[Token<'_>], name: &str) -> bool {
    let heads = (0..all.len()).filter(|&at| all[at].is("class struct")).filter_map(|at| {
        let length = all[at..].iter().position(|it| it.is("{ ;"))?;
        let head = &all[at..at + length];
        // The bases follow a colon that is not half of `::`.
        let is_colon = |at: usize| head.get(at).is_some_and(|it| it.is(":"));
        let bases = (1..length).find(|&at| is_colon(at) && !is_colon(at - 1) && !is_colon(at + 1));
        let is_named = head[..bases.unwrap_or(length)].iter().any(|it| it.is(name));
        (is_named && all[at + length].is("{")).then(|| inside(&all[at + length..]))
    });
    let bodies: Vec<&[Token<'_>]> = heads.collect();
    !bodies.is_empty() && bodies.iter().all(|body| has_only_plain_members(body, name))
}

fn has_only_plain_members(mut rest: &[Token<'_>], name: &str) -> bool {
    while !rest.is_empty() {
        let length = rest.iter().position(|it| it.is("{ ;")).unwrap_or(rest.len() - 1);
        let (head, has) = (&rest[..length], |words| rest[..length].iter().any(|it| it.is(words)));
        let body = Some(&rest[length..]).filter(|it| it[0].is("{")).map(inside);
        let is_type = has("class struct union") && !has("enum (");
        let has_functions = body.is_some_and(|it| it.iter().any(|it| it.is("(")));
        let is_only_declared =
            body.is_none() && head.len() >= 2 && head[head.len() - 2].is("class struct");
        // A parameter of type `auto` makes a template too.
        let parameters = head.iter().skip_while(|it| !it.is("("));
        let is_template = has("template") || parameters.clone().any(|it| it.is("auto"));
        // Debug information lacks a member whose result is deduced.
        let has_arrow = parameters
            .clone()
            .zip(parameters.skip(1))
            .any(|(a, b)| a.is("->") || a.is("-") && b.is(">"));
        let is_deduced =
            has("(") && head.iter().filter(|it| it.is("auto")).count() > has_arrow.into();
        let mut declared = head.iter().take_while(|it| !it.is("= ["));
        let is_constant = has("static") && has(name) && !declared.any(|it| it.is("("));
        if has("friend")
            || is_template
            || is_deduced
            || is_constant
            || is_type && (has_functions || is_only_declared)
        {
            return false;
        }
        rest = rest.get(length + 1 + body.map_or(0, |it| it.len() + 1)..).unwrap_or_default();
    }
    true
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_class_is_closed_unless_unseen_code_can_name_its_members() {
        let is_closed = |members: &str| {
            let text = format!("class B; class A final : public n::B {{ float k_; {members} }};");
            is_closed(&tokens(text.as_bytes(), Language::Cpp), "A")
        };
        for members in [
            "",
            "void f() { auto k = k_; } struct P { int x; }; enum class E { X };",
            "static A make();",
            "auto get() const -> float;",
        ] {
            assert!(is_closed(members), "{members}");
        }
        for members in [
            "friend class B;",
            "template <class T> void set(T x) { k_ = x; }",
            "void set(auto x) { k_ = x; }",
            "struct Builder { A build(); };",
            "auto set(float x) { k_ = x; }",
            "struct Impl;",
            "static const A zero;",
            "static const A presets[count(2)];",
        ] {
            assert!(!is_closed(members), "{members}");
        }
    }
}
