//! `floatproof.toml`, suppressions and `floatproof init`.

use crate::sandbox::{INVERSE, NONE, Ran, Sandbox, assert_has, unproved};

const CONTROL: &str = include_str!("../fixtures/control.c");
const VERSION_1: &str = include_str!("../fixtures/version-1.toml");

#[test]
fn a_configuration_of_version_1_narrows_every_sort_of_input() {
    let sandbox = Sandbox::with(&[("src/control.c", CONTROL), ("floatproof.toml", VERSION_1)]);
    let bare = unproved(&sandbox.report("src/control.c --no-config --kinds divide-by-zero"));
    assert_eq!(bare.len(), 6, "{bare:?}");
    let report = sandbox.report("");
    assert_eq!(unproved(&report), ["24 divide-by-zero raises"]);
    let suppressed = report.findings()[0].0.suppressed.as_deref();
    assert_eq!(suppressed, Some("the caller tests for infinity"));
    let below = Ran::of(sandbox.command("check --require-proof").current_dir(sandbox.path("src")));
    assert_eq!(below.status, 0, "{below:?}");
    assert_eq!(sandbox.run("check --function mean --require-proof").status, 0);
}

#[test]
fn the_file_may_be_saved_in_any_common_way() {
    let windows = format!("\u{feff}{}", VERSION_1.replace('\n', "\r\n"));
    let utf16: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let latin1 = [b"# caf\xe9\n", VERSION_1.as_bytes()].concat();
    for bytes in [windows.into_bytes(), utf16, latin1] {
        let sandbox = Sandbox::with(&[("my d\u{e9}p\u{f4}t [1]/src/control.c", CONTROL)]);
        sandbox.write("my d\u{e9}p\u{f4}t [1]/floatproof.toml", bytes);
        let ran =
            sandbox.run("check --require-proof --config 'my d\u{e9}p\u{f4}t [1]/floatproof.toml'");
        assert_eq!(ran.status, 0, "{ran:?}");
    }
}

#[test]
fn a_range_includes_its_ends_as_the_variables_type_holds_them() {
    let source = "float f(float x) { return x == 0.1f ? 1 / (x - x) : 0; }\n\
                  double g(unsigned n) { return 1.0 / n; }\n\
                  double h(double x) { return x > 0.1 ? 1 / (x - x) : 0; }\n";
    let ranges = "functions.f.x = [0, 0.1]\nfunctions.g.n = [-1, 5]\nfunctions.h.x = [-inf, 0.1]";
    let report = Sandbox::with(&[("f.c", source), ("floatproof.toml", ranges)]).report("f.c");
    assert_eq!(unproved(&report), ["1 divide-by-zero raises", "2 divide-by-zero raises"]);
}

#[test]
fn a_mistake_is_refused_with_its_line_and_the_likely_name() {
    let sandbox = Sandbox::with(&[("control.c", CONTROL)]);
    for (text, expected) in [
        ("\nsetpu = []", "floatproof.toml:2: unknown key `setpu`; did you mean `setup`?"),
        ("rounding = 'nearst'", "did you mean `nearest`?"),
        ("kinds = ['invald']", "did you mean `invalid`?"),
        ("[functions.maen]\ncount = 1", ":2: no entry is called `maen`; did you mean `mean`?"),
        ("[functions.mean]\ncuont = 1", "did you mean `count`?"),
        ("[functions.mean]\nasume = ['count']", "did you mean `assume`?"),
        ("[functions.mean]\nassume = ['cuont > 0']", "count"),
        ("[functions.slope]\n'axis->lenght' = 1", "length"),
        ("[globals]\nperoid_ms = 1", "did you mean `period_ms`?"),
        ("[stubs.read_ticsk]\nresult = 1", "did you mean `read_ticks`?"),
        ("[stubs.read_ticks]\nresutl = 1", "did you mean `result`?"),
        ("[globals]\nperiod_ms = [2, 1]", "is empty"),
        ("[globals]\nperiod_ms = 'small'", "takes a range"),
        ("[globals]\nperiod_ms = { min = 1 }", "as [LOW, HIGH]"),
        ("[[suppress]]\nfunction = 'mean'", "missing field `reason`"),
        ("[[suppress]]\nreason = 'all is well'", "needs an `id`, a `file` or a `function`"),
        ("[[suppress]]\nfunction = 'maen'\nreason = 'r'", "did you mean `mean`?"),
        ("version = 2\nnovelty = 1", "install a newer one"),
        ("flags = [", "floatproof.toml:1: "),
    ] {
        sandbox.write("floatproof.toml", text);
        assert_has(&sandbox.refusal("check control.c"), expected);
    }
}

#[test]
fn a_suppressed_exception_passes_and_its_value_flows_on() {
    let source = "double f(int n) {\n\
                    // floatproof-ignore(divide-by-zero): an infinite slope is meant\n\
                    double slope = 1.0 / n;\n\
                    return slope * ZERO;\n\
                  }\n";
    let sandbox = Sandbox::with(&[("f.c", source)]);
    let ran = sandbox.run("check f.c --require-proof --all -- -DZERO=0.5");
    assert_eq!(ran.status, 0, "{ran:?}");
    assert_has(&ran.output, "suppressed: an infinite slope is meant");
    let ran = sandbox.run("check f.c -- -DZERO=0");
    assert_eq!(ran.status, 1);
    assert_has(&ran.output, "error[invalid]: inf * 0 is NaN");
}

#[test]
fn a_finding_can_be_suppressed_by_its_id_or_its_place() {
    let sandbox = Sandbox::with(&[("src/f.c", INVERSE)]);
    let id = format!("id = '{}'", sandbox.report("src/f.c").findings()[0].0.id);
    for (rule, status) in
        [(id.as_str(), 0), ("file = 'src/*.c'", 0), ("file = 'f.c'\nline = 2", 1), ("id = '0'", 1)]
    {
        sandbox.write("floatproof.toml", format!("[[suppress]]\n{rule}\nreason = 'meant'"));
        assert_eq!(sandbox.run("check src/f.c").status, status, "{rule}");
    }
}

#[test]
fn a_suppression_that_matches_nothing_gets_a_warning() {
    let rules = "sources = ['f.c']\n\
                 [[suppress]]\nfile = 'f.c'\nreason = 'meant'\n\
                 [[suppress]]\nid = '0123456789ab'\nreason = 'repaired since'\n";
    let report = Sandbox::with(&[("f.c", INVERSE), ("floatproof.toml", rules)]).report("");
    let expected = "floatproof.toml:5: this suppression matches no check; correct or remove it";
    assert_eq!(report.header.warnings, [expected]);
}

#[test]
fn init_drafts_lines_that_work_once_they_are_uncommented() {
    let sandbox = Sandbox::with(&[("control.c", CONTROL)]);
    assert_eq!(sandbox.run("init control.c --setup start --kinds divide-by-zero").status, 0);
    let draft = sandbox.read("floatproof.toml");
    for line in ["\"wheels[0 ... 3].radius\" =", "\"axis->length\" =", "[stubs.read_ticks]"] {
        assert_has(&draft, line);
    }
    assert_eq!(unproved(&sandbox.report("")).len(), 5);
    assert_has(&sandbox.refusal("init control.c"), "exists already");
    assert_eq!(sandbox.read("floatproof.toml"), draft);

    let fill = |line: &str| match line.strip_prefix("# ").and_then(|it| it.split_once(" = [")) {
        Some((key, range)) if range.starts_with(['-', '0']) => format!("{key} = [1, 100]\n"),
        _ => format!("{line}\n"),
    };
    sandbox.write("floatproof.toml", draft.lines().map(fill).collect::<String>());
    assert_eq!(unproved(&sandbox.report("")), NONE);
}

#[test]
fn init_keeps_the_options_that_it_is_given() {
    let database = r#"[{"directory": ".", "file": "f.c", "command": "odd-tool -fodd -c f.c"}]"#;
    let sandbox = Sandbox::with(&[("f.c", INVERSE), ("compile_commands.json", database)]);
    let ran = sandbox.run("init --compiler gcc --ignore-flag=-fodd --assume 'n > 0'");
    assert_eq!(ran.status, 0, "{ran:?}");
    assert_eq!(unproved(&sandbox.report("")), NONE);
}

#[test]
fn the_value_of_a_flag_is_no_path() {
    let source = "double f(void) { return 1.0 / FAST; }";
    let toml = "flags = [\"-D\", \"FAST\"]\n";
    let sandbox = Sandbox::with(&[("f.c", source), ("FAST/keep", ""), ("floatproof.toml", toml)]);
    assert_eq!(unproved(&sandbox.report("f.c")), NONE);
}
