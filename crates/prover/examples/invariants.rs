//! Prints the invariant of each loop in a C file.
//!
//! `cargo run --release -p floatproof-prover --example invariants -- FILE.c`

use std::error::Error;

use floatproof_frontend::{Request, load};
use floatproof_prover::{Precision, Prover};

fn main() -> Result<(), Box<dyn Error>> {
    let path = std::env::args_os().nth(1).ok_or("usage: invariants FILE.c")?;
    let project = load(&Request { sources: vec![path.into()], ..Request::default() })?;
    let (program, rules) = (&project.program, project.rules());
    let prover = Prover::first_pass(program, &rules, &|| false);
    for &root in prover.roots().keys() {
        let caller = &program.functions[root].name;
        let Some(ranges) = prover.ranges(root, Precision::DEEP[1], &|| false) else {
            println!("{caller} is too large to analyse");
            continue;
        };
        for (&(function, _), invariant) in &ranges.loops {
            let line =
                invariant.position.map_or(String::new(), |at| format!(" at line {}", at.line));
            println!("loop{line} of {}, in runs from {caller}:", program.functions[function].name);
            invariant.to_string().lines().for_each(|constraint| println!("    {constraint}"));
        }
    }
    Ok(())
}
