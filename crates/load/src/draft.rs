//! A first `floatproof.toml` for some code, with a line for each input and each condition.

use std::collections::BTreeSet;
use std::fmt::Write;

use floatproof_environment::Surroundings;
use floatproof_program::{
    Function, GlobalRole, Program, Protection, Shape, Signedness, SourceParameter, SourceTypeId,
};
use floatproof_report::Condition;
use glob::Pattern;
use toml::Value;

use crate::conditions::{ACCEPT, function_table, key};
use crate::config::VERSION;
use crate::loaded::Loaded;
use crate::places::name_from_here;

/// The most lines for one variable, and how deep into it they go. The draft says where it stops.
const MAX_PATHS: usize = 200;
const MAX_DEPTH: usize = 8;

/// The text of the file. Every range and condition is commented out, so it changes no verdict yet.
pub fn draft(loaded: &Loaded) -> String {
    let Loaded { project, rules, .. } = loaded;
    let program = &project.program;
    let mut out = format!(
        "# Uncomment a line and put in the real range to narrow that input. Proofs then hold only\n\
         # inside it. `assume = [\"x < y\"]` in any table adds a C expression. Uncomment a condition\n\
         # only if it is true; `floatproof check` names those that its proofs need.\n\
         version = {VERSION}\n\n"
    );
    push_options(&mut out, loaded);

    let assumed = Some(&loaded.code.assume).filter(|it| !it.is_empty());
    let mut lines =
        Vec::from_iter(assumed.map(|it| format!("assume = {}", Value::from(it.clone()))));
    for id in program.reach(rules.entries.iter().copied()).globals {
        let global = &program.globals[id];
        if let (GlobalRole::Input, Some(ty)) = (global.role, global.source_type) {
            lines.extend(ranges(program, &global.name, ty));
        }
    }
    push_table(&mut out, "[globals]", &lines);

    let open = Surroundings::of(program, rules).open_conditions();
    let conditions = loaded.condition_names().of(&open);

    let mut named: Vec<&str> = Vec::new();
    let entries = rules.entries.iter().map(|&id| &program.functions[id]);
    let stubs = program.functions.iter().filter(|function| function.is_stub());
    let with_condition = open.iter().filter_map(|condition| match *condition {
        floatproof_program::Condition::Separate(id, _) => Some(&program.functions[id]),
        _ => None,
    });
    let others = with_condition.map(|function| (function, false));
    for (function, has_ranges) in entries.chain(stubs).map(|it| (it, true)).chain(others) {
        // Overloads share a name, and TOML allows one table for it.
        if !named.contains(&function.name.as_str()) {
            named.push(&function.name);
            push_function(&mut out, program, function, has_ranges, &conditions);
        }
    }
    for ty in program.callers.object_types.iter().filter(|it| it.protection == Protection::Open) {
        let names = ty.constructors.iter().map(|it| Pattern::escape(&program.functions[it.0].name));
        let (header, names) =
            (key(&Pattern::escape(&ty.name)), Vec::from_iter(BTreeSet::from_iter(names)));
        let _ = writeln!(
            out,
            "\n# [objects.{header}]\n# constructors = {}  # or [] for plain data",
            Value::from(names)
        );
    }
    for (condition, line) in lines_under(ACCEPT, &conditions) {
        let _ = writeln!(out, "\n# If {}:\n# {ACCEPT}\n# {line}", comment(&condition.text));
    }
    out + "\n# [[suppress]]\n# function = \"name\"\n# kinds = [\"overflow\"]\n\
           # reason = \"why this is acceptable\"\n"
}

fn push_options(out: &mut String, loaded: &Loaded) {
    let code = &loaded.code;
    let sources: Vec<String> = code.sources.iter().map(|path| name_from_here(path)).collect();
    let kinds: Vec<String> = loaded.rules.kinds.iter().map(|kind| kind.name().into()).collect();
    let trust: Vec<String> = code.trust.iter().map(ToString::to_string).collect();
    let lists = [
        ("sources", &sources, ""),
        ("flags", &code.flags, ""),
        ("ignore-flags", &code.ignore_flags, ""),
        ("link", &code.link, ""),
        ("symbolic-macros", &code.symbolic_macros, ""),
        ("kinds", &kinds, ""),
        ("ensure", &code.ensure, ""),
        (
            "trust",
            &trust,
            "[\"separate\", \"owned\", \"stubs\"]  # accepts whole classes of conditions",
        ),
        ("setup", &code.setup, "[\"init\"]  # runs once, first"),
        ("step", &code.functions, "[\"tick\"]  # the only entries, called any number of times"),
    ];
    if let Some(database) = &code.database {
        let _ = writeln!(out, "database = {}", Value::from(name_from_here(database)));
    }
    if let Some(compiler) = &code.compiler {
        let _ = writeln!(out, "compiler = {}", Value::from(compiler.as_str()));
    }
    for (key, values, example) in lists {
        if !values.is_empty() {
            let _ = writeln!(out, "{key} = {}", Value::from(values.clone()));
        } else if !example.is_empty() {
            let _ = writeln!(out, "# {key} = {example}");
        }
    }
    let switches =
        [("non-finite", code.non_finite), ("flush-to-zero", code.flush_to_zero), ("fma", code.fma)];
    for (key, _) in switches.iter().filter(|(_, on)| *on) {
        let _ = writeln!(out, "{key} = true");
    }
    if let Some(Ok(mode)) = code.rounding.map(Value::try_from) {
        let _ = writeln!(out, "rounding = {mode}");
    }
}

/// The conditions that belong under a table's header, each with its line.
fn lines_under<'c>(
    header: &str,
    conditions: &'c [Condition],
) -> impl Iterator<Item = (&'c Condition, &'c str)> {
    conditions
        .iter()
        .filter_map(move |it| Some((it, it.accept.strip_prefix(header)?.strip_prefix('\n')?)))
}

/// Text that cannot end its comment.
fn comment(text: &str) -> String {
    text.replace(char::is_control, " ")
}

fn push_function(
    out: &mut String,
    program: &Program,
    function: &Function,
    has_ranges: bool,
    conditions: &[Condition],
) {
    // The fields of an object that callers cannot set have no ranges of their own.
    let is_private = |ty: SourceTypeId| {
        let target = program.source_types[ty].pointee().unwrap_or(ty);
        let mut types = program.callers.object_types.iter();
        types.any(|it| {
            it.protection != Protection::Open
                && !it.instances.is_empty()
                && it.declared.contains(&target)
        })
    };
    let parameters = function.source_parameters.iter();
    let parameters =
        parameters.filter(|it| has_ranges && !it.name.is_empty() && !is_private(it.source_type));
    let (header, mut lines): (_, Vec<String>) = if !function.is_generated() {
        (
            function_table(&function.name),
            parameters.flat_map(|it| ranges(program, &it.name, it.source_type)).collect(),
        )
    } else {
        let is_written = |parameter: &&SourceParameter| {
            let shape = &program.source_types[parameter.source_type].shape;
            matches!(shape, Shape::Pointer { read_only: false, .. })
        };
        let written = parameters.filter(is_written).map(|it| (it.name.as_str(), it.source_type));
        let outputs = function.source_result.map(|ty| ("result", ty)).into_iter().chain(written);
        (
            format!("[stubs.{}]", key(&function.name)),
            outputs.flat_map(|(name, ty)| ranges(program, name, ty)).collect(),
        )
    };
    lines.extend(function.is_stub().then(|| "# pure = true  # if it writes nothing".into()));
    let commented =
        |(it, line): (&Condition, &str)| format!("# {line}  # if {}", comment(&it.text));
    lines.extend(lines_under(&header, conditions).map(commented));
    push_table(out, &header, &lines);
}

fn push_table(out: &mut String, header: &str, lines: &[String]) {
    if !lines.is_empty() {
        let _ = writeln!(out, "\n{header}\n{}", lines.join("\n"));
    }
}

/// One commented line for each number in a variable.
fn ranges(program: &Program, name: &str, ty: SourceTypeId) -> Vec<String> {
    let mut lines = Vec::new();
    push_ranges(program, name.into(), ty, &mut Vec::new(), &mut lines);
    if lines.len() > MAX_PATHS {
        lines.truncate(MAX_PATHS);
        lines.push(format!("# `{}` has more fields; name them in the same way", comment(name)));
    }
    lines
}

fn push_ranges(
    program: &Program,
    path: String,
    ty: SourceTypeId,
    outer: &mut Vec<SourceTypeId>,
    lines: &mut Vec<String>,
) {
    let declared = &program.source_types[ty];
    if lines.len() > MAX_PATHS {
        return;
    } else if outer.len() == MAX_DEPTH || outer.contains(&ty) {
        let path = comment(path.trim_end_matches("->"));
        return lines.push(format!("# `{path}` has more fields; name them in the same way"));
    }
    outer.push(ty);
    let mut leaf =
        |range: &str| lines.push(format!("# {} = {range}  # {}", key(&path), declared.name));
    match &declared.shape {
        Shape::Float(_) => leaf("[-1e6, 1e6]"),
        Shape::Int(Signedness::Signed) => leaf("[-100, 100]"),
        Shape::Int(Signedness::Unsigned) => leaf("[0, 100]"),
        Shape::Enum(_, values) => {
            let values = || values.iter().map(|&(_, value)| value);
            leaf(&format!("[{}, {}]", values().min().unwrap_or(0), values().max().unwrap_or(0)));
        }
        Shape::Bool => leaf("[0, 1]"),
        &Shape::Array(element, Some(length @ 1..)) => {
            push_ranges(program, format!("{path}[0 ... {}]", length - 1), element, outer, lines);
        }
        &Shape::Array(element, None) => {
            push_ranges(program, format!("{path}[0]"), element, outer, lines)
        }
        Shape::Struct(fields) | Shape::Union(fields) => {
            for field in fields {
                let inner = match (field.name.as_str(), path.ends_with("->")) {
                    ("", _) => path.clone(),
                    (name, true) => format!("{path}{name}"),
                    (name, false) => format!("{path}.{name}"),
                };
                push_ranges(program, inner, field.source_type, outer, lines);
            }
        }
        &Shape::Pointer { target: Some(target), nullable, .. } => {
            let inner = match program.source_types[target].shape {
                // A reference is written like the value itself.
                _ if !nullable && path != "this" => Some(path),
                Shape::Struct(_) | Shape::Union(_) => Some(format!("{path}->")),
                Shape::Float(_) => Some(format!("{path}[0]")),
                _ => None,
            };
            inner.into_iter().for_each(|it| push_ranges(program, it, target, outer, lines));
        }
        _ => {}
    }
    outer.pop();
}
