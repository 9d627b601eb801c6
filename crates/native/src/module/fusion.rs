//! Fusing a product into a sum where the input says so.
//!
//! The two may be statements apart, so each product leaves its factors in the function's frame.
//! One that is returned leaves them with the server, where its rounded value finds them.

use floatproof_program::{SiteId, Type};

use super::text::type_name;
use super::{Writer, put};

impl Writer<'_> {
    pub fn make_room_for_factors(&mut self, out: &mut String) {
        let fusions = &self.project.listing.links.fusions;
        let sites = self.program.functions[self.current].body.sites();
        let choices = sites.filter_map(|site| fusions.get(&(self.current, site))).flatten();
        self.fusable = choices.filter(|it| !it.is_returned).map(|it| it.product).collect();
        for &site in &self.fusable {
            let ty = type_name(self.program.sites[site].ty);
            (0..2).for_each(|index| put!(out, "%factor{index}.{} = alloca {ty}", site.0));
        }
    }

    /// The instruction for an operation on scalars. What must precede it goes to `out`.
    pub fn maybe_fused(
        &mut self,
        site: SiteId,
        opcode: &str,
        from: Type,
        values: &[String],
        out: &mut String,
    ) -> String {
        let ty = type_name(from);
        if self.fusable.contains(&site) {
            for (index, value) in values.iter().enumerate() {
                put!(out, "store {ty} {value}, ptr %factor{index}.{}", site.0);
            }
        }
        if self.returned_products.contains(&site) {
            let mut body = "%kept = alloca [3 x i128], align 16\nstore [3 x i128] zeroinitializer, ptr %kept\n".to_owned();
            put!(body, "%a2 = {}", self.scalar(site, opcode, from, &["%a0", "%a1"]));
            for index in 0..3 {
                put!(body, "%at{index} = getelementptr i128, ptr %kept, i64 {index}");
                put!(body, "store {ty} %a{index}, ptr %at{index}");
            }
            put!(body, "call void @fp_keep_product(i32 {}, ptr %kept)\nret {ty} %a2", site.0);
            let helper = self.helper(&ty, &format!("{ty} %a0, {ty} %a1"), &body);
            return format!("call {ty} {helper}({ty} {}, {ty} {})", values[0], values[1]);
        }
        let Some(choices) = self.project.listing.links.fusions.get(&(self.current, site)) else {
            return self.scalar(site, opcode, from, values);
        };
        let mut parameters = format!("{ty} %a0, {ty} %a1");
        let mut arguments = format!("{ty} {}, {ty} {}", values[0], values[1]);
        let mut body = String::new();
        for (n, fusion) in choices.iter().enumerate() {
            let sign = |negated| if negated { "fneg" } else { "freeze" };
            let addend = sign(opcode == "fsub" && fusion.operand == 0);
            put!(body, "%fuses{n} = {}", self.nondet(Type::BOOL));
            put!(body, "br i1 %fuses{n}, label %fused{n}, label %apart{n}\nfused{n}:");
            if fusion.is_returned {
                let is_subtracted = opcode == "fsub" && fusion.operand == 1;
                put!(
                    body,
                    "%rounded{n} = {} {ty} %a{}",
                    sign(fusion.negated != is_subtracted),
                    fusion.operand
                );
                put!(body, "%key{n} = alloca i128, align 16\nstore i128 0, ptr %key{n}");
                put!(body, "store {ty} %rounded{n}, ptr %key{n}");
                put!(
                    body,
                    "%at_x{n} = call ptr @fp_find_product(i32 {}, ptr %key{n})",
                    fusion.product.0
                );
                put!(body, "%at_y{n} = getelementptr i128, ptr %at_x{n}, i64 1");
            } else {
                parameters += &format!(", ptr %at_x{n}, ptr %at_y{n}");
                arguments += &format!(", ptr %factor0.{0}, ptr %factor1.{0}", fusion.product.0);
            }
            put!(body, "%x{n} = load {ty}, ptr %at_x{n}\n%y{n} = load {ty}, ptr %at_y{n}");
            put!(body, "%signed{n} = {} {ty} %x{n}", sign(fusion.negated));
            put!(body, "%addend{n} = {addend} {ty} %a{}", 1 - fusion.operand);
            let operands = ["signed", "y", "addend"].map(|name| format!("%{name}{n}"));
            put!(body, "%sum{n} = {}", self.scalar(site, "fma", from, &operands));
            put!(body, "ret {ty} %sum{n}\napart{n}:");
        }
        put!(body, "%sum = {}\nret {ty} %sum", self.scalar(site, opcode, from, &["%a0", "%a1"]));
        format!("call {ty} {}({arguments})", self.helper(&ty, &parameters, &body))
    }
}
