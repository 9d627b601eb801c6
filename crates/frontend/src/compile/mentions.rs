//! The names that the text of functions holds. Where a function has no code, that is all that shows
//! whom it may call.

use std::collections::{BTreeMap, BTreeSet};

use super::tokens::{Kind, Token};

/// The words in each body, by the name of its function.
#[derive(Default)]
pub(super) struct Mentions {
    bodies: BTreeMap<String, Vec<BTreeSet<String>>>,
    /// What may be a function inside a result whose type is `impl Trait`. Only its caller has the
    /// code that calls it.
    returned: BTreeSet<String>,
}

fn word(token: &Token<'_>) -> Option<String> {
    (token.kind == Kind::Word).then(|| String::from_utf8_lossy(token.text).into_owned())
}

/// Where the body opens and closes, if some tokens start with the name of a function that has one.
fn body(rest: &[Token<'_>]) -> Option<(usize, usize)> {
    let (mut depth, mut open) = (0, None);
    for (at, token) in rest.iter().enumerate() {
        open = open.or((depth == 0 && token.is("{")).then_some(at));
        depth += i32::from(token.is("{ [ (")) - i32::from(token.is("} ] )"));
        // A constructor's initialisers may have braces too.
        let goes_on = rest.get(at + 1).is_some_and(|it| it.is(", {"));
        if depth < 0 || depth == 0 && (token.is(";") || token.is("}") && !goes_on) {
            return open.map(|open| (open, at));
        }
    }
    None
}

impl Mentions {
    /// Adds the functions of a file in Rust or C++.
    pub fn add(&mut self, all: &[Token<'_>]) {
        for (at, pair) in all.windows(2).enumerate() {
            let may_be_defined =
                pair[1].is("( <") && !pair[0].is("if for while switch template impl");
            let Some(name) = word(&pair[0]).filter(|it| may_be_defined || it == "operator") else {
                continue;
            };
            let Some((open, close)) = body(&all[at..]) else { continue };
            let (head, text) = (&all[at..at + open], &all[at + 1..=at + close]);
            self.bodies.entry(name).or_default().push(text.iter().filter_map(word).collect());
            if head.iter().skip_while(|it| !it.is("-")).any(|it| it.is("impl")) {
                let values = text[open..].windows(2).filter(|it| !it[1].is("("));
                self.returned.extend(values.filter_map(|it| word(&it[0])));
                // The closures of a generic function have no code until they are called.
                let closures = text[open..].iter().skip_while(|it| !it.is("|"));
                self.returned.extend(closures.filter_map(word));
            }
        }
    }

    /// What the skipped functions may call, directly or through others without code. `compiled`
    /// tells how many definitions with a name have code.
    pub fn of(&self, skipped: &BTreeSet<&str>, compiled: impl Fn(&str) -> usize) -> BTreeSet<&str> {
        let plain =
            |name: &&str| if name.starts_with("operator") { "operator" } else { *name }.to_owned();
        let mut pending = Vec::from_iter(skipped.iter().map(plain));
        let mut found = BTreeSet::from_iter(self.returned.iter().map(String::as_str));
        while let Some(name) = pending.pop() {
            for next in self.bodies.get(&name).into_iter().flatten().flatten() {
                let lacks_code =
                    || self.bodies.get(next).is_some_and(|it| it.len() > compiled(next));
                if found.insert(next) && lacks_code() {
                    pending.push(next.clone());
                }
            }
        }
        found.retain(|name| compiled(name) > 0);
        found
    }
}
