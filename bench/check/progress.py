#!/usr/bin/env python3
"""Plots the share of operations decided against time, and sums up what each engine's rounds gained.

    floatproof check --trace ... 2> trace.txt
    progress.py trace.txt --plot progress.svg

The plot needs `pip install matplotlib`.
"""

import argparse
import re
import sys
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

LINE = re.compile(r"([\d.]+) s, after ([a-z-]+): (\d+) raise, (\d+) safe, (\d+) of (\d+) operations open")


class Round(NamedTuple):
    seconds: float
    engine: str
    raising: int
    safe: int
    percent_decided: float


def read(path: Path) -> list[Round]:
    return [
        Round(float(seconds), engine, int(raising), int(safe), 100 - 100 * int(left) / max(int(sites), 1))
        for seconds, engine, raising, safe, left, sites in LINE.findall(path.read_text())
    ]


def print_gains(rounds: list[Round]) -> None:
    steps = list(pairwise([Round(0, "", 0, 0, 0), *rounds]))
    print("| Engine | Seconds | Found | Proved |\n|---|--:|--:|--:|")
    for engine in dict.fromkeys(done.engine for done in rounds):
        own = [(before, after) for before, after in steps if after.engine == engine]
        seconds = sum(after.seconds - before.seconds for before, after in own)
        found = sum(after.raising - before.raising for before, after in own)
        proved = sum(after.safe - before.safe for before, after in own)
        print(f"| {engine} | {seconds:.0f} | {found:,} | {proved:,} |")


def plot(rounds: list[Round], path: Path) -> None:
    import matplotlib
    from matplotlib.figure import Figure

    figure = Figure(figsize=(7, 3.5), layout="constrained")
    axes = figure.subplots()
    axes.step([done.seconds for done in rounds], [done.percent_decided for done in rounds], where="post")
    axes.set(xlabel="wall seconds", ylabel="operations decided, %", xscale="log")
    axes.grid(alpha=0.3, which="both")
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        figure.savefig(path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("trace", type=Path)
    parser.add_argument("--plot", type=Path, metavar="SVG")
    options = parser.parse_args()
    rounds = read(options.trace)
    if not rounds:
        sys.exit(f"{options.trace} holds no line of `floatproof check --trace`")
    print_gains(rounds)
    if options.plot:
        plot(rounds, options.plot)


if __name__ == "__main__":
    main()
