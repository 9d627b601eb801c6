//! Generated libraries in generated surroundings. No exception of a native run may be `safe`.
//!
//! The truth comes from `cc` and the processor alone, so it shares nothing with the front end.

mod library;

use std::collections::BTreeSet;
use std::path::Path;
use std::process::Command;

use floatproof_analysis::{Engines, Settings, Verdict, check};
use floatproof_environment::Acceptance;
use floatproof_frontend::{Options, Request, load};
use floatproof_program::{ConditionClass, Kind, Kinds, Rules};
use floatproof_testkit::seeds;

const LIBRARIES: u64 = 30;
/// Enough for what is proved at once. A true fault costs an engine its whole budget.
const EFFORT: f64 = 0.004;

/// The lines and kinds of some checks.
type Checks = BTreeSet<(u32, String)>;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Caller {
    Any,
    /// One that keeps to every condition, all of which are then accepted.
    Polite,
}

fn run(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

fn compiler(folder: &Path) -> Command {
    let mut command = Command::new("cc");
    command.current_dir(folder).args(["-w", "-DNATIVE"]);
    command
}

fn raised(program: &Path, caller: Caller, is_alone: bool) -> Checks {
    let arguments = [(caller == Caller::Polite).then_some("polite"), is_alone.then_some("alone")];
    let printed = run(Command::new(program).args(arguments.into_iter().flatten()));
    let pairs = printed.lines().map(|line| line.split_once(' ').unwrap());
    pairs.map(|(line, kind)| (line.parse().unwrap(), kind.to_owned())).collect()
}

/// What the range analysis alone proves, and what symbolic paths do.
fn proved(source: &Path, caller: Caller, functions: &[&str]) -> [(&'static str, Checks); 2] {
    let classes = [ConditionClass::Separate, ConditionClass::Owned, ConditionClass::Stubs];
    let accepted = classes.into_iter().filter(|_| caller == Caller::Polite);
    let request = Request {
        sources: vec![source.into()],
        functions: functions.iter().map(|&name| name.into()).collect(),
        options: Options {
            acceptances: accepted.map(Acceptance::Class).collect(),
            ..Options::default()
        },
        ..Request::default()
    };
    let project = load(&request).unwrap();
    let rules =
        Rules { kinds: Kinds::from(Kind::DivideByZero) | Kind::Invalid.into(), ..project.rules() };
    [("ranges", true), ("symbolic", false)].map(|(name, ranges)| {
        let engines = Engines {
            first_pass: ranges,
            deep_ranges: ranges,
            symbolic: !ranges,
            search: false,
            real_roots: false,
        };
        let settings = Settings { engines, effort: EFFORT, native: false, ..Settings::default() };
        let outcome = check(&project, &rules, &settings, &|_| ());
        assert!(outcome.internal_errors.is_empty(), "{source:?}: {:?}", outcome.internal_errors);
        let safe = outcome.verdicts.iter().filter(|(_, it)| matches!(it, Verdict::Safe { .. }));
        let line = |site| project.program.sites[site].position.line;
        (name, safe.map(|(check, _)| (line(check.site), check.kind.name().to_owned())).collect())
    })
}

/// For one library: how many of its checks raised, how many were proved, and the false proofs.
fn try_library(folder: &Path, seed: u64) -> (usize, usize, Vec<String>) {
    let text = library::library(seed);
    let (source, program) = (folder.join(format!("{seed}.c")), folder.join(seed.to_string()));
    std::fs::write(&source, &text).unwrap();
    run(compiler(folder).arg(&source).args(["surroundings.o", "-lm", "-o"]).arg(&program));
    // With one entry, the others are still there for the caller to use.
    let functions: &[&str] = if seed.is_multiple_of(3) { &["entry0"] } else { &[] };
    let (mut exceptions, mut proofs, mut wrong) = (0, 0, Vec::new());
    for caller in [Caller::Any, Caller::Polite] {
        let raised = raised(&program, caller, !functions.is_empty());
        exceptions += raised.len();
        for (engine, safe) in proved(&source, caller, functions) {
            proofs += safe.len();
            let describe = |check| {
                format!("seed {seed}, {caller:?} caller, {engine}: {check:?} raises\n{text}")
            };
            wrong.extend(safe.intersection(&raised).next().map(describe));
        }
    }
    std::fs::remove_file(program).unwrap();
    (exceptions, proofs, wrong)
}

#[test]
fn no_exception_in_any_surroundings_is_proved_safe() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("library.h"), include_str!("library.h")).unwrap();
    std::fs::write(folder.path().join("surroundings.c"), include_str!("surroundings.c")).unwrap();
    run(compiler(folder.path()).args(["-c", "surroundings.c"]));
    let all = Vec::from_iter(LIBRARIES * seeds().start..LIBRARIES * seeds().end);
    let share = all.len().div_ceil(std::thread::available_parallelism().unwrap().get());
    let try_each =
        |part: &[u64]| Vec::from_iter(part.iter().map(|&seed| try_library(folder.path(), seed)));
    // A worker of rayon would start another library on its stack whenever it waits for a check.
    let results: Vec<_> = std::thread::scope(|scope| {
        let threads = Vec::from_iter(all.chunks(share).map(|part| scope.spawn(|| try_each(part))));
        threads.into_iter().flat_map(|it| it.join().unwrap()).collect()
    });
    let exceptions: usize = results.iter().map(|it| it.0).sum();
    let proofs: usize = results.iter().map(|it| it.1).sum();
    let wrong: Vec<&str> = results.iter().flat_map(|it| &it.2).map(String::as_str).collect();
    println!(
        "{} libraries, {exceptions} exceptions, {proofs} proofs, {} false",
        results.len(),
        wrong.len()
    );
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
    assert!(exceptions > results.len() && proofs > results.len());
}
