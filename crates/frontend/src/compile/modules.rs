//! What the text of a Rust file says of who can use its functions and its structs.

use super::tokens::{Kind, Token, tokens};
use crate::Language;

/// The derives that make no new value but by a function without type parameters.
const HARMLESS_DERIVES: &str =
    "Clone Copy Debug Default PartialEq Eq PartialOrd Ord Hash Serialize serde";

/// The tokens of a file, without its tests.
pub(crate) struct RustFile<'t> {
    source: &'t [u8],
    tokens: Vec<Token<'t>>,
}

/// An item with a body: the tokens before its braces, and those between them.
type Item<'s, 't> = (&'s [Token<'t>], &'s [Token<'t>]);

/// The items of a file or a block. One that ends in a semicolon has no body.
fn items<'s, 't>(mut rest: &'s [Token<'t>]) -> Vec<Item<'s, 't>> {
    let mut found = Vec::new();
    while !rest.is_empty() {
        let (mut depth, mut open) = (0, None);
        let end = rest.iter().enumerate().position(|(at, token)| {
            open = open.or((depth == 0 && token.is("{")).then_some(at));
            depth += i32::from(token.is("{ [ (")) - i32::from(token.is("} ] )"));
            depth <= 0 && token.is("; }")
        });
        let end = end.unwrap_or(rest.len() - 1);
        found.push(
            open.map_or((&rest[..end], &rest[..0]), |at| {
                (&rest[..at], &rest[(at + 1).min(end)..end])
            }),
        );
        rest = &rest[end + 1..];
    }
    found
}

fn has(all: &[Token<'_>], words: &str) -> bool {
    all.iter().any(|it| it.is(words))
}

/// Whether some tokens start with parameters other than lifetimes.
fn starts_generic(rest: &[Token<'_>]) -> bool {
    let list = rest.split(|it| it.is(">")).next().unwrap_or_default();
    list.first().is_some_and(|it| it.is("<"))
        && list.iter().any(|it| it.kind == Kind::Word && !it.text.starts_with(b"'"))
}

impl<'t> RustFile<'t> {
    pub fn new(source: &'t [u8]) -> Self {
        Self { source, tokens: tokens(source, Language::Rust) }
    }

    /// Whether the function with a name, at a line, is declared `pub` without a restriction. `None`
    /// if the line does not show that, as where a macro writes it.
    pub fn says_public(&self, name: &str, line: usize) -> Option<bool> {
        let lines = self.source.split_inclusive(|&it| it == b'\n');
        let start: usize = lines.take(line.checked_sub(1)?).map(<[u8]>::len).sum();
        let first = self.tokens.partition_point(|it| it.start < start);
        let near = &self.tokens[first..self.tokens.len().min(first + 12)];
        let at = near.windows(2).position(|it| it[0].is("fn") && it[1].is(name))?;
        Some(near.windows(2).take(at).any(|it| it[0].is("pub") && !it[1].is("(")))
    }

    /// Whether the compiler writes code for everything that can make or change a struct whose
    /// fields are private.
    pub fn seals(&self, name: &str) -> bool {
        self.tokens.windows(2).any(|it| it[0].is("struct") && it[1].is(name))
            && seals(&self.tokens, name, Block::default())
    }
}

/// The `impl` block around some items.
#[derive(Clone, Copy, Default)]
struct Block {
    is_for_it: bool,
    is_generic: bool,
}

fn seals(all: &[Token<'_>], name: &str, block: Block) -> bool {
    let names_it = |all: &[Token<'_>]| has(all, name) || block.is_for_it && has(all, "Self");
    items(all).into_iter().all(|(head, body)| {
        let keyword =
            head.iter().position(|it| it.is("fn impl mod trait struct static macro_rules"));
        let rest = keyword.map_or(head, |at| &head[at + 1..]);
        match keyword.map(|at| head[at].text) {
            _ if head.windows(3).any(|it| it[0].is("cfg") && it[2].is("test")) => true,
            _ if has(head, "unsafe") || has(body, "unsafe") && !has(head, "impl mod") => false,
            // A module in another file can name the fields too.
            Some(b"mod") => !body.is_empty() && seals(body, name, block),
            Some(b"impl") => {
                let is_for_it = has(rest, name);
                // A guard may write a field while a panic unwinds, for which there is no code.
                !has(rest, if is_for_it { "Clone" } else { "Drop" })
                    && seals(body, name, Block { is_for_it, is_generic: starts_generic(rest) })
            }
            Some(b"trait") => !names_it(body),
            Some(b"fn") => {
                let parameters = rest.split(|it| it.is("-")).next().unwrap_or_default();
                let is_generic = block.is_generic
                    || starts_generic(rest.get(1..).unwrap_or_default())
                    || has(parameters, "impl");
                let owns_self = rest.windows(2).any(|it| it[1].is("self") && it[0].is("mut ("));
                !(is_generic && (names_it(rest) || names_it(body) || block.is_for_it && owns_self))
                    // A constant may come from a private `const fn`, which no driver calls.
                    && !((has(body, "static") || has(head, "const") && !has(head, "pub")) && names_it(body))
            }
            Some(b"struct") if rest.first().is_some_and(|it| it.is(name)) => {
                let lists =
                    (0..head.len()).filter(|&at| head[at].is("derive")).map(|at| &head[at + 1..]);
                let mut derived = lists.flat_map(|it| it.iter().take_while(|it| !it.is(")")));
                derived.all(|it| it.kind != Kind::Word || it.is(HARMLESS_DERIVES))
                    && !starts_generic(&rest[1..])
            }
            Some(b"struct") => true,
            Some(b"macro_rules") => false,
            // A constant, a static, an alias, or the call of a macro.
            _ => {
                has(head, "use enum") || !(names_it(head) || names_it(body) || has(head, "include"))
            }
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_struct_is_sealed_unless_code_without_a_body_can_write_it() {
        let seals = |rest: &str| {
            let text = format!("#[derive(Clone, Debug)] pub struct Rate {{ k: [f64; 2] }} {rest}");
            RustFile::new(text.as_bytes()).seals("Rate")
        };
        for rest in [
            "impl Rate { pub fn new() -> Self { Self { k: [1.0; 2] } } pub fn draw<R>(&self, r: &mut R) {} }",
            "#[cfg(test)] mod tests; const N: usize = 2; pub enum E { A }",
        ] {
            assert!(seals(rest), "{rest}");
        }
        for rest in [
            "mod child;",
            "impl Rate { pub const ZERO: Self = Self { k: [0.0; 2] }; }",
            "pub static ZERO: Rate = Rate { k: [0.0; 2] };",
            "impl Rate { pub fn set(&mut self, x: impl Into<f64>) { self.k[0] = x.into() } }",
            "impl<T> From<T> for Rate { fn from(_: T) -> Self { todo!() } }",
            "pub fn make<T>() -> Rate { Rate { k: [0.0; 2] } }",
            "pub fn f(p: usize) { unsafe { *(p as *mut f64) = 0.0 } }",
            "accessors!(Rate, k);",
            "const fn off() -> Config { Config { rate: Rate { k: [0.0; 2] } } }",
            "impl Drop for Guard<'_> { fn drop(&mut self) { *self.0 = 0.0 } }",
        ] {
            assert!(!seals(rest), "{rest}");
        }
        assert!(!RustFile::new(b"#[derive(Deserialize)] pub struct Rate(f64);").seals("Rate"));
    }

    #[test]
    fn only_plain_pub_is_public() {
        let file = RustFile::new(
            b"pub const fn a() {}\npub(crate) fn b() {}\n#[inline] fn c() {}\nmake!(d);",
        );
        let found = [("a", 1), ("b", 2), ("c", 3), ("d", 4)]
            .map(|(name, line)| file.says_public(name, line));
        assert_eq!(found, [Some(true), Some(false), Some(false), None]);
    }
}
