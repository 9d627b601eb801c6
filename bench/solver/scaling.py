#!/usr/bin/env python3
"""Measures the CPU time and peak memory of `floatproof solve` on path conditions of growing length."""

import argparse
import os
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

Script = Callable[[int], Iterator[str]]


def number(value: float) -> str:
    return f"((_ to_fp 11 53) RNE {value})"


def filter_path(turns: int, last: float) -> Iterator[str]:
    """A leaky sum of one new input a turn, with a branch on each state."""
    yield f"(define-fun s0 () Float64 {number(0)})"
    for turn in range(1, turns + 1):
        state, sample = f"s{turn}", f"x{turn}"
        yield f"(declare-const {sample} Float64) (declare-const {state} Float64)"
        yield f"(assert (fp.leq (fp.abs {sample}) {number(1)}))"
        yield f"(assert (= {state} (fp.add RNE (fp.mul RNE s{turn - 1} {number(0.5)}) {sample})))"
        yield f"(assert ({'fp.lt' if (turns - turn) % 3 == 2 else 'fp.gt'} {state} {number(0.25)}))"
    yield f"(assert (fp.gt s{turns} {number(last)}))"


def loop_path(turns: int) -> Iterator[str]:
    """A loop that adds one input to another until the sum passes a limit, after exactly so many turns."""
    yield "(declare-const s0 Float64) (declare-const step Float64)"
    yield f"(assert (fp.leq {number(0)} s0 {number(1)}))"
    for turn in range(1, turns + 1):
        yield f"(assert (fp.lt s{turn - 1} {number(1000)}))"
        yield f"(define-fun s{turn} () Float64 (fp.add RNE s{turn - 1} step))"
    yield f"(assert (fp.geq s{turns} {number(1000)}))"


SCRIPTS: dict[str, Script] = {
    "filter, new input each turn": lambda turns: filter_path(turns, 1.5),
    "filter, impossible end": lambda turns: filter_path(turns, 2.5),
    "loop of an exact length": loop_path,
}


def measure(program: str, lines: Iterator[str], seconds: int) -> str:
    with tempfile.NamedTemporaryFile("w", suffix=".smt2") as file:
        file.writelines(line + "\n" for line in lines)
        file.write("(check-sat)\n")
        file.flush()
        command = [program, "solve", "--time", str(seconds), file.name]
        child = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
        assert child.stdout is not None
        answer = child.stdout.read().strip()
        _, _, usage = os.wait4(child.pid, 0)
    return f"{answer}, {usage.ru_utime + usage.ru_stime:.2f} s, {usage.ru_maxrss // 1024} MB"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--turns", type=int, nargs="+", default=[1000, 10_000, 100_000])
    parser.add_argument("--time", type=int, default=60, metavar="SECONDS")
    parser.add_argument("--floatproof", default=Path(__file__).resolve().parents[2] / "target/release/floatproof")
    options = parser.parse_args()
    print("| Turns |", " | ".join(f"{turns:,}" for turns in options.turns), "|")
    print("|---|" + "---|" * len(options.turns))
    for name, script in SCRIPTS.items():
        cells = (measure(options.floatproof, script(turns), options.time) for turns in options.turns)
        print(f"| {name} |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
