//! Random C functions with so few inputs that all can be run.

use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

/// Every function returns at once unless its parameter `turns` is below this. No loop has more than
/// `turns` iterations.
pub const MAX_ITERATIONS: u8 = 6;

const PRELUDE: &str = "#include <assert.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
static const float table[4] = { 0.0f, 1e30f, -3.0f, 1e-38f };
struct pair { float first, second; };
static float pun(unsigned bits) { float x; memcpy(&x, &bits, 4); return x; }
static int word(float x) { union { float f; int i; } u = { x }; return u.i; }
static int split(float x, struct pair *out) {
    if (x < 0) { out->first = -x; return 1; }
    *out = (struct pair){ x * x, x - 1 };
    return 0;
}
static float half(float x) { return x / 2; }
static float flip(float x) { return 1 / x; }
static float (*const steps[2])(float) = { half, flip };
";

const FLOATS: &[&str] = &[
    "0.0f",
    "-0.0f",
    "1.0f",
    "-1.0f",
    "0.5f",
    "3.0f",
    "0.1f",
    "127.0f",
    "1e-38f",
    "1e-44f",
    "1e19f",
    "3e38f",
    "0x1p-126f",
    "0x1p31f",
    "INFINITY",
    "NAN",
];
const FLOAT_PRODUCTIONS: &[&str] = &[
    "(F + F)",
    "(F - F)",
    "(F * F)",
    "(F * F)",
    "(F / F)",
    "(F / F)",
    "(- F)",
    "fabsf(F)",
    "sqrtf(F)",
    "(float)I",
    "(float)(unsigned)I",
    "(C ? F : F)",
    "fminf(F, F)",
    "fmaxf(F, F)",
    "copysignf(F, F)",
    "floorf(F)",
    "rintf(F)",
    "fmaf(F, F, F)",
    "(float)((double)F * F)",
    "(float)((long double)F / F)",
    "(float)(_Float16)F",
    "table[I & 3]",
    "cells[I & 3]",
    "pun((unsigned)I << 22)",
    "pun(word(F) ^ I)",
    "steps[I & 1](F)",
    "both.first",
    "both.second",
    "expf(F)",
    "logf(F)",
    "powf(F, F)",
    "asinf(F)",
    "ldexpf(F, I)",
    "fmodf(F, F)",
    "hypotf(F, F)",
    "nextafterf(F, F)",
    "lgammaf(F)",
    "atanhf(F)",
];
const INTEGERS: &[&str] = &["0", "1", "-1", "3", "7", "100", "2147483647", "0x1000000"];
const INTEGER_PRODUCTIONS: &[&str] = &[
    "(I + I)",
    "(I - I)",
    "(I * I)",
    "(I / I)",
    "(I % I)",
    "(I & I)",
    "(I ^ I)",
    "(I << (I & 31))",
    "(I >> (I & 7))",
    "(int)F",
    "(signed char)F",
    "(int)(unsigned char)F",
    "(word(F) >> 23)",
    "C",
    "(int)lrintf(F)",
    "__builtin_clz(I | 1)",
    "(int)__builtin_bswap32(I)",
    "(C ? I : I)",
];
const CONDITIONS: &[&str] = &[
    "(F < F)",
    "(F <= F)",
    "(F == F)",
    "(F != F)",
    "!(F > F)",
    "(I < I)",
    "(I == I)",
    "((unsigned)I < I)",
    "(F < F && I != I)",
    "(I > I || F > F)",
    "(isnan(F) != 0)",
];
const STATEMENTS: &[&str] = &[
    "x = F;",
    "y = F;",
    "x = F;",
    "n = I;",
    "cells[I & 3] = F;",
    "if (C) { S } else { S }",
    "if (C) { S S }",
    "if (C) return x;",
    "for (int i = 0; i < turns; i++) { S S }",
    "for (int i = 0; i < turns && C; i++) { n += i; S }",
    "n = split(F, &both);",
    "switch (I & 3) { case 0: S break; case 2: S default: S }",
    "assert(C);",
    "memcpy(&both, cells + (I & 1), sizeof both);",
    "memset(cells, I, 6);",
    "{ float *p = C ? &cells[1] : &both.second; *p = F; }",
];

/// The productions of each nonterminal.
pub(crate) struct Grammar {
    pub floats: &'static [&'static str],
    pub integers: &'static [&'static str],
    pub pointers: &'static [&'static str],
    /// The first [`SIMPLE_STATEMENTS`] hold no other statement.
    pub statements: &'static [&'static str],
}

const SIMPLE_STATEMENTS: usize = 5;

const GRAMMAR: Grammar = Grammar {
    floats: FLOAT_PRODUCTIONS,
    integers: INTEGER_PRODUCTIONS,
    pointers: &[],
    statements: STATEMENTS,
};

pub(crate) struct Generator {
    random: Xoshiro256PlusPlus,
    grammar: &'static Grammar,
}

impl Generator {
    pub fn new(seed: u64, grammar: &'static Grammar) -> Self {
        Self { random: Xoshiro256PlusPlus::seed_from_u64(seed), grammar }
    }

    pub fn statement(&mut self) -> String {
        self.expand(self.grammar.statements, 2)
    }

    /// Replaces each lone `F`, `I`, `P`, `C` or `S` by a float, an integer, a pointer, a condition
    /// or a statement.
    fn expand(&mut self, productions: &[&str], depth: u32) -> String {
        let production = *productions.choose(&mut self.random).unwrap();
        let &Grammar { floats, integers, pointers, statements } = self.grammar;
        let is_word =
            |at: usize| production.as_bytes().get(at).is_some_and(u8::is_ascii_alphanumeric);
        let expand_symbol = |(at, letter): (usize, char)| {
            let deeper = depth > 0 && self.random.random_bool(0.4);
            let (variable, rest) = (self.random.random_bool(0.7), depth.saturating_sub(1));
            match letter {
                _ if is_word(at + 1) || is_word(at.wrapping_sub(1)) => letter.to_string(),
                'F' if deeper || production.ends_with(';') => self.expand(floats, rest),
                'F' => self.expand(if variable { &["x", "y"] } else { FLOATS }, 0),
                'I' if deeper => self.expand(integers, rest),
                'I' => self.expand(if variable { &["n", "turns"] } else { INTEGERS }, 0),
                'P' => self.expand(pointers, 0),
                'C' => self.expand(CONDITIONS, rest),
                'S' if depth > 1 => self.expand(statements, rest),
                'S' => self.expand(&statements[..SIMPLE_STATEMENTS], rest),
                _ => letter.to_string(),
            }
        };
        production.char_indices().map(expand_symbol).collect()
    }
}

/// `count` functions of `(input, unsigned char turns)`, where the input has this C type.
pub fn functions(seed: u64, count: usize, input: &str) -> String {
    let mut generator = Generator::new(seed, &GRAMMAR);
    let mut text = PRELUDE.to_owned();
    for index in 0..count {
        let scale = generator.expand(&["1", "0.25f", "1e36f", "1e-40f", "1e18f"], 0);
        text += &format!("float f{index}({input} input, unsigned char turns) {{\n");
        text += &format!("if (turns >= {MAX_ITERATIONS}) return 0;\n");
        text += &format!("float x = input * {scale}, y = turns - 2, cells[4] = {{ x, 1, y }};\n");
        text += "struct pair both = { y, 2 };\nint n = input < 127 && input > -127 ? input : 0;\n";
        (0..4).for_each(|_| text += &(generator.statement() + "\n"));
        text += "return x / y;\n}\n";
    }
    text
}
