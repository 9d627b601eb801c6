//! Objects come from their constructors and change by their methods.
//!
//! Each constructor and method gets a *driver*: an entry that calls it on a static, the *instance*.
//! A sequence of drivers is then a caller's program, and the invariant of an instance holds for all
//! objects of its type.
//!
//! | Module | Its job |
//! |---|---|
//! | `interface` | what the front end reads of types and functions |
//! | `layout`, `signature` | the members of a type, and the objects that a function takes and gives |
//! | `usage`, `freshness` | what a function does with an object, and whether it returns a new one |
//! | `catalogue` | which types are objects, with their constructors |
//! | `encapsulation` | whether proofs may rely on those |
//! | `instances`, `drivers`, `call` | write the statics and the code |

mod call;
mod catalogue;
mod drivers;
mod encapsulation;
mod freshness;
mod instances;
mod interface;
mod layout;
mod signature;
mod usage;

use floatproof_program::{FunctionId, Program};

use self::catalogue::Catalogue;
pub use self::interface::{
    Interface, NamedObject, Payload, Privacy, Record, Scope, Tag, is_named_like_constructor,
};
pub(crate) use self::layout::held_types;
use crate::Error;

/// Adds the drivers: those of entries to the entries, the others to the writers. `copies` has the
/// entries that are copies, each with its original.
pub(crate) fn drive(
    program: &mut Program,
    interface: &Interface,
    named: &[NamedObject],
    copies: &[(FunctionId, FunctionId)],
    (entries, writers): (&mut Vec<FunctionId>, &mut Vec<FunctionId>),
) -> Result<(), Error> {
    let restricted = &mut program.callers.restricted;
    restricted.extend(Vec::from_iter(
        copies.iter().filter(|it| restricted.contains(&it.1)).map(|it| it.0),
    ));
    let callable = [&entries[..], &interface.related].concat();
    let catalogue = Catalogue::new(program, interface, &callable, named)?;
    let standings = encapsulation::standings(program, interface, &catalogue);
    let added = drivers::add(program, &catalogue, &standings);
    for (id, is_method) in added {
        let target = program.callers.drivers.get(&id).map(|driver| driver.target);
        if target.is_some_and(|it| program.callers.restricted.contains(&it)) {
            program.callers.restricted.insert(id);
        }
        let is_entry = is_method && target.is_some_and(|it| entries.contains(&it));
        if is_entry { &mut *entries } else { &mut *writers }.push(id);
    }
    // An object inside other input may hold an infinity that a method has left in it. Only a method
    // that runs on input memory tells the engines of that.
    if catalogue.has_loose_objects {
        let covered = program.callers.covered(&Default::default());
        writers.extend(covered.into_iter().filter(|id| entries.contains(id)));
    }
    Ok(())
}
