//! How a native run keeps in step with the program.

use floatproof_program::{FunctionId, GlobalId, ProbeId, SiteId, Stop};

/// What a native run must do at a statement, to agree with the program.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Mark {
    /// Watch it as this site. A statement with several sites has a mark for each, in order.
    Site(SiteId),
    /// Do not run it; it passes this probe, with its second argument as the truth value.
    Probe(ProbeId),
    /// It is a power, and the site before this mark multiplies the two values with these numbers.
    /// The base is number 0, and each product gets the next.
    Factors(usize, usize),
    /// It calls this copy of a library function.
    Copy(FunctionId),
    /// It calls this stub.
    Stub(FunctionId),
    /// It calls a function that the program models, and that is safe to run.
    Library,
    /// Do not run it; its result is the next nondeterministic value, with these bits kept.
    Nondet(u64),
    /// Do not run it; its result is this integer, if it has one.
    Skip(u64),
    /// It calls `lgamma`; afterwards, copy the library's `signgam` to this global.
    SignOfGamma(GlobalId),
    /// It reads volatile memory.
    Volatile,
    /// It sets the rounding mode; any other argument than this is not modelled.
    SetRounding(u64),
    /// Before it, the next nondeterministic value decides whether an exception is caught, which is not modelled.
    MayCatch,
    /// The run ends here.
    Stop(Stop),
    /// It is not modelled, so the run cannot go on.
    Unsupported,
}
