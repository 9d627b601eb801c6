#!/usr/bin/env python3
"""Branch coverage of a C math library, checked by llvm-cov.

    library.py musl/compile_commands.json --function '[!_]*' --seconds 2

Covers the external functions with --non-finite on one thread. Then it compiles the library with clang's
own coverage, calls it with the inputs of the report, and compares llvm-cov's counts with the
verdicts. The parameters must be scalars, or pointers to results. The exit status is 1 if they
disagree.
"""

import argparse
import json
import re
import subprocess
import sys
import tempfile
from collections import Counter
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from running import cover

C_TYPES = {
    "double": "double",
    "float": "float",
    "x86_fp80": "long double",
    "i32": "int",
    "i64": "long",
    "ptr": "void *",
    "void": "void",
}
TYPE = rf"\b({'|'.join(C_TYPES)})\b"

# The file, line and column of a condition or of the macro that holds it, and a truth value.
Outcome = tuple[Path, int, int, bool]


def output_of(*command: str | Path, cwd: Path | None = None) -> str:
    return subprocess.run(command, cwd=cwd, check=True, stdout=subprocess.PIPE, text=True).stdout


def compile_library(database: Path, llvm: str, folder: Path) -> dict[str, list[str]]:
    """Writes an object for each file. Returns each external function's result and parameters."""
    signatures = {}
    for index, entry in enumerate(json.loads(database.read_text())):
        flags = [*entry["arguments"][1:], "-w", "-O0", "-ffp-contract=off", "-fno-builtin"]
        flags += ["-fprofile-instr-generate", "-fcoverage-mapping", "-S", "-emit-llvm", "-o-"]
        text = output_of(f"clang{llvm}", *flags, cwd=entry["directory"])
        (folder / f"{index}.ll").write_text(text)
        for line in re.findall(r"^define (?!internal|linkonce).*", text, re.MULTILINE):
            signatures[re.findall(r"@([\w.]+)", line)[0]] = re.findall(TYPE, line)
    return signatures


def literal(value: str) -> str:
    if "0x" in value and "nan" not in value:
        return value + "L"
    return value.replace("inf", "__builtin_inf()").replace("nan", '__builtin_nan("")')


def driver(tests: list[dict[str, Any]], signatures: dict[str, list[str]]) -> str:
    lines = ["static long double results[8];", "static const int *flags;"]
    # The state of the exception flags is an input of a test.
    lines.append("int fetestexcept(int which) { return *flags++; }")
    sequences = [[*test.get("calls", []), test] for test in tests]
    for name in sorted({call["function"] for calls in sequences for call in calls}):
        result, *parameters = (C_TYPES[ty] for ty in signatures[name])
        lines.append(f"{result} {name}({', '.join(parameters)});")
    lines.append("int main(void) {")
    for test, calls in zip(tests, sequences):
        flags = [it["value"] for it in test.get("memory", []) if "fetestexcept" in it["name"]]
        lines.append(f"flags = (int[16]){{{', '.join(flags) or 0}}};")
        for call in calls:
            values = (literal(given["value"]) for given in call["inputs"])
            parameters = signatures[call["function"]][1:]
            arguments = ["results" if ty == "ptr" else next(values) for ty in parameters]
            lines += [f"{call['function']}({', '.join(arguments)});"] * call.get("repeat", 1)
    return "\n".join([*lines, "}"])


def counted_outcomes(llvm: str, folder: Path) -> Counter[Outcome]:
    """Runs the driver, and gives the number of conditions at each place that had an outcome."""
    sources = [folder / "driver.c", *folder.glob("*.ll")]
    link = ["-w", "-fno-builtin", "-fprofile-instr-generate"]
    output_of(f"clang{llvm}", *link, *sources, "-lm", "-o", "driver", cwd=folder)
    output_of(folder / "driver", cwd=folder)
    output_of(f"llvm-profdata{llvm}", "merge", "default.profraw", "-o", "counts", cwd=folder)
    export = output_of(f"llvm-cov{llvm}", "export", "driver", "-instr-profile=counts", cwd=folder)
    hit = set()
    for function in json.loads(export)["data"][0]["functions"]:
        uses = {region[6]: region for region in function["regions"] if region[7] == 1}
        for index, branch in enumerate(function["branches"]):
            line, column, file = branch[0], branch[1], branch[6]
            while file in uses:
                line, column, file = uses[file][0], uses[file][1], uses[file][5]
            path = Path(function["filenames"][file]).resolve()
            hit |= {(index, (path, line, column, it == 4)) for it in (4, 5) if branch[it] > 0}
    return Counter(outcome for _, outcome in hit)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("database", type=Path)
    parser.add_argument("--function", default="*")
    parser.add_argument("--seconds", type=float, help="for each function; else floatproof's default")
    parser.add_argument("--llvm", default="-19", help="what follows the names of LLVM's tools")
    parser.add_argument("--open", action="store_true", help="list the undecided outcomes")
    parser.add_argument("--report", type=Path, help="where to keep the JSON report")
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        signatures = compile_library(options.database, options.llvm, folder)
        entries = [f"--function={it}" for it in signatures if fnmatchcase(it, options.function)]
        budget = [f"--time={options.seconds * len(entries)}"] if options.seconds else []
        report, seconds = cover("-p", options.database, "--non-finite", *entries, *budget)
        if options.report:
            options.report.write_text(json.dumps(report))
        (folder / "driver.c").write_text(driver(report["tests"], signatures))
        hits = counted_outcomes(options.llvm, folder)

    covered: Counter[Outcome] = Counter()
    possible: Counter[Outcome] = Counter()
    for it in report["objectives"]:
        outcome = (Path(it["file"]).resolve(), it["line"], it["column"], it["outcome"])
        possible[outcome] += it["verdict"] != "infeasible"
        covered[outcome] += it["verdict"] == "covered"
        if options.open and it["verdict"] not in ("covered", "infeasible"):
            print(f"{it['verdict']}: {outcome[0].name}:{it['line']}: {it['description']}")
    # llvm-cov may count more: a test goes on past code that is not modelled, and a condition
    # under `sizeof`, which is never evaluated, counts as false.
    disputed = sorted(it for it in possible if hits[it] < covered[it] or hits[it] and not possible[it])
    for place in disputed:
        print(f"llvm-cov counts {hits[place]}, not {covered[place]}: {place}")
    verdicts = Counter(objective["verdict"] for objective in report["objectives"])
    total, functions = verdicts.total(), len(report["entries"])
    decided = verdicts["covered"] + verdicts["infeasible"]
    print(
        f"{functions} functions, {total} branch outcomes: {verdicts['covered']} covered by "
        f"{len(report['tests'])} tests, {verdicts['infeasible']} infeasible, {total - decided} open; "
        f"{100 * decided / total:.1f}% decided at {seconds / functions:.2f} CPU s a function; "
        f"llvm-cov disagrees on {len(disputed)}"
    )
    sys.exit(1 if disputed else 0)


if __name__ == "__main__":
    main()
