#!/usr/bin/env python3
"""Measures the CPU time and peak memory of `floatproof check` on generated code of growing size."""

import argparse
import json
import os
import subprocess
import tempfile
from collections import Counter
from pathlib import Path


def many_functions(count: int) -> str:
    """Each has five operations, of which one divides by zero."""
    return "".join(
        f"double f{index}(double x) {{\n"
        "    if (x < -1e6 || x > 1e6) return 0;\n"
        f"    return (x * x + 1) / (2 * x - {index});\n}}\n"
        for index in range(count)
    )


def one_long_function(count: int) -> str:
    """A filter that is written out, two operations a line, and then divides by zero."""
    lines = "".join(f"    y = 0.5 * y + x[{index}];\n" for index in range(count // 2))
    return f"double f(const short *x) {{\n    double y = 0;\n{lines}    return y / x[0];\n}}\n"


def measure(binary: Path, text: str) -> str:
    with tempfile.TemporaryDirectory() as folder:
        source, report = Path(folder, "code.c"), Path(folder, "report.json")
        source.write_text(text)
        flags = "--jobs=1", "--no-cache", "--no-config", "--format=json"
        child = subprocess.Popen([binary, "check", source, *flags, "-o", report], stderr=subprocess.DEVNULL)
        _, _, usage = os.wait4(child.pid, 0)
        verdicts = Counter(check["verdict"] for check in json.loads(report.read_text())["checks"])
    left = verdicts.total() - verdicts["safe"] - verdicts["raises"]
    return f"{usage.ru_utime + usage.ru_stime:.1f} s, {usage.ru_maxrss // 1024} MB, {left} open"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[100, 1000, 10_000])
    parser.add_argument("--floatproof", type=Path, default=Path(__file__).parents[2] / "target/release/floatproof")
    options = parser.parse_args()
    print("| Size |", " | ".join(f"{size:,}" for size in options.sizes), "|")
    print("|---|" + "---|" * len(options.sizes))
    for name, code in ("functions in a file", many_functions), ("operations in a function", one_long_function):
        cells = (measure(options.floatproof, code(size)) for size in options.sizes)
        print(f"| {name} |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
