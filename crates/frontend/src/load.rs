//! The steps of loading, in order.

use crate::compile::Build;
use crate::lower::{Assumptions, Linker, library_contracts};
use crate::{Error, Listing, Options, Project, Request, Warning, entries};

/// Compiles, links and lowers what a request names.
pub fn load(request: &Request) -> Result<Project, Error> {
    match link(Build::new(request, false)?, request) {
        // Compilers leave out static functions that nothing calls.
        Err(error @ Error::NoSuchFunction { .. }) => match Build::new(request, true) {
            Ok(build) => link(build, request),
            Err(cut @ (Error::Stopped | Error::OutOfTime(_))) => Err(cut),
            Err(_) => Err(error),
        },
        result => result,
    }
}

fn link(build: Build, request: &Request) -> Result<Project, Error> {
    let promised = Assumptions::parse(&request.options.assumptions)?;
    let mut linker = Linker::new(&build, &request.options);
    let chosen = entries::entries(&build, &request.functions)?;
    let mut entries: Vec<_> =
        chosen.iter().map(|entry| linker.function(entry.unit, entry.item)).collect();
    let mut own_setup = Vec::new();
    for name in &request.setup {
        let found = entries::setup(&build, name)?;
        let id = linker.function(found.unit, found.item);
        if !linker.program.functions[id].parameters.is_empty() {
            return Err(Error::SetupHasParameters(name.clone()));
        }
        own_setup.push(id);
    }
    let mut setup = linker.lower_all(build.units.ids().take(build.source_count));
    setup.extend(own_setup);
    linker.follow_environment_changes(&setup, &entries);
    let unused_assumptions = promised.apply(&mut linker, &build, &setup, &mut entries)?;
    let contracts = library_contracts(&linker.program);
    Assumptions::parse(&contracts)?.apply(&mut linker, &build, &setup, &mut entries)?;
    if request.options.fma {
        linker.allow_fusion();
    }
    let omissions = linker.omissions(&entries);
    let Linker { program, links, assumptions, .. } = linker;
    let mut warnings = build.warnings;
    warnings.extend(omissions);
    if !request.options.symbolic_macros.is_empty() {
        let used = program.reach(entries.iter().chain(&setup).copied()).globals;
        let names = request.options.symbolic_macros.iter().map(|it| &it.name);
        let unused = names.filter(|&name| used.iter().all(|&id| program.globals[id].name != *name));
        warnings.extend(unused.cloned().map(Warning::UnusedMacro));
    }
    Ok(Project {
        program,
        entries,
        setup,
        warnings,
        unused_assumptions,
        assumptions: assumptions.into_iter().map(str::to_owned).collect(),
        listing: Listing { units: build.units, links },
        rounding: request.options.rounding,
    })
}

/// Loads C text, for tests. Panics if it does not compile.
pub fn from_c(text: &str) -> Project {
    from_c_with(text, Options::default())
}

/// Loads C text with options, for tests. Panics if it does not compile.
pub fn from_c_with(text: &str, options: Options) -> Project {
    let folder = tempfile::tempdir().expect("a temporary folder");
    let path = folder.path().join("test.c");
    std::fs::write(&path, text).expect("a temporary file");
    let flags = vec!["-D_GNU_SOURCE".to_owned()];
    load(&Request { sources: vec![path], flags, options, ..Request::default() })
        .unwrap_or_else(|error| panic!("{error}"))
}
