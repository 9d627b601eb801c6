//! Source files, loaded and run in the interpreter.

mod assumptions;
mod builds;
mod constructs;
mod databases;
mod languages;
mod options;
mod versions;

use std::path::{Path, PathBuf};

use floatproof_float::Float;
use floatproof_frontend::{Error, Options, Project, Request, load};
use floatproof_program::interpreter::{Interpreter, Run};
use floatproof_program::{
    Call, Cell, Datum, GlobalId, Input, InputObject, Kind, Kinds, Op, Rules, Signedness,
};

/// Writes files to a new folder.
fn folder(files: &[(&str, &[u8])]) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, content) in files {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, content).unwrap();
    }
    folder
}

fn request(source: PathBuf, options: Options) -> Request {
    Request {
        sources: vec![source],
        flags: vec!["-DTESTING".into()],
        options,
        ..Request::default()
    }
}

fn try_load(name: &str, text: &str, options: Options) -> Result<Project, Error> {
    let folder = folder(&[(name, text.as_bytes())]);
    let project = load(&request(folder.path().join(name), options))?;
    assert_eq!(project.program.verify(), Ok(()));
    Ok(project)
}

fn loaded(name: &str, text: &str, options: Options) -> Project {
    try_load(name, text, options).unwrap_or_else(|error| panic!("{error}"))
}

fn example(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples").join(name)
}

fn call(project: &Project, name: &str, arguments: &[Datum]) -> Input {
    let function = project.function(name).unwrap_or_else(|| panic!("there is no {name}"));
    Input { calls: vec![Call { function, arguments: arguments.to_vec() }], ..Input::default() }
}

/// A call whose first argument points to these scalars.
fn call_with_object(
    project: &Project,
    name: &str,
    cells: &[(u64, Datum)],
    rest: &[Datum],
) -> Input {
    let mut input = call(project, name, rest);
    let cells = cells.iter().map(|&(offset, value)| Cell { offset, value }).collect();
    let object = Datum::Object(input.objects.push(InputObject { size: 256, cells }));
    input.calls[0].arguments.insert(0, object);
    input
}

fn global(project: &Project, name: &str) -> GlobalId {
    let mut globals = project.program.globals.enumerated();
    globals
        .find(|(_, global)| global.name == name)
        .unwrap_or_else(|| panic!("there is no {name}"))
        .0
}

fn run(project: &Project, input: &Input) -> Run {
    Interpreter::new(&project.program, &Rules { kinds: Kinds::ALL, ..project.rules() }).run(input)
}

fn raised(project: &Project, input: &Input) -> Vec<Kind> {
    run(project, input).raised.iter().map(|raised| raised.check.kind).collect()
}

fn double(value: f64) -> Datum {
    Datum::Float(Float::from_f64(value))
}

fn float(value: f32) -> Datum {
    Datum::Float(Float::from_f32(value))
}

fn int(value: i32) -> Datum {
    Datum::Int { width: 32, bits: u128::from(value as u32) }
}

/// The names of all that is not modelled in a project.
fn unsupported(project: &Project) -> Vec<&str> {
    let bodies = project.program.functions.iter().map(|function| &function.body);
    let names = bodies.flat_map(|body| body.instructions()).filter_map(|step| match &step.op {
        Op::Unsupported(what) => Some(&**what),
        _ => None,
    });
    names.collect()
}

/// The number that a call returns.
fn result(project: &Project, input: &Input) -> f64 {
    let run = run(project, input);
    let value = run.results.last().unwrap_or_else(|| panic!("it ended as {:?}", run.ending))[0];
    value.float().map_or(value.extended(Signedness::Signed) as f64, Float::to_f64)
}
