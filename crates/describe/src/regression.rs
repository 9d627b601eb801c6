//! A finding as a test in C++ or Rust, which fails for as long as the fault is there.

use std::path::Path;

use anyhow::{bail, ensure};
use floatproof_float::Rounding;
use floatproof_frontend::Language;
use floatproof_load::Loaded;
use floatproof_native::{Sign, comment_text, environment_function, included_path, source_flags};
use floatproof_program::interpreter::{Interpreter, Scalar};
use floatproof_program::{Check, Input, Kinds, Rules, Shape};
use floatproof_witness::{RESULT, in_cpp, in_rust};

const NO_TEST_OF_CONTRACT: &str =
    "a test cannot show a broken contract; `replay` alone runs its input";

/// The first line of the test's comment, once it is known that the code is in this language.
fn title(
    loaded: &Loaded,
    input: &Input,
    check: Check,
    language: Language,
) -> anyhow::Result<String> {
    let (program, units) = (&loaded.project.program, &loaded.project.listing.units);
    let mut called = input.calls.iter().map(|call| &program.functions[call.function]);
    let other = called.find(|it| units[it.unit].recipe.language != language);
    ensure!(
        other.is_none(),
        "`{}` is not written in {language:?}",
        other.map_or("", |it| &it.name)
    );
    let place = loaded.place(program.sites[check.site].position);
    Ok(comment_text(&format!("Raises `{}` at {place}. Written by floatproof.", check.kind.name())))
}

fn indented(lines: impl IntoIterator<Item = String>, depth: usize) -> String {
    lines.into_iter().map(|line| format!("{}{line}\n", "    ".repeat(depth))).collect()
}

/// A C++ program, to be saved as the absolute `path`, that includes the source.
pub fn cpp_test(
    loaded: &Loaded,
    input: &Input,
    check: Check,
    path: &Path,
) -> anyhow::Result<String> {
    let (program, title) = (&loaded.project.program, title(loaded, input, check, Language::Cpp)?);
    let entry = &program.functions[input.calls[input.calls.len() - 1].function];
    let (recipe, folder) =
        (&loaded.project.listing.units[entry.unit].recipe, path.parent().unwrap_or(path));
    let file = path.file_name().unwrap_or_default().to_string_lossy();
    let sign = Sign::of(check.kind);
    let command = format!(
        "c++ -O0 -ffp-contract=off -frounding-math {}{}{}",
        String::from_iter(sign.compiler_flags().iter().map(|it| format!("{it} "))),
        source_flags(recipe, folder),
        shell_words::quote(&file)
    );
    let setup =
        loaded.rules.setup_before(input).iter().filter(|id| loaded.project.own_setup.contains(id));
    let setup = setup.map(|&id| &program.functions[id]);
    let mut lines = vec!["floatproof_environment();".to_owned()];
    lines.extend(setup.map(|it| format!("{}{};", it.name, if it.is_driver() { "" } else { "()" })));
    lines.push("std::feclearexcept(FE_ALL_EXCEPT);".into());
    let raised = match sign {
        Sign::Flag(flag) => format!("std::fetestexcept({flag}) != 0"),
        Sign::Trap(flag) => {
            lines.push(format!("feenableexcept({flag});"));
            "false".to_owned()
        }
        // The program stops at the fault.
        Sign::Sanitizer(_) | Sign::Abort => "false".to_owned(),
        Sign::Results => bail!("{NO_TEST_OF_CONTRACT}"),
    };
    lines.extend(in_cpp(program, input)?);
    lines.push(format!("const bool raised = {raised};"));
    if entry
        .source_result
        .is_some_and(|it| matches!(program.source_types[it].shape, Shape::Float(_)))
    {
        lines.push(format!(r#"std::printf("{RESULT} = %.17g\n", double({RESULT}));"#));
    }
    let kind = check.kind.name();
    lines.push(format!(r#"std::puts(raised ? "{kind} was raised" : "{kind} was not raised");"#));
    lines.push("return raised;".into());
    Ok(format!(
        "/* {title} Build it with\n *     {}\n * It fails for as long as the fault is there.\n */\n\
         #define main main_of_the_source\n#include \"{}\"\n#undef main\n\
         #include <cfenv>\n#include <cmath>\n#include <cstdio>\n\n{}\nint main() {{\n{}}}\n",
        comment_text(&command),
        included_path(recipe, folder)?,
        environment_function(&loaded.rules),
        indented(lines, 1)
    ))
}

/// A module of Rust with one test, to be added to the file of the function that it calls last.
pub fn rust_test(loaded: &Loaded, input: &Input, check: Check) -> anyhow::Result<String> {
    let (program, title) = (&loaded.project.program, title(loaded, input, check, Language::Rust)?);
    let entry = &program.functions[input.calls[input.calls.len() - 1].function];
    let home = entry.position.map(|it| loaded.place(it).file).unwrap_or_default();
    let lenient = Rules { kinds: Kinds::NONE, ..loaded.rules.clone() };
    let run = Interpreter::new(program, &lenient).run(input);
    let is_float = entry
        .source_result
        .is_some_and(|it| matches!(program.source_types[it].shape, Shape::Float(_)));
    let returned = run.results.get(input.calls.len() - 1).filter(|_| is_float);
    let mut lines = in_rust(program, input)?;
    ensure!(
        loaded.rules.rounding == Rounding::NearestEven && !loaded.rules.flush_to_zero,
        "a test in Rust cannot set the rounding mode or flushing; `replay` alone runs its input"
    );
    match (returned.map(Vec::as_slice), Sign::of(check.kind)) {
        (_, Sign::Results) => bail!("{NO_TEST_OF_CONTRACT}"),
        (_, Sign::Trap(_)) => {
            bail!("a test in Rust cannot show a subnormal result; `replay` alone runs its input")
        }
        (Some([Scalar::Float(value)]), _) if !value.is_finite() => {
            lines.push(format!(r#"assert!({RESULT}.is_finite(), "the result is {{{RESULT}}}");"#));
        }
        // The result does not show the fault, but the processor's flags do.
        (_, Sign::Flag(name)) => {
            let (on_x86, on_arm) = match name {
                "FE_INVALID" => (1, 1),
                "FE_DIVBYZERO" => (4, 2),
                "FE_OVERFLOW" => (8, 4),
                _ => (16, 8),
            };
            let start = [
                r#"unsafe extern "C" { safe fn feclearexcept(flags: i32) -> i32; safe fn fetestexcept(flags: i32) -> i32; }"#.into(),
                format!(r#"const {name}: i32 = if cfg!(target_arch = "aarch64") {{ {on_arm} }} else {{ {on_x86} }};"#),
                format!("feclearexcept({name});"),
            ];
            lines.splice(..0, start);
            lines.push(format!(
                r#"assert_eq!(fetestexcept({name}), 0, "{} was raised");"#,
                check.kind.name()
            ));
        }
        // A test panics at these by itself.
        (_, Sign::Sanitizer(_) | Sign::Abort) => {}
    }
    Ok(format!(
        "// {title}\n// Add it to {}. It fails for as long as the fault is there.\n\
         #[cfg(test)]\n#[allow(unused)]\nmod floatproof_{} {{\n    use super::*;\n\n    #[test]\n    fn raises_nothing() {{\n{}    }}\n}}\n",
        comment_text(&home),
        loaded.ids.of(check),
        indented(lines, 2)
    ))
}
