//! Which functions and globals a function can reach.

use std::collections::BTreeSet;

use crate::{Callee, Constant, FunctionId, GlobalId, Op, Program, SiteId};

/// The part of a program that some functions can reach.
#[derive(Clone, Debug, Default)]
pub struct Reach {
    /// Functions that are called or whose address is taken, the roots included.
    pub functions: BTreeSet<FunctionId>,
    /// Those whose address is taken, by code or by the initial value of a global.
    pub address_taken: BTreeSet<FunctionId>,
    /// Globals whose address is taken.
    pub globals: BTreeSet<GlobalId>,
}

impl Reach {
    /// The sites of the reached functions.
    pub fn sites(&self, program: &Program) -> BTreeSet<SiteId> {
        self.functions.iter().flat_map(|&id| program.functions[id].body.sites()).collect()
    }
}

impl Program {
    /// The functions whose address is in any body, or in the initial value of any global.
    pub fn addresses_taken(&self) -> BTreeSet<FunctionId> {
        let values = self.functions.iter().flat_map(|function| function.body.values.iter());
        let initial = self.globals.iter().flat_map(|global| global.initial.iter().flatten());
        let constants = values.filter_map(|it| it.constant).chain(initial.map(|it| it.1));
        constants
            .filter_map(|it| if let Constant::Function(id) = it { Some(id) } else { None })
            .collect()
    }

    /// Everything that `roots` refer to, directly or not.
    pub fn reach(&self, roots: impl IntoIterator<Item = FunctionId>) -> Reach {
        let mut reach = Reach::default();
        let mut functions: Vec<FunctionId> = roots.into_iter().collect();
        let mut constants: Vec<Constant> = Vec::new();
        loop {
            if let Some(constant) = constants.pop() {
                match constant {
                    Constant::Function(id) if reach.address_taken.insert(id) => functions.push(id),
                    Constant::Global(id, _) if reach.globals.insert(id) => {
                        let initial = self.globals[id].initial.iter().flatten();
                        constants.extend(initial.map(|&(_, constant)| constant));
                    }
                    _ => {}
                }
                continue;
            }
            let Some(id) = functions.pop() else { return reach };
            if reach.functions.insert(id) {
                let body = &self.functions[id].body;
                constants.extend(body.values.iter().filter_map(|value| value.constant));
                functions.extend(body.instructions().filter_map(|step| match step.op {
                    Op::Call(
                        Callee::Direct(callee) | Callee::Indirect { unknown: callee, .. },
                        _,
                    ) => Some(callee),
                    _ => None,
                }));
            }
        }
    }
}
