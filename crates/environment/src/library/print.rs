//! What a literal format tells of a call of `printf` and its like.

use super::scan;
use super::spelling::plain_name;

/// The functions that make a stream on the program's own memory or functions.
pub(super) const OWN_STREAMS: [&str; 4] = ["fmemopen", "open_memstream", "fopencookie", "funopen"];

/// The index of the argument that is a function's format, or the text that it prints.
pub fn format_argument(symbol: &str) -> Option<usize> {
    let name = plain_name(symbol);
    // The checking variants take a level first, and those that fill a buffer its size too.
    let more = |count| if symbol.ends_with("_chk") { count } else { 0 };
    Some(match name.strip_prefix('v').unwrap_or(name) {
        "printf" => more(1),
        "fprintf" | "dprintf" => 1 + more(1),
        "sprintf" => 1 + more(2),
        "snprintf" => 2 + more(2),
        "puts" => 0,
        _ => usize::from(scan::Input::of(name)? != scan::Input::Standard),
    })
}

/// The letter of each directive of a format, and `None` for each character that it prints as it is.
fn parts(format: &[u8]) -> impl Iterator<Item = Option<u8>> {
    let mut bytes = format.iter().copied();
    std::iter::from_fn(move || match bytes.next()? {
        b'%' => {
            let letter = bytes.find(|it| !b"0123456789-+ #'.*$hlLjztq".contains(it))?;
            Some((letter != b'%').then_some(letter))
        }
        _ => Some(None),
    })
}

/// Whether a call that prints may also write through an argument, with `%n`. A function that is
/// given a `va_list` gets what its caller's own callers pass.
pub(super) fn stores_count(symbol: &str, format: Option<&[u8]>) -> bool {
    let has_count = |format| parts(format).any(|it| it == Some(b'n'));
    symbol.contains("printf") && format.map_or(!plain_name(symbol).starts_with('v'), has_count)
}

/// How many characters a function prints for a text, if each of its arguments is short.
pub(super) fn short_length(symbol: &str, text: Option<&[u8]>) -> u64 {
    let Some(text) = text else { return 1 };
    if symbol == "puts" {
        return text.len() as u64 + 1;
    }
    let length = |part| match part {
        Some(b'f' | b'F') => "0.000000".len(),
        Some(b'e' | b'E') => "0.000000e+00".len(),
        _ => 1,
    };
    parts(text).map(length).sum::<usize>() as u64
}
