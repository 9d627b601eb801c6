//! Watching operations.
//!
//! An operation runs in a function of its own, between calls that clear and read the flags, so that
//! the compiler can neither fold it nor move it.

use floatproof_environment::Mark;
use floatproof_float::{Float, Format, Rounding};
use floatproof_frontend::llvm::{self, Call, Operand, Ty};
use floatproof_program::Signedness::Signed;
use floatproof_program::{IntOp, Kind, Kinds, Operation, SiteId, Type, UnitId};

use super::text::{bits_type, float_text, type_name};
use super::{Writer, put};

/// An operation on the operands `%a0`, `%a1` and so on.
struct Watched {
    instruction: String,
    result: String,
    /// The type and the value of each operand.
    operands: Vec<(String, String)>,
    /// Code that sets `%bad` if the operation raises this kind, which has no flag of its own.
    test: Option<(String, Kind)>,
    /// Whether the test needs `%result`; otherwise it reads only the operands, and no flag counts.
    tests_result: bool,
}

impl<'p> Writer<'p> {
    /// The instruction for an operation, if it has a site. What must precede it goes to `out`.
    pub fn watched(
        &mut self,
        unit: UnitId,
        operation: &llvm::Operation<'p>,
        marks: &[Mark],
        out: &mut String,
    ) -> Option<String> {
        let sites = marks
            .iter()
            .filter_map(|mark| if let Mark::Site(id) = mark { Some(*id) } else { None });
        let sites: Vec<SiteId> = sites.collect();
        sites.first()?;
        match operation {
            llvm::Operation::Binary(opcode, _, a, b) => {
                self.lane_by_lane(unit, &sites, opcode, &[a, b], a.type_text, out)
            }
            llvm::Operation::Cast(opcode, value, _, result) => {
                self.lane_by_lane(unit, &sites, opcode, &[value], result, out)
            }
            llvm::Operation::Call(call) => self.watched_call(unit, &sites, call, marks, out),
            _ => None,
        }
    }

    /// An operation on scalars, or on vectors with a site for each lane.
    fn lane_by_lane(
        &mut self,
        unit: UnitId,
        sites: &[SiteId],
        opcode: &str,
        operands: &[&Operand<'p>],
        result: &'p str,
        out: &mut String,
    ) -> Option<String> {
        let Ty::Vector(_, element) = &operands[0].ty else {
            let values: Vec<String> = operands.iter().map(|it| self.copy(unit, it.text)).collect();
            return Some(self.maybe_fused(
                sites[0],
                opcode,
                operands[0].ty.scalar()?,
                &values,
                out,
            ));
        };
        let (vector, mut whole) = (self.copy(unit, result), "undef".to_owned());
        for (lane, &site) in sites.iter().enumerate() {
            let mut values = Vec::new();
            for operand in operands {
                let value = self.temporary();
                put!(out, "{value} = extractelement {}, i32 {lane}", self.typed(unit, operand));
                values.push(value);
            }
            let (value, next) = (self.temporary(), self.temporary());
            let ty = type_name(self.program.sites[site].ty);
            let code = self.maybe_fused(site, opcode, element.scalar()?, &values, out);
            put!(out, "{value} = {code}");
            put!(out, "{next} = insertelement {vector} {whole}, {ty} {value}, i32 {lane}");
            whole = next;
        }
        Some(format!("freeze {vector} {whole}"))
    }

    /// A call of the library or of an intrinsic.
    fn watched_call(
        &mut self,
        unit: UnitId,
        sites: &[SiteId],
        call: &Call<'p>,
        marks: &[Mark],
        out: &mut String,
    ) -> Option<String> {
        let (name, first) = (call.symbol()?, &self.program.sites[sites[0]]);
        if let (Ty::Vector(..), Operation::Math(function)) = (&call.result, first.operation)
            && name.starts_with("llvm.")
        {
            let operands: Vec<_> = call.arguments.iter().collect();
            return self.lane_by_lane(
                unit,
                sites,
                function.name(),
                &operands,
                call.result_text,
                out,
            );
        }
        let operands: Vec<_> = call.arguments.iter().map(|it| self.pair(unit, it)).collect();
        let value = |index: usize| Some(operands.get(index)?.1.clone());
        if let &[product, sum] = sites
            && name.contains(".fmuladd.")
        {
            let rounded = self.temporary();
            let code = self.maybe_fused(product, "fmul", first.ty, &[value(0)?, value(1)?], out);
            put!(out, "{rounded} = {code}");
            return Some(self.maybe_fused(sum, "fadd", first.ty, &[rounded, value(2)?], out));
        }
        if marks.iter().any(|mark| matches!(mark, Mark::Factors(..))) {
            return self.power(first.ty, value(0)?, marks, out);
        }
        // `lround` or `lrint` with a narrow result is a rounding and then a conversion.
        if first.operation == Operation::ToInteger {
            let (from, rounded) = (call.arguments.first()?.ty.scalar()?, self.temporary());
            let function = if name.contains("round") { "round" } else { "rint" };
            put!(out, "{rounded} = {}", self.intrinsic(function, from, &[value(0)?]));
            return Some(self.scalar(sites[0], "fptosi", from, &[rounded]));
        }
        let (callee, result) =
            (self.library_function(unit, call), self.copy(unit, call.result_text));
        let instruction = format!("call {result} {callee}({})", parameters(&operands));
        let test = match (&call.result, first.ty) {
            (&Ty::Float(format), _) => Some(subnormal_test(format)),
            // `sincos` leaves the sine behind its second argument.
            (Ty::Void, ty @ Type::Float(format)) => {
                let (test, kind) = subnormal_test(format);
                Some((format!("%result = load {}, ptr %a1\n{test}", type_name(ty)), kind))
            }
            _ => None,
        };
        Some(self.watch(sites, Watched { instruction, result, operands, test, tests_result: true }))
    }

    /// The call of one of LLVM's intrinsics whose operands and result are floats of one type.
    fn intrinsic(&mut self, name: &str, ty: Type, values: &[impl AsRef<str>]) -> String {
        let (bits, ty) = (ty.bytes(0) * 8, type_name(ty));
        let types = vec![ty.as_str(); values.len()].join(", ");
        let callee = self.declare(&format!("llvm.{name}.f{bits}"), &ty, &types);
        let arguments: Vec<_> = values.iter().map(|it| format!("{ty} {}", it.as_ref())).collect();
        format!("call {ty} {callee}({})", arguments.join(", "))
    }

    /// A function that divides integers. Where the processor would trap, it tells the server and
    /// goes on as the interpreter does: with zero, or with the least number for that over -1.
    pub fn division(&mut self, opcode: &str, width: u8) -> String {
        let (ty, test) = (format!("i{width}"), trap_test(width, opcode.starts_with('s')));
        let wrapped = if opcode == "sdiv" { "%a0" } else { "0" };
        let body = format!(
            "{test}\nbr i1 %bad, label %trap, label %plain\n\
             trap:\ncall void @fp_trap()\n%any = select i1 %zero, {ty} 0, {ty} {wrapped}\nret {ty} %any\n\
             plain:\n%result = {opcode} {ty} %a0, %a1\nret {ty} %result\n"
        );
        self.helper(&ty, &format!("{ty} %a0, {ty} %a1"), &body)
    }

    /// A power with a constant exponent, product by product.
    fn power(
        &mut self,
        ty: Type,
        base: String,
        marks: &[Mark],
        out: &mut String,
    ) -> Option<String> {
        let mut values = vec![base];
        for pair in marks.windows(2) {
            if let [Mark::Site(site), Mark::Factors(a, b)] = *pair {
                let (value, factors) =
                    (self.temporary(), [values.get(a)?.clone(), values.get(b)?.clone()]);
                let code = self.maybe_fused(site, "fmul", ty, &factors, out);
                put!(out, "{value} = {code}");
                values.push(value);
            }
        }
        Some(format!("freeze {} {}", type_name(ty), values.last()?))
    }

    fn pair(&mut self, unit: UnitId, operand: &Operand<'p>) -> (String, String) {
        (self.copy(unit, operand.type_text), self.copy(unit, operand.text))
    }

    /// Arithmetic or a conversion on scalars of the type `from`.
    pub fn scalar(
        &mut self,
        id: SiteId,
        opcode: &str,
        from: Type,
        values: &[impl AsRef<str>],
    ) -> String {
        let site = &self.program.sites[id];
        let (name, result) = (type_name(from), type_name(site.ty));
        let instruction = match (site.operation, from, values.len()) {
            (_, Type::Int(width), _) if is_division(opcode) => {
                format!("call {name} {}({name} %a0, {name} %a1)", self.division(opcode, width))
            }
            (Operation::Narrow | Operation::ToInteger, ..) => {
                format!("{opcode} {name} %a0 to {result}")
            }
            (.., 2) => format!("{opcode} {name} %a0, %a1"),
            (.., count) => self.intrinsic(opcode, from, &["%a0", "%a1", "%a2"][..count]),
        };
        let test = match (site.operation, from, site.ty) {
            (Operation::Int(op), Type::Int(width), _) => Some(self.integer_test(op, width)),
            (_, Type::Float(format), Type::Int(width)) => {
                Some(range_test(format, width, opcode == "fptosi"))
            }
            (.., Type::Float(format)) => Some(subnormal_test(format)),
            _ => None,
        };
        let operands =
            values.iter().map(|value| (name.clone(), value.as_ref().to_owned())).collect();
        let tests_result = matches!(site.ty, Type::Float(_));
        self.watch(&[id], Watched { instruction, result, operands, test, tests_result })
    }

    /// Several sites share the flags of one call, as those of `sincos` do.
    fn watch(&mut self, sites: &[SiteId], watched: Watched) -> String {
        let Watched { instruction, result, operands, test, tests_result } = watched;
        let (assign, give) = match result.as_str() {
            "void" => ("", "ret void".to_owned()),
            _ => ("%result = ", format!("ret {result} %result")),
        };
        let list = parameters(&operands);
        let alone = self.helper(&result, &list, &format!("{assign}{instruction}\n{give}\n"));
        let compute = format!("{assign}call {result} {alone}({list})");
        let (test, kind) = test.map_or(("%bad = freeze i1 false".into(), 0), |(code, kind)| {
            (code, Kinds::from(kind).bits())
        });
        let test = format!("{test}\n%one = zext i1 %bad to i32\n%kinds = mul i32 %one, {kind}");
        let mut body = String::new();
        if tests_result {
            put!(body, "call void @fp_clear_flags()\n{compute}\n{test}");
            (0..sites.len())
                .for_each(|n| put!(body, "call void @fp_read_flags(i32 %s{n}, i32 %kinds)"));
        } else {
            put!(body, "{test}\ncall void @fp_raise(i32 %s0, i32 %kinds)\n{compute}");
        }
        put!(body, "{give}");
        let numbers: String = (0..sites.len()).map(|index| format!(", i32 %s{index}")).collect();
        let watcher = self.helper(&result, &(list + &numbers), &body);
        let values = operands.iter().map(|(ty, value)| format!("{ty} {value}"));
        let arguments: Vec<_> =
            values.chain(sites.iter().map(|id| format!("i32 {}", id.0))).collect();
        format!("call {result} {watcher}({})", arguments.join(", "))
    }

    fn integer_test(&mut self, op: IntOp, width: u8) -> (String, Kind) {
        let ty = format!("i{width}");
        let mut overflow = |name: &str| {
            let (pair, both) = (format!("{{{ty}, i1}}"), format!("{ty}, {ty}"));
            let callee = self.declare(&format!("llvm.{name}.with.overflow.{ty}"), &pair, &both);
            format!(
                "%pair = call {pair} {callee}({ty} %a0, {ty} %a1)\n%bad = extractvalue {pair} %pair, 1"
            )
        };
        let code = match op {
            IntOp::Add => overflow("sadd"),
            IntOp::Sub => overflow("ssub"),
            IntOp::Mul => overflow("smul"),
            _ => trap_test(width, matches!(op, IntOp::Div(Signed) | IntOp::Rem(Signed))),
        };
        (code, Kind::Integer)
    }
}

pub(super) fn is_division(opcode: &str) -> bool {
    matches!(opcode, "sdiv" | "udiv" | "srem" | "urem")
}

fn parameters(operands: &[(String, String)]) -> String {
    let named = operands.iter().enumerate().map(|(index, (ty, _))| format!("{ty} %a{index}"));
    named.collect::<Vec<_>>().join(", ")
}

/// Sets `%zero` if a division is by zero, and `%bad` if that or its overflow makes it trap.
fn trap_test(width: u8, signed: bool) -> String {
    let (ty, least) = (format!("i{width}"), i128::MIN >> (128 - width));
    format!(
        "%zero = icmp eq {ty} %a1, 0\n%minus = icmp eq {ty} %a1, -1\n\
         %least = icmp eq {ty} %a0, {least}\n%both = and i1 %minus, %least\n\
         %wraps = and i1 %both, {signed}\n%bad = or i1 %zero, %wraps"
    )
}

/// It looks at bits, since a comparison could raise a flag or flush its operand.
fn subnormal_test(format: Format) -> (String, Kind) {
    let (ty, bits) = (type_name(Type::Float(format)), bits_type(format));
    let magnitude = Float::zero(format, true).to_memory() - 1;
    let greatest = Float::min_normal(format).pred().to_memory();
    let code = format!(
        "%bits = bitcast {ty} %result to {bits}\n%size = and {bits} %bits, {magnitude}\n\
         %less = sub {bits} %size, 1\n%bad = icmp ult {bits} %less, {greatest}"
    );
    (code, Kind::Subnormal)
}

/// Conversions to narrow integers raise no flag, so the operand is compared with the first floats
/// that do not fit.
fn range_test(format: Format, width: u8, signed: bool) -> (String, Kind) {
    let one = Float::one(format);
    let above = one.scale(i64::from(width) - i64::from(signed), Rounding::NearestEven).0;
    let below = if signed { (-above).sub(one, Rounding::TowardNegative).0 } else { -one };
    let (ty, above, below) = (type_name(Type::Float(format)), float_text(above), float_text(below));
    let code = format!(
        "%high = fcmp uge {ty} %a0, {above}\n%low = fcmp ule {ty} %a0, {below}\n\
         %bad = or i1 %high, %low"
    );
    (code, Kind::Conversion)
}
