//! Prints the program that source files are lowered to.
//!
//! Usage: `dump [--probes] [--fma] [compile_commands.json] SOURCE... [-- FLAGS]`

use floatproof_frontend::{Request, load};

fn main() -> Result<(), String> {
    let mut request = Request::default();
    let mut words = std::env::args().skip(1);
    while let Some(word) = words.next() {
        match word.as_str() {
            "--" => request.flags.extend(&mut words),
            "--probes" => request.options.probes = true,
            "--fma" => request.options.fma = true,
            _ if word.ends_with(".json") => request.database = Some(word.into()),
            _ => request.sources.push(word.into()),
        }
    }
    let project = load(&request).map_err(|error| error.to_string())?;
    project.warnings.iter().for_each(|warning| eprintln!("warning: {warning}"));
    for id in project.program.functions.ids() {
        println!("{}", project.program.display(id));
    }
    for (id, probe) in project.program.probes.enumerated() {
        let (start, end) = (probe.start, probe.end);
        let span = format!("{}:{}-{}:{}", start.line, start.column, end.line, end.column);
        let note = &project.listing.links.probe_notes[id];
        println!("probe {} at {span}: {:?} {note:?}", id.0, probe.role);
    }
    project.program.verify()
}
