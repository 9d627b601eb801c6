"""The tutorial's commands give the output that it shows. With UPDATE=1, that is rewritten instead.

A block with a file's name after its language writes that file, or edits it if it is a `diff`.
In a `console` block, each line that starts with `$ ` is a command.
"""

import os
import re
import subprocess
from pathlib import Path

from conftest import ROOT, Sandbox

TUTORIAL = ROOT / "docs/tutorial.md"
BLOCK = re.compile(r"^```(?P<language>\w+)(?: (?P<file>\S+))?\n(?P<body>.*?)^```$", re.MULTILINE | re.DOTALL)


def edit(file: Path, diff: str) -> None:
    lines = diff.splitlines(keepends=True)
    old, new = ("".join(line[1:] for line in lines if line[0] != other) for other in "+-")
    text = file.read_text()
    assert text.count(old) == 1, f"{file.name} does not have these lines once:\n{old}"
    file.write_text(text.replace(old, new))


def transcript(sandbox: Sandbox, commands: list[str]) -> str:
    """What a terminal shows of the commands. Each sees the exit status of the one before."""
    path = f"{sandbox.program.parent}:{os.environ['PATH']}"
    environment = os.environ | {"PATH": path, "FLOATPROOF_CACHE": str(sandbox.folder / "cache"), "NO_COLOR": "1"}
    shown, status = "", 0
    for command in commands:
        script = ["bash", "-c", f"exec 2>&1; (exit {status}); {command}"]
        ran = subprocess.run(script, cwd=sandbox.folder, env=environment, capture_output=True, text=True, check=False)
        assert ran.returncode in (0, 1, 3), ran.stdout
        shown, status = f"{shown}$ {command}\n{ran.stdout}", ran.returncode
    return shown


def test_the_tutorial_shows_the_real_output(sandbox: Sandbox) -> None:
    def follow(block: re.Match[str]) -> str:
        language, file, body = block.groups()
        if language == "console":
            commands = re.findall(r"^\$ (.*)", body, re.MULTILINE)
            return f"```console\n{transcript(sandbox, commands)}```"
        if language == "diff":
            edit(sandbox.folder / file, body)
        elif file:
            (sandbox.folder / file).write_text(body)
        return block[0]

    shown = TUTORIAL.read_text()
    assert "```console\n$ floatproof" in shown
    real = BLOCK.sub(follow, shown)
    if os.environ.get("UPDATE"):
        TUTORIAL.write_text(real)
    assert TUTORIAL.read_text() == real, "if the new output is right, run this test with UPDATE=1"
