//! Reads any text as an LLVM module, and asks for every part of it.
#![no_main]

use floatproof_frontend::llvm::{Module, NodeId, Operation, Ty};

fn measure(module: &Module, ty: &Ty) {
    module.layout.size(ty);
    module.layout.scalars(ty);
}

fn describe(module: &Module, id: Option<NodeId>) {
    let Some(node) = id.and_then(|id| module.node(id)) else { return };
    let linked = ["scope", "type", "var", "file"].into_iter().filter_map(|key| node.link(key));
    for node in linked.chain([node]) {
        node.name();
        node.number::<u32>("line");
        node.list("types");
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let module = Module::new(String::from_utf8_lossy(bytes).into_owned());
    for item in &module.items {
        if let Some(variable) = module.variable(item) {
            measure(&module, &variable.ty);
            describe(&module, variable.debug);
        }
        if let Some(header) = module.header(item) {
            header.parameters.iter().for_each(|parameter| measure(&module, &parameter.ty));
        }
        describe(&module, module.subprogram(item).map(|node| node.id));
        for statement in module.blocks(item).iter().flat_map(|block| &block.statements) {
            statement.labels();
            describe(&module, statement.location);
            if let Operation::Allocate(ty, _) | Operation::Address(ty, ..) = &statement.operation {
                measure(&module, ty);
            }
        }
    }
});
