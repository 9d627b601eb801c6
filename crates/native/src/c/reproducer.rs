//! A C program that shows one finding.

use std::path::Path;

use floatproof_frontend::Project;
use floatproof_program::interpreter::Scalar;
use floatproof_program::{Check, Input, Kind, Rules};

use super::{Harness, Unwritable, comment_text};

/// The most outputs that the program prints.
const MAX_PRINTED: usize = 12;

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
    let (flag, sanitizer) = match check.kind {
        Kind::Invalid => (Some("FE_INVALID"), None),
        Kind::DivideByZero => (Some("FE_DIVBYZERO"), None),
        Kind::Overflow => (Some("FE_OVERFLOW"), None),
        Kind::Underflow | Kind::Subnormal => (Some("FE_UNDERFLOW"), None),
        Kind::Conversion => (None, Some("-fsanitize=float-cast-overflow")),
        Kind::Integer => (None, Some("-fsanitize=signed-integer-overflow,integer-divide-by-zero")),
        Kind::Assert => (None, None),
    };
    let flags: Vec<&str> =
        sanitizer.into_iter().flat_map(|it| [it, "-fsanitize-undefined-trap-on-error"]).collect();
    let stem = file.strip_suffix(".c").map_or(format!("{file}.out"), str::to_owned);
    let position = project.program.sites[check.site].position;
    let source =
        project.program.files[position.file].file_name().unwrap_or_default().to_string_lossy();
    let kind = check.kind.name();
    let mut comment = vec![
        format!("Raises `{kind}` at {source}:{}:{}. Written by floatproof. Build it with", position.line, position.column),
        format!("    {}", harness.command(folder, &file, &stem, &flags)),
        match (flag, check.kind) {
            (Some(_), Kind::Subnormal) | (None, _) => "It stops at the operation for as long as the fault is there.",
            _ => "It exits with status 1 for as long as the flag is raised; -DTRAP stops it at the operation.",
        }
        .to_owned(),
    ];
    comment.extend(
        scenario.caveats.iter().map(|it| format!("It may not show the fault, since {it}.")),
    );
    let comment: Vec<String> = comment.iter().map(|line| comment_text(line)).collect();
    let mut body = vec!["floatproof_environment();".to_owned()];
    body.extend(scenario.preparation);
    if let Some(flag) = flag {
        // An exact subnormal raises no flag, but it traps.
        let condition = if check.kind == Kind::Subnormal { "#if 1" } else { "#ifdef TRAP" };
        body.push("feclearexcept(FE_ALL_EXCEPT);".to_owned());
        body.extend(
            [
                condition,
                "extern int feenableexcept(int);",
                &format!("feenableexcept({flag});"),
                "#endif",
            ]
            .map(String::from),
        );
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
    body.extend(match flag {
        Some(_) => [
            format!("puts(floatproof_raised ? \"{kind} was raised\" : \"{kind} was not raised\");"),
            "return floatproof_raised;".to_owned(),
        ],
        None => [format!("puts(\"{kind} was not raised\");"), "return 0;".to_owned()],
    });
    let indented =
        |line: &String| format!("{}{line}\n", if line.starts_with('#') { "" } else { "    " });
    let body: String = body.iter().map(indented).collect();
    Ok(format!(
        "/* {}\n */\n{}\nint main(void) {{\n{body}}}\n",
        comment.join("\n * "),
        harness.prelude(folder)?
    ))
}
