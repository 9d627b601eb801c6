//! What a proof lost track of, and what would help, in words.

use floatproof_analysis::Loss;
use floatproof_load::{CONFIG_FILE, function_table, toml_key};

/// The cause and the remedy. More time refines only the cases of an entry's own parameters.
pub(crate) fn help(loss: &Loss) -> String {
    let remedy = match (line(loss), loss) {
        (Some(line), Loss::Input { is_parameter: true, .. }) => {
            format!("state its range in {CONFIG_FILE} as {line}, or allow more --time")
        }
        (Some(line), _) => format!("state the real range in {CONFIG_FILE} as {line}"),
        (None, Loss::Index { .. }) => "test the index before the read".into(),
        (None, _) => {
            "limit it there, or narrow the inputs and the number of turns with --assume".into()
        }
    };
    format!("{}; {remedy}", cause(loss))
}

fn cause(loss: &Loss) -> String {
    match loss {
        Loss::Index { table, .. } => format!("an index of `{table}` may be out of range"),
        Loss::Global { path, range } | Loss::Input { path, range, .. } => match range {
            Some(range) => format!("all that is known of `{path}` is that it lies in {range}"),
            None => format!("no bound on `{path}` is known"),
        },
        Loss::Loop { function, variable } => {
            let name = variable.as_ref().map_or("a value".into(), |name| format!("`{name}`"));
            format!("no bound on {name} is known in a loop of `{function}`")
        }
        Loss::Stub(name) => format!("`{name}` has no body, so it may return anything"),
    }
}

/// The line of configuration that bounds what was lost.
fn line(loss: &Loss) -> Option<String> {
    let (table, path) = match loss {
        Loss::Index { source, .. } => return line(source.as_ref()?),
        Loss::Global { path, .. } => ("[globals]".into(), path.as_str()),
        Loss::Input { entry, path, .. } => (function_table(entry), path.as_str()),
        Loss::Stub(name) => (format!("[stubs.{}]", toml_key(name)), "result"),
        Loss::Loop { .. } => return None,
    };
    Some(format!("`{} = [LOW, HIGH]` under `{table}`", toml_key(path)))
}
