//! Linking the functions that callers use: the entries, setup, and the constructors and methods
//! that go with them.

use std::collections::BTreeSet;

use floatproof_environment::{NamedObject, Scope, SetupCall, called_functions};
use floatproof_program::{FunctionId, GlobalId, Shape};

use crate::compile::Build;
use crate::entries::{self, Functions};
use crate::lower::Linker;
use crate::related::{Insiders, related};
use crate::visibility::{Defined, Visibility};
use crate::{Error, Request};

pub(crate) struct Roots<'r> {
    pub entries: Vec<FunctionId>,
    setup: Vec<Setup<'r>>,
}

struct Setup<'r> {
    call: SetupCall<'r>,
    function: FunctionId,
    variables: Vec<(&'r str, GlobalId)>,
}

impl<'r> Roots<'r> {
    /// Makes them reachable, and notes in the linker's interface how they belong together.
    pub fn link<'u>(
        linker: &mut Linker<'u>,
        build: &'u Build,
        request: &'r Request,
    ) -> Result<Self, Error> {
        let functions = Functions::new(build);
        let chosen = entries::entries(&functions, &request.functions)?;
        let mut entries = Vec::from_iter(chosen.iter().map(|it| linker.function(it.unit, it.item)));
        let mut indices = Vec::from_iter(chosen.iter().map(|it| it.index));
        for name in called_functions(&request.options.assumptions) {
            if let Ok(found) = entries::setup(&functions, name) {
                linker.function(found.unit, found.item);
            }
        }
        let mut setup = Vec::new();
        for call in request.setup.iter().map(|text| SetupCall::parse(text)) {
            let found = entries::setup(&functions, call.name)?;
            let function = linker.function(found.unit, found.item);
            let variables = call
                .variables()
                .filter_map(|it| Some((it, linker.variable_named(found.unit, it)?)));
            setup.push(Setup { call, function, variables: variables.collect() });
        }
        let all = &functions.visibilities.functions;
        // What the user names is an entry like any other.
        let is_restricted = |at: usize| functions.each[at] == Visibility::Restricted;
        let restricted = indices
            .iter()
            .zip(&entries)
            .filter(|it| is_restricted(*it.0) && request.functions.is_empty());
        linker.program.callers.restricted.extend(restricted.map(|it| *it.1));
        // Tests for coverage are written in terms of plain inputs.
        indices.retain(|_| !request.options.probes);
        let related = related(build, &functions.visibilities, &functions.each, &indices);
        let mut seen = BTreeSet::from_iter(entries.iter().copied());
        for at in related.functions {
            let Defined { unit, item, .. } = all[at];
            if let Some(id) = linker.chosen_function(unit, item).filter(|&id| seen.insert(id)) {
                linker.interface.related.push(id);
                linker.program.callers.restricted.extend(is_restricted(at).then_some(id));
            }
        }
        for (identity, insiders) in related.sealed {
            let scope = match insiders {
                Insiders::Class(name) => Some(Scope::Class(name)),
                Insiders::File(home) => home
                    .debug
                    .and_then(|it| linker.position(home.unit, it))
                    .map(|it| Scope::File(it.file)),
            };
            linker.interface.sealed.extend(scope.map(|it| (identity, it)));
        }
        let runs_first = |id: &FunctionId| {
            setup.iter().any(|it| it.function == *id && !it.is_constructor(linker))
        };
        if !entries.iter().all(runs_first) {
            entries.retain(|id| !runs_first(id));
        }
        Ok(Self { entries, setup })
    }

    /// The functions that run once, first. They must have been lowered. One that is named without
    /// the object that it takes becomes the constructor of its type.
    pub fn setup(
        &self,
        linker: &mut Linker<'_>,
        objects: &mut Vec<NamedObject>,
    ) -> Result<Vec<FunctionId>, Error> {
        let mut found = Vec::new();
        for setup @ Setup { call, function, variables } in &self.setup {
            if setup.is_constructor(linker) {
                let ty = self.constructed(linker, *function);
                let ty = ty.ok_or_else(|| Error::SetupHasParameters(call.name.to_owned()))?;
                let constructors = Some(vec![glob::Pattern::escape(call.name)]);
                objects.push(NamedObject {
                    ty: glob::Pattern::escape(&ty),
                    constructors,
                    methods: None,
                });
            } else if call.has_arguments() {
                let global = |name: &str| variables.iter().find(|it| it.0 == name).map(|it| it.1);
                found.push(call.add_driver(&mut linker.program, *function, global)?);
            } else {
                found.push(*function);
            }
        }
        Ok(found)
    }

    /// Whether a function is one that setup calls.
    pub fn runs_first(&self, id: FunctionId) -> bool {
        self.setup.iter().any(|it| it.function == id)
    }

    /// The name of a struct that a function and some other entry both take a pointer to.
    fn constructed(&self, linker: &Linker<'_>, function: FunctionId) -> Option<String> {
        let program = &linker.program;
        let structs = |id: FunctionId| {
            let parameters = program.functions[id].source_parameters.iter();
            let targets =
                parameters.filter_map(|it| program.source_types[it.source_type].pointee());
            targets.filter(|&it| matches!(program.source_types[it].shape, Shape::Struct(_)))
        };
        let identity = |ty| linker.interface.records.get(&ty).map(|it| &it.identity);
        let taken = Vec::from_iter(
            self.entries
                .iter()
                .filter(|&&it| it != function)
                .flat_map(|&it| structs(it))
                .map(identity),
        );
        let own = structs(function).find(|&it| taken.contains(&identity(it)))?;
        Some(program.source_types[own].name.trim_start_matches("struct ").to_owned())
    }
}

impl Setup<'_> {
    fn is_constructor(&self, linker: &Linker<'_>) -> bool {
        !self.call.has_arguments() && !linker.program.functions[self.function].parameters.is_empty()
    }
}
