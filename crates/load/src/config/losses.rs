//! Losses of accuracy that the user accepts, by the same rules and comments as exceptions.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::hash::{Hash, Hasher};

use floatproof_program::{FileId, Position, Program};
use floatproof_report::Sources;

use super::comments::{Comments, comments_of};
use super::file::Config;
use crate::places::name_from_here;

/// The suppressions that apply to `unstable`.
pub struct AcceptedLosses {
    config: Config,
    comments: HashMap<FileId, Comments>,
}

impl AcceptedLosses {
    pub(crate) fn new(config: Config, program: &Program) -> anyhow::Result<Self> {
        let (sources, mut comments) = (Sources::default(), HashMap::new());
        let of_functions = program.functions.iter().filter_map(|it| it.position);
        for Position { file, .. } in of_functions.chain(program.sites.iter().map(|it| it.position))
        {
            if let Entry::Vacant(slot) = comments.entry(file) {
                slot.insert(comments_of(&sources, &name_from_here(&program.files[file]))?);
            }
        }
        Ok(Self { config, comments })
    }

    /// The user's reason for accepting a loss at a position in a function. `id` is that of the result.
    pub fn reason(
        &self,
        program: &Program,
        position: Position,
        function: &str,
        id: Option<&str>,
    ) -> Option<&str> {
        let comments = self.comments.get(&position.file).and_then(|it| it.get(&position.line));
        let commented = comments.into_iter().flatten().find(|it| it.0.unstable).map(|it| &it.1);
        let mut rules = self.config.content.suppress.iter().map(|it| it.get_ref());
        let configured = rules.find(|rule| {
            rule.kinds.is_none_or(|it| it.unstable)
                && rule.id.as_deref().is_none_or(|it| Some(it) == id)
                && rule.place_test(program, &self.config)(position, function)
        });
        commented.or(configured.map(|it| &it.reason)).map(String::as_str)
    }
}

impl Hash for AcceptedLosses {
    /// The comments are part of the sources.
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        for rule in self.config.content.suppress.iter().map(|it| it.get_ref()) {
            (&rule.id, &rule.file, &rule.function, rule.line, &rule.reason).hash(hasher);
            rule.kinds.map(|it| it.unstable).hash(hasher);
        }
    }
}
