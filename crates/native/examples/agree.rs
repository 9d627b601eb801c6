//! Runs every entry on a grid of arguments, natively and in the interpreter, and prints where the
//! two disagree and what the native runs cost.
//!
//! Usage: `agree [--fma] [--setup=NAME] [--link=FLAG] [compile_commands.json] SOURCE... [-- FLAGS]`

use std::error::Error;
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use floatproof_float::Float;
use floatproof_frontend::{Request, load};
use floatproof_native::Runner;
use floatproof_program::interpreter::{Ending, Interpreter, Limits, Taint};
use floatproof_program::{Call, Datum, FunctionId, Input, InputObject, Kinds, Program, Type};

const FLOATS: [f64; 7] = [0.0, 1.0, -2.5, 1e-300, 700.0, 0.3, -1e300];

fn input(program: &Program, function: FunctionId, round: usize) -> Input {
    let mut input = Input::default();
    let types = program.functions[function].parameters.iter().enumerate();
    let arguments = types.map(|(index, &ty)| {
        let pick = (round + index * (round / 2 + 1)) % FLOATS.len();
        let datum = match ty {
            Type::Int(_) => Datum::Int { width: 64, bits: pick as u128 },
            Type::Float(_) => Datum::Float(Float::from_f64(FLOATS[pick])),
            Type::Pointer => {
                Datum::Object(input.objects.push(InputObject { size: 4096, cells: Vec::new() }))
            }
        };
        Datum::fitted(Some(datum), ty)
    });
    input.calls = vec![Call { function, arguments: arguments.collect() }];
    input
}

fn main() -> Result<(), Box<dyn Error>> {
    let (mut request, mut link) = (Request::default(), Vec::new());
    let mut words = std::env::args().skip(1);
    while let Some(word) = words.next() {
        match word.split_once('=') {
            Some(("--setup", name)) => request.setup.push(name.to_owned()),
            Some(("--link", flag)) => link.push(flag.to_owned()),
            _ if word == "--" => request.flags.extend(&mut words),
            _ if word == "--fma" => request.options.fma = true,
            _ if word.ends_with(".json") => request.database = Some(word.into()),
            _ => request.sources.push(word.into()),
        }
    }
    // An integer division by zero would end only the native run.
    request.options.integer_sites = true;
    let start = Instant::now();
    let project = load(&request).map_err(|error| error.to_string())?;
    let (program, mut rules, loading) = (&project.program, project.rules(), start.elapsed());
    rules.kinds = Kinds::ALL;
    let runner = Runner::build(&project, &rules, &link, &AtomicBool::new(false))?;
    println!("loaded in {loading:.2?}, built in {:.2?}", start.elapsed() - loading);
    let limits = Limits { steps: 100_000, ..Limits::default() };
    let interpreter = Interpreter::new(program, &rules).with_limits(limits);
    let (mut runs, mut disagreements, mut running) = (0, 0, Duration::ZERO);
    for (&entry, round) in project.entries.iter().flat_map(|id| (0..7).map(move |n| (id, n))) {
        let input = input(program, entry, round);
        let model = interpreter.run(&input);
        let defined = !model.taint.contains(Taint::UNDEFINED);
        if defined && matches!(model.ending, Ending::Returned | Ending::Exception(_)) {
            let start = Instant::now();
            let native = runner.run(&input)?;
            (runs, running) = (runs + 1, running + start.elapsed());
            let expected: Vec<_> = model.raised.iter().map(|raised| raised.check).collect();
            let returned = native.results.len() == model.results.len();
            if native.raised != expected || !returned {
                disagreements += 1;
                let (name, arguments) = (&program.functions[entry].name, &input.calls[0].arguments);
                println!("{name}{arguments:?}: expected {expected:?}, got {native:?}");
            }
        }
    }
    println!("{disagreements} of {runs} runs disagree; the native ones took {running:.2?}");
    Ok(())
}
