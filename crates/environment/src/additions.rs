//! What the models add to a program while the front end lowers it.

use std::collections::{BTreeMap, BTreeSet};

use floatproof_float::Rounding;
use floatproof_program::{
    Aliasing, Body, Constant, Definition, Function, FunctionId, Global, GlobalId, GlobalRole,
    Program, Type, UnitId,
};
use rustc_hash::FxHashMap;

/// A function to call at exit, and its argument if it gets one.
pub(crate) type Deferred = (FunctionId, Option<Constant>);

/// A variable that a model needs, and that no unit holds. It is static, and starts as zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Hidden {
    Errno,
    /// Whether the rounding mode or flushing has been changed.
    ModeChanged,
    /// The function that was last registered, to be called later.
    Handler,
}

const UNKNOWN_FUNCTION: &str = "(unknown function)";

/// Adds a function that stands for all that outside code may put into a pointer.
pub fn add_unknown_function(
    program: &mut Program,
    unit: UnitId,
    parameters: Vec<Type>,
    results: Vec<Type>,
) -> FunctionId {
    let (definition, added) = (Definition::Unknown, added_function(UNKNOWN_FUNCTION, unit));
    program.functions.push(Function { definition, parameters, results, ..added })
}

/// The variables, functions and assumptions that the models have added to one program.
#[derive(Debug, Default)]
pub struct Additions {
    /// The mode that each entry starts with.
    pub(crate) rounding: Rounding,
    /// What the models in use take for granted, in words for a report.
    pub(crate) assumptions: BTreeSet<&'static str>,
    /// The functions that themselves may change the rounding mode or flushing.
    pub(crate) mode_setters: BTreeSet<FunctionId>,
    /// The calls that are put off until the program ends, each after the function that registers it.
    pub(crate) at_exit: Vec<(FunctionId, Deferred)>,
    /// The same for the handlers of signals.
    pub(crate) signal_handlers: BTreeSet<(FunctionId, FunctionId)>,
    /// The stubs that are declared `pure` or `const`.
    pub pure_stubs: BTreeSet<FunctionId>,
    /// Those that may throw an exception.
    pub throwing_stubs: BTreeSet<FunctionId>,
    /// The unknown functions that may fill a buffer with bytes, each with the index of that
    /// parameter. Its length follows it.
    pub byte_buffers: BTreeSet<(FunctionId, usize)>,
    /// The variables of which each thread has its own.
    pub thread_locals: BTreeSet<GlobalId>,
    pub(crate) throwing_copies: BTreeMap<FunctionId, FunctionId>,
    pub(crate) other_threads: Option<FunctionId>,
    /// The bodies that stand in for library functions, each with that function's name.
    pub stand_ins: BTreeSet<FunctionId>,
    hidden: FxHashMap<Hidden, GlobalId>,
    unknown_functions: FxHashMap<(Vec<Type>, Vec<Type>), FunctionId>,
}

impl Additions {
    /// None yet, for a program whose entries start in this mode.
    pub fn new(rounding: Rounding) -> Self {
        Self { rounding, ..Self::default() }
    }

    /// Notes that the address of a weak symbol without a definition is taken to be valid.
    pub fn note_missing_weak_symbol(&mut self) {
        self.assumptions.insert("a weak symbol whose address is stored or passed on is defined");
    }

    /// Notes a function that the loader calls when the program ends.
    pub fn note_destructor(&mut self, id: FunctionId) {
        self.at_exit.push((id, (id, None)));
    }

    /// Whether the library may write at this address at any time, so that a read of it is volatile.
    pub fn is_volatile(&self, address: Constant) -> bool {
        self.hidden.get(&Hidden::Errno).is_some_and(|&id| address == Constant::Global(id, 0))
    }

    /// What a call with these types runs if its pointer holds no function of the program.
    pub fn unknown_function(
        &mut self,
        program: &mut Program,
        unit: UnitId,
        parameters: Vec<Type>,
        results: Vec<Type>,
    ) -> FunctionId {
        let entry = self.unknown_functions.entry((parameters, results));
        *entry.or_insert_with_key(|(parameters, results)| {
            add_unknown_function(program, unit, parameters.clone(), results.clone())
        })
    }

    pub(crate) fn variable(&mut self, program: &mut Program, variable: Hidden) -> GlobalId {
        let (name, bytes) = match variable {
            Hidden::Errno => ("errno", 4),
            Hidden::Handler => ("(registered function)", program.target.pointer_bytes),
            Hidden::ModeChanged => ("(environment changed)", 1),
        };
        *self.hidden.entry(variable).or_insert_with(|| {
            let ty = if variable == Hidden::Handler { Type::Pointer } else { Type::Int(8 * bytes) };
            let source_type = Some(program.plain_type(ty));
            program.globals.push(Global {
                name: name.to_owned(),
                symbol: name.to_owned(),
                unit: None,
                role: GlobalRole::Evolving,
                size: Some(bytes.into()),
                external: false,
                constant: false,
                initial: Some(Vec::new()),
                source_type,
                position: None,
            })
        })
    }
}

/// A static function that no source holds. It has no parameters, results or body yet.
pub(crate) fn added_function(name: &str, unit: UnitId) -> Function {
    Function {
        name: name.to_owned(),
        symbol: name.to_owned(),
        definition: Definition::Source,
        unit,
        aliasing: Aliasing::default(),
        external: false,
        position: None,
        parameters: Vec::new(),
        results: Vec::new(),
        source_parameters: Vec::new(),
        source_result: None,
        body: Body::default(),
    }
}
