//! Fusing a product into a sum where the input says so.
//!
//! The two may be statements apart, so each product leaves its factors in the function's frame.

use floatproof_program::{SiteId, Type};

use super::text::type_name;
use super::{Writer, put};

impl Writer<'_> {
    pub fn make_room_for_factors(&mut self, out: &mut String) {
        let fusions = &self.project.listing.links.fusions;
        let sites = self.program.functions[self.current].body.sites();
        let choices = sites.filter_map(|site| fusions.get(&(self.current, site))).flatten();
        self.fusable = choices.map(|fusion| fusion.product).collect();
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
        let Some(choices) = self.project.listing.links.fusions.get(&(self.current, site)) else {
            return self.scalar(site, opcode, from, values);
        };
        let mut parameters = format!("{ty} %a0, {ty} %a1");
        let mut arguments = format!("{ty} {}, {ty} {}", values[0], values[1]);
        let mut body = String::new();
        for (n, fusion) in choices.iter().enumerate() {
            parameters += &format!(", ptr %at_x{n}, ptr %at_y{n}");
            arguments += &format!(", ptr %factor0.{0}, ptr %factor1.{0}", fusion.product.0);
            let sign = |negated| if negated { "fneg" } else { "freeze" };
            let addend = sign(opcode == "fsub" && fusion.operand == 0);
            put!(body, "%fuses{n} = {}", self.nondet(Type::BOOL));
            put!(body, "br i1 %fuses{n}, label %fused{n}, label %apart{n}\nfused{n}:");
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
