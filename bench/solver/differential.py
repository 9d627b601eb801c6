#!/usr/bin/env python3
"""Gives small random binary16, 32 and 64 formulas to `floatproof solve` and to Bitwuzla.

Prints each formula on which they disagree, and then the count of each pair of answers.
Needs `pip install bitwuzla`.
"""

import argparse
import random
import struct
import subprocess
import sys
from collections import Counter
from pathlib import Path

import bitwuzla

FORMATS = [(5, 11), (8, 24), (11, 53)]
MODES = ["RNE", "RNE", "RNE", "RNA", "RTP", "RTN", "RTZ"]
CLASSES = ["NaN", "Infinite", "Zero", "Normal", "Subnormal", "Negative", "Positive"]
RELATIONS = ["fp.lt", "fp.gt", "fp.leq", "fp.geq", "fp.eq", "="]
BATCH = 500


class Formula:
    """A few operations on variables, and constraints on the results.

    A bit-blaster is slow on wide operations, so most variables have only a few free bits.
    """

    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.exponent, self.precision = FORMATS[seed % len(FORMATS)]
        self.indices = f"{self.exponent} {self.precision}"
        self.sort = f"(_ FloatingPoint {self.indices})"
        self.lines = ["(declare-const mode RoundingMode)"]
        self.pool: list[str] = []
        for _ in range(self.random.randint(1, 2)):
            self.declare()
        for _ in range(self.random.choice([1, 1, 2, 2, 3])):
            self.define(self.operation())
        self.lines.append(f"(assert {self.atom(self.pool[-1])})")
        for _ in range(self.random.randint(0, 2)):
            a, b = (self.atom(self.random.choice(self.pool)) for _ in range(2))
            self.lines.append(f"(assert {self.random.choice([a, a, a, f'(or {a} {b})', f'(xor {a} {b})'])})")

    def text(self) -> str:
        return "\n".join([*self.lines, "(check-sat)\n"])

    def encoding(self) -> str:
        width, fraction = self.exponent + self.precision, self.precision - 1
        infinity = (1 << width - 1) - (1 << fraction)
        one = (1 << width - 2) - (1 << fraction)
        ordinary = self.random.choice([self.random.randint(1, 16) / 4, self.random.uniform(0, 100)])
        packed = int.from_bytes(struct.pack({16: ">e", 32: ">f", 64: ">d"}[width], ordinary), "big")
        edge = self.random.choice([0, 1 << fraction, one, infinity]) + self.random.choice([-1, 0, 0, 1])
        magnitude = self.random.choice([packed, packed, abs(edge), self.random.randrange(infinity)])
        return f"{int(self.random.random() < 0.3)}{magnitude:0{width - 1}b}"

    def constant(self) -> str:
        return f"((_ to_fp {self.indices}) #b{self.encoding()})"

    def define(self, term: str) -> None:
        self.pool.append(f"t{len(self.pool)}")
        self.lines.append(f"(define-fun {self.pool[-1]} () {self.sort} {term})")

    def declare(self) -> None:
        name, bits = f"v{len(self.pool)}", self.encoding()
        if self.random.random() < 4 / self.precision:
            self.lines.append(f"(declare-const {name} {self.sort})")
            self.pool.append(name)
            return
        free = self.random.randint(2, 8)
        start = self.random.choice([0, self.exponent - 1, len(bits) - free])
        parts = [f"#b{bits[:start]}", name, f"#b{bits[start + free :]}"]
        self.lines.append(f"(declare-const {name} (_ BitVec {free}))")
        self.define(f"((_ to_fp {self.indices}) (concat {' '.join(part for part in parts if part != '#b')}))")

    def operand(self) -> str:
        return self.random.choice(self.pool) if self.random.random() < 0.5 else self.constant()

    def operation(self) -> str:
        mode = "mode" if self.random.random() < 0.1 else self.random.choice(MODES)
        a, b = self.random.sample([self.pool[-1], self.operand()], 2)
        x, own = self.pool[-1], f"(_ to_fp {self.indices})"
        other = "(_ to_fp {} {})".format(*self.random.choice(FORMATS))
        width = self.random.choice([8, 32])
        # The dearer an operation is for a bit-blaster, the rarer it is in the wide formats.
        dear = (11 / self.precision) ** 2
        choices = {
            f"(fp.add {mode} {a} {b})": 4.0,
            f"(fp.sub {mode} {a} {b})": 4,
            f"(fp.mul {mode} {a} {b})": 1 + 3 * dear,
            f"(fp.div {mode} {a} {b})": 0.3 + 3 * dear,
            f"(fp.sqrt {mode} {x})": 0.1 + dear,
            f"(fp.fma {mode} {a} {b} {self.operand()})": 0.2 + dear,
            f"(fp.rem {a} {b})": 0.5 * (self.precision == 11),
            f"(fp.roundToIntegral {mode} {x})": 1,
            f"(fp.{self.random.choice(['min', 'max'])} {a} {b})": 1,
            f"(fp.{self.random.choice(['neg', 'abs'])} {x})": 1,
            f"(ite {self.atom(x)} {a} {b})": 1,
            f"({own} {mode} ({other} {mode} {x}))": 1,
            f"({own} {mode} ((_ fp.to_sbv {width}) {mode} {x}))": 0.5,
            f"((_ to_fp_unsigned {self.indices}) {mode} ((_ fp.to_ubv {width}) {mode} {x}))": 0.5,
        }
        return self.random.choices(list(choices), list(choices.values()))[0]

    def atom(self, term: str) -> str:
        if self.random.random() < 0.25:
            atom = f"(fp.is{self.random.choice(CLASSES)} {term})"
        else:
            other = self.random.choice([name for name in self.pool if name != term] + [self.constant()])
            atom = f"({self.random.choice(RELATIONS)} {term} {other})"
        return f"(not {atom})" if self.random.random() < 0.35 else atom


def ask_bitwuzla(script: str, milliseconds: int) -> str:
    options = bitwuzla.Options()
    options.set(bitwuzla.Option.TIME_LIMIT_PER, milliseconds)
    parser = bitwuzla.Parser(bitwuzla.TermManager(), options)
    parser.parse("(set-logic QF_BVFP)" + script, True, False)
    return str(parser.bitwuzla().check_sat())


def ask_floatproof(command: list[str], scripts: list[str]) -> list[str]:
    done = subprocess.run(command, input="(reset)".join(scripts), capture_output=True, text=True, check=False)
    if done.returncode or done.stderr:
        sys.exit(f"floatproof failed with status {done.returncode}: {done.stderr or done.stdout}")
    return done.stdout.split()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--count", type=int, default=100_000)
    parser.add_argument("--first", type=int, default=0, metavar="SEED")
    parser.add_argument("--milliseconds", type=int, default=2000, help="Bitwuzla's limit for one formula")
    parser.add_argument("--floatproof", default=Path(__file__).resolve().parents[2] / "target/release/floatproof")
    options = parser.parse_args()
    command = [str(options.floatproof), "solve", "--steps", "100000000"]
    pairs: Counter[tuple[str, str]] = Counter()
    seeds = range(options.first, options.first + options.count)
    for batch in (seeds[start : start + BATCH] for start in range(0, len(seeds), BATCH)):
        scripts = [Formula(seed).text() for seed in batch]
        for seed, script, ours in zip(batch, scripts, ask_floatproof(command, scripts), strict=True):
            theirs = ask_bitwuzla(script, options.milliseconds)
            pairs[ours, theirs] += 1
            if ours != theirs and theirs != "unknown":
                print(f"; seed {seed}: floatproof {ours}, Bitwuzla {theirs}\n{script}", flush=True)
    for (ours, theirs), count in sorted(pairs.items()):
        print(f"{count:8} floatproof {ours}, Bitwuzla {theirs}")
    sys.exit(pairs["sat", "unsat"] + pairs["unsat", "sat"] > 0)


if __name__ == "__main__":
    main()
