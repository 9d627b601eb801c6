//! Which overrides a virtual call can reach.
//!
//! Clang marks each table of virtual functions with the classes that it serves, and each virtual
//! call with the class of its object. That is what its own devirtualisation goes by.

use floatproof_program::{Constant, FunctionId, GlobalId, Program, UnitId};
use rustc_hash::FxHashMap;

use crate::llvm::{BasicBlock, Item, Module, NodeId, Operation, Statement, Term};

/// What asks clang for the marks.
pub(crate) const CLANG_FLAGS: [&str; 4] =
    ["-Xclang", "-fwhole-program-vtables", "-Xclang", "-flto-unit"];

/// A class: its mangled name, or the unit and the node of one that no other unit can name.
type Class<'u> = (Option<UnitId>, &'u str);

/// A virtual function: its class, and its index in that class's table.
pub(super) type Method<'u> = (Class<'u>, i128);

#[derive(Default)]
pub(super) struct Hierarchy<'u> {
    /// The places where the objects of each class may find their virtual functions.
    tables: FxHashMap<Class<'u>, Vec<(GlobalId, i128)>>,
    /// For the calls of each method, the unknown functions that stand for overrides elsewhere.
    pub calls: FxHashMap<Method<'u>, Vec<FunctionId>>,
}

fn class(unit: UnitId, name: &str) -> Class<'_> {
    ((!name.starts_with("!\"")).then_some(unit), name)
}

/// Whether a statement is the mark of a virtual call.
pub(super) fn is_mark(statement: &Statement<'_>) -> bool {
    ["@llvm.public.type.test(", "@llvm.type.test("].iter().any(|it| statement.text.contains(it))
}

/// The locals of a function that hold a virtual function.
pub(super) fn methods<'u>(
    unit: UnitId,
    blocks: &[BasicBlock<'u>],
) -> FxHashMap<&'u str, Method<'u>> {
    let method = |statements: &[Statement<'u>]| {
        let [mark, _assumption, slot, load] = statements else { return None };
        let name = is_mark(mark).then_some(mark.text)?.split_once("metadata ")?.1;
        let (Operation::Address(_, table, indices), Operation::Load(.., address, _)) =
            (&slot.operation, &load.operation)
        else {
            return None;
        };
        let (Term::Local(table), Term::Int(index), Term::Local(address)) =
            (&table.term, &indices.first()?.term, &address.term)
        else {
            return None;
        };
        (mark.locals().any(|it| it == *table) && slot.result == Some(address)).then_some(())?;
        Some((load.result?, (class(unit, name.split_once(')')?.0), *index)))
    };
    blocks.iter().flat_map(|block| block.statements.windows(4)).filter_map(method).collect()
}

impl<'u> Hierarchy<'u> {
    /// Notes the marks of a variable, if it is a table.
    pub fn add_table(&mut self, id: GlobalId, unit: UnitId, module: &'u Module, item: &Item) {
        let mark = |number: &str| {
            let number = number.split(',').next()?.trim().parse().ok()?;
            let fields = module.node_text(NodeId(number))?.trim().strip_prefix("!{i64 ")?;
            let (offset, name) = fields.strip_suffix('}')?.split_once(", ")?;
            Some((class(unit, name), offset.parse().ok()?))
        };
        for (class, offset) in module.item_text(item).split(", !type !").skip(1).filter_map(mark) {
            self.tables.entry(class).or_default().push((id, offset));
        }
    }

    /// Gives a program the overrides of each method, unless some table of its class was not understood.
    pub fn resolve(self, program: &mut Program) {
        for ((class, index), calls) in self.calls {
            let step = i128::from(program.target.pointer_bytes);
            let in_table = |&(id, start): &(GlobalId, i128)| {
                let mut slots = program.globals[id].initial.as_ref()?.iter();
                Some(slots.find_map(|&(offset, constant)| match constant {
                    Constant::Function(id) if i128::from(offset) == start + index * step => {
                        Some(id)
                    }
                    _ => None,
                }))
            };
            let tables = self.tables.get(&class).into_iter().flatten();
            let Some(overrides) = tables.map(in_table).collect::<Option<Vec<_>>>() else {
                continue;
            };
            for unknown in calls {
                program.overrides.insert(unknown, overrides.iter().flatten().copied().collect());
            }
        }
    }
}
