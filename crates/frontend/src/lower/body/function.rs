//! The steps of lowering one function.

use floatproof_program::{Body, Builder, FunctionId};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Lowering;
use crate::Options;
use crate::lower::Linker;
use crate::lower::symbols::Placed;

pub(crate) fn lower_body<'u>(
    linker: &mut Linker<'u>,
    id: FunctionId,
    (unit, item): Placed<'u>,
    options: &Options,
) {
    let module = linker.module(unit);
    let (header, source) = (module.header(item), module.blocks(item));
    let first_probe = linker.add_probes(id, (unit, item));
    let (origin, foreign) =
        (linker.copies.origins.get(&id).copied(), linker.symbols.is_foreign((unit, item)));
    let mut lowering = Lowering {
        linker,
        id,
        unit,
        layout: &module.layout,
        code: Builder::default(),
        source: &source,
        labels: FxHashMap::default(),
        handlers: FxHashSet::default(),
        locals: FxHashMap::default(),
        slots: FxHashMap::default(),
        origin,
        foreign,
        integer_sites: options.integer_sites && !foreign,
        first_probe,
        statement: 0,
        uses: None,
        variables: None,
        methods: crate::lower::hierarchy::methods(unit, &source),
        given_up: FxHashMap::default(),
    };
    lowering.code.position = lowering.linker.program.functions[id].position;
    match header.filter(|_| !source.is_empty()) {
        Some(header) => {
            lowering.linker.describe_parameters(id, (unit, item), &header, &source);
            if let Some(subprogram) = module.subprogram(item).filter(|_| !foreign) {
                lowering.linker.add_cast_types(unit, subprogram);
                lowering.linker.allow_for_targets(id, subprogram);
            }
            lowering.receive_parameters(&header);
            lowering.blocks(&header);
            lowering.allow_second_returns();
        }
        None => {
            let parameters = lowering.linker.program.functions[id].parameters.clone();
            lowering.code.add_parameters(Body::ENTRY, &parameters);
            lowering.unsupported("a function that cannot be read", &[]);
        }
    }
    lowering.code.draft.note_declarations(&lowering.linker.program.source_types);
    let body = lowering.code.draft.finish(module.layout.pointer_bytes);
    linker.program.functions[id].body = body;
}
