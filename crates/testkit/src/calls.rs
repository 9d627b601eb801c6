//! Random C functions that pass memory to each other: aliases, statics, the heap and recursion.

use crate::MAX_ITERATIONS;
use crate::generate::{Generator, Grammar};

/// How many helpers each entry has.
const HELPERS: usize = 3;

/// Every `P` points to four floats that are alive. `HELPER` is replaced by a function.
const GRAMMAR: Grammar = Grammar {
    floats: &[
        "P[I & 3]",
        "P[1]",
        "*P",
        "*P",
        "(F + F)",
        "(F * F)",
        "(F / F)",
        "(float)I",
        "(C ? F : F)",
    ],
    integers: &["(I + I)", "(I & I)", "(P == P)", "C", "count"],
    pointers: &["p", "q", "p", "q", "kept", "held", "own", "(n & 1 ? p : q)"],
    statements: &[
        "x = F;",
        "*P = F;",
        "P[1] = F;",
        "P[I & 3] = F;",
        "count = I & 7;",
        "y = F;",
        "memset(P, 0, 16);",
        "memset(P, 0, I & 15);",
        "memmove(P, P, 12);",
        "memmove(P + 1, P, I & 7);",
        "held = n & 2 ? p : kept;",
        "if (C) { S } else { S }",
        "if (C) goto end;",
        "if (!count) { count = I; kept[1] = F; } y = kept[1];",
        "if (*P > F) { S S }",
        "for (int i = 0; i < turns; i++) { P[i & 3] = F; S }",
        "if (turns) x = HELPER(P, P, F, I, turns / 2);",
        "if (turns) y = HELPER(P, P, F, I, turns / 2);",
        "{ float *heap = calloc(4, 4); if (heap) { if (turns) HELPER(heap, P, F, I, 0); y = heap[I & 3]; } }",
    ],
};

/// `count` entries of `(signed char input, unsigned char turns)`, each with helpers and statics of
/// its own.
pub fn calling_functions(seed: u64, count: usize) -> String {
    let mut generator = Generator::new(seed, &GRAMMAR);
    let mut text = "#include <math.h>\n#include <stdlib.h>\n#include <string.h>\n".to_owned();
    for entry in 0..count {
        let name = |helper: usize| format!("h{entry}_{}", helper % HELPERS);
        let head = |helper| {
            format!("static float {}(float *p, float *q, float x, int n, int turns)", name(helper))
        };
        let mut own =
            "static float kept[4] = { 1, 2, 3, 4 }, *held = kept;\nstatic int count;\n".to_owned();
        (0..HELPERS).for_each(|helper| own += &(head(helper) + ";\n"));
        for helper in 0..HELPERS {
            own += &(head(helper) + " {\nfloat y = 2, own[4] = { 1, x };\n");
            for position in 0..4 {
                own +=
                    &(generator.statement().replace("HELPER", &name(helper + position + 1)) + "\n");
            }
            own += "end: if (held == own) held = kept;\nreturn x;\n}\n";
        }
        own += &format!(
            "float f{entry}(signed char input, unsigned char turns) {{
if (turns >= {MAX_ITERATIONS}) return 0;
float a[4] = {{ input, 1, 2, 3 }}, b[4] = {{ 4, 5, 6, 7 }};
held = kept;
float x = {}(a, input & 4 ? a : b, input, input, turns);
float y = {}(b, kept, 1, turns, turns);
held = kept;
return x / a[0] + y / b[1] + a[1] / kept[0] + b[input & 3] / kept[1];
}}\n",
            name(0),
            name(1),
        );
        let numbered = |text: String, word| text.replace(word, &format!("{word}{entry}"));
        text += &["kept", "held", "count"].into_iter().fold(own, numbered);
    }
    text
}
