//! The steps of loading, in order.

use crate::compile::Build;
use crate::lower::Linker;
use crate::{Error, Listing, Options, Project, Request, entries};

/// Compiles, links and lowers what a request names.
pub fn load(request: &Request) -> Result<Project, Error> {
    match link(Build::new(request, false)?, request) {
        // Compilers leave out static functions that nothing calls.
        Err(error @ Error::NoSuchFunction { .. }) => {
            link(Build::new(request, true).map_err(|_| error)?, request)
        }
        result => result,
    }
}

fn link(build: Build, request: &Request) -> Result<Project, Error> {
    let mut linker = Linker::new(&build.units, &request.options);
    let chosen = entries::entries(&build, &request.functions)?;
    let entries = chosen.iter().map(|entry| linker.function(entry.unit, entry.item)).collect();
    let mut own_setup = Vec::new();
    for name in &request.setup {
        let found = entries::setup(&build, name)?;
        let id = linker.function(found.unit, found.item);
        if !linker.program.functions[id].parameters.is_empty() {
            return Err(Error::SetupHasParameters(name.clone()));
        }
        own_setup.push(id);
    }
    build.units.ids().take(build.source_count).for_each(|unit| linker.keep_visible_globals(unit));
    let mut setup = linker.lower_all();
    setup.extend(own_setup);
    let Linker { program, links, assumptions, .. } = linker;
    Ok(Project {
        program,
        entries,
        setup,
        warnings: build.warnings,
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
