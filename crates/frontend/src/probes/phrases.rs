//! How Fortran and Rust spell the statement or the condition at a position.

/// A line and a column, which count from one.
pub(super) type Point = (u32, u32);

/// A stretch of one line.
#[derive(Clone)]
pub(super) struct Phrase {
    pub start: Point,
    pub text: String,
}

impl Phrase {
    /// `text` starts at `start`, and is trimmed.
    fn new((line, column): Point, text: &str) -> Self {
        let skipped = text.len() - text.trim_start().len();
        Self { start: (line, column + skipped as u32), text: text.trim().to_owned() }
    }

    pub fn end(&self) -> Point {
        (self.start.0, self.start.1 + self.text.len() as u32)
    }
}

fn rest(lines: &[String], (line, column): Point) -> &str {
    let text = lines.get(line as usize - 1).map_or("", String::as_str);
    text.get((column as usize).saturating_sub(1)..).unwrap_or(text)
}

/// The rest of a line.
pub(super) fn line(lines: &[String], start: Point) -> Phrase {
    Phrase::new(start, rest(lines, start))
}

/// Each byte's offset, with the number of brackets that are open after it.
fn depths(text: &str) -> impl Iterator<Item = (usize, i32)> {
    text.bytes().enumerate().scan(0, |depth, (at, byte)| {
        *depth += i32::from(b"([".contains(&byte)) - i32::from(b")]".contains(&byte));
        Some((at, *depth))
    })
}

/// `None` at the end of a scope, where rustc tests what is still to be dropped.
pub(super) fn rust_condition(lines: &[String], start: Point) -> Option<Phrase> {
    let text = rest(lines, start);
    let ends = |at: usize| {
        ["&&", "||", "{", "}", ";", "=>", ",", "//"]
            .iter()
            .any(|it| text.as_bytes()[at..].starts_with(it.as_bytes()))
    };
    let end = depths(text).find(|&(at, depth)| depth < 0 || depth == 0 && ends(at));
    Some(Phrase::new(start, &text[..end.map_or(text.len(), |it| it.0)]))
        .filter(|it| !it.text.is_empty())
}

/// Whether only `&&` or `||` stands between two conditions, with negations and parentheses.
pub(super) fn are_joined(lines: &[String], first: &Phrase, second: &Phrase) -> bool {
    let mut between = String::new();
    for line in first.start.0..=second.start.0 {
        let from = if line == first.start.0 { first.end().1 } else { 1 };
        let text = rest(lines, (line, from));
        let length = if line == second.start.0 {
            second.start.1.saturating_sub(from) as usize
        } else {
            text.len()
        };
        let code = text.get(..length).and_then(|it| it.split("//").next()).unwrap_or_default();
        between.extend(code.chars().filter(|it| !it.is_whitespace() && !"()!".contains(*it)));
    }
    between == "&&" || between == "||"
}

/// A statement that decides something, and its conditions if they are on its first line. `None` for
/// any other, whose branches are the compiler's: so is a loop, unless the statement is one.
pub(super) fn fortran_decision(
    lines: &[String],
    start: Point,
    is_loop: bool,
) -> Option<(Phrase, Vec<Phrase>)> {
    let whole = line(lines, start);
    let lower = whole.text.to_ascii_lowercase();
    let words = lower.split(|it: char| !it.is_ascii_alphanumeric() && it != '_');
    // A label or the name of a construct may come first.
    let has_name = lower.split_once(':').is_some_and(|it| !it.0.contains(['(', '=']));
    let mut words =
        words.filter(|it| !it.is_empty() && it.parse::<u32>().is_err()).skip(has_name.into());
    match words.next()? {
        "do" if words.next() != Some("while") => return Some((whole, Vec::new())),
        "do" | "dowhile" => {}
        "if" | "else" | "elseif" | "select" | "selectcase" | "case" if !is_loop => {}
        _ => return None,
    }
    let open = lower.find('(').unwrap_or(lower.len());
    let close = depths(&lower[open..]).find(|it| it.1 == 0).map_or(open, |it| open + it.0);
    let (mut parts, mut from) = (Vec::new(), open + 1);
    for at in open..=close.min(lower.len() - 1) {
        let operator = [".and.", ".or."]
            .into_iter()
            .find(|it| lower.as_bytes()[at..].starts_with(it.as_bytes()));
        if at >= from && (operator.is_some() || at == close) {
            parts.push(bare(&whole, from, at));
            from = at + operator.map_or(0, str::len);
        }
    }
    Some((whole, parts))
}

/// A part of a phrase, without `.not.` and the parentheses that group conditions.
fn bare(whole: &Phrase, mut from: usize, mut to: usize) -> Phrase {
    loop {
        let text = &whole.text[from..to];
        let (depth, closed) =
            (depths(text).last().map_or(0, |it| it.1), depths(text).find(|it| it.1 == 0));
        let is_wrapped = closed.is_none_or(|it| it.0 + 1 == text.len());
        match text.as_bytes() {
            [b' ', ..] => from += 1,
            [.., b' '] => to -= 1,
            [.., b')'] if depth < 0 => to -= 1,
            [b'(', ..] if is_wrapped => from += 1,
            _ if text.get(..5).is_some_and(|it| it.eq_ignore_ascii_case(".not.")) => from += 5,
            _ => return Phrase::new((whole.start.0, whole.start.1 + from as u32), text),
        }
    }
}
