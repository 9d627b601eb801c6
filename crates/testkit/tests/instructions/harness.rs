//! The programs around a row. Their operands are integer parameters, so that a float can have any
//! bits, and a probe tells whether the result has the expected bits.

use std::collections::BTreeSet;
use std::fmt;

use floatproof_float::{Float, Rounding};
use floatproof_program::interpreter::{Ending, Interpreter, Scalar};
use floatproof_program::{
    Call, Cell, Datum, FloatRelations, FunctionId, Goal, Id, Input, IntPredicate, Kind, Kinds, Op,
    Operation, ProbeId, Program, Rules, Signedness, Site, SiteId, Stop, StubCall, StubTarget,
    Terminator, Type, ValueId,
};

use crate::builder::{Builder, POSITION, bits_type, edge};
use crate::row::{Accuracy, Row};

/// The parameter that chooses a case.
const SELECTOR: Type = Type::Int(8);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    Default,
    Directed(Rounding),
    FlushToZero,
    NarrowPointers,
}

/// A row in one mode, with or without a site. Engines take other routes where nothing is checked.
#[derive(Clone, Copy)]
pub struct Subject<'r> {
    pub row: &'r Row,
    pub mode: Mode,
    operation: Option<Operation>,
}

impl<'r> Subject<'r> {
    pub fn all_of(row: &'r Row) -> Vec<Self> {
        let mut modes = vec![Mode::Default];
        if row.is_arithmetic {
            let directed =
                [Rounding::TowardZero, Rounding::TowardPositive, Rounding::TowardNegative];
            modes.extend(directed.map(Mode::Directed));
            modes.push(Mode::FlushToZero);
        }
        modes.extend(row.uses_pointers.then_some(Mode::NarrowPointers));
        let mut operations = vec![None, row.operation];
        operations.dedup();
        let with_mode =
            |mode| operations.iter().map(move |&operation| Self { row, mode, operation });
        modes.into_iter().flat_map(with_mode).collect()
    }

    /// Adds the row's code, and returns the bits of its result.
    fn build(self, code: &mut Builder<'_>, parameters: &[ValueId]) -> ValueId {
        let Self { row, operation, .. } = self;
        code.site = operation.map(|operation| {
            code.program.sites.push(Site {
                position: POSITION,
                ordinal: code.program.sites.len() as u32,
                function: row.name.clone(),
                operation,
                ty: row.result,
                kinds: kinds_of(operation),
                ends_run: true,
            })
        });
        let operands = parameters.iter().zip(&row.operands);
        let operands: Vec<_> = operands.map(|(&bits, &ty)| code.reinterpret(bits, ty)).collect();
        let (result, ty) = ((row.code)(code, &operands), bits_type(row.result));
        let bits = code.reinterpret(result, ty);
        match row.result {
            Type::Float(format) if row.is_arithmetic => {
                let unordered =
                    FloatRelations { less: false, equal: false, greater: false, unordered: true };
                let is_nan = code.emit(Op::FloatCompare(unordered, result, result), Type::BOOL);
                let nan = code.int(ty, Float::nan(format).to_memory());
                code.emit(Op::Select(is_nan, nan, bits), ty)
            }
            _ => bits,
        }
    }
}

impl fmt::Display for Subject<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let site = if self.operation.is_some() { "checked" } else { "unchecked" };
        write!(out, "{}, {:?}, {site}", self.row.name, self.mode)
    }
}

fn kinds_of(operation: Operation) -> Kinds {
    let rounded = Kinds::TINY | Kind::Overflow.into();
    match operation {
        Operation::Float(_) | Operation::Math(_) => {
            rounded | Kinds::of(&[Kind::Invalid, Kind::DivideByZero])
        }
        Operation::Narrow => rounded,
        Operation::ToInteger => Kind::Conversion.into(),
        Operation::Int(_) => Kind::Integer.into(),
        Operation::Assert => Kind::Assert.into(),
        Operation::Contract => Kind::Contract.into(),
    }
}

/// Operands, and what the interpreter makes of them.
pub struct Case {
    pub operands: Vec<Scalar>,
    /// `None` if the run ends first.
    pub result: Option<Scalar>,
    pub raised: Vec<Kind>,
}

impl Case {
    /// Its exceptions, and the class of its result.
    pub fn outcome(&self) -> (Vec<Kind>, Option<u8>) {
        (self.raised.clone(), self.result.map(class))
    }

    fn expected_bits(&self) -> u128 {
        self.result.map_or(0, Scalar::bits)
    }
}

/// How a program gets the operands of a case.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// As arguments, followed by the expected result.
    Free,
    /// A last argument chooses a case, whose operands are assumed before the row's code.
    FixedBefore,
    /// They are assumed after it, so an engine has to treat the instruction in general.
    FixedAfter,
    /// Intervals around them are assumed before it.
    Near,
}

pub struct Harness {
    pub form: Form,
    pub program: Program,
    pub rules: Rules,
    pub entry: FunctionId,
    /// For each case, the goals that no other case can meet.
    pub goals: Vec<BTreeSet<Goal>>,
}

impl Harness {
    pub fn new(subject: Subject<'_>, form: Form, cases: &[Case]) -> Self {
        let mut program = Program::default();
        let mut rules = Rules { kinds: Kinds::ALL, non_finite: true, ..Rules::default() };
        match subject.mode {
            Mode::Default => {}
            Mode::Directed(rounding) => rules.rounding = rounding,
            Mode::FlushToZero => rules.flush_to_zero = true,
            Mode::NarrowPointers => program.target.pointer_bytes = 4,
        }
        let result = bits_type(subject.row.result);
        let mut types: Vec<_> = subject.row.operands.iter().copied().map(bits_type).collect();
        types.push(if form == Form::Free { result } else { SELECTOR });
        let mut goals = Vec::new();
        let entry = Builder::function(&mut program, &types, &[result], |code, parameters| {
            let (&last, operands) = parameters.split_last().expect("one was added");
            if form == Form::Free {
                let bits = subject.build(code, operands);
                return finish(code, bits, last);
            }
            let shared = (form == Form::FixedAfter).then(|| subject.build(code, operands));
            let blocks: Vec<_> = (0..=cases.len()).map(|_| code.new_block(&[]).0).collect();
            let edges = (0..).zip(&blocks[1..]).map(|(index, &to)| (index, edge(to, &[])));
            let default = edge(blocks[0], &[]);
            code.end(Terminator::Switch { value: last, cases: edges.collect(), default });
            for (case, &block) in cases.iter().zip(&blocks[1..]) {
                let first = (code.program.sites.len(), code.program.probes.len());
                code.block = block;
                for (&parameter, operand) in operands.iter().zip(&case.operands) {
                    assume(code, parameter, operand.bits(), form);
                }
                let bits = shared.unwrap_or_else(|| subject.build(code, operands));
                let expected = code.int(result, case.expected_bits());
                finish(code, bits, expected);
                goals.push(goals_from(code.program, &rules, first));
            }
        });
        program.verify().unwrap_or_else(|fault| panic!("{subject}: {fault}"));
        rules.entries.push(entry);
        Self { form, program, rules, entry, goals }
    }

    /// The cases that these operands make in the free form. The interpreter has no answer for a
    /// math function that this machine lacks in a format, so that has none.
    pub fn cases(&self, subject: Subject<'_>, candidates: Vec<Vec<Scalar>>) -> Vec<Case> {
        let interpreter = Interpreter::new(&self.program, &self.rules);
        let cases = candidates.into_iter().filter_map(|operands| {
            let run = interpreter.run(&self.input_with(&operands, 0));
            let result =
                run.results.first().map(|it| Scalar::from_bits(subject.row.result, it[0].bits()));
            let raised = run.raised.iter().map(|it| it.check.kind).collect();
            let is_missing = matches!(run.ending, Ending::Unsupported(_))
                && subject.row.function.is_some_and(|function| !function.is_exact());
            let is_expected = !matches!(run.ending, Ending::Unsupported(_) | Ending::Crashed(_))
                || subject.row.accuracy == Accuracy::Unmodelled;
            assert!(is_missing || is_expected, "{subject}: {:?} on {operands:?}", run.ending);
            (!is_missing).then_some(Case { operands, result, raised })
        });
        cases.collect()
    }

    /// The input that runs the case with this index.
    pub fn input(&self, index: usize, case: &Case) -> Input {
        let last = if self.form == Form::Free { case.expected_bits() } else { index as u128 };
        self.input_with(&case.operands, last)
    }

    fn input_with(&self, operands: &[Scalar], last: u128) -> Input {
        let datum = |value| match value {
            Scalar::Int { width, bits } => Datum::Int { width, bits },
            Scalar::Float(value) => Datum::Float(value.canonical()),
            Scalar::Pointer(_) => unreachable!("a row takes numbers"),
        };
        let bits = operands.iter().map(|operand| operand.bits()).chain([last]);
        let types = &self.program.functions[self.entry].parameters;
        let arguments = types.iter().zip(bits).map(|(&ty, it)| datum(Scalar::from_bits(ty, it)));
        let calls = vec![Call { function: self.entry, arguments: arguments.collect() }];
        let value = datum(operands[0]);
        let writes_memory = self.program.functions[self.entry]
            .body
            .instructions()
            .any(|step| matches!(&step.op, Op::Havoc(havoc) if !havoc.outputs.is_empty()));
        let write = writes_memory.then_some((StubTarget::Argument(0), Cell { offset: 0, value }));
        let record =
            StubCall { function: None, results: vec![value], writes: Vec::from_iter(write) };
        Input { calls, nondets: vec![value], stub_calls: vec![record], ..Input::default() }
    }
}

fn class(value: Scalar) -> u8 {
    match value {
        Scalar::Float(value) => value.class() as u8,
        _ => value.bits().min(2) as u8,
    }
}

fn assume(code: &mut Builder<'_>, parameter: ValueId, bits: u128, form: Form) {
    let ty = code.ty(parameter);
    let mut require = |predicate, bound, is_lower: bool| {
        let bound = code.int(ty, bound);
        let (a, b) = if is_lower { (bound, parameter) } else { (parameter, bound) };
        let holds = code.compare(predicate, a, b);
        code.stop_unless(holds, Stop::Assumption);
    };
    if form == Form::Near {
        let at_most = IntPredicate::LessOrEqual(Signedness::Unsigned);
        let greatest = Scalar::from_bits(ty, u128::MAX).bits();
        require(at_most, bits.saturating_sub(3), true);
        require(at_most, bits.saturating_add(2).min(greatest), false);
    } else {
        require(IntPredicate::Equal, bits, false);
    }
}

fn finish(code: &mut Builder<'_>, bits: ValueId, expected: ValueId) {
    let is_expected = code.compare(IntPredicate::Equal, bits, expected);
    code.probe(Some(is_expected));
    code.end(Terminator::Return(vec![bits]));
}

/// The goals of the sites and the probes from these indices on.
fn goals_from(program: &Program, rules: &Rules, (site, probe): (usize, usize)) -> BTreeSet<Goal> {
    let checks = rules.checks_at(program, (site..program.sites.len()).map(SiteId::new));
    let probes = (probe..program.probes.len()).map(ProbeId::new);
    let outcomes = probes.flat_map(|probe| [false, true].map(|truth| Goal::Pass(probe, truth)));
    checks.map(Goal::Raise).chain(outcomes).collect()
}
