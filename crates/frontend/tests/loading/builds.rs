//! Compilation databases and source files, as builds and people write them.

use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use floatproof_frontend::{Error, Project, Request, Warning, load};
use floatproof_program::{Kind, Type};

use crate::{call, double, folder, raised, result};

fn from_database(home: &Path, sources: &[&str]) -> Result<Project, Error> {
    let sources = sources.iter().map(|name| home.join(name)).collect();
    load(&Request { sources, database: Some(home.join("build")), ..Request::default() })
}

#[test]
fn files_as_people_save_them() {
    let source = b"\xef\xbb\xbf/* caf\xe9 */\r\n#include \"scale.h\"\r\ndouble helper(double);\r\n\
        double f(double x) {\r\n  return helper(x) / SCALE;\r\n}\r\n";
    let database = r#"[
        {"directory": "..", "file": "mes sources/é.c", "command": "ccache gcc -Iinclude '-DOFFSET=1 + 1' -O2 -c 'mes sources/é.c' -o x.o"},
        {"directory": ".", "file": "../helper.c", "arguments": ["cc", "@flags.rsp", "-c", "../helper.c"]}]"#;
    let crlf = database.replace('\n', "\r\n");
    let utf16: Vec<u8> =
        "\u{feff}".encode_utf16().chain(crlf.encode_utf16()).flat_map(u16::to_le_bytes).collect();
    // JSON has no comments, but a build may put Latin-1 in a field that is not read.
    let latin1 =
        [b"[{\"output\": \"caf\xe9.o\", ", database.split_once('{').unwrap().1.as_bytes()].concat();
    for database in [format!("\u{feff}{crlf}").into_bytes(), utf16, latin1] {
        let home = folder(&[
            ("mes sources/é.c", source),
            ("include/scale.h", b"#define SCALE (OFFSET)\r\n"),
            ("helper.c", b"double helper(double x) { return x + STEP; }"),
            ("build/flags.rsp", b"\xef\xbb\xbf\"-DSTEP=3\"\r\n-Wall -Icaf\xe9\r\n"),
            ("build/compile_commands.json", &database),
        ]);
        let project = from_database(home.path(), &["mes sources/é.c"]).unwrap();
        assert_eq!(result(&project, &call(&project, "f", &[double(5.0)])), 4.0);
        let position =
            project.program.sites.iter().find(|site| site.function == "f").unwrap().position;
        assert_eq!((position.line, position.column), (5, 20));
        assert!(project.program.files[position.file].ends_with("mes sources/é.c"));
    }
}

#[test]
fn a_cross_build_has_the_targets_sizes_and_is_warned_of() {
    let database = br#"[{"directory": "..", "file": "a.c", "command":
        "/opt/arm/bin/arm-none-eabi-gcc -mcpu=cortex-m4 -mthumb -mfloat-abi=hard -mfpu=fpv4-sp-d16 --specs=nano.specs -fno-tree-loop-distribute-patterns -fstack-usage -Os -ffast-math -MMD -MF a.d -c a.c"}]"#;
    let source = b"enum mode { OFF, ON };
        int sizes(void) { return sizeof(long) * 1000 + sizeof(void *) * 100 + sizeof(long double) * 10 + sizeof(enum mode); }
        long narrow(double x) { return x; }";
    let home = folder(&[("a.c", source), ("build/compile_commands.json", database)]);
    let project = from_database(home.path(), &[]).unwrap();
    assert_eq!(result(&project, &call(&project, "sizes", &[])), 4481.0);
    assert_eq!(project.program.functions[project.entries[1]].results, [Type::Int(32)]);
    assert_eq!(raised(&project, &call(&project, "narrow", &[double(3e9)])), [Kind::Conversion]);
    assert_eq!(project.warnings, [Warning::UnsafeMath("-ffast-math".into())]);
    assert!(project.may_fuse);
}

#[test]
fn broken_builds_are_refused_with_the_cause() {
    let row = |command: &str| {
        format!(r#"[{{"directory": "..", "file": "a.c", "command": "{command}"}}]"#)
    };
    let wide = "@wider ".repeat(400);
    for (database, source, message) in [
        ("[{".to_owned(), "", "line 1"),
        ("[".repeat(100_000), "", "not a valid compilation database"),
        (row("cc 'a.c"), "", "entry 1 has a malformed command"),
        (row("cc @loop a.c"), "", "include each other"),
        (row("cc @wide a.c"), "", "limit of 100000 words"),
        (row("cc @absent a.c"), "", "names a response file"),
        (row("cc @/dev/zero a.c"), "", "no regular file"),
        (row("cc a.c"), "#include \"absent.h\"", "'absent.h' file not found"),
        (
            row("cc a.c"),
            &format!("int f(void) {{ return {}1; }}", "(".repeat(100_000)),
            "does not compile",
        ),
        (row("cc a.c"), "int a[] = {[700000000] = 1};", "limit of 4 GiB of memory"),
        (row("cc a.c"), "static int f;", "no external function"),
        (row("cc --target=powerpc-eabi a.c"), "void f(void) {}", "big-endian"),
    ] {
        let home = folder(&[
            ("a.c", source.as_bytes()),
            ("loop", b"@loop"),
            ("wide", wide.as_bytes()),
            ("wider", "-DA ".repeat(400).as_bytes()),
            ("build/compile_commands.json", database.as_bytes()),
        ]);
        let error = from_database(home.path(), &["a.c"]).unwrap_err().to_string();
        assert!(error.contains(message) && error.len() < 10_000, "{message}: {error:.500}");
    }
}

/// A folder with these sources, and a database that compiles each with its flags.
fn build_of(sources: &[(&str, &str, &str)]) -> tempfile::TempDir {
    let rows = sources.iter().map(|(name, flags, _)| {
        format!(r#"{{"directory": "..", "file": "{name}", "command": "cc {flags} {name}"}}"#)
    });
    let database = format!("[{}]", rows.collect::<Vec<_>>().join(","));
    let mut files: Vec<_> =
        sources.iter().map(|(name, _, text)| (*name, text.as_bytes())).collect();
    files.push(("build/compile_commands.json", database.as_bytes()));
    folder(&files)
}

#[test]
fn another_file_overrides_a_weak_function() {
    let weak =
        "__attribute__((weak)) double gain(void) { return 1; } double f(void) { return gain(); }";
    let home = build_of(&[("a.c", "", weak), ("b.c", "", "double gain(void) { return 2; }")]);
    let project = from_database(home.path(), &["a.c"]).unwrap();
    assert_eq!(result(&project, &call(&project, "f", &[])), 2.0);
}

#[test]
fn the_builds_choice_of_language_counts() {
    let home = build_of(&[("a.c", "-x c++", "int f() { return sizeof 'a'; }")]);
    let project = from_database(home.path(), &[]).unwrap();
    assert_eq!(result(&project, &call(&project, "f", &[])), 1.0);
}

#[test]
fn sources_for_different_machines_are_refused() {
    let home = build_of(&[
        ("a.c", "--target=x86_64-linux-gnu", "void a(void) {}"),
        ("b.c", "--target=thumbv7em-none-eabi", "void b(void) {}"),
    ]);
    assert!(matches!(from_database(home.path(), &[]), Err(Error::MixedTargets(..))));
}

#[test]
fn copies_of_a_static_function_are_entries_of_their_own_if_they_differ() {
    let with = |gain| format!("#define GAIN {gain}\n#include \"scale.h\"\n");
    let home = build_of(&[("a.c", "", &with(1)), ("b.c", "", &with(1)), ("c.c", "", &with(0))]);
    let header = "static double scale(void) { return 1.0 / GAIN; }";
    std::fs::write(home.path().join("scale.h"), header).unwrap();
    let (database, functions) = (Some(home.path().join("build")), vec!["scale".to_owned()]);
    let project = load(&Request { database, functions, ..Request::default() }).unwrap();
    assert_eq!(project.entries.len(), 2);
}

#[test]
fn a_compiler_that_never_ends_is_ended() {
    let home = folder(&[("a.c", b"#include \"pipe\"\n")]);
    assert!(Command::new("mkfifo").arg(home.path().join("pipe")).status().unwrap().success());
    let request = crate::request(home.path().join("a.c"), <_>::default());
    let deadline = Some(Instant::now() + Duration::from_millis(200));
    let late = load(&Request { deadline, ..request }).unwrap_err();
    assert!(matches!(late, Error::OutOfTime(path) if path.ends_with("a.c")));
}

#[test]
fn a_pragma_that_allows_fusion_counts_in_spite_of_the_flag() {
    let may_fuse = |pragma: &str| {
        let text = format!("{pragma}\ndouble f(double x) {{ return x * x - 1; }}");
        let home = build_of(&[("a.c", "--target=aarch64-none-elf -ffp-contract=off", &text)]);
        from_database(home.path(), &[]).unwrap().may_fuse
    };
    assert_eq!([may_fuse(""), may_fuse("#pragma STDC FP_CONTRACT ON")], [false, true]);
}

#[test]
fn a_callee_that_two_files_define_is_warned_of() {
    let home = build_of(&[
        ("a.c", "", "double gain(void); double f(void) { return 1 / gain(); }"),
        (
            "real.c",
            "",
            "double sense(void); double gain(void) { return sense(); } int main(void) {}",
        ),
        ("mock.c", "", "double gain(void) { return 1; } int main(void) {}"),
    ]);
    let warnings = from_database(home.path(), &["a.c"]).unwrap().warnings;
    let [Warning::RivalDefinitions { names, used, ignored }] = &warnings[..] else {
        panic!("{warnings:?}")
    };
    assert!(names == &["gain"] && used.ends_with("real.c") && ignored.ends_with("mock.c"));
}

#[test]
fn the_writers_of_a_callees_static_are_kept() {
    let callee = "static double gains[2] = { 1, 1 }, other;
        double gain(void) { return gains[1]; }
        double peek(int at) { return other = gains[at]; }
        void set(int at) { gains[at] = 0; }
        void clear(void) { __builtin_memset(gains + 1, 0, 8); }
        static void tick(void) { gains[1] = 2; }
        __attribute__((used)) static void (*const vectors[])(void) = { tick };";
    let caller = "double gain(void); double f(void) { return 1 / gain(); }";
    let home = build_of(&[("a.c", "", caller), ("b.c", "", callee)]);
    let project = from_database(home.path(), &["a.c"]).unwrap();
    let name = |&id| project.program.functions[id].name.as_str();
    let writers: Vec<&str> = project.writers.iter().map(name).collect();
    assert!(writers.contains(&"clear") && writers.contains(&"set"), "{writers:?}");
    assert!(project.function("tick").is_some());
    assert_eq!(from_database(home.path(), &[]).unwrap().warnings, []);
}

#[test]
fn a_pragma_in_a_system_header_counts() {
    let home = folder(&[
        ("vendor/library.h", b"#include \"speed.h\"\n"),
        ("vendor/speed.h", b"#pragma GCC optimize(\"fast-math\")\n"),
        ("f.c", b"#include <library.h>\ndouble f(double x) { return x + 1; }\n"),
    ]);
    let flags = vec!["-isystem".to_owned(), home.path().join("vendor").display().to_string()];
    let request = Request { sources: vec![home.path().join("f.c")], flags, ..Request::default() };
    assert!(load(&request).unwrap().program.licence.unsafe_math);
}
