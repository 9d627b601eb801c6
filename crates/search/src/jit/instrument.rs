//! Instrumentation: the code that reports a value to Rust when its key leaves a window.
//!
//! The keys are those of [`Key::of`]. One comparison both screens for exceptions and finds the
//! values that are nearer to one than any before.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{InstBuilder, MemFlagsData, Value, types};
use floatproof_program::Type;

use super::function::Translator;
use crate::context::RESULT_SLOT;
use crate::fitness::TOP;
use crate::point::{Key, PointId};
use crate::request::Request;

impl Translator<'_, '_> {
    /// Reports an operation if a key is outside its window, or if `failed` holds.
    pub fn instrument(
        &mut self,
        id: PointId,
        operands: &[Value],
        result: Value,
        failed: Option<Value>,
    ) {
        let mut reports = failed;
        for (which, key) in self.linkage.points.all[id].keys.into_iter().enumerate() {
            let Some(key) = self.key(id, key, operands, result) else { continue };
            let window = self.linkage.layout.window(id, which);
            let low = self.context_word(window);
            let above = self.builder.ins().isub(key, low);
            let span = self.context_word(window + 1);
            let outside = self.builder.ins().icmp(IntCC::UnsignedGreaterThanOrEqual, above, span);
            reports = Some(reports.map_or(outside, |other| self.builder.ins().bor(other, outside)));
        }
        let Some(reports) = reports else { return };
        let (report, next) = (self.builder.create_block(), self.builder.create_block());
        self.builder.ins().brif(reports, report, &[], next, &[]);
        self.builder.switch_to_block(report);
        self.builder.set_cold_block(report);
        operands.iter().enumerate().for_each(|(slot, &value)| self.set_slot(slot, value));
        self.set_slot(RESULT_SLOT, result);
        self.rare_request(Request::Observe(id), None);
        self.builder.ins().jump(next, &[]);
        self.builder.switch_to_block(next);
    }

    fn key(&mut self, id: PointId, key: Key, operands: &[Value], result: Value) -> Option<Value> {
        let point = &self.linkage.points.all[id];
        Some(match key {
            Key::Nothing => return None,
            Key::Result => self.magnitude(result),
            Key::Magnitude(index) => self.magnitude(operands[index]),
            Key::Rank(index) => {
                let word = self.word(operands[index]);
                let negative = self.builder.ins().sshr_imm_u(word, 63);
                let flipped = self.builder.ins().bor_imm_u(negative, TOP as i64);
                self.builder.ins().bxor(word, flipped)
            }
            Key::Outcome => {
                let truth = self.builder.ins().ishl_imm_u(result, 63);
                let &[a, b] = operands else { return Some(truth) };
                let [a, b] = [a, b].map(|value| match point.operands[0] {
                    Type::Float(_) => self.magnitude(value),
                    ty => self.extend(value, point.signedness, ty),
                });
                let difference = self.builder.ins().isub(a, b);
                let gap = self.builder.ins().iabs(difference);
                let gap = self.builder.ins().band_imm_u(gap, !TOP as i64);
                self.builder.ins().bor(truth, gap)
            }
        })
    }

    fn magnitude(&mut self, value: Value) -> Value {
        let word = self.word(value);
        self.builder.ins().band_imm_u(word, !TOP as i64)
    }

    fn word(&mut self, value: Value) -> Value {
        if self.builder.func.dfg.value_type(value) == types::F64 {
            return self.builder.ins().bitcast(types::I64, MemFlagsData::new(), value);
        }
        let bits = self.builder.ins().bitcast(types::I32, MemFlagsData::new(), value);
        let bits = self.builder.ins().uextend(types::I64, bits);
        self.builder.ins().ishl_imm_u(bits, 32)
    }
}
