//! A C program that shows one finding.

use std::path::Path;

use floatproof_frontend::Project;
use floatproof_program::interpreter::{Interpreter, Scalar, Taint};
use floatproof_program::{Check, Goal, Input, Kind, Position, Rules};

use super::{Harness, Scenario, Unwritable, comment_text};

/// The most outputs that the program prints.
const MAX_PRINTED: usize = 12;

const UNDEFINED: &str = "it reads undefined bits, or goes on past an integer division that traps";

/// How a C program shows an exception.
pub enum Sign {
    /// This flag is raised.
    Flag(&'static str),
    /// The trap of this flag fires. An exact subnormal raises no flag, but it traps.
    Trap(&'static str),
    /// The test that this option of the compiler adds fails.
    Sanitizer(&'static str),
    /// The program aborts by itself.
    Abort,
    /// Only the results show it.
    Results,
}

impl Sign {
    /// That of a kind.
    pub fn of(kind: Kind) -> Self {
        match kind {
            Kind::Invalid => Self::Flag("FE_INVALID"),
            Kind::DivideByZero => Self::Flag("FE_DIVBYZERO"),
            Kind::Overflow => Self::Flag("FE_OVERFLOW"),
            Kind::Underflow => Self::Flag("FE_UNDERFLOW"),
            Kind::Subnormal => Self::Trap("FE_UNDERFLOW"),
            Kind::Conversion => Self::Sanitizer("-fsanitize=float-cast-overflow"),
            Kind::Integer => {
                Self::Sanitizer("-fsanitize=signed-integer-overflow,integer-divide-by-zero")
            }
            Kind::Assert => Self::Abort,
            Kind::Contract => Self::Results,
        }
    }

    /// The options that the compiler needs for it.
    pub fn compiler_flags(&self) -> Vec<&'static str> {
        match self {
            Self::Sanitizer(flag) => vec![flag, "-fsanitize-undefined-trap-on-error"],
            _ => Vec::new(),
        }
    }

    fn description(&self) -> &'static str {
        match self {
            Self::Flag(_) => {
                "It exits with status 1 for as long as the flag is raised; \
                 -DTRAP stops it at the operation."
            }
            Self::Results => "It prints the results, and does not test the contract itself.",
            _ => "It stops at the operation for as long as the fault is there.",
        }
    }
}

/// The text of a C program, to be saved as the absolute `path`, that runs `input`. It fails if the
/// exception of `check` occurs. Its first comment gives the command that builds it.
pub fn reproducer(
    project: &Project,
    rules: &Rules,
    input: &Input,
    check: Check,
    path: &Path,
) -> Result<String, Unwritable> {
    let entry = input.calls.last().ok_or_else(|| Unwritable::Call("nothing".to_owned()))?.function;
    let (folder, file) =
        (path.parent().unwrap_or(path), path.file_name().unwrap_or_default().to_string_lossy());
    let mut harness = Harness::new(project, rules, entry);
    let scenario = harness.scenario(input)?;
    let flags = Sign::of(check.kind).compiler_flags();
    let position = project.program.sites[check.site].position;
    let source =
        project.program.files[position.file].file_name().unwrap_or_default().to_string_lossy();
    let (kind, Position { line, column, .. }) = (check.kind.name(), position);
    let mut comment = vec![
        format!(
            "Raises `{kind}` at {source}:{line}:{column}. Written by floatproof. Build it with"
        ),
        format!("    {}", harness.command(folder, &file, &flags)),
        Sign::of(check.kind).description().to_owned(),
    ];
    let goal = Goal::Raise(check);
    let taint = Interpreter::new(&project.program, rules).run_to(input, goal).taint_at(goal);
    let undefined = taint.is_some_and(|it| it.contains(Taint::UNDEFINED));
    let caveats = scenario.caveats.iter().map(String::as_str).chain(undefined.then_some(UNDEFINED));
    comment.extend(caveats.map(|it| format!("It may not show the fault, since {it}.")));
    let comment: Vec<String> = comment.iter().map(|line| comment_text(line)).collect();
    let indented =
        |line: &String| format!("{}{line}\n", if line.starts_with('#') { "" } else { "    " });
    let body: String = statements(scenario, check.kind).iter().map(indented).collect();
    Ok(format!(
        "/* {}\n */\n{}\nint main(void) {{\n{body}}}\n",
        comment.join("\n * "),
        harness.prelude(folder)?
    ))
}

/// The body of `main`.
fn statements(scenario: Scenario, kind: Kind) -> Vec<String> {
    let (flag, trap_condition) = match Sign::of(kind) {
        Sign::Flag(flag) => (Some(flag), "#ifdef TRAP"),
        Sign::Trap(flag) => (Some(flag), "#if 1"),
        Sign::Sanitizer(_) | Sign::Abort | Sign::Results => (None, ""),
    };
    let mut body = vec!["floatproof_environment();".to_owned()];
    body.extend(scenario.preparation);
    if let Some(flag) = flag {
        let (declare, enable) =
            ("extern int feenableexcept(int);", format!("feenableexcept({flag});"));
        let lines = ["feclearexcept(FE_ALL_EXCEPT);", trap_condition, declare, &enable, "#endif"];
        body.extend(lines.map(String::from));
    }
    body.extend(scenario.calls);
    body.extend(flag.map(|flag| format!("int floatproof_raised = fetestexcept({flag}) != 0;")));
    for output in scenario.outputs.iter().take(MAX_PRINTED) {
        let (format, ty) = match output.value {
            Scalar::Float(_) => ("%.17Lg", "long double"),
            _ => ("%lld", "long long"),
        };
        body.push(format!("printf(\"{0} = {format}\\n\", ({ty})({0}));", output.expression));
    }
    if kind == Kind::Contract {
        return body;
    }
    let kind = kind.name();
    body.extend(match flag {
        Some(_) => [
            format!("puts(floatproof_raised ? \"{kind} was raised\" : \"{kind} was not raised\");"),
            "return floatproof_raised;".to_owned(),
        ],
        None => [format!("puts(\"{kind} was not raised\");"), "return 0;".to_owned()],
    });
    body
}
