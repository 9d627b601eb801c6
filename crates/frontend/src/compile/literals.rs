//! GCC's `-fsingle-precision-constant`, which clang lacks.
//!
//! Each literal of type `double` becomes a macro that stands for it with the suffix `f`. The macro's
//! name is as long as the literal, so that no column moves.

use rustc_hash::FxHashMap;

use super::tokens::{Kind, Token, tokens};
use crate::Language;

const DIGITS: &[u8] = b"0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";

fn is_double(token: &Token<'_>) -> bool {
    let text = token.text.to_ascii_lowercase();
    let (marks, letters): (&[u8], &[u8]) =
        if text.starts_with(b"0x") { (b"p", b"xabcdefp") } else { (b".e", b"e") };
    token.kind == Kind::Number
        && text.iter().any(|it| marks.contains(it))
        && text.iter().all(|it| !it.is_ascii_alphabetic() || letters.contains(it))
        && text.iter().filter(|&&it| it == b'.').count() <= 1
        && matches!(text.last(), Some(b'0'..=b'9' | b'.'))
        // In `0x1p0f32`, the letter is a suffix.
        && !text.rsplit(|&it| it == b'p').next().is_some_and(|it| it.contains(&b'f'))
}

/// The macros of one unit.
#[derive(Default)]
pub(super) struct Literals {
    names: FxHashMap<Vec<u8>, String>,
    /// The number of names so far, by their length.
    counts: FxHashMap<usize, usize>,
}

impl Literals {
    /// Replaces the literals of a file, and adds the new macros. Returns whether there were any.
    pub fn narrow(&mut self, text: &mut [u8], definitions: &mut String) -> bool {
        let source = text.to_vec();
        let (mut changed, mut from) = (false, 0);
        for token in tokens(&source, Language::Cpp) {
            // The name of a header may hold what looks like a number.
            if token.is("include include_next __has_include") {
                from = token.start
                    + source[token.start..].iter().take_while(|&&it| it != b'\n').count();
            } else if token.start >= from && is_double(&token) {
                let name = self.name(token.text, definitions);
                text[token.start..][..name.len()].copy_from_slice(name.as_bytes());
                changed = true;
            }
        }
        changed
    }

    fn name(&mut self, literal: &[u8], definitions: &mut String) -> &str {
        self.names.entry(literal.to_vec()).or_insert_with(|| {
            // There are fewer literals of each length than names.
            let count = self.counts.entry(literal.len()).or_default();
            let mut rest = std::mem::replace(count, *count + 1);
            let mut name = String::from("$");
            for _ in 1..literal.len() {
                name.push(DIGITS[rest % DIGITS.len()].into());
                rest /= DIGITS.len();
            }
            let literal = String::from_utf8_lossy(literal);
            // A macro of the user's may paste a suffix to it.
            for (pasted, suffix) in [("", "f"), ("f", "f"), ("F", "F"), ("l", "l"), ("L", "L")] {
                *definitions += &format!("#define {name}{pasted} {literal}{suffix}\n");
            }
            name
        })
    }
}

/// A flag with the suffix after each literal, if it defines a macro.
pub(super) fn narrowed_flag(flag: &str, previous: &str) -> String {
    let mut text = flag.to_owned();
    if flag.starts_with("-D") || previous == "-D" {
        for token in tokens(flag.as_bytes(), Language::Cpp).iter().rev().filter(|it| is_double(it))
        {
            text.insert(token.start + token.text.len(), 'f');
        }
    }
    text
}
