//! The option `--kinds`.

use clap::Args;
use floatproof_load::parse_kinds;
use floatproof_program::Kinds;

#[derive(Args)]
pub struct KindList {
    /// What to look for: a list of invalid, divide-by-zero, overflow, conversion (together
    /// `default`), underflow, subnormal, integer and assert; or `all`. `contract` is always on
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = parse_kinds)]
    kinds: Vec<Kinds>,
}

impl KindList {
    /// None if the option was not given.
    pub fn kinds(&self) -> Kinds {
        self.kinds.iter().flat_map(|kinds| kinds.iter()).collect()
    }
}
