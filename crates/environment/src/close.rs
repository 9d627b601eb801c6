//! From what the front end has lowered to a closed program.

use std::collections::{BTreeMap, BTreeSet};

use floatproof_program::{Condition, FunctionId, Program, UnitId};

use crate::assume::Assumptions;
use crate::{
    Additions, Configuration, Constants, Contractions, Error, Fusions, UnusedAssumption,
    conditions, fusion, library, mode_changes, registered, roles, stubs, well_formed,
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
    /// tests the user's assumptions.
    pub entries: Vec<FunctionId>,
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
        writers,
    } = open;
    handlers.extend(registered::handlers(&mut program, &mut additions));
    roles::add_vector_table(&mut program, &handlers);
    stubs::generate_bodies(&mut program, &additions.pure_stubs);
    mode_changes::propagate(&mut program, &mut additions, &setup, &entries);

    well_formed::test_inputs(&mut program, &entries);

    let unused_assumptions = Assumptions::parse(configuration.assumptions)?
        .also_on(&additions.stand_ins)
        .with_contracts(configuration.contract_sites)
        .apply(&mut program, &setup, &mut entries, &constants)?;
    let contracts = library::contracts(&program);
    Assumptions::parse(&contracts)?.apply(&mut program, &setup, &mut entries, &constants)?;

    let fusions = fusion::allow(&mut program, &contractions);
    let (accepted, unused_acceptances) = conditions::accept(&program, configuration.acceptances)?;
    roles::let_writers_go_on(&mut program, &writers, entries.iter().chain(&setup).chain(&handlers));
    roles::assign_roles(&mut program, &setup, &accepted);
    stubs::confine(&mut program, &accepted);
    let assumptions = additions.assumptions.into_iter().map(str::to_owned).collect();
    Ok(ClosedProgram {
        program,
        entries,
        setup,
        accepted,
        unused_acceptances,
        fusions,
        assumptions,
        unused_assumptions,
    })
}
