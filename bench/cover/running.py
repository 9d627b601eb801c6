"""Running `floatproof cover` and other programs, and measuring their CPU time."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any, NamedTuple

ROOT = Path(__file__).resolve().parents[2]
BINARY = ROOT / "target/release/floatproof"


class Timed(NamedTuple):
    status: int
    output: str
    # With that of all the processes that it waited for, such as compilers.
    seconds: float


def timed(*command: str | Path) -> Timed:
    with tempfile.TemporaryFile("w+") as output:
        child = subprocess.Popen(command, stdout=output)
        _, status, usage = os.wait4(child.pid, 0)
        output.seek(0)
        seconds = usage.ru_utime + usage.ru_stime
        return Timed(os.waitstatus_to_exitcode(status), output.read(), seconds)


def cover(*arguments: str | Path) -> tuple[dict[str, Any], float]:
    """The JSON report of a run on one thread, and its CPU seconds."""
    run = timed(BINARY, "cover", "--jobs=1", "--no-config", "--format=json", *arguments)
    if run.status not in (0, 3):
        sys.exit(f"floatproof cover ended with status {run.status}")
    return json.loads(run.output), run.seconds
