//! `--shard` and `floatproof merge`.

use crate::sandbox::{INVERSE, Sandbox, assert_has, unproved};

/// Runs each shard in a checkout of its own, and gathers the reports as `1.json` and so on.
fn gather(source: &str, count: u32) -> Sandbox {
    let sandbox = Sandbox::with(&[("f.c", source)]);
    for index in 1..=count {
        let ran = Sandbox::with(&[("f.c", source)])
            .run(&format!("check f.c --format json --shard {index}/{count}"));
        assert!(ran.report().header.partial);
        sandbox.write(&format!("{index}.json"), ran.output);
    }
    sandbox
}

#[test]
fn merged_shards_equal_a_single_run() {
    let source = "static double inverse(int n) { return 1.0 / n; }\n\
                  double a(void) { return inverse(4); }\n\
                  double b(int n) { return inverse(n); }\n";
    let sandbox = gather(source, 3);
    let first: floatproof::report::Report = serde_json::from_str(&sandbox.read("1.json")).unwrap();
    assert!(first.checks.iter().all(|check| !check.verdict.is_safe()));
    let merged = sandbox.run("merge 3.json 1.json 2.json --format json");
    assert_eq!((merged.status, merged.report()), (1, sandbox.report("f.c")));
    assert_eq!(sandbox.run("merge 1.json 2.json 3.json").output, sandbox.run("check f.c").output);
}

#[test]
fn a_call_through_a_pointer_from_another_shard_is_seen() {
    let source = "static double (*p)(int);\n\
                  static double inverse(int n) { return 1.0 / n; }\n\
                  void keep(void) { p = inverse; }\n\
                  double call(int n) { return p ? p(n) : 0; }\n";
    let merged = gather(source, 2).run("merge 1.json 2.json --format json").report();
    assert!(unproved(&merged).concat().starts_with("2 divide-by-zero"), "{:?}", unproved(&merged));
}

#[test]
fn merge_refuses_missing_and_mismatched_shards() {
    let sandbox = gather(INVERSE, 2);
    assert_has(&sandbox.refusal("merge 1.json"), "no report for shard 2/2");
    assert_has(&sandbox.refusal("merge 1.json 1.json 2.json"), "both shard 1/2");
    sandbox.run("check f.c --shard 2/2 --non-finite -o options.json");
    assert_has(&sandbox.refusal("merge 1.json options.json"), "differ in their code");
    sandbox.write("f.c", INVERSE.replace("/ 2", "/ 4"));
    sandbox.run("check f.c --shard 2/2 -o code.json");
    assert_has(&sandbox.refusal("merge 1.json code.json"), "differ in their code");
}
