//! Explores each entry for the checks that the range analysis' survey leaves open.
//!
//! Usage: `explore STEPS [--all] [--function GLOB] [compile_commands.json] SOURCE... [-- FLAGS]`
//!
//! With `--all`, it takes every check of every kind.

use std::time::Instant;

use floatproof_frontend::{Request, load};
use floatproof_program::{Check, Goal, Kinds, Program};
use floatproof_prover::Prover;
use floatproof_symbolic::{Budget, Explorer};

fn main() -> Result<(), String> {
    let mut words = std::env::args().skip(1);
    let steps = words.next().and_then(|word| word.parse().ok()).ok_or("how many steps?")?;
    let (mut request, mut all) = (Request::default(), false);
    while let Some(word) = words.next() {
        match word.as_str() {
            "--" => request.flags.extend(&mut words),
            "--all" => all = true,
            "--function" => request.functions.extend(words.next()),
            _ if word.ends_with(".json") => request.database = Some(word.into()),
            _ => request.sources.push(word.into()),
        }
    }
    let project = load(&request).map_err(|error| error.to_string())?;
    let (program, mut rules) = (&project.program, project.rules());
    if all {
        rules.kinds = Kinds::ALL;
    }
    let prover = Prover::survey(program, &rules, &|| false);
    let explorer = Explorer::with_statics(prover.statics());
    for &entry in &rules.entries {
        let mut goals: Vec<Goal> = prover.open_goals(entry).into_iter().collect();
        if all {
            for site in program.reach([entry]).sites(program) {
                let kinds = rules.checked(program, site).iter();
                goals.extend(kinds.map(|kind| Goal::Raise(Check { site, kind })));
            }
        }
        goals.sort_unstable();
        goals.dedup();
        let budget =
            Budget { steps, loop_bound: 8, seed: 0, stop: Default::default(), deadline: None };
        let start = Instant::now();
        let found = explorer.explore(entry, &goals, &budget);
        let (name, time) = (&program.functions[entry].name, start.elapsed());
        println!("{name}: {} steps in {time:.1?}", found.steps);
        for &goal in &goals {
            let verdict = match found.witnesses.iter().any(|(own, _)| *own == goal) {
                true => "raises",
                false if found.refuted.contains(&goal) => "safe",
                false if found.bounded.contains(&goal) => "bounded",
                false => "unknown",
            };
            println!("  {verdict} {}", describe(program, goal));
        }
    }
    Ok(())
}

fn describe(program: &Program, goal: Goal) -> String {
    let Goal::Raise(Check { site, kind }) = goal else { return format!("{goal:?}") };
    let (site, kind) = (&program.sites[site], kind.name());
    format!("{}:{}:{} {kind}", site.function, site.position.line, site.position.column)
}
