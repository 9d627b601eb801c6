"""SARIF logs, against the standard's schema and the rules that a schema cannot state."""

import json
from typing import Any

import jsonschema
import pytest
from conftest import ROOT, Sandbox

SCHEMA = ROOT / "target/test-tools/sarif-schema.json"
FILES = {
    "a b.c": """double inverse(int n) { return 1.0 / n; }
double square(double x) { return x * x; } // floatproof-ignore: callers clamp it
double rescale(int *out, const int *in) { if (*in == 0) return 0; *out = 0; return 1.0 / *in; }
int dead(int n) { return n > 1 && n < 0; }
""",
}


def valid_results(sandbox: Sandbox, *arguments: str) -> list[dict[str, Any]]:
    log = json.loads(sandbox.run(FILES, *arguments, "--format", "sarif"))
    jsonschema.validate(log, json.loads(SCHEMA.read_text()))
    [run] = log["runs"]
    results: list[dict[str, Any]] = run["results"]
    assert results
    for result in results:
        assert run["tool"]["driver"]["rules"][result["ruleIndex"]]["id"] == result["ruleId"]
    for key in ("suppressions", "baselineState"):
        assert len({key in result for result in results}) == 1, f"{key} must be on all results or on none"
    return results


@pytest.mark.parametrize("arguments", ["cover", "check --require-proof", "check --all --baseline known.json"])
def test_a_log_is_valid(sandbox: Sandbox, arguments: str) -> None:
    sandbox.run(FILES, "check", "a b.c", "--function", "inverse", "-o", "known.json")
    valid_results(sandbox, *arguments.split(), "a b.c")


def test_a_suppressed_finding_is_a_result_only_on_request(sandbox: Sandbox) -> None:
    assert "overflow" not in [result["ruleId"] for result in valid_results(sandbox, "check", "a b.c")]
    [result] = [it for it in valid_results(sandbox, "check", "a b.c", "--all") if it["suppressions"]]
    assert (result["ruleId"], result["suppressions"][0]["justification"]) == ("overflow", "callers clamp it")
