#!/usr/bin/env python3
"""Times `floatproof cover` on chosen paths. Each time is the CPU time of a whole run.

bisection  seeded 12-iteration paths of examples/bisection.c and all their prefixes, with and
           without max-ULP filtering, beside Bitwuzla (`pip install bitwuzla`) on their conditions
long       a path of heater.c of 500 iterations, and one of 5,000
collision  all paths of the loop body of examples/collision.c, then a seeded sample of paths of
           up to five iterations, with and without max-ULP filtering

The tables follow II and III of Bagnara, Carlier, Gori and Gotlieb (ICST 2013).
"""

import argparse
import random
import sys
import tempfile
from collections import Counter
from pathlib import Path

from running import ROOT, cover, timed

ANSWERS = {"covered": "sat", "infeasible": "unsat"}


def solve(path: str, *arguments: str | Path) -> tuple[str, float]:
    report, seconds = cover(f"--path={path}", *arguments)
    return report["objectives"][0]["verdict"], seconds


def both_ways(path: str, *arguments: str | Path) -> tuple[str, float, float]:
    """The verdict, and the seconds with and without max-ULP filtering."""
    verdict, with_it = solve(path, *arguments)
    other, without_it = solve(path, "--no-max-ulp", *arguments)
    if {verdict, other} == set(ANSWERS):
        sys.exit(f"max-ULP filtering changes the verdict on {path}")
    return verdict if verdict == other else f"{verdict}/{other}", with_it, without_it


def bitwuzla(script: Path, limit: int, python: str) -> tuple[str, float]:
    peer = ROOT / "bench/solver/peer.py"
    run = timed("prlimit", f"--cpu={limit}", "--core=0", python, peer, "bitwuzla", script)
    return (run.output.split() or ["timeout"])[0], run.seconds


def bisection(options: argparse.Namespace) -> None:
    draw = random.Random(options.seed)
    print("threshold turns        verdict     with ULP  without  Bitwuzla")
    totals = [0.0, 0.0, 0.0]
    for threshold in ("0.0f", "-1.0f"):
        turns = draw.choices("TF", k=12)
        code = ["--non-finite", f"{ROOT}/examples/bisection.c", "--", f"-DSAME_SIGN_ABOVE={threshold}"]
        prefixes = ["".join(f"T{turn}" for turn in turns[:count]) for count in range(1, 13)]
        for path in [*prefixes, prefixes[-1] + "F"]:
            verdict, with_it, without_it = both_ways(path, *code)
            with tempfile.TemporaryDirectory() as folder:
                script = Path(folder, "path.smt2")
                solve(path, f"--emit-smt2={script}", *code)
                answer, theirs = bitwuzla(script, options.cpu, options.python)
            if {answer, ANSWERS.get(verdict)} == {"sat", "unsat"}:
                sys.exit(f"Bitwuzla says {answer} of {path}, which is {verdict}")
            times = (with_it, without_it, theirs)
            totals = [total + time for total, time in zip(totals, times, strict=True)]
            name = path[1::2].replace("F", "E") + "." * (len(path) % 2)
            columns = "".join(f"{time:9.2f}" for time in times)
            print(f"{threshold:9} {name:13} {verdict:10}{columns} {answer}", flush=True)
    columns = "".join(f"{total:9.2f}" for total in totals)
    print(f"{'total':34}{columns}; Bitwuzla takes {totals[2] / totals[0]:.1f} times as long")


def heater_path(outside: float, power: float, steps: int) -> str:
    room = radiator = 18.0
    letters = []
    for _ in range(steps):
        demand = 1.0 if room < 20.0 else 0.0
        letters.append("TT" if demand else "TF")
        given = 0.25 * (radiator - room)
        radiator = radiator + (power * demand - given)
        room = room + (0.125 * given - 0.015625 * (room - outside))
    return "".join(letters) + "F"


def long(options: argparse.Namespace) -> None:
    draw = random.Random(options.seed)
    outside, power = draw.uniform(-5, 10), draw.uniform(4, 6)
    for steps in (500, 5000):
        verdict, seconds = solve(heater_path(outside, power, steps), ROOT / "bench/cover/heater.c")
        print(f"{steps:5} iterations: {verdict} in {seconds:.2f} s", flush=True)


def collision(options: argparse.Namespace) -> None:
    source = ROOT / "examples/collision.c"
    report, seconds = cover("--function=assess", "--criterion=path", source)
    verdicts = Counter(objective["verdict"] for objective in report["objectives"])
    print(f"loop body: {dict(verdicts)} in {seconds:.2f} s", flush=True)
    bodies = [objective["path"] for objective in report["objectives"] if objective["complete"]]
    draw = random.Random(options.seed)
    sample: set[tuple[int, str]] = set()
    while len(sample) < 130:
        count = draw.randint(1, 5)
        sample.add((count, "".join(f"T{body}" for body in draw.choices(bodies, k=count))))
    rows = []
    for count, path in sorted(sample):
        rows.append((count, *both_ways(path, "--function=collision_task", source)))
    print("iterations paths  with ULP  without  longest  verdicts")
    for count in range(1, 6):
        group = [row for row in rows if row[0] == count]
        with_it, without_it = (sum(float(row[column]) for row in group) for column in (2, 3))
        longest = max(max(row[2:]) for row in group)
        verdicts = Counter(row[1] for row in group)
        print(f"{count:10} {len(group):5} {with_it:9.2f} {without_it:8.2f} {longest:8.2f}  {dict(verdicts)}")


def main() -> None:
    benchmarks = {"bisection": bisection, "long": long, "collision": collision}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("benchmark", choices=benchmarks)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--cpu", type=int, default=60, help="Bitwuzla's limit in seconds")
    parser.add_argument("--python", default=sys.executable, help="a Python that has Bitwuzla")
    options = parser.parse_args()
    benchmarks[options.benchmark](options)


if __name__ == "__main__":
    main()
