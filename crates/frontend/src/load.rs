//! The steps of loading, in order.

use floatproof_environment::{
    Additions, Configuration, Contractions, OpenProgram, called_functions, close,
};
use floatproof_program::Condition;

use crate::compile::{Build, instance_assumption};
use crate::error::listed;
use crate::lower::Linker;
use crate::roots::Roots;
use crate::{Error, Listing, Options, Project, Request, Warning};

/// Compiles, links and lowers what a request names.
pub fn load(request: &Request) -> Result<Project, Error> {
    let (project, is_complete) = load_once(request, true)?;
    if is_complete { Ok(project) } else { Ok(load_once(request, false)?.0) }
}

/// Also tells whether all the code that the program turned out to need was compiled.
fn load_once(request: &Request, is_lazy: bool) -> Result<(Project, bool), Error> {
    let link = |build: Build, request| {
        let (needed, project) = (build.needed.clone(), link(build, request)?);
        let is_complete = needed.covers(&project.program, &project.listing.units);
        Ok((project, is_complete))
    };
    match link(Build::new(request, false, is_lazy)?, request) {
        // Compilers leave out static functions that nothing calls.
        Err(error) if may_lack_static(&error, request) => {
            match Build::new(request, true, is_lazy) {
                Ok(build) => link(build, request),
                Err(cut @ (Error::Stopped | Error::OutOfTime(_))) => Err(cut),
                Err(_) => Err(error),
            }
        }
        result => result,
    }
}

fn may_lack_static(error: &Error, request: &Request) -> bool {
    matches!(error, Error::NoSuchFunction { .. })
        || matches!(error, Error::Environment(_))
            && !called_functions(&request.options.assumptions).is_empty()
}

fn link(build: Build, request: &Request) -> Result<Project, Error> {
    let options = &request.options;
    let mut linker = Linker::new(&build, Additions::new(options.rounding));
    let roots = Roots::link(&mut linker, &build, request)?;
    let mut startup = linker.lower_all(&build, &roots.entries, options);
    let mut objects = options.objects.clone();
    let own_setup = roots.setup(&mut linker, &mut objects)?;
    startup.writers.retain(|id| !roots.runs_first(*id));
    let interface = std::mem::take(&mut linker.interface);
    linker.check_conversions();
    let rivals = linker.rival_definitions();
    let (mut program, mut links, additions) = linker.finish();
    program.licence = build.licence();

    let contractions = if options.fma { Contractions::everywhere() } else { build.contractions() };
    let may_fuse = contractions.may_fuse();
    let open = OpenProgram {
        program,
        entries: roots.entries,
        setup: [&startup.constructors[..], &own_setup].concat(),
        handlers: startup.handlers,
        writers: startup.writers,
        interface,
        additions,
        contractions,
    };
    let configuration = Configuration {
        contract_sites: options.contract_sites,
        assumptions: &options.assumptions,
        acceptances: &options.acceptances,
        objects: &objects,
        pure_stubs: &options.pure_stubs,
        drives_objects: !options.probes,
    };
    let closed = close(open, configuration, |units, names| build.constants(units, names))?;
    links.fusions = closed.fusions;
    for &(copy, original) in &closed.copies {
        let marks = links.marks.get(&original).cloned().unwrap_or_default();
        links.marks.insert(copy, marks);
    }

    let is_conditional = !closed.accepted.contains(&Condition::Strict);
    let causes = build.unsafe_math().into_iter().filter(|_| is_conditional);
    let unsafe_math = causes.map(|cause| Warning::UnsafeMath(cause.to_owned())).collect();
    let assembly: Vec<String> = build.assembly.iter().map(|it| it.display().to_string()).collect();
    let unread = (!assembly.is_empty())
        .then(|| format!("the functions in assembly language have no body: {}", listed(&assembly)));

    let generic = build.units.iter().find_map(|unit| instance_assumption(&unit.module));
    let unread = unread.into_iter().chain(generic.map(Into::into));

    // Who names the entries asks for those alone, but a whole program includes its start.
    let is_checked = |_: &_| request.functions.is_empty() || closed.is_whole;
    let constructors = startup.own_constructors.into_iter().filter(is_checked);
    let mut project = Project {
        checked_setup: constructors.chain(own_setup.iter().copied()).collect(),
        may_fuse,
        program: closed.program,
        entries: closed.entries,
        setup: closed.setup,
        own_setup,
        is_whole: closed.is_whole,
        writers: closed.writers,
        accepted: closed.accepted,
        unused_acceptances: closed.unused_acceptances,
        warnings: [build.warnings, rivals, unsafe_math].concat(),
        unused_assumptions: closed.unused_assumptions,
        assumptions: closed.assumptions.into_iter().chain(unread).collect(),
        listing: Listing { units: build.units, links },
        rounding: options.rounding,
    };
    project.warnings.extend(
        project
            .program
            .callers
            .setup
            .endless
            .map(|id| Warning::EndlessSetup(project.program.functions[id].name.clone())),
    );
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
