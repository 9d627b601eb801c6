//! Bodies for the calls of `scanf` and its like: one for each literal format.

use std::fmt::Write;

/// What is scanned.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Input {
    Text,
    Stream,
    Standard,
}

impl Input {
    pub fn of(name: &str) -> Option<Self> {
        match name {
            "sscanf" => Some(Self::Text),
            "fscanf" => Some(Self::Stream),
            "scanf" => Some(Self::Standard),
            _ => None,
        }
    }
}

enum Directive {
    Spaces,
    Literal(u8),
    Field { conversion: Conversion, width: Option<u32>, is_assigned: bool },
}

enum Conversion {
    /// Its type in C, its base, and whether it has a sign.
    Integer(&'static str, u8, bool),
    /// Its type in C.
    Float(&'static str),
    /// `%c`
    Characters,
    /// `%s` or `%[`: the characters that it takes, and whether it first skips spaces.
    Word(Vec<u8>, bool),
    /// `%n`, and its type in C.
    Position(&'static str),
}

/// The name and the definition of the body; `None` if the format is not understood.
pub(super) fn body(input: Input, format: &[u8]) -> Option<(String, String)> {
    let digits: String = format.iter().map(|byte| format!("{byte:02x}")).collect();
    let name = format!("scan_{input:?}_{digits}");
    let mut parameters = String::from(match input {
        Input::Standard => "char *format",
        Input::Text | Input::Stream => "byte *input, char *format",
    });
    let (mut drawn, mut parsed, mut count) = (String::new(), String::new(), 0);
    for (index, directive) in directives(format)?.iter().enumerate() {
        let mut target = "spare".to_owned();
        if let Directive::Field { conversion, width, is_assigned: true } = directive {
            target = format!("target{index}");
            write!(parameters, ", void *{target}").ok()?;
            drawn += &draw(conversion, *width, &target, count);
            count += usize::from(!matches!(conversion, Conversion::Position(_)));
        }
        parsed += &parse(directive, &target);
    }
    let exact = match input {
        Input::Text => format!(
            "if (!floatproof_is_summary()) {{\nCursor text = {{input, 0, NO_LIMIT}};\n\
             long double spare[1];\nuint64 whole;\nint count = 0;\nsize start;\n{parsed}return count;\n}}\n"
        ),
        Input::Stream | Input::Standard => String::new(),
    };
    let any = format!("int count = any_int_from(EOF, {count});\n{drawn}return count;\n");
    let definition = format!("static int {name}({parameters}) {{\n{exact}{any}}}\n");
    Some((name, definition))
}

/// Writes any value that a field may give, if `count` says so. `before` fields precede it.
fn draw(conversion: &Conversion, width: Option<u32>, target: &str, before: usize) -> String {
    // A field of text that fails may still have written some.
    let text = |most: String, exact: String| {
        format!(
            "if (floatproof_is_summary()) write_any_bytes({target}, {most});\n\
             else if (count > {before}) {exact};\n"
        )
    };
    match conversion {
        Conversion::Integer(ty, ..) => {
            format!("if (count > {before}) *({ty} *){target} = floatproof_any_long_long();\n")
        }
        Conversion::Float(ty) => {
            format!("if (count > {before}) *({ty} *){target} = any_{}();\n", ty.replace(' ', "_"))
        }
        Conversion::Position(ty) => format!(
            "if ((count >= {before} || !{before}) && floatproof_any_bool()) \
             *({ty} *){target} = {before} + any_size_to(__PTRDIFF_MAX__);\n"
        ),
        Conversion::Characters => {
            let length = width.unwrap_or(1);
            text(length.to_string(), format!("receive({target}, {length}, {length})"))
        }
        Conversion::Word(members, _) => {
            let most = width.map_or("__PTRDIFF_MAX__".to_owned(), |width| format!("{width}UL + 1"));
            let (test, first) = (is_member(members), members[0]);
            let one = format!(
                "{{ byte c = floatproof_any_byte(), *to = {target}; to[0] = {test} ? c : {first}; to[1] = 0; }}"
            );
            text(most, one)
        }
    }
}

/// Takes what a directive matches from the text, or returns.
fn parse(directive: &Directive, target: &str) -> String {
    const SKIP: &str = "skip_spaces(&text);\n";
    let (conversion, width, is_assigned) = match directive {
        Directive::Spaces => return SKIP.to_owned(),
        Directive::Literal(byte) => {
            return format!(
                "if (peek(&text, 0) != {byte}) return scanned(&text, text.at, count);\ntext.at++;\n"
            );
        }
        Directive::Field { conversion, width, is_assigned } => (conversion, *width, *is_assigned),
    };
    let take = |test: &str| {
        format!("({{ for (int c; c = peek(&text, 0), {test};) text.at++; text.at > start; }})")
    };
    let store = |statement: String| if is_assigned { statement } else { String::new() };
    let copy = format!("copy({target}, input + start, text.at - start);");
    let (skips, matches, then) = match conversion {
        Conversion::Position(ty) => return format!("*({ty} *){target} = text.at;\n"),
        Conversion::Integer(ty, base, is_signed) => {
            let most = if *is_signed { "__LONG_LONG_MAX__" } else { "-1ULL" };
            let matches =
                format!("parse_integer(&text, {base}, {most}, {}, &whole)", u8::from(*is_signed));
            (true, matches, format!("*({ty} *){target} = whole;"))
        }
        Conversion::Float(ty) => {
            let matches = format!("parse_{}(&text, 1, ({ty} *){target})", ty.replace(' ', "_"));
            (true, matches, String::new())
        }
        Conversion::Characters => (false, take("c"), store(copy)),
        Conversion::Word(members, skips) => {
            let ended = format!("{copy} ((byte *){target})[text.at - start] = 0;");
            (*skips, take(&is_member(members)), store(ended))
        }
    };
    let usual = if matches!(conversion, Conversion::Characters) { "1" } else { "NO_LIMIT" };
    let width = width.map_or(usual.to_owned(), |width| width.to_string());
    format!(
        "{}start = text.at;\nstart_field(&text, {width});\n\
         if (!{matches}) return scanned(&text, start, count);\n{then}\n\
         text.limit = NO_LIMIT;\ncount += {};\n",
        if skips { SKIP } else { "" },
        u8::from(is_assigned),
    )
}

/// A test of whether `c` is one of some rising characters.
fn is_member(members: &[u8]) -> String {
    let runs = members.chunk_by(|a, b| b - a == 1);
    let tests = runs.map(|run| format!("IN(c, {}, {})", run[0], run[run.len() - 1]));
    format!("({})", tests.collect::<Vec<_>>().join(" || "))
}

fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}

fn directives(mut format: &[u8]) -> Option<Vec<Directive>> {
    let mut all = Vec::new();
    while let Some(&byte) = format.split_off_first() {
        match byte {
            b'%' if take(&mut format, b"%") => {
                all.extend([Directive::Spaces, Directive::Literal(byte)])
            }
            b'%' => all.push(field(&mut format)?),
            _ if is_space(byte) => all.push(Directive::Spaces),
            _ => all.push(Directive::Literal(byte)),
        }
    }
    Some(all)
}

fn take(format: &mut &[u8], start: &[u8]) -> bool {
    format.strip_prefix(start).map(|rest| *format = rest).is_some()
}

fn field(format: &mut &[u8]) -> Option<Directive> {
    let is_assigned = !take(format, b"*");
    let digits = format.split_off(..format.iter().take_while(|it| it.is_ascii_digit()).count())?;
    let width = match digits {
        [] => None,
        _ => Some(str::from_utf8(digits).ok()?.parse().ok().filter(|&width| width > 0)?),
    };
    let lengths = [
        ("hh", "char"),
        ("h", "short"),
        ("ll", "long long"),
        ("l", "long"),
        ("j", "long long"),
        ("z", "size"),
        ("t", "ptrdiff"),
        ("L", "long long"),
        ("", "int"),
    ];
    let (length, integer) = lengths.into_iter().find(|(it, _)| take(format, it.as_bytes()))?;
    let conversion = match (*format.split_off_first()?, length) {
        (b'd', _) => Conversion::Integer(integer, 10, true),
        (b'i', _) => Conversion::Integer(integer, 0, true),
        (b'u', _) => Conversion::Integer(integer, 10, false),
        (b'o', _) => Conversion::Integer(integer, 8, false),
        (b'x' | b'X', _) => Conversion::Integer(integer, 16, false),
        (b'n', _) => Conversion::Position(integer),
        (letter, "") if b"aefgAEFG".contains(&letter) => Conversion::Float("float"),
        (letter, "l") if b"aefgAEFG".contains(&letter) => Conversion::Float("double"),
        (letter, "L") if b"aefgAEFG".contains(&letter) => Conversion::Float("long double"),
        (b'c', "") => Conversion::Characters,
        (b's', "") => Conversion::Word((1..=u8::MAX).filter(|&it| !is_space(it)).collect(), true),
        (b'[', "") => Conversion::Word(set(format)?, false),
        _ => return None,
    };
    Some(Directive::Field { conversion, width, is_assigned })
}

/// The members of a `%[` field, of which there is at least one.
fn set(format: &mut &[u8]) -> Option<Vec<u8>> {
    let is_negated = take(format, b"^");
    // A bracket that comes first is a member.
    let length = 1 + format.iter().skip(1).position(|&byte| byte == b']')?;
    let mut listed = &format.split_off(..=length)?[..length];
    let mut ranges = Vec::new();
    while let [first, ref rest @ ..] = *listed {
        let (last, rest) = match rest {
            [b'-', last, rest @ ..] if first <= *last => (*last, rest),
            _ => (first, rest),
        };
        ranges.push(first..=last);
        listed = rest;
    }
    let is_member = |byte: &u8| ranges.iter().any(|range| range.contains(byte)) != is_negated;
    Some(Vec::from_iter((1..=u8::MAX).filter(is_member))).filter(|members| !members.is_empty())
}
