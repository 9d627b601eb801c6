//! Building `probe.c` against a library, and calling that library through it.

use std::fs::{self, File};
use std::process::Command;

use floatproof_float::{
    Flags, Float, Format, MathFunction as F, MathLibrary, MathMode, MathType, MathValue, Rounding,
};
use tempfile::TempDir;

/// The directions in the order of the probe's numbers.
pub const ROUNDINGS: [Rounding; 4] = [
    Rounding::NearestEven,
    Rounding::TowardPositive,
    Rounding::TowardNegative,
    Rounding::TowardZero,
];

/// One build of a library.
pub struct Build {
    pub library: MathLibrary,
    /// The compiler and its flags.
    pub compiler: &'static str,
    /// The program that runs code of another processor.
    pub emulator: Option<&'static str>,
    pub formats: &'static [Format],
    /// Whether it has a floating-point unit, and so rounding directions and flushing.
    pub has_modes: bool,
    /// The C names of the functions that are not measured.
    pub lacks: &'static str,
}

#[derive(Debug)]
pub struct Request {
    pub mode: MathMode,
    pub operands: Vec<MathValue>,
}

pub struct Probe {
    folder: TempDir,
    emulator: Option<&'static str>,
    /// What it can call.
    pub functions: Vec<(F, Format)>,
}

fn field(kind: MathType, format: Format) -> char {
    match (kind, format) {
        (MathType::Int | MathType::Long, _) => 'n',
        (MathType::Float, Format::BINARY32) => 'f',
        (MathType::Float, Format::BINARY64) => 'd',
        _ => 'l',
    }
}

/// The C statement that makes a call.
fn statement(function: F, format: Format) -> String {
    let (signature, name) = (function.signature(), function.c_name(format));
    let operands = signature.operands.iter().enumerate();
    let operands: Vec<_> =
        operands.map(|(index, &kind)| format!("x[{index}].{}", field(kind, format))).collect();
    let (operands, result) = (operands.join(", "), field(signature.result, format));
    match function {
        F::FrexpFraction => format!("y->{result} = {name}({operands}, &stored)"),
        F::ModfFraction => format!("y->{result} = {name}({operands}, &whole.{result})"),
        F::FrexpExponent | F::RemquoQuotient => {
            format!("{name}({operands}, &stored); y->n = stored")
        }
        F::LgammaSign => format!("{name}_r({operands}, &stored); y->n = stored"),
        _ => format!("y->{result} = {name}({operands})"),
    }
}

fn run(command: &mut Command) {
    let said = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    assert!(said.status.success(), "{command:?}: {}", String::from_utf8_lossy(&said.stderr));
}

impl Probe {
    pub fn new(build: &Build) -> Self {
        let pairs = F::ALL.iter().flat_map(|&it| build.formats.iter().map(move |&to| (it, to)));
        let functions: Vec<_> = pairs
            .filter(|(it, format)| build.lacks.split(' ').all(|name| name != it.c_name(*format)))
            .collect();
        let cases = functions.iter().enumerate().map(|(index, &(function, format))| {
            format!("case {index}: {}; break;\n", statement(function, format))
        });
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("calls.h"), cases.collect::<String>()).unwrap();
        fs::write(folder.path().join("probe.c"), include_str!("probe.c")).unwrap();
        let mut words = build.compiler.split_whitespace();
        run(Command::new(words.next().unwrap()).current_dir(&folder).args(words).args(
            "-O1 -fno-builtin -Werror=implicit-function-declaration probe.c -o probe -lm"
                .split(' '),
        ));
        Self { folder, emulator: build.emulator, functions }
    }

    /// The result and flags of each request, for the function at this index of `functions`.
    pub fn call(&self, index: usize, requests: &[Request]) -> Vec<(MathValue, Flags)> {
        let mut bytes = Vec::new();
        for Request { mode, operands } in requests {
            let rounding = ROUNDINGS.iter().position(|&it| it == mode.rounding).unwrap();
            let head = [index as u32, rounding as u32, mode.flush_to_zero.into(), 0];
            bytes.extend(head.into_iter().flat_map(u32::to_le_bytes));
            let operands = (0..3).map(|at| operands.get(at).copied().map_or(0, encode));
            bytes.extend(operands.flat_map(u128::to_le_bytes));
        }
        let [program, input, output] =
            ["probe", "requests", "replies"].map(|name| self.folder.path().join(name));
        fs::write(&input, bytes).unwrap();
        let mut command = Command::new(self.emulator.map_or(program.clone(), Into::into));
        command.args(self.emulator.map(|_| &program));
        run(command.stdin(File::open(input).unwrap()).stdout(File::create(&output).unwrap()));
        let replies = fs::read(output).unwrap();
        assert_eq!(replies.len(), 32 * requests.len());
        replies.chunks(32).map(|reply| decode(self.functions[index], reply)).collect()
    }
}

fn encode(value: MathValue) -> u128 {
    match value {
        MathValue::Float(value) if value.format() == Format::X87 => value.to_x87(),
        MathValue::Float(value) => value.bits(),
        MathValue::Int(value) => value as u128,
    }
}

fn decode((function, format): (F, Format), reply: &[u8]) -> (MathValue, Flags) {
    let bits = u128::from_le_bytes(reply[..16].try_into().unwrap());
    let result = match field(function.signature().result, format) {
        'n' => MathValue::Int(bits as i64),
        'l' => MathValue::Float(Float::from_x87(bits & ((1 << 80) - 1)).canonical()),
        _ => MathValue::Float(
            Float::from_bits(format, bits & ((1 << format.width()) - 1)).canonical(),
        ),
    };
    let flags = [Flags::INVALID, Flags::DIVIDE_BY_ZERO, Flags::OVERFLOW, Flags::UNDERFLOW];
    let raised = flags.into_iter().zip(0..).map(|(flag, bit)| flag.when(reply[16] >> bit & 1 == 1));
    (result, raised.fold(Flags::NONE, |all, flag| all | flag))
}
