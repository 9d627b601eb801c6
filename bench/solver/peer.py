#!/usr/bin/env python3
"""Runs another SMT solver on a script, with its default options: peer.py {bitwuzla,cvc5,z3} FILE

Needs `pip install bitwuzla cvc5 z3-solver`, whose packages for the first two have no command.
"""

import os
import shutil
import sys
from pathlib import Path


def run_bitwuzla(path: str) -> None:
    import bitwuzla

    bitwuzla.Parser(bitwuzla.TermManager(), bitwuzla.Options()).parse(path)


def run_cvc5(path: str) -> None:
    import cvc5

    solver = cvc5.Solver(cvc5.TermManager())
    # Allows formats other than Float32 and Float64.
    solver.setOption("fp-exp", "true")
    # The library is incremental by default, and the command is not.
    script = Path(path).read_bytes()
    solver.setOption("incremental", str(b"(push" in script or script.count(b"(check-sat") > 1).lower())
    parser = cvc5.InputParser(solver)
    parser.setFileInput(cvc5.InputLanguage.SMT_LIB_2_6, path)
    while not (command := parser.nextCommand()).isNull():
        print(command.invoke(solver, parser.getSymbolManager()), end="", flush=True)


def run_z3(path: str) -> None:
    z3 = shutil.which("z3", path=os.path.dirname(sys.executable)) or "z3"
    os.execvp(z3, [z3, "-smt2", path])


PEERS = {"bitwuzla": run_bitwuzla, "cvc5": run_cvc5, "z3": run_z3}

if __name__ == "__main__":
    if len(sys.argv) != 3 or sys.argv[1] not in PEERS:
        sys.exit(__doc__)
    PEERS[sys.argv[1]](sys.argv[2])
