//! The suite as a C program.

use std::fmt::Write;
use std::path::Path;

use anyhow::Context;
use floatproof_cover::Test;
use floatproof_load::Loaded;
use floatproof_native::{Harness, Output, Scenario, comment_text};
use floatproof_program::interpreter::Scalar;
use floatproof_report::{CoverReport, Coverage, TestEnding, counted};

/// The comment on a test names no more objectives than this.
const MAX_NAMED: usize = 8;

const ASSERTIONS: &str = include_str!("assertions.c");
const RUNNER: &str = include_str!("runner.c");

/// A C program, and what the user should know of it.
pub struct TestProgram {
    /// Its source.
    pub text: String,
    /// One for each test that it leaves out.
    pub warnings: Vec<String>,
}

/// The program that runs the tests of a report, to be saved at `path`.
pub fn test_program(
    loaded: &Loaded,
    report: &CoverReport,
    tests: &[Test],
    path: &Path,
) -> anyhow::Result<TestProgram> {
    let path = std::path::absolute(path)?;
    let folder = path.parent().and_then(|folder| folder.canonicalize().ok());
    let folder = folder.with_context(|| format!("{} is in no folder", path.display()))?;
    let mut harness = Harness::new(&loaded.project, &loaded.rules, loaded.rules.entries[0]);
    let (mut functions, mut rows, mut warnings) = (String::new(), String::new(), Vec::new());
    for ((index, test), purposes) in tests.iter().enumerate().zip(purposes(report)) {
        let (text, ending) = (&report.tests[index].input.text, report.tests[index].ending);
        let mut comment = vec![format!("Test {index}: {text}")];
        comment.extend(purposes.iter().take(MAX_NAMED).map(|purpose| format!("  {purpose}")));
        if purposes.len() > MAX_NAMED {
            comment
                .push(format!("  and {}", counted(purposes.len() - MAX_NAMED, "more objective")));
        }
        let mut code = String::new();
        match scenario(&mut harness, test, ending) {
            Ok(scenario) => {
                comment.extend(ending.remark().map(|remark| format!("It {remark}.")));
                code = function(index, scenario, ending);
                let ends = u8::from(ending == TestEnding::Exits);
                let _ = writeln!(rows, "    {{floatproof_test_{index}, {index}, {ends}}},");
            }
            Err(reason) => {
                comment.push(format!("It is left out, since {reason}."));
                warnings.push(format!("test {index} is left out of the C program, since {reason}"));
            }
        }
        let _ = write!(functions, "\n{}{code}", block_comment(&comment));
    }
    let file = path.file_name().unwrap_or_default().to_string_lossy();
    let introduction = block_comment(&[
        format!("Tests for {} coverage, written by floatproof. Build them with", report.criterion),
        format!("    {}", harness.command(&folder, &file, &[])),
        "They assert the outputs that were observed, which need not be the right ones.".to_owned(),
        "The exit status is 0 if all assertions hold.".to_owned(),
    ]);
    let prelude = harness.prelude(&folder)?;
    let state = match harness.state() {
        Some(names) => {
            let names: String = names.iter().map(|name| format!(" X({name})")).collect();
            format!("#define FLOATPROOF_STATE(X){names}")
        }
        None => "#define FLOATPROOF_HIDDEN_STATE".to_owned(),
    };
    let text = format!(
        "{introduction}{prelude}\n{ASSERTIONS}{functions}\n\
         static const struct floatproof_test {{\n    void (*run)(void);\n    \
         int number, ends_program;\n}} floatproof_tests[] = {{\n{rows}    {{0, 0, 0}},\n}};\n\n\
         {state}\n{RUNNER}"
    );
    Ok(TestProgram { text, warnings })
}

/// The objectives that name each test.
fn purposes(report: &CoverReport) -> Vec<Vec<String>> {
    let mut purposes = vec![Vec::new(); report.tests.len()];
    for objective in &report.objectives {
        let Coverage::Covered { tests } = &objective.verdict else { continue };
        let purpose = format!("{}: {}", objective.place, objective.description);
        match tests[..] {
            [a, b] if a != b => {
                purposes[a].push(format!("{purpose}, against test {b}"));
                purposes[b].push(format!("{purpose}, against test {a}"));
            }
            _ => purposes[tests[0]].push(purpose),
        }
    }
    purposes
}

/// The statements of a test, or why it cannot be run.
fn scenario(harness: &mut Harness, test: &Test, ending: TestEnding) -> Result<Scenario, String> {
    if ending == TestEnding::Breaks {
        return Err("it does not return".to_owned());
    }
    let scenario = harness.scenario(&test.input).map_err(|error| error.to_string())?;
    scenario.caveats.first().cloned().map_or(Ok(scenario), Err)
}

fn function(index: usize, scenario: Scenario, ending: TestEnding) -> String {
    let outputs = scenario.outputs.iter().filter(|_| ending == TestEnding::Returns);
    let assertions = outputs.filter_map(assertion);
    let statements = scenario.preparation.into_iter().chain(scenario.calls).chain(assertions);
    let body: String = statements.map(|statement| format!("    {statement}\n")).collect();
    format!("static void floatproof_test_{index}(void) {{\n{body}}}\n")
}

fn assertion(Output { expression, value, literal }: &Output) -> Option<String> {
    Some(match value {
        Scalar::Float(value) if value.is_nan() => format!("EXPECT_NAN({expression});"),
        Scalar::Float(_) => format!("EXPECT_FLOAT({expression}, {});", literal.as_ref()?),
        _ => format!("EXPECT_INTEGER({expression}, {});", literal.as_ref()?),
    })
}

fn block_comment(lines: &[String]) -> String {
    let lines: Vec<String> = lines.iter().map(|line| comment_text(line)).collect();
    format!("/* {} */\n", lines.join("\n * "))
}
