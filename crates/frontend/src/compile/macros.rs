//! Turning configuration macros into inputs.
//!
//! A header that comes before the source defines each macro as a variable. Where the user's own
//! files define it too, the compiler is given copies in which that definition has another name.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use super::overlay::Overlay;
use crate::{Error, SymbolicMacro};

/// The start of the symbol of each macro's variable.
pub const MACRO_PREFIX: &str = "floatproof_macro_";

fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

/// The text of the header.
pub(super) fn header(macros: &[SymbolicMacro]) -> Result<String, Error> {
    let mut text = String::new();
    for SymbolicMacro { name, c_type } in macros {
        let words = "float double int long short char signed unsigned";
        let fixed = c_type.strip_suffix("_t").map(|it| it.trim_start_matches('u'));
        let c_type = match fixed {
            Some("int8" | "int16" | "int32" | "int64") => {
                format!("__{}_TYPE__", c_type.trim_end_matches("_t").to_uppercase())
            }
            _ if c_type.split_whitespace().all(|word| words.split(' ').any(|it| it == word)) => {
                c_type.clone()
            }
            _ => String::new(),
        };
        if c_type.is_empty() || name.is_empty() || !name.bytes().all(is_word) {
            let reason =
                "give a macro's name and an arithmetic type, as in GAIN:float or LIMIT:uint16_t";
            return Err(Error::SymbolicMacro { name: name.clone(), reason: reason.to_owned() });
        }
        // A bare name would silently count as 0 in `#if`; this form is an error there.
        text += &format!(
            "__attribute__((weak)) {c_type} {MACRO_PREFIX}{name};\n\
             #undef {name}\n#define {name} (*&{MACRO_PREFIX}{name})\n"
        );
    }
    Ok(text)
}

/// Where the name starts in a line that defines or undefines one of the macros.
fn definition(line: &[u8], macros: &[SymbolicMacro]) -> Option<usize> {
    let line_without_mark = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line);
    let directive = line_without_mark.trim_ascii_start().strip_prefix(b"#")?.trim_ascii_start();
    let rest = directive.strip_prefix(b"define").or(directive.strip_prefix(b"undef"))?;
    let name = rest.trim_ascii_start();
    let word = name.split(|&byte| !is_word(byte)).next()?;
    macros.iter().any(|it| it.name.as_bytes() == word).then_some(line.len() - name.len())
}

/// Changes the files in which the preprocessor's output shows a definition, other than those in
/// `scratch`. Its paths are relative to `directory`.
pub(super) fn hide_definitions(
    preprocessed: &[u8],
    macros: &[SymbolicMacro],
    directory: &Path,
    scratch: &Path,
    overlay: &mut Overlay,
) -> io::Result<()> {
    let (mut current, mut files) = (Vec::new(), BTreeSet::new());
    for line in preprocessed.split(|&byte| byte == b'\n') {
        if line.starts_with(b"# ") {
            current = quoted_path(line);
        } else if definition(line, macros).is_some() && !current.starts_with(b"<") {
            files.insert(current.clone());
        }
    }
    for file in &files {
        let path = directory.join(OsStr::from_bytes(file));
        if path.starts_with(scratch) {
            continue;
        }
        let mut changed = Vec::new();
        for line in overlay.read(&path)?.split_inclusive(|&byte| byte == b'\n') {
            let at = definition(line, macros);
            let (before, after) = line.split_at(at.unwrap_or(0));
            changed.extend([before, at.map_or(&b""[..], |_| b"floatproof_was_"), after].concat());
        }
        overlay.replace(&path, changed);
    }
    Ok(())
}

/// The file that a line marker names. Bytes outside ASCII are written in octal.
pub(super) fn quoted_path(line: &[u8]) -> Vec<u8> {
    let (mut path, mut bytes) =
        (Vec::new(), line.iter().copied().skip_while(|&it| it != b'"').skip(1));
    while let Some(byte) = bytes.next().filter(|&byte| byte != b'"') {
        path.push(match (byte == b'\\').then(|| bytes.next()).flatten() {
            Some(first @ b'0'..=b'3') => {
                let digits = [first].into_iter().chain(bytes.by_ref().take(2));
                digits.fold(0, |code, digit| code << 3 | digit & 7)
            }
            escaped => escaped.unwrap_or(byte),
        });
    }
    path
}
