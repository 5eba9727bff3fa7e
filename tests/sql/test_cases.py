import json

import pytest

from tests.shared import SHARED, needs_shared
from tests.sql.scoring import lowered, own_cases, traced

SHARED_CASES = SHARED / "cases" / "sql-lineage.jsonl"


def shared_cases():
    lines = SHARED_CASES.read_text(encoding="utf-8").splitlines() if SHARED_CASES.exists() else []
    return [json.loads(line) for line in lines]


@needs_shared
@pytest.mark.parametrize("case", shared_cases(), ids=lambda case: case["id"])
def test_shared_case(case):
    tables, columns, problems = traced(case)
    optional = lowered(case.get("optional", []))
    assert tables - optional == lowered(case["tables"]) - optional
    assert columns - optional == lowered(case["columns"]) - optional
    assert bool(problems) == case.get("problem", False)


@pytest.mark.parametrize("case", list(own_cases()), ids=lambda case: case["id"])
def test_own_case(case):
    tables, columns, problems = traced(case)
    implied = {(source.rpartition(".")[0], target.rpartition(".")[0]) for source, target in columns}
    assert (columns | (tables - implied)) - case["optional"] == case["edges"], problems
    assert implied <= tables
    assert bool(problems) == case.get("problem", False), problems
