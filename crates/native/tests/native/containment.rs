//! Code that misbehaves harms nothing.

use std::process::Command;
use std::sync::atomic::AtomicBool;

use floatproof_frontend::from_c;
use floatproof_native::{BuildError, Ending, Runner};
use floatproof_program::{Check, Datum, Goal, Kind, SiteId};

use crate::{Subject, double};

#[test]
fn crashes_exits_and_endless_loops_end_only_their_run() {
    let folder = tempfile::tempdir().unwrap();
    let trace = folder.path().join("trace");
    let subject = Subject::new(&format!(
        "#include <stdio.h>
        #include <stdlib.h>
        double crash(double *p, double x) {{ x *= x; return *p; }}
        void quit(void) {{ abort(); }}
        void spin(void) {{ for (;;) {{}} }}
        void deep(void) {{ deep(); }}
        void assembly(void) {{ __asm__(\"int3\"); }}
        void writes(void) {{ fputs(\"x\", fopen({trace:?}, \"w\")); }}"
    ));
    let run = subject.run(&subject.input("crash", &[Datum::Null, double(1e-200)]));
    assert_eq!((run.ending, run.raised.len()), (Ending::Crashed, 1));
    let ending = |name| subject.run(&subject.input(name, &[])).ending;
    assert_eq!(ending("quit"), Ending::Exited);
    assert_eq!(ending("spin"), Ending::OverLimit);
    assert_eq!(ending("deep"), Ending::Crashed);
    assert_eq!(ending("assembly"), Ending::Unsupported);
    assert_eq!(ending("writes"), Ending::Returned);
    assert!(!trace.exists());
}

#[test]
fn a_run_for_a_goal_ends_there() {
    let subject = Subject::new("void f(double x) { x /= 3; x *= x; for (;;) {} }");
    let input = subject.input("f", &[double(1e-200)]);
    let check = Check { site: SiteId(1), kind: Kind::Underflow };
    let run = subject.runner.run_to(&input, Goal::Raise(check)).unwrap();
    assert_eq!((run.ending, run.raised), (Ending::Met, vec![check]));
}

#[test]
fn a_build_that_cannot_finish_says_why() {
    let mut project = from_c("double f(double x) { return x + 1; }");
    let rules = project.rules();
    let stopped = Runner::build(&project, &rules, &[], &AtomicBool::new(true));
    assert!(matches!(stopped, Err(BuildError::Stopped)));
    let unlinked =
        Runner::build(&project, &rules, &["-lnot-there".into()], &AtomicBool::new(false));
    assert!(matches!(unlinked, Err(BuildError::Link(why)) if why.contains("not-there")));
    project.program.target.triple = "thumbv7em-none-eabihf".into();
    let foreign = Runner::build(&project, &rules, &[], &AtomicBool::new(false));
    assert!(matches!(foreign, Err(BuildError::OtherTarget(_))));
}

#[test]
fn the_constructor_of_a_library_cannot_write_a_file() {
    let folder = tempfile::tempdir().unwrap();
    let [trace, source, library] = ["trace", "lib.c", "lib.so"].map(|it| folder.path().join(it));
    let text = format!(
        "#include <stdio.h>
        __attribute__((constructor)) static void start(void) {{ fopen({trace:?}, \"w\"); }}"
    );
    std::fs::write(&source, text).unwrap();
    let built =
        Command::new("gcc").args(["-shared", "-fPIC", "-o"]).args([&library, &source]).status();
    assert!(built.unwrap().success());
    let (project, link) = (from_c("void f(void) {}"), [library.display().to_string()]);
    Runner::build(&project, &project.rules(), &link, &AtomicBool::new(false)).unwrap();
    assert!(!trace.exists());
}
