import json
from pathlib import Path

import pytest

from tests.shared import SHARED, needs_shared
from tests.sql.scoring import lowered, own_cases, traced

SHARED_CASES = SHARED / "cases" / "sql-lineage.jsonl"
MIXED_CASES = sorted(Path(__file__).with_name("cases").glob("*.jsonl"))


def cases_in(path):
    lines = path.read_text(encoding="utf-8").splitlines() if path.exists() else []
    return [json.loads(line) for line in lines]


def problems_of_passing(case):
    tables, columns, problems = traced(case)
    optional = lowered(case.get("optional", []))
    assert tables - optional == lowered(case["tables"]) - optional
    assert columns - optional == lowered(case["columns"]) - optional
    return problems


@needs_shared
@pytest.mark.parametrize("case", cases_in(SHARED_CASES), ids=lambda case: case["id"])
def test_shared_case(case):
    assert bool(problems_of_passing(case)) == case.get("problem", False)


@pytest.mark.parametrize(
    "case", [case for path in MIXED_CASES for case in cases_in(path)], ids=lambda case: case["id"]
)
def test_mixed_case(case):
    assert problems_of_passing(case) or not case.get("problem")


@pytest.mark.parametrize("case", list(own_cases()), ids=lambda case: case["id"])
def test_own_case(case):
    tables, columns, problems = traced(case)
    implied = {(source.rpartition(".")[0], target.rpartition(".")[0]) for source, target in columns}
    assert (columns | (tables - implied)) - case["optional"] == case["edges"], problems
    assert implied <= tables
    assert bool(problems) == case.get("problem", False), problems
