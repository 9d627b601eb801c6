//! The steps of loading, in order.

use floatproof_environment::{Additions, Configuration, OpenProgram, close};

use crate::compile::Build;
use crate::lower::Linker;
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
    let options = &request.options;
    let mut linker = Linker::new(&build, Additions::new(options.rounding));
    let chosen = entries::entries(&build, &request.functions)?;
    let entries: Vec<_> =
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
    let mut startup =
        linker.lower_all(build.units.ids().take(build.source_count), &entries, options);
    startup.writers.retain(|id| !own_setup.contains(id));
    linker.check_conversions();
    let rivals = linker.rival_definitions();
    let (mut program, mut links, additions) = linker.finish();
    program.licence = build.licence();

    let open = OpenProgram {
        program,
        entries: entries.clone(),
        setup: [startup.constructors, own_setup].concat(),
        handlers: startup.handlers,
        additions,
    };
    let configuration = Configuration {
        assumptions: &options.assumptions,
        acceptances: &options.acceptances,
        fma: options.fma,
    };
    let closed = close(open, configuration, |units, names| build.constants(units, names))?;
    links.fusions = closed.fusions;
    for (original, &copy) in entries.iter().zip(&closed.entries).filter(|(a, b)| a != b) {
        let marks = links.marks.get(original).cloned().unwrap_or_default();
        links.marks.insert(copy, marks);
    }

    let mut project = Project {
        program: closed.program,
        entries: closed.entries,
        setup: closed.setup,
        writers: startup.writers,
        accepted: closed.accepted,
        unused_acceptances: closed.unused_acceptances,
        warnings: [build.warnings, rivals].concat(),
        unused_assumptions: closed.unused_assumptions,
        assumptions: closed.assumptions,
        listing: Listing { units: build.units, links },
        rounding: options.rounding,
    };
    project.warnings.extend(unused_macros(&project, options));
    Ok(project)
}

fn unused_macros(project: &Project, options: &Options) -> Vec<Warning> {
    let (program, mut names) =
        (&project.program, Vec::from_iter(options.symbolic_macros.iter().map(|it| &it.name)));
    if !names.is_empty() {
        let used = program.reach(project.entries.iter().chain(&project.setup).copied()).globals;
        names.retain(|&name| used.iter().all(|&id| program.globals[id].name != *name));
    }
    names.into_iter().cloned().map(Warning::UnusedMacro).collect()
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
