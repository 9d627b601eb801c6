"""`floatproof solve` as a generic solver of pySMT."""

from pathlib import Path

from pysmt.logics import QF_BV
from pysmt.shortcuts import (
    BV,
    BVUGT,
    BVULT,
    And,
    BVMul,
    Equals,
    Implies,
    Not,
    Solver,
    Symbol,
    get_env,
)
from pysmt.typing import BV8


def test_pysmt_reads_models_between_checks(program: Path) -> None:
    get_env().factory.add_generic_solver("floatproof", [str(program), "solve"], [QF_BV])
    x, y, flag = Symbol("x", BV8), Symbol("the y", BV8), Symbol("flag")
    formula = And(Equals(BVMul(x, y), BV(35, 8)), Implies(flag, BVULT(x, y)), flag)
    with Solver(name="floatproof", logic=QF_BV) as solver:
        solver.add_assertion(formula)
        assert solver.solve()
        assert solver.get_model().get_value(formula).is_true()
        solver.push()
        solver.add_assertion(BVUGT(x, y))
        assert not solver.solve()
        solver.pop()
        assert solver.solve()
        solver.reset_assertions()
        solver.add_assertion(Not(flag))
        assert solver.solve()
        assert solver.get_value(flag).is_false()
