"""Tests of floatproof with the programs that read its output: a browser, a validator and pySMT."""

import os
import subprocess
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent


@dataclass
class Sandbox:
    """An empty folder to run floatproof in."""

    program: Path
    folder: Path

    def run(self, files: Mapping[str, str], *arguments: str) -> str:
        """Writes the files, and returns the output of a command that must not be refused."""
        for name, text in files.items():
            (self.folder / name).write_text(text)
        environment = os.environ | {"FLOATPROOF_CACHE": str(self.folder / "cache")}
        command = [str(self.program), *arguments]
        ran = subprocess.run(command, cwd=self.folder, env=environment, capture_output=True, text=True, check=False)
        assert ran.returncode in (0, 1, 3), ran.stderr
        return ran.stdout


@pytest.fixture(scope="session")
def program() -> Path:
    return Path(os.environ.get("FLOATPROOF", ROOT / "target/release/floatproof")).resolve()


@pytest.fixture(scope="module")
def sandbox(program: Path, tmp_path_factory: pytest.TempPathFactory) -> Sandbox:
    return Sandbox(program, tmp_path_factory.mktemp("sandbox"))
