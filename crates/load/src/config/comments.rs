//! Suppressions in the source: `// floatproof-ignore(overflow): the reason`.

use std::collections::HashMap;

use anyhow::anyhow;
use floatproof_report::{SourceFile, Sources};

use crate::kinds::Faults;

const MARKER: &str = "floatproof-ignore";

/// The kinds and reasons by line.
pub(super) type Comments = HashMap<u32, Vec<(Faults, String)>>;

/// Those of the file with this name.
pub(super) fn comments_of(sources: &Sources, name: &str) -> anyhow::Result<Comments> {
    read_comments(&sources.file(name))
        .map_err(|(line, message)| anyhow!("{name}:{line}: {message}"))
}

/// The comments by the line that they apply to: their own if it has code, else the next that has.
/// An error comes with its line.
fn read_comments(file: &SourceFile) -> Result<Comments, (u32, String)> {
    let (mut comments, mut pending) = (Comments::new(), Vec::new());
    let mut is_in_block = false;
    for (number, line) in file.lines() {
        let line = if is_in_block { format!("/*{}", continued(&line)) } else { line.to_string() };
        is_in_block = ends_in_block(&line);
        let openers = ["//", "/*", "/**", "!"];
        if let Some((before, after)) = line.split_once(MARKER)
            && openers.iter().any(|opener| before.trim_end().ends_with(opener))
            && !ends_in_string(before)
        {
            pending.push(read_comment(after).map_err(|message| (number, message))?);
        }
        let start = line.trim_start();
        let has_code = match start.strip_prefix("/*") {
            Some(rest) => rest.split_once("*/").is_some_and(|(_, code)| !code.trim().is_empty()),
            None => !(start.is_empty() || start.starts_with("//") || start.starts_with("! ")),
        };
        if has_code && !pending.is_empty() {
            comments.insert(number, std::mem::take(&mut pending));
        }
    }
    Ok(comments)
}

/// A further line of a block comment, without the star that it may begin with.
fn continued(line: &str) -> &str {
    let text = line.trim_start();
    text.strip_prefix('*').filter(|rest| !rest.starts_with('/')).unwrap_or(text)
}

/// Whether a block comment is open at the end of a line.
fn ends_in_block(line: &str) -> bool {
    line.rsplit_once("/*").is_some_and(|(before, after)| {
        let is_commented = before.contains("//") || before.trim_start().starts_with("! ");
        !(after.contains("*/") || is_commented || ends_in_string(before))
    })
}

/// Whether a string literal is open at the end of the start of a line.
fn ends_in_string(start: &str) -> bool {
    let code = start.replace("\\\\", "").replace("\\\"", "").replace("'\"'", "");
    code.matches('"').count() % 2 == 1
}

/// Reads what follows the marker: `(KINDS): REASON` or `: REASON`.
fn read_comment(text: &str) -> Result<(Faults, String), String> {
    let usage = || format!("write a suppression as `{MARKER}(overflow): the reason`");
    let text = text.split("*/").next().unwrap_or_default();
    let (list, reason) = text.split_once(':').ok_or_else(usage)?;
    let names = match list.trim() {
        "" => "all",
        list => list.strip_prefix('(').and_then(|it| it.strip_suffix(')')).ok_or_else(usage)?,
    };
    let kinds = Faults::parse(names.split(','))?;
    if reason.trim().is_empty() { Err(usage()) } else { Ok((kinds, reason.trim().into())) }
}

#[cfg(test)]
mod tests {
    use floatproof_program::{Kind, Kinds};

    use super::*;

    fn comments(text: &str) -> Result<Comments, (u32, String)> {
        let sources = Sources::default();
        sources.insert("f.c", text);
        read_comments(&sources.file("f.c"))
    }

    #[test]
    fn a_comment_applies_to_its_own_line_or_to_the_next_with_code() {
        let found = comments(
            "a = x * x; // floatproof-ignore(overflow): clamped below\n\
             /* floatproof-ignore: all of it */\n\
             // more words\n\
             b = 1 / x;\n\
             puts(\"floatproof-ignore\");\n\
             puts(\"a \\\" // floatproof-ignore: text\");\n",
        );
        let expected = [
            (
                1,
                vec![(
                    Faults { kinds: Kind::Overflow.into(), unstable: false },
                    "clamped below".into(),
                )],
            ),
            (4, vec![(Faults { kinds: Kinds::ALL, unstable: true }, "all of it".into())]),
        ];
        assert_eq!(found, Ok(expected.into()));
    }

    #[test]
    fn a_block_comment_may_have_several_lines() {
        let found = comments(
            "/* floatproof-ignore(overflow): a reason\n * that goes on */\na = x * x;\n\
             /*\n * floatproof-ignore(invalid): inside\n */\n*b = 0 / x;\n",
        );
        let mut lines = Vec::from_iter(found.unwrap().into_keys());
        lines.sort_unstable();
        assert_eq!(lines, [3, 7]);
    }

    #[test]
    fn a_comment_needs_a_reason_and_real_kinds() {
        assert!(comments("\n// floatproof-ignore(overflow)").unwrap_err().1.contains("reason"));
        let (line, message) = comments("\n// floatproof-ignore(overflw): x").unwrap_err();
        assert_eq!((line, &*message), (2, "`overflw` is no kind; did you mean `overflow`?"));
    }
}
