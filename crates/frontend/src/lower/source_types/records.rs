//! What the environment needs to know of a struct or a class, besides its fields.

use floatproof_environment::{Payload, Record, Tag};
use floatproof_program::{SourceTypeId, UnitId};

use crate::debug_info::tag;
use crate::llvm::Node;
use crate::lower::Linker;
use crate::records::{Success, identity, is_own, is_record, privacy, success};

impl<'u> Linker<'u> {
    pub(super) fn note_record(&mut self, id: SourceTypeId, unit: UnitId, node: Node<'u>) {
        if !is_record(node) {
            return;
        }
        let payload =
            success(node).map(|Success { ty, offset, tag: (at, width, absent) }| Payload {
                ty: self.reserve_type(unit, ty),
                offset,
                tag: Tag { offset: at, width, absent },
            });
        let parts =
            node.list("elements").into_iter().flatten().filter(|&it| tag(it) == "variant_part");
        let variants =
            parts.flat_map(|it| it.list("elements")).flatten().map(|it| it.link("baseType"));
        let arguments = node.list("templateParams").into_iter().flatten().map(|it| it.link("type"));
        let hidden =
            variants.chain(arguments).flatten().map(|it| self.reserve_type(unit, it)).collect();
        let privacy = privacy(node, self.symbols.units[unit].recipe.language);
        let record = Record {
            identity: identity(node),
            privacy,
            is_library: !is_own(node),
            payload,
            hidden,
        };
        self.interface.records.insert(id, record);
    }
}
