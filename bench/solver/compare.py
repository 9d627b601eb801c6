#!/usr/bin/env python3
"""Compares `floatproof solve` with other solvers on every .smt2 file under a folder.

    compare.py QF_FP --peers bitwuzla,cvc5,z3 --results peers.tsv --plot cactus.svg

Each solver gets one thread, the same CPU limit, and a copy of the file without its :status.
The first answer counts. The exit status is 1 if two answers, or an answer and a :status, conflict.
Needs Linux, and `pip install bitwuzla cvc5 z3-solver matplotlib` for the peers and the plot.
"""

import argparse
import csv
import importlib.util
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from peer import PEERS

HERE = Path(__file__).resolve().parent
OURS = "floatproof"
STATUS = re.compile(rb"\(set-info\s+:status\s+(\w+)\s*\)")
ANSWERS = {"sat", "unsat"}


class Run(NamedTuple):
    limit: int
    answer: str
    seconds: float


# By file and solver.
Runs = dict[tuple[str, str], Run]


def run(command: list[str], script: bytes, limit: int) -> Run:
    limited = ["prlimit", f"--cpu={limit}:{limit + 1}", "--core=0", *command]
    with tempfile.NamedTemporaryFile(suffix=".smt2") as copy, tempfile.TemporaryFile() as output:
        copy.write(STATUS.sub(b"", script))
        copy.flush()
        child = subprocess.Popen([*limited, copy.name], stdout=output, stderr=subprocess.DEVNULL)
        _, _, usage = os.wait4(child.pid, 0)
        output.seek(0)
        # An answer after an error is about some other formula.
        first = re.search(rb"^(sat$|unsat$|unknown$|\(error)", output.read(), re.MULTILINE)
    answer = first[1].decode().lstrip("(") if first else "unknown"
    return Run(limit, answer, round(usage.ru_utime + usage.ru_stime, 4))


def saved_runs(path: Path | None) -> Runs:
    if path is None or not path.exists():
        return {}
    with path.open(newline="") as table:
        try:
            return {
                (file, solver): Run(int(limit), answer, float(seconds))
                for file, solver, limit, answer, seconds in csv.reader(table, delimiter="\t")
            }
        except ValueError as error:
            sys.exit(f"{path} is not a table of results: {error}")


def measure(options: argparse.Namespace, files: list[str]) -> Runs:
    runs = saved_runs(options.results)
    for file in files:
        script = (options.folder / file).read_bytes()
        runs[file, OURS] = run([str(options.floatproof), "solve"], script, options.cpu)
        for peer in options.peers:
            if (file, peer) in runs and runs[file, peer].limit >= options.cpu:
                continue
            runs[file, peer] = run([sys.executable, str(HERE / "peer.py"), peer], script, options.cpu)
            if options.results:
                with options.results.open("a", newline="") as table:
                    csv.writer(table, delimiter="\t").writerow([file, peer, *runs[file, peer]])
    return runs


def solved(runs: Runs, solver: str, files: list[str], limit: int) -> list[float]:
    """The times of the files solved within the limit, from the shortest."""
    own = (runs[file, solver] for file in files)
    return sorted(one.seconds for one in own if one.answer in ANSWERS and one.seconds <= limit)


def print_table(runs: Runs, solvers: list[str], files: list[str], limit: int) -> None:
    def row(*cells: object) -> None:
        print("|", " | ".join(map(str, cells)), "|")

    def par2(solver: str) -> str:
        times = solved(runs, solver, files, limit)
        return f"{(sum(times) + 2 * limit * (len(files) - len(times))) / len(files):.2f}"

    families: dict[str, list[str]] = {}
    for file in files:
        if "/" in file:
            families.setdefault(file.split("/")[0], []).append(file)
    row(f"Solved in {limit} s", "Files", *solvers)
    row("---", *["--:"] * (1 + len(solvers)))
    for family, members in [*families.items(), ("all", files)]:
        row(family, len(members), *(len(solved(runs, solver, members, limit)) for solver in solvers))
    row("PAR-2, s", "", *map(par2, solvers))


def plot(runs: Runs, solvers: list[str], files: list[str], limit: int, path: Path) -> None:
    import matplotlib
    from matplotlib.figure import Figure

    figure = Figure(figsize=(7, 4), layout="constrained")
    axes = figure.subplots()
    for solver in solvers:
        times = solved(runs, solver, files, limit)
        axes.plot(range(1, len(times) + 1), times, label=f"{solver} ({len(times)})")
    axes.set(xlabel=f"files solved, of {len(files)}", ylabel="CPU seconds for one file", yscale="log")
    axes.set_xlim(0, len(files))
    axes.grid(alpha=0.3)
    axes.legend()
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        figure.savefig(path)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", default="**/*.smt2", metavar="GLOB", help="the files to take (default: all)")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take each Nth file")
    parser.add_argument("--cpu", type=int, default=5, metavar="SECONDS", help="for one file (default: 5)")
    parser.add_argument("--peers", default="", metavar="LIST", help=f"any of {','.join(PEERS)}")
    parser.add_argument("--results", type=Path, metavar="TSV", help="keep the peers' runs here, and reuse them")
    parser.add_argument("--plot", type=Path, metavar="SVG", help="draw a cactus plot")
    parser.add_argument("--floatproof", type=Path, default=HERE.parents[1] / "target/release/floatproof")
    options = parser.parse_args()
    options.peers = [peer for peer in options.peers.split(",") if peer]
    if min(options.cpu, options.every) < 1:
        parser.error("--cpu and --every must be at least 1")
    if not options.floatproof.is_file():
        parser.error(f"{options.floatproof} is missing: run `cargo build --release`")
    if unknown := set(options.peers) - set(PEERS):
        parser.error(f"unknown peers: {', '.join(sorted(unknown))}")
    for module in options.peers + ["matplotlib"] * bool(options.plot):
        if importlib.util.find_spec(module) is None:
            parser.error(f"the Python package for {module} is not installed")
    return options


def main() -> None:
    options = parse_arguments()
    paths = sorted(path for path in options.folder.glob(options.only) if path.is_file())
    files = [path.relative_to(options.folder).as_posix() for path in paths[:: options.every]]
    if not files:
        sys.exit(f"no file under {options.folder} matches {options.only}")
    solvers = [OURS, *options.peers]
    runs = measure(options, files)
    print_table(runs, solvers, files, options.cpu)
    if options.plot:
        plot(runs, solvers, files, options.cpu, options.plot)
    conflicts = 0
    for file in files:
        answers = {solver: runs[file, solver].answer for solver in solvers}
        if status := STATUS.search((options.folder / file).read_bytes()):
            answers[":status"] = status[1].decode()
        conflict = ANSWERS <= set(answers.values())
        conflicts += conflict
        if conflict or "error" in answers.values():
            print(f"{file}: {answers}")
    print(f"\n{conflicts} conflicting answers")
    sys.exit(conflicts > 0)


if __name__ == "__main__":
    main()
