//! Runs any bytes as an SMT-LIB script, with too few steps to spend time on solving.
#![no_main]

use std::io::sink;

use floatproof_smtlib::{Settings, run};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let settings = Settings { steps: Some(2_000), ..Settings::default() };
    _ = run(bytes, sink(), sink(), settings);
});
