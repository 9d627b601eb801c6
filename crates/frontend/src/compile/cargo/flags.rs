//! The flags of Cargo that choose what is built, and those of rustc that a translation keeps.

use crate::compile::known_flags::matches;

const SWITCHES: &str = "--all-features --no-default-features --workspace --lib --bins --release \
    --offline --locked --frozen";
const PAIRS: &str = "--features -F --package -p --exclude --bin --profile --target --manifest-path";

/// These only say what rustc writes, and how well it is optimised.
const OUTPUT_PAIRS: &str = "--crate-type --out-dir --cap-lints";
const OUTPUT_FLAGS: &str =
    "--emit=* --error-format=* --json=* --diagnostic-width=* --color=* -g -O";
const OUTPUT_OPTIONS: &str = "extra-filename=* incremental=* debuginfo=* split-debuginfo=* strip=* \
    opt-level=* lto* linker-plugin-lto* embed-bitcode=* codegen-units=* panic=*";

/// How many words the flag of Cargo has that starts with this one; `None` if it is no such flag.
pub fn cargo_flag_length(word: &str) -> Option<usize> {
    match word.split_once('=') {
        Some((name, _)) => matches(PAIRS, name).then_some(1),
        None if matches(PAIRS, word) => Some(2),
        None => matches(SWITCHES, word).then_some(1),
    }
}

/// The user's flags, each with its value.
pub(super) struct CargoFlags<'w>(Vec<(&'w str, Option<&'w str>)>);

impl<'w> CargoFlags<'w> {
    /// `None` if any is not Cargo's.
    pub fn of(words: &'w [String]) -> Option<Self> {
        let (mut flags, mut words) = (Vec::new(), words.iter().map(String::as_str));
        while let Some(word) = words.next() {
            flags.push(match (cargo_flag_length(word)?, word.split_once('=')) {
                (_, Some((name, value))) => (name, Some(value)),
                (2, None) => (word, Some(words.next()?)),
                _ => (word, None),
            });
        }
        Some(Self(flags))
    }

    pub fn has(&self, names: &str) -> bool {
        self.0.iter().any(|flag| matches(names, flag.0))
    }

    pub fn values(&self, names: &str) -> Vec<&'w str> {
        self.0.iter().filter(|flag| matches(names, flag.0)).filter_map(|flag| flag.1).collect()
    }

    /// The arguments of `cargo check`, but for the manifest. The default profile is `release`.
    pub fn arguments(&self) -> Vec<&'w str> {
        let kept = self.0.iter().filter(|flag| !matches("--release --manifest-path", flag.0));
        let words = kept.flat_map(|&(name, value)| [name].into_iter().chain(value));
        words.chain((!self.has("--profile")).then_some("--release")).collect()
    }
}

/// Those of rustc's arguments that say what a crate means.
pub(super) fn meaningful(arguments: impl Iterator<Item = String>) -> Vec<String> {
    let (mut kept, mut words) = (Vec::new(), arguments);
    while let Some(mut word) = words.next() {
        if word == "-C" {
            word.extend(words.next());
        }
        if matches(OUTPUT_PAIRS, &word) {
            words.next();
        } else if word == "--crate-name" {
            kept.extend(words.next().map(|name| format!("{word}={name}")));
        } else if !matches(OUTPUT_FLAGS, &word)
            && !word.strip_prefix("-C").is_some_and(|option| matches(OUTPUT_OPTIONS, option))
        {
            kept.push(word);
        }
    }
    kept
}
