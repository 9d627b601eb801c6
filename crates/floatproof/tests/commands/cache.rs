//! The cache saves work, and never changes what is true.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;
use std::process::Command;

use crate::sandbox::{INVERSE, NONE, Sandbox, assert_has, unproved};

/// The files of the cache. One that is written again has a new inode.
fn files(sandbox: &Sandbox) -> BTreeMap<PathBuf, u64> {
    let files = sandbox.cache().read_dir().into_iter().flatten().flatten();
    files.map(|file| (file.path(), file.metadata().unwrap().ino())).collect()
}

/// Checks `f.c` with the cache and without. Returns what is not proved, and how many entries were
/// analysed again.
fn recheck(sandbox: &Sandbox, source: &str) -> (Vec<String>, usize) {
    sandbox.write("f.c", source);
    let before = files(sandbox);
    let cached = sandbox.report("f.c");
    let written = files(sandbox).iter().filter(|&(path, it)| before.get(path) != Some(it)).count();
    assert_eq!(unproved(&cached), unproved(&sandbox.report("f.c --no-cache")));
    (unproved(&cached), written.saturating_sub(1))
}

#[test]
fn an_edit_redoes_only_the_entries_that_it_affects() {
    let sandbox = Sandbox::with(&[]);
    assert_eq!(recheck(&sandbox, INVERSE), (vec!["1 divide-by-zero raises".into()], 2));
    assert_eq!(recheck(&sandbox, INVERSE).1, 0);
    let moved = format!("\n{INVERSE}");
    assert_eq!(recheck(&sandbox, &moved), (vec!["2 divide-by-zero raises".into()], 0));
    assert_eq!(sandbox.report("f.c"), sandbox.report("f.c --no-cache"));
    let (open, redone) = recheck(&sandbox, &moved.replace("x / 2", "x / 0.5"));
    assert_eq!((open.last().unwrap().as_str(), redone), ("3 overflow raises", 1));
}

#[test]
fn a_proof_does_not_outlive_what_it_rests_on() {
    let sources = [
        "#define N 1\ndouble f(void) { int n = N; return 1.0 / n; }",
        "static int one(void) { return 1; }\ndouble f(void) { return 1.0 / one(); }",
        "static int table[] = {2, 1};\ndouble f(int i) { return 1.0 / table[i != 0]; }",
        "static int n = 2; void set(void) { n = 1; }\ndouble f(void) { return 1.0 / n; }",
        "static int n = 2; void set(void) { if (!1) n = 0; }\ndouble f(void) { return 1.0 / n; }",
        "static double g(int), (*p)(int); double call(void) { return p ? p(1) : 0; }\n\
         static double g(int n) { return 1.0 / n; } void keep(void) { p = g; }",
    ];
    for source in sources {
        let sandbox = Sandbox::with(&[]);
        assert_eq!(recheck(&sandbox, source).0, NONE, "{source}");
        let broken = source.replacen('1', "0", 1);
        assert_has(&recheck(&sandbox, &broken).0.concat(), "2 divide-by-zero");
    }
}

#[test]
fn a_proof_does_not_outlive_the_declared_types_of_its_inputs() {
    let source = "struct s { double v[1]; };\n\
                  double f(struct s *p) { return *(double *)p * 0; }";
    let sandbox = Sandbox::with(&[]);
    assert_eq!(recheck(&sandbox, source).0, NONE);
    let bytes = source.replace("double v[1]", "long long v[1]");
    assert_has(&recheck(&sandbox, &bytes).0.concat(), "2 invalid");
}

#[test]
fn an_entry_is_redone_when_the_finding_that_spared_it_goes() {
    let source = "static double inverse(int n) { return 1.0 / n; }\n\
                  double a(int n) { return inverse(n); }\n\
                  double b(int n) { return inverse(n - 9); }\n";
    for (call, repaired) in [("inverse(n);", "inverse(1);"), ("inverse(n - 9)", "inverse(2)")] {
        let sandbox = Sandbox::with(&[]);
        recheck(&sandbox, source);
        assert_eq!(
            recheck(&sandbox, &source.replace(call, repaired)).0,
            ["1 divide-by-zero raises"]
        );
    }
}

#[test]
fn options_and_assumptions_are_part_of_the_key() {
    let sandbox = Sandbox::with(&[("f.c", "double f(double x) { return x - x + x * x; }")]);
    let open = |arguments| unproved(&sandbox.report(arguments));
    assert_eq!(open("f.c --assume 'x == 3'"), NONE);
    assert_eq!(open("f.c --assume 'x == 3e200'"), ["1 overflow raises"]);
    assert_eq!(open("f.c --kinds invalid"), NONE);
    assert_eq!(open("f.c --kinds invalid --non-finite"), ["1 invalid raises"]);
}

#[test]
fn a_damaged_or_unusable_cache_is_ignored() {
    let sandbox = Sandbox::with(&[("f.c", INVERSE)]);
    let truth = sandbox.report("f.c --no-cache");
    assert!(!sandbox.cache().exists());
    sandbox.report("f.c");
    let damages: [fn(String) -> String; 3] = [
        |text| text.replace("raises", "safe"),
        |text| text[..text.len() / 2].into(),
        |_| "".into(),
    ];
    for damage in damages {
        for path in files(&sandbox).keys() {
            fs::write(path, damage(fs::read_to_string(path).unwrap())).unwrap();
        }
        assert_eq!(sandbox.report("f.c"), truth);
    }
    fs::remove_dir_all(sandbox.cache()).unwrap();
    fs::write(sandbox.cache(), "a file in its place").unwrap();
    assert_eq!(sandbox.report("f.c"), truth);
}

#[test]
fn runs_at_the_same_time_can_share_a_cache() {
    let sandbox = Sandbox::with(&[("f.c", INVERSE)]);
    let truth = sandbox.report("f.c --no-cache");
    std::thread::scope(|scope| {
        for _ in 0..3 {
            scope.spawn(|| assert_eq!(sandbox.report("f.c"), truth));
        }
    });
    assert_eq!(files(&sandbox).len(), 3);
}

/// Runs a command of the shell in the sandbox.
fn build(sandbox: &Sandbox, command: &str) {
    let status = Command::new("sh").args(["-c", command]).current_dir(sandbox.path("")).status();
    assert!(status.unwrap().success(), "{command}");
}

#[test]
fn a_result_does_not_outlive_the_library_that_it_was_confirmed_with() {
    let user = "double gain(void);\ndouble f(void) { return 1 / gain(); }";
    let sandbox = Sandbox::with(&[("f.c", user)]);
    let arguments = "f.c --kinds divide-by-zero --link=-L. --link=-lgain";
    sandbox.report(arguments);
    assert!(files(&sandbox).is_empty(), "the link has failed");
    for (gain, verdict) in [(0, "raises"), (2, "unknown")] {
        sandbox.write("gain.c", format!("double gain(void) {{ return {gain}; }}"));
        build(&sandbox, "gcc -fPIC -c gain.c && ar rc libgain.a gain.o");
        assert_eq!(unproved(&sandbox.report(arguments)), [format!("2 divide-by-zero {verdict}")]);
    }
}
