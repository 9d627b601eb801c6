//! The conditions of proofs as reports give them: in words, and as the TOML that accepts them.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use floatproof_environment::spellings;
use floatproof_program::{Condition, ConditionClass, FunctionId, GlobalId, ObjectType, Program};
use floatproof_report as report;
use glob::Pattern;

/// The header of a table that may stand in a file any number of times.
pub(crate) const ACCEPT: &str = "[[accept]]";
const KEEPS_TO_ITS_ARGUMENTS: &str =
    "writes only through its arguments, keeps no pointer and calls nothing back";

/// A report's class as the program's. The two crates list the classes in the same order.
pub(crate) fn program_class(class: report::ConditionClass) -> ConditionClass {
    use ConditionClass::{Owned, Separate, Strict, Stubs};
    [Separate, Owned, Stubs, Strict][class as usize]
}

fn report_class(class: ConditionClass) -> report::ConditionClass {
    report::ConditionClass::ALL[class as usize]
}

/// Puts the conditions of one program into words.
pub struct ConditionNames<'a> {
    program: &'a Program,
    accepted: &'a BTreeSet<Condition>,
    /// How many globals answer to each name.
    globals_named: HashMap<&'a str, usize>,
}

impl<'a> ConditionNames<'a> {
    pub(crate) fn new(program: &'a Program, accepted: &'a BTreeSet<Condition>) -> Self {
        let mut globals_named = HashMap::new();
        for global in program.globals.iter() {
            for name in BTreeSet::from_iter(spellings(&global.name, &global.symbol)) {
                *globals_named.entry(name).or_default() += 1;
            }
        }
        Self { program, accepted, globals_named }
    }

    /// The conditions as reports list them. Those on the parameters of one function are one item.
    pub fn of(&self, conditions: &BTreeSet<Condition>) -> Vec<report::Condition> {
        let mut parameters: BTreeMap<FunctionId, BTreeSet<usize>> = BTreeMap::new();
        let mut items = BTreeSet::new();
        for &condition in conditions {
            let (text, line) = match condition {
                Condition::Separate(function, index) => {
                    parameters.entry(function).or_default().insert(index);
                    continue;
                }
                Condition::SeparateGlobal(id) => {
                    let (name, pattern) = self.global(id);
                    let text =
                        format!("what `{name}` leads to overlaps neither itself nor a global");
                    (text, list("separate", [pattern]))
                }
                Condition::Owned(id) => {
                    let (name, pattern) = self.global(id);
                    let text = match self.program.callers.type_of_instance(id) {
                        Some(ty) => self.constructed(ty),
                        None => format!("only the checked code writes `{name}`"),
                    };
                    (text, list("owned", [pattern]))
                }
                Condition::Stub(Some(id)) => {
                    let name = &self.program.functions[id].name;
                    let line = list("stubs", [Pattern::escape(name)]);
                    if name == floatproof_environment::OTHER_THREADS {
                        ("no other thread writes what this code uses, or calls it".into(), line)
                    } else {
                        (format!("`{name}` {KEEPS_TO_ITS_ARGUMENTS}"), line)
                    }
                }
                Condition::Stub(None) => (
                    format!("each unknown function behind a pointer {KEEPS_TO_ITS_ARGUMENTS}"),
                    "function-pointers = true".into(),
                ),
                Condition::Strict => {
                    (report::ConditionClass::Strict.meaning().into(), "strict = true".into())
                }
            };
            let class = report_class(condition.class());
            items.insert(report::Condition::new(class, text, format!("{ACCEPT}\n{line}")));
        }
        items.extend(parameters.into_iter().map(|(id, indices)| self.separate(id, indices)));
        items.into_iter().collect()
    }

    /// That the objects of a type are just what its own functions make of them.
    fn constructed(&self, ty: &ObjectType) -> String {
        let each = ty.constructors.iter().map(|&(id, success)| {
            let status = success.map(|it| format!(" returning {it}")).unwrap_or_default();
            format!("`{}`{status}", self.program.functions[id].name)
        });
        let constructors = Vec::from_iter(BTreeSet::from_iter(each)).join(" or ");
        format!(
            "every `{}` comes from {constructors}, and only the checked functions that take one change it",
            ty.name
        )
    }

    /// A function has one list, so the item also has the parameters that are accepted already.
    fn separate(&self, id: FunctionId, indices: BTreeSet<usize>) -> report::Condition {
        let function = &self.program.functions[id];
        let mut names: Vec<&str> = Vec::new();
        for (index, parameter) in function.source_parameters.iter().enumerate() {
            let is_listed =
                indices.contains(&index) || self.accepted.contains(&Condition::Separate(id, index));
            if is_listed && !names.contains(&parameter.name.as_str()) {
                names.push(&parameter.name);
            }
        }
        let quoted = |name: &&str| match *name {
            "" => "each unnamed parameter".into(),
            name => format!("`{name}`"),
        };
        let (name, shown) = (&function.name, Vec::from_iter(names.iter().map(quoted)));
        let text = match &shown[..] {
            [rest @ .., last] if !rest.is_empty() => format!(
                "{} and {last} of `{name}` do not overlap each other or a global",
                rest.join(", ")
            ),
            _ => format!(
                "what {} of `{name}` leads to overlaps neither itself nor a global",
                shown.concat()
            ),
        };
        let accept = format!("{}\n{}", function_table(name), list("separate", names));
        report::Condition::new(report::ConditionClass::Separate, text, accept)
    }

    /// A global's name, and a pattern for it. Local statics may share a name, and to accept a
    /// condition on one must not accept it on the others, so those go by their symbols.
    fn global(&self, id: GlobalId) -> (&'a str, String) {
        let global = &self.program.globals[id];
        let is_own = !global.name.is_empty() && self.globals_named[global.name.as_str()] == 1;
        let name = if is_own { &global.name } else { &global.symbol };
        (name, Pattern::escape(name))
    }
}

/// The header of the table for the functions of this name. `operator*` must not read as a glob.
pub fn function_table(name: &str) -> String {
    format!("[functions.{}]", key(&Pattern::escape(name)))
}

/// A name as a key of TOML.
pub fn key(name: &str) -> String {
    let is_bare = !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    if is_bare { name.into() } else { string(name) }
}

/// A string of TOML that is on one line, and so can be a key too.
fn string(text: &str) -> String {
    let escaped = |c: char| match c {
        '"' | '\\' => format!("\\{c}"),
        _ if c.is_control() => format!("\\u{:04X}", u32::from(c)),
        _ => c.into(),
    };
    format!("\"{}\"", text.chars().map(escaped).collect::<String>())
}

fn list(key: &str, names: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let names: Vec<String> = names.into_iter().map(|name| string(name.as_ref())).collect();
    format!("{key} = [{}]", names.join(", "))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn classes_keep_their_names() {
        for &class in report::ConditionClass::ALL {
            assert_eq!(format!("{:?}", program_class(class)), format!("{class:?}"));
            assert_eq!(report_class(program_class(class)), class);
        }
    }

    #[test]
    fn any_name_reads_back_and_matches_itself_alone() {
        let names =
            ["operator*", "Row::operator[]", "operator\"\"_m", "<[f32] as a::B<'_>>::f", "é\\\n"];
        for name in names {
            let text = format!("{}\n{}", function_table(name), list("separate", [name]));
            let file: toml::Table = text.parse().unwrap();
            let (pattern, table) = file["functions"].as_table().unwrap().iter().next().unwrap();
            assert_eq!(table["separate"][0].as_str(), Some(name));
            let pattern = Pattern::new(pattern).unwrap();
            assert!(pattern.matches(name) && !pattern.matches("operator+"), "{name}");
        }
    }
}
