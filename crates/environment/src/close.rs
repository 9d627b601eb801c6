//! From what the front end has lowered to a closed program.

use std::collections::{BTreeMap, BTreeSet};

use floatproof_program::{Condition, FunctionId, Program, UnitId};

use crate::assume::Assumptions;
use crate::{
    Additions, Configuration, Constants, Contractions, Error, Fusions, Interface, UnusedAssumption,
    conditions, fusion, library, mode_changes, objects, registered, roles, setup, stubs, threads,
    throws, well_formed,
};

/// A program whose stubs have no body yet.
#[derive(Debug)]
pub struct OpenProgram {
    /// Everything that the entries and the setup functions can reach.
    pub program: Program,
    /// The functions that callers may call.
    pub entries: Vec<FunctionId>,
    /// What runs once, first.
    pub setup: Vec<FunctionId>,
    /// The functions that the hardware or the loader may call at any time.
    pub handlers: Vec<FunctionId>,
    /// Other functions that callers may call, and that may write what the entries read.
    pub writers: Vec<FunctionId>,
    /// What is known of the types that the entries take.
    pub interface: Interface,
    /// What the models of the library have added.
    pub additions: Additions,
    /// How the build's compilers may fuse.
    pub contractions: Contractions,
}

/// A program that holds the code of its surroundings too.
#[derive(Debug)]
pub struct ClosedProgram {
    /// Every function has a body, and every global its role.
    pub program: Program,
    /// The entries, in their order. One that other code calls too may have become a copy, which
    /// tests the user's assumptions. Drivers follow them, and may take their place.
    pub entries: Vec<FunctionId>,
    /// The entries that have become copies, each with its original.
    pub copies: Vec<(FunctionId, FunctionId)>,
    /// Other functions that callers may call, and that may write what the entries read.
    pub writers: Vec<FunctionId>,
    /// Whether it is a whole program, which is only ever called at its start.
    pub is_whole: bool,
    /// What runs once, first.
    pub setup: Vec<FunctionId>,
    /// The conditions that the user accepts.
    pub accepted: BTreeSet<Condition>,
    /// The indices of the acceptances that name nothing in this program.
    pub unused_acceptances: Vec<usize>,
    /// The ways to fuse each sum.
    pub fusions: Fusions,
    /// What the models that this program uses take for granted, in words for a report.
    pub assumptions: Vec<String>,
    /// The user's assumptions that have no meaning anywhere in this program.
    pub unused_assumptions: Vec<UnusedAssumption>,
}

/// Closes a program. `constants` gives the values of macros and enumerators in some units.
pub fn close(
    open: OpenProgram,
    configuration: Configuration<'_>,
    constants: impl Fn(BTreeSet<UnitId>, &BTreeSet<&str>) -> BTreeMap<UnitId, Constants>,
) -> Result<ClosedProgram, Error> {
    let OpenProgram {
        mut program,
        mut entries,
        setup,
        mut handlers,
        mut additions,
        contractions,
        mut writers,
        interface,
    } = open;
    let (originals, is_whole) = (entries.clone(), roles::is_whole(&program, &entries));
    additions.pure_stubs.extend(stubs::named(&program, configuration.pure_stubs)?);
    handlers.extend(registered::handlers(&mut program, &mut additions));
    if !is_whole || additions.other_threads.is_some() {
        handlers.extend(threads::start_of_thread(&mut program, &additions));
    }
    roles::add_vector_table(&mut program, &handlers);
    stubs::generate_bodies(&mut program, &additions);
    mode_changes::propagate(&mut program, &mut additions, &setup, &entries);

    well_formed::test_inputs(&mut program, &entries);

    let assumptions = Assumptions::parse(configuration.assumptions)?;
    program.callers.input_globals = assumptions.globals(&program);
    let unused_assumptions = assumptions
        .also_on(&additions.stand_ins)
        .with_contracts(configuration.contract_sites)
        .apply(&mut program, &setup, &mut entries, &constants)?;
    let contracts = library::contracts(&program);
    Assumptions::parse(&contracts)?.apply(&mut program, &setup, &mut entries, &constants)?;

    let fusions = fusion::allow(&mut program, &contractions);
    let copies = Vec::from_iter(entries.iter().copied().zip(originals).filter(|(a, b)| a != b));
    if configuration.drives_objects {
        objects::drive(
            &mut program,
            &interface,
            configuration.objects,
            &copies,
            (&mut entries, &mut writers),
        )?;
    }
    throws::write_copies(&mut program, &mut additions);
    let (accepted, unused_acceptances) = conditions::accept(&program, configuration.acceptances)?;
    let covered = program.callers.covered(&accepted);
    entries.retain(|id| !covered.contains(id));
    program.callers.setup = setup::find_answers(&program, &setup);
    roles::let_writers_go_on(&mut program, &writers, entries.iter().chain(&setup).chain(&handlers));
    roles::assign_roles(&mut program, &setup, &accepted);
    if is_whole {
        roles::start_from_initial_values(&mut program);
    } else {
        roles::open_unwritten_globals(&mut program);
    }
    stubs::confine(&mut program, &accepted);
    let assumptions = additions.assumptions.into_iter().map(str::to_owned).collect();
    Ok(ClosedProgram {
        program,
        entries,
        copies,
        writers,
        is_whole,
        setup,
        accepted,
        unused_acceptances,
        fusions,
        assumptions,
        unused_assumptions,
    })
}
