//! Of a database, only what is needed is compiled, and only once while nothing that it reads changes.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use floatproof_frontend::Language;
use serde_json::json;

use crate::sandbox::{NONE, Ran, Sandbox, unproved};

const FILES: [(&str, &str); 7] = [
    ("use.c", "double gain(void);\ndouble use(void) { return 1 / gain(); }\n"),
    (
        "gain.c",
        "#include <gain.h>\n#if __has_include(\"local.h\")\n#define GAIN 0\n#endif\n\
         double gain(void) { return GAIN; }\ndouble other(void);\ndouble unused(void) { return other(); }\n",
    ),
    ("caller.c", "#include \"api.h\"\ndouble twice(void) { return 2 * gain(); }\n"),
    ("other.c", "double other(void) { return 1; }\n"),
    ("api.h", "double gain(void);\n"),
    ("system/gain.h", "#ifndef GAIN\n#define GAIN 2\n#endif\n"),
    ("elsewhere/gain.h", "#define GAIN 0\n"),
];
const FAULT: [&str; 1] = ["2 divide-by-zero raises"];

fn project() -> Sandbox {
    let sandbox = Sandbox::with(&FILES);
    write_database(&sandbox, "");
    let (clang, log) = (Language::C.compiler().unwrap(), sandbox.path("log"));
    let (clang, log) = (clang.display(), log.display());
    sandbox.write("clang", format!("#!/bin/sh\necho \"$@\" >>'{log}'\nexec '{clang}' \"$@\"\n"));
    fs::set_permissions(sandbox.path("clang"), fs::Permissions::from_mode(0o755)).unwrap();
    sandbox
}

fn write_database(sandbox: &Sandbox, flags: &str) {
    let rows = ["use.c", "gain.c", "caller.c", "other.c"].map(|file| {
        let command = format!("clang -Ifirst -isystem system {flags} -c {file}");
        json!({"directory": sandbox.path(""), "file": file, "command": command})
    });
    sandbox.write("compile_commands.json", json!(rows).to_string());
}

/// Checks `use.c` with a value for CPATH. Returns what is not proved, and the files that were compiled.
fn check(sandbox: &Sandbox, headers: &str) -> (Vec<String>, Vec<&'static str>) {
    sandbox.write("log", "");
    let mut command = sandbox.command("check --format json -p . use.c");
    command.env("FLOATPROOF_CLANG", sandbox.path("clang")).env("CPATH", headers);
    let (report, log) = (Ran::of(&mut command).report(), sandbox.read("log"));
    let compiled =
        FILES.map(|it| it.0).into_iter().filter(|name| log.contains(&format!("/{name}")));
    (unproved(&report), compiled.collect())
}

#[test]
fn only_the_files_that_are_needed_and_have_changed_are_compiled() {
    let sandbox = project();
    assert_eq!(check(&sandbox, ""), (vec![], vec!["use.c", "gain.c"]));
    assert_eq!(check(&sandbox, "").1, NONE);
    sandbox.write("use.c", FILES[0].1.replace("gain();", "(gain() - 2);"));
    assert_eq!(check(&sandbox, ""), (vec![FAULT[0].into()], vec!["use.c"]));
}

#[test]
fn a_stored_compilation_does_not_outlive_what_it_has_read_or_missed() {
    let sandbox = project();
    // A header of the system, one that comes to hide it, and one that is only asked for.
    for header in ["system/gain.h", "first/gain.h", "local.h"] {
        assert_eq!(check(&sandbox, "").0, NONE, "before {header}");
        sandbox.write(header, "#define GAIN 0\n");
        assert_eq!(check(&sandbox, "").0, FAULT, "{header}");
        fs::remove_file(sandbox.path(header)).unwrap();
        sandbox.write(FILES[5].0, FILES[5].1);
    }
    assert_eq!(check(&sandbox, "").0, NONE);
    assert_eq!(check(&sandbox, "elsewhere").0, FAULT);
    write_database(&sandbox, "-DGAIN=0");
    assert_eq!(check(&sandbox, "").0, FAULT);
}

#[test]
fn a_definition_that_a_header_hides_is_found_once_it_is_there() {
    let sandbox = project();
    sandbox.write("gain.c", "int nothing;\n");
    sandbox.write("other.c", "#include \"hidden.h\"\n");
    sandbox.write("hidden.h", "int neither;\n");
    assert_eq!(check(&sandbox, "").0[0], FAULT[0]);
    assert_eq!(check(&sandbox, "").1, NONE);
    sandbox.write("hidden.h", "double gain(void) { return 2; }\n");
    assert_eq!(check(&sandbox, ""), (vec![], vec!["other.c"]));
}

#[test]
fn the_writers_of_a_static_keep_their_callees() {
    let sandbox = project();
    let source = "static double now = 1;\ndouble other(void);\n\
                  double gain(void) { return now; }\nvoid update(void) { now = other(); }\n";
    sandbox.write("gain.c", source);
    assert_eq!(check(&sandbox, "").0, NONE);
    sandbox.write("other.c", "double other(void) { return 0; }\n");
    assert_eq!(check(&sandbox, "").0, FAULT);
}

#[test]
fn a_few_files_that_do_not_compile_are_skipped_entries() {
    let (sandbox, names) =
        (Sandbox::with(&[]), Vec::from_iter((0..10).map(|it| format!("{it}.c"))));
    for (index, name) in names.iter().enumerate() {
        sandbox.write(name, format!("double half{index}(double x) {{ return x / 2; }}"));
    }
    let row = |name| json!({"directory": sandbox.path(""), "file": name, "arguments": ["cc", "-c", name]});
    sandbox
        .write("compile_commands.json", json!(Vec::from_iter(names.iter().map(row))).to_string());
    sandbox.write("3.c", "void outer(void) { void nested(void) {} }");
    let ran = sandbox.run("check");
    assert_eq!(ran.status, 3, "{ran:?}");
    assert!(
        ran.output.contains("3.c does not compile") && ran.output.contains("9 proved safe"),
        "{ran:?}"
    );
    assert_eq!(sandbox.run("check . 3.c").status, 2);
    sandbox.write("4.c", "#include <missing.h>");
    assert_eq!(sandbox.run("check").status, 2);
}
