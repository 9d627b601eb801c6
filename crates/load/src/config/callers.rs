//! What the configuration says of objects, and of stubs that are pure.

use floatproof_environment::{NamedObject, most_similar};
use floatproof_program::{Program, Shape};
use toml::Value;

use super::file::Config;
use super::names::{NamePattern, Unmatched};

/// The key of a stub's table that says it writes nothing.
pub(super) const PURE: &str = "pure";

impl Config {
    pub(crate) fn objects(&self) -> Vec<NamedObject> {
        let each = self.content.objects.iter().map(|(name, table)| NamedObject {
            ty: name.get_ref().trim_start_matches("struct ").to_owned(),
            constructors: table.constructors.clone(),
            methods: table.methods.clone(),
        });
        each.collect()
    }

    pub(crate) fn pure_stubs(&self) -> Vec<String> {
        let stubs = self.content.stubs.iter();
        let pure = stubs.filter(|(_, table)| table.get(PURE) == Some(&Value::Boolean(true)));
        pure.map(|(name, _)| name.get_ref().clone()).collect()
    }

    /// Reports the types and the pure stubs that the code lacks.
    pub(crate) fn check_callers(
        &self,
        program: &Program,
        unmatched: &mut Unmatched<'_>,
    ) -> anyhow::Result<()> {
        let structs = program.source_types.iter().filter(|it| matches!(it.shape, Shape::Struct(_)));
        let structs = Vec::from_iter(structs.map(|it| it.name.trim_start_matches("struct ")));
        let stubs = Vec::from_iter(
            program.functions.iter().filter(|it| it.is_stub()).map(|it| it.name.as_str()),
        );
        let types = self.content.objects.keys().map(|name| (name, &structs, "struct or class"));
        let pure = self.content.stubs.iter().filter(|it| it.1.contains_key(PURE));
        for (key, known, noun) in
            types.chain(pure.map(|it| (it.0, &stubs, "function without a body")))
        {
            let name = key.get_ref().trim_start_matches("struct ");
            if !known.iter().any(|it| NamePattern::new(name).matches(it)) {
                let similar = most_similar(name, known.iter().copied());
                unmatched.note(key.span(), &format!("no {noun} is called `{name}`"), similar)?;
            }
        }
        Ok(())
    }
}
