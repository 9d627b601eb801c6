//! The C expressions that assumptions are written in.

/// Expressions that nest deeper than this are refused.
const MAX_DEPTH: usize = 200;
/// The operators with two operands, from the loosest to the tightest.
const LEVELS: [&[&str]; 10] = [
    &["||"],
    &["&&"],
    &["|"],
    &["^"],
    &["&"],
    &["==", "!="],
    &["<", "<=", ">", ">="],
    &["<<", ">>"],
    &["+", "-"],
    &["*", "/", "%"],
];
const TYPE_WORDS: [&str; 8] =
    ["float", "double", "int", "long", "short", "char", "signed", "unsigned"];

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Expression<'t> {
    Number(&'t str),
    Name(&'t str),
    /// `!`, `-`, `+`, `~`, `*`, `&` or `sizeof`.
    Unary(&'t str, Box<Self>),
    Binary(&'t str, Box<Self>, Box<Self>),
    /// `&&` or `||`, with all its operands: a long chain does not nest.
    Logical(&'t str, Vec<Self>),
    Choice(Box<[Self; 3]>),
    /// The words of an arithmetic type, and the operand.
    Cast(Vec<&'t str>, Box<Self>),
    Call(&'t str, Vec<Self>),
    Member(Box<Self>, &'t str),
    Index(Box<Self>, Box<Self>),
}

impl<'t> Expression<'t> {
    /// The error says what is wrong, and how to mend it.
    pub fn parse(text: &'t str) -> Result<Self, String> {
        let mut parser = Parser { rest: text.trim_start(), depth: 0 };
        let expression = parser.choice()?;
        match parser.peek() {
            "" => Ok(expression),
            "=" => Err("`=` assigns; compare with `==`".to_owned()),
            _ => Err(parser.expected("an operator")),
        }
    }

    /// The conditions that must all hold.
    pub fn conjuncts(&self) -> Vec<&Self> {
        match self {
            Self::Logical("&&", parts) => parts.iter().flat_map(Self::conjuncts).collect(),
            _ => vec![self],
        }
    }

    /// The names of the variables and constants in it.
    pub fn names(&self) -> Vec<&'t str> {
        match self {
            Self::Name(name) => vec![name],
            _ => self.parts().into_iter().flat_map(Self::names).collect(),
        }
    }

    /// The names of the functions that it calls.
    pub fn calls(&self) -> Vec<&'t str> {
        let own = if let Self::Call(name, _) = self { Some(*name) } else { None };
        self.parts().into_iter().flat_map(Self::calls).chain(own).collect()
    }

    fn parts(&self) -> Vec<&Self> {
        match self {
            Self::Name(_) | Self::Number(_) => vec![],
            Self::Unary(_, a) | Self::Cast(_, a) | Self::Member(a, _) => vec![a],
            Self::Binary(_, a, b) | Self::Index(a, b) => vec![a, b],
            Self::Logical(_, parts) | Self::Call(_, parts) => parts.iter().collect(),
            Self::Choice(parts) => parts.iter().collect(),
        }
    }
}

type Parsed<'t> = Result<Expression<'t>, String>;

struct Parser<'t> {
    rest: &'t str,
    depth: usize,
}

fn is_name_start(letter: char) -> bool {
    letter.is_alphabetic() || matches!(letter, '_' | '$')
}

fn is_number(text: &str) -> bool {
    text.strip_prefix('.').unwrap_or(text).starts_with(|first: char| first.is_ascii_digit())
}

impl<'t> Parser<'t> {
    fn peek(&self) -> &'t str {
        let rest = self.rest;
        let in_word = |letter: char| is_name_start(letter) || letter.is_ascii_digit();
        let end = |belongs: &dyn Fn(usize, char) -> bool| {
            let mut letters = rest.char_indices();
            letters.find(|&(at, letter)| !belongs(at, letter)).map_or(rest.len(), |(at, _)| at)
        };
        let length = if is_number(rest) {
            let hex = rest.starts_with("0x") || rest.starts_with("0X");
            let exponent = if hex { ['p', 'P'] } else { ['e', 'E'] };
            end(&|at, it| {
                in_word(it) || it == '.' || "+-".contains(it) && rest[..at].ends_with(exponent)
            })
        } else if rest.starts_with(is_name_start) {
            end(&|at, it| {
                in_word(it)
                    || it == ':' && (rest[at..].starts_with("::") || rest[..at].ends_with(':'))
            })
        } else if ["||", "&&", "==", "!=", "<=", ">=", "<<", ">>", "->"]
            .iter()
            .any(|it| rest.starts_with(it))
        {
            2
        } else {
            rest.chars().next().map_or(0, char::len_utf8)
        };
        &rest[..length]
    }

    fn take(&mut self) -> &'t str {
        let token = self.peek();
        self.rest = self.rest[token.len()..].trim_start();
        token
    }

    fn accept(&mut self, wanted: &[&str]) -> Option<&'t str> {
        wanted.contains(&self.peek()).then(|| self.take())
    }

    fn expected(&self, what: &str) -> String {
        match self.peek() {
            "" => format!("it ends where {what} should follow"),
            token => format!("there is `{token}` where {what} should be"),
        }
    }

    fn expect(&mut self, sign: &str) -> Result<(), String> {
        self.accept(&[sign]).map(drop).ok_or_else(|| self.expected(&format!("`{sign}`")))
    }

    /// Counts one more level of the tree. Callers restore the depth when they are done.
    fn descend(&mut self) -> Result<(), String> {
        self.depth += 1;
        match self.depth {
            ..=MAX_DEPTH => Ok(()),
            _ => Err(format!("it nests deeper than the limit of {MAX_DEPTH}")),
        }
    }

    fn choice(&mut self) -> Parsed<'t> {
        self.descend()?;
        let mut whole = self.binary(0)?;
        if self.accept(&["?"]).is_some() {
            let then = self.choice()?;
            self.expect(":")?;
            whole = Expression::Choice(Box::new([whole, then, self.choice()?]));
        }
        self.depth -= 1;
        Ok(whole)
    }

    /// Operators of this level and tighter ones.
    fn binary(&mut self, least: usize) -> Parsed<'t> {
        let (depth, mut whole, mut previous) = (self.depth, self.unary()?, None);
        while let Some(level) = (least..LEVELS.len()).find(|&at| LEVELS[at].contains(&self.peek()))
        {
            let (sign, again) = (self.take(), previous.replace(level) == Some(level));
            if again && LEVELS[level].contains(&"<") {
                return Err("C does not chain comparisons; write `a < x && x < b`".to_owned());
            }
            let right = self.binary(level + 1)?;
            match &mut whole {
                Expression::Logical(_, parts) if again => parts.push(right),
                _ if level < 2 => whole = Expression::Logical(sign, vec![whole, right]),
                _ => {
                    self.descend()?;
                    whole = Expression::Binary(sign, whole.into(), right.into());
                }
            }
        }
        self.depth = depth;
        Ok(whole)
    }

    fn unary(&mut self) -> Parsed<'t> {
        let depth = self.depth;
        let whole = if let Some(sign) = self.accept(&["!", "-", "+", "~", "*", "&", "sizeof"]) {
            self.descend()?;
            let operand = match if sign == "sizeof" { self.type_name()? } else { None } {
                Some(words) => Expression::Cast(words, Expression::Number("0").into()),
                None => self.unary()?,
            };
            Expression::Unary(sign, operand.into())
        } else if let Some(words) = self.type_name()? {
            self.descend()?;
            Expression::Cast(words, self.unary()?.into())
        } else {
            self.postfix()?
        };
        self.depth = depth;
        Ok(whole)
    }

    /// The words of an arithmetic type in brackets, if one is next.
    fn type_name(&mut self) -> Result<Option<Vec<&'t str>>, String> {
        let inside = self.rest.strip_prefix('(').unwrap_or("").trim_start();
        if !TYPE_WORDS.contains(&Parser { rest: inside, depth: 0 }.peek()) {
            return Ok(None);
        }
        self.rest = inside;
        let words = std::iter::from_fn(|| self.accept(&TYPE_WORDS)).collect();
        self.expect(")").map(|()| Some(words))
    }

    fn postfix(&mut self) -> Parsed<'t> {
        let mut whole = self.primary()?;
        while let Some(sign) = self.accept(&[".", "->", "["]) {
            self.descend()?;
            whole = if sign == "[" {
                let index = self.choice()?;
                self.expect("]")?;
                Expression::Index(whole.into(), index.into())
            } else if self.peek().starts_with(is_name_start) {
                Expression::Member(whole.into(), self.take())
            } else {
                return Err(self.expected("the name of a field"));
            };
        }
        Ok(whole)
    }

    fn primary(&mut self) -> Parsed<'t> {
        if self.accept(&["("]).is_some() {
            let inner = self.choice()?;
            return self.expect(")").map(|()| inner);
        } else if is_number(self.peek()) {
            return Ok(Expression::Number(self.take()));
        } else if self.peek() == "'" {
            return Err("write a character as its number".to_owned());
        } else if self.peek() == "|" {
            return Err("write `fabs(x)` for a magnitude".to_owned());
        } else if !self.peek().starts_with(is_name_start) {
            return Err(self.expected("a number or a name"));
        }
        let name = self.take();
        if self.accept(&["("]).is_none() {
            return Ok(Expression::Name(name));
        }
        if self.accept(&[")"]).is_some() {
            return Ok(Expression::Call(name, Vec::new()));
        }
        let mut arguments = vec![self.choice()?];
        while self.accept(&[","]).is_some() {
            arguments.push(self.choice()?);
        }
        self.expect(")").map(|()| Expression::Call(name, arguments))
    }
}
