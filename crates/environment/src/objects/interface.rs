//! What the front end reads of a library's interface.

use std::collections::BTreeMap;

use floatproof_program::{FileId, Function, FunctionId, SourceTypeId};

/// The types of a program, and the functions that go with them.
#[derive(Debug, Default)]
pub struct Interface {
    /// More about each struct and class.
    pub records: BTreeMap<SourceTypeId, Record>,
    /// The functions that are no entries, but that callers can use to make or change what entries take.
    pub related: Vec<FunctionId>,
    /// The types, by their identities, whose fields only this code can name. All of it that
    /// callers can use is among the entries or the related functions.
    pub sealed: BTreeMap<String, Scope>,
}

/// A struct or a class.
#[derive(Clone, Debug)]
pub struct Record {
    /// What its declarations in all units and under all aliases share.
    pub identity: String,
    /// Which of its fields callers can name.
    pub privacy: Privacy,
    /// Whether a standard library declares it.
    pub is_library: bool,
    /// If it is an `Option`, a `Result` or their like: the value that it holds on success.
    pub payload: Option<Payload>,
    /// The types that it may hold though no field shows them: its variants and its type arguments.
    pub hidden: Vec<SourceTypeId>,
}

/// Which fields of a type callers can name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Privacy {
    /// All.
    Public,
    /// Some.
    Mixed,
    /// None.
    Private,
}

/// The code that can name the private fields of a type.
#[derive(Clone, Debug)]
pub enum Scope {
    /// The members of the class with this name.
    Class(String),
    /// The functions in a file.
    File(FileId),
}

/// The value inside a wrapper that may hold none.
#[derive(Clone, Debug)]
pub struct Payload {
    /// Its type.
    pub ty: SourceTypeId,
    /// Its first byte.
    pub offset: u64,
    /// What tells that it is there.
    pub tag: Tag,
}

/// An integer that tells the variants of a type apart.
#[derive(Clone, Debug)]
pub struct Tag {
    /// Its first byte.
    pub offset: u64,
    /// Its number of bits.
    pub width: u8,
    /// Its values when the payload is absent.
    pub absent: Vec<i128>,
}

/// What the user says of a type, where the guess is wrong.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct NamedObject {
    /// A pattern for its name.
    pub ty: String,
    /// Patterns for its constructors. With none at all, it is plain data.
    pub constructors: Option<Vec<String>>,
    /// Patterns for the functions that callers use on it.
    pub methods: Option<Vec<String>>,
}

impl Scope {
    pub(super) fn holds(&self, function: &Function) -> bool {
        match self {
            Scope::Class(name) => {
                function.name.strip_prefix(name).is_some_and(|rest| rest.starts_with("::"))
            }
            Scope::File(file) => function.position.is_some_and(|it| it.file == *file),
        }
    }
}

/// Whether a word of a function's name says that it makes or prepares something.
pub fn is_named_like_constructor(name: &str) -> bool {
    const WORDS: &str = "init initialize initialise new create make alloc allocate open setup \
                         reset construct begin configure design default defaults";
    let own = name.rsplit("::").next().unwrap_or(name);
    let mut spaced = String::new();
    for (letter, before) in own.chars().zip(" ".chars().chain(own.chars())) {
        spaced.extend((letter.is_uppercase() && before.is_lowercase()).then_some(' '));
        spaced.push(letter.to_ascii_lowercase());
    }
    let spaced = spaced.replace("set_up", "setup");
    let mut words = spaced.split(|it: char| !it.is_alphabetic());
    words.any(|word| WORDS.split(' ').any(|it| it == word))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_whole_words_name_a_constructor() {
        for name in ["pid_init", "PIDController_Init", "lpf2pInit", "dsp::Delay::reset", "set_up"] {
            assert!(is_named_like_constructor(name), "{name}");
        }
        for name in ["newton_step", "is_finite", "deinit", "init::step", "renew"] {
            assert!(!is_named_like_constructor(name), "{name}");
        }
    }
}
