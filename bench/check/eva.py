#!/usr/bin/env python3
"""Counts the correct SV-COMP tasks that floatproof proves, and those that Frama-C's Eva does."""

import argparse
import json
import re
import subprocess
import tempfile
import time
from collections import Counter
from pathlib import Path

# Eva tries each of these in turn, for as long as its time lasts.
PRECISIONS = 1, 4, 7
REACH_ERROR = re.compile(r"void reach_error\(\w*\) *\{[^}]*\}")
WATCHED = "void Frama_C_show_each_error(void); void reach_error(void) { Frama_C_show_each_error(); }"


def correct_tasks(folder: Path) -> list[Path]:
    sources = []
    for task in sorted(folder.glob("*.yml")):
        text = task.read_text()
        source = re.search(r"input_files: *'?([^'\s]+)", text)
        if source and re.search(r"unreach-call\.prp\s+expected_verdict: true", text):
            sources.append((folder / source[1]).with_suffix(".c"))
    return sources


def floatproof_proves(binary: Path, source: Path, seconds: int) -> bool:
    flags = "--function=main", "--kinds=assert", "--non-finite", "--jobs=1", "--no-cache", "--no-config"
    command = [str(binary), "check", str(source), *flags, f"--time={seconds}", "--format=json"]
    report = json.loads(subprocess.run(command, capture_output=True, check=False).stdout)
    analysed = all(entry["status"] == "analysed" for entry in report["entries"])
    return analysed and all(check["verdict"] == "safe" for check in report["checks"])


def eva_proves(source: Path, seconds: int) -> bool:
    text, count = REACH_ERROR.subn(WATCHED, source.read_text(errors="replace"))
    if count != 1:
        raise ValueError(f"{source} does not define reach_error as expected")
    end = time.monotonic() + seconds
    with tempfile.NamedTemporaryFile("w", suffix=".c") as copy:
        copy.write(text)
        copy.flush()
        for precision in PRECISIONS:
            command = ["frama-c", "-eva", f"-eva-precision={precision}", "-warn-special-float=none", copy.name]
            try:
                ran = subprocess.run(command, capture_output=True, text=True, timeout=end - time.monotonic(), check=False)
            except subprocess.TimeoutExpired:
                break
            if ran.returncode:
                raise RuntimeError(f"Eva failed on {source}:\n{ran.stdout}")
            if "Frama_C_show_each_error:" not in ran.stdout:
                return True
    return False


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="a family of tasks, such as float-benchs")
    parser.add_argument("--time", type=int, default=5, help="seconds for each tool and task")
    parser.add_argument("--floatproof", type=Path, default=Path(__file__).parents[2] / "target/release/floatproof")
    options = parser.parse_args()
    tally: Counter[str] = Counter()
    for source in correct_tasks(options.folder):
        own, peer = floatproof_proves(options.floatproof, source, options.time), eva_proves(source, options.time)
        print(f"{source.name}: floatproof {own}, Eva {peer}", flush=True)
        tally.update({"tasks": 1, "floatproof": own, "Eva": peer, "Eva alone": peer and not own})
    print(", ".join(f"{name} {count:d}" for name, count in tally.items()))


if __name__ == "__main__":
    main()
