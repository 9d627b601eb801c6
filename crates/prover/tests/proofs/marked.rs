//! Small programs in which a line marked `// open` can raise an exception, and no other line can.

use std::collections::BTreeSet;

use floatproof_program::{FunctionId, Goal};

use crate::open_after;

/// A function named `setup` is run first, and is no entry.
#[track_caller]
pub fn assert_marked(text: &str) {
    let text = format!("#include <math.h>\n#include <stdlib.h>\n#include <string.h>\n{text}");
    let mut project = floatproof_frontend::from_c(&text);
    let mut rules = project.rules();
    let is_setup = |id: &mut FunctionId| project.program.functions[*id].name == "setup";
    rules.setup.extend(rules.entries.extract_if(.., is_setup));
    floatproof_environment::assign_roles(&mut project.program, &rules.setup);
    let line_of = |goal| match goal {
        Goal::Raise(check) => project.program.sites[check.site].position.line,
        Goal::Pass(..) => unreachable!(),
    };
    let open: BTreeSet<u32> =
        open_after(&project.program, &rules, 200_000).into_iter().map(line_of).collect();
    let marked = (1..)
        .zip(text.lines())
        .filter(|(_, line)| line.contains("// open"))
        .map(|(number, _)| number);
    assert_eq!(open, marked.collect());
}
