"""`lineage`, `search`, `sql` and `rebuild`."""

import json
from itertools import pairwise

import pytest

from catalog.cli.tree import draw
from catalog.sql import trace
from tests.sources.reading import write


def edges(*pairs):
    return [dict(zip(("source", "target"), pair.split(">"), strict=True)) for pair in pairs]


def test_the_tree_shows_repeats_cycles_and_gaps(command, declare):
    declare(edges=edges("raw>left", "raw>right", "left>sales", "right>sales", "sales>board", "board>sales"))
    assert command("lineage", "sales", "--upstream").stdout.splitlines() == [
        "sales  urn:dataset:default:sales",
        "",
        "Upstream",
        "├── board",
        "│   └── sales  (cycle)",
        "├── left",
        "│   └── raw  [gap: nothing says where it comes from]",
        "└── right",
        "    └── raw  [gap: nothing says where it comes from]  (repeat)",
    ]
    near = command.json("lineage", "left", "--depth", "1")
    assert near["downstream"]["edges"] == [
        {
            "source": "urn:dataset:default:left",
            "target": "urn:dataset:default:sales",
            "evidence": ["DECLARED"],
        }
    ]
    assert [gap["name"] for gap in near["upstream"]["gaps"]] == ["raw"]


def test_a_column_tree_names_the_consumers_that_it_cannot_see_into(command, declare):
    declare(edges=edges("urn:column:default:a:x>urn:column:default:b:y", "b>board"))
    assert command("lineage", "a.x", "--downstream").stdout.splitlines()[2:4] == ["Downstream", "└── b.y"]
    assert "Gap at board" in command("lineage", "a.x", "--downstream").stdout


def test_a_column_that_is_gone_is_marked(command, declare):
    edge = edges("urn:column:default:a:x>urn:column:default:b:y")
    for at, column in (("2026-01-01", "x"), ("2026-02-01", "renamed")):
        declare(
            "--at", at, edges=edge, datasets=[{"name": "a", "columns": [{"name": column, "type": "INT"}]}]
        )
    assert "── a.x  (no such column)" in command("lineage", "b.y", "--upstream").stdout


def test_lineage_as_of_an_earlier_time(command, declare):
    declare("--at", "2024-01-01", edges=edges("old>sales"))
    declare("--at", "2024-03-01", edges=edges("new>sales"))
    assert "── old" in command("lineage", "sales", "--as-of", "1 Feb 2024").stdout
    assert "── old" not in command("lineage", "sales").stdout


def test_a_walk_longer_than_a_page_is_whole(command, declare):
    declare(edges=[{"source": "hub", "target": [f"t{n}" for n in range(1005)]}])
    assert len(command.json("lineage", "hub", "--downstream")["downstream"]["edges"]) == 1005


def test_a_long_chain_is_drawn_in_lines_of_bounded_width():
    names = [str(n) for n in range(5000)]
    lines = list(draw("0", {a: [b] for a, b in pairwise(names)}, {n: n for n in names}))
    assert lines[-1].endswith("└── [4999] 4999")
    assert max(map(len, lines)) < 200


def test_unknown_and_ambiguous_refs_list_names(command, declare):
    declare(datasets=["rpt.daily_sales", "a.orders", "b.orders"])
    assert "urn:dataset:default:rpt.daily_sales" in command("lineage", "daly_sales", status=1).stderr
    assert "urn:dataset:default:b.orders" in command("lineage", "orders", status=1).stderr


def test_search_says_when_there_is_more_or_nothing(command, declare):
    declare(datasets=["a.orders", "b.orders"], tags=["orders"])
    tags = command.json("search", "orders", "--kind", "tag")
    assert ([hit["kind"] for hit in tags["hits"]], tags["truncated"]) == (["TAG"], False)
    assert command.json("search", "orders", "--limit", "1")["truncated"]
    assert "best 1 of 3" in command("search", "orders", "--limit", "1").stderr
    assert command("search", "zebra").stderr == "Nothing matches.\n"
    assert command("rebuild").stdout == "Rebuilt. Nothing changed.\n"


STAR = "CREATE TABLE rpt.b AS SELECT * FROM stg.a"


@pytest.mark.parametrize(
    ("name", "schema"),
    [
        ("s.json", json.dumps({"stg.a": ["x", "y"]})),
        ("s.json", json.dumps({"stg": {"a": {"x": "INT", "y": "INT"}}})),
        ("s.yml", "stg.a: [x, y]\ntags: [id]\nowners: [id]"),
        ("s.yml", "datasets: [{name: stg.a, columns: {x: INT, y: INT}}]"),
        ("s.csv", "table,column,type\nstg.a,x,INT\nstg.a,y,INT"),
        ("s.csv", "table,column\nstg.a,x\nstg.a,y"),
    ],
)
def test_sql_prints_what_trace_returns(offline, tmp_path, name, schema):
    result = offline.json("sql", write(tmp_path / "q.sql", STAR), "--schema", write(tmp_path / name, schema))
    assert result == trace(STAR, schema={"stg.a": ["x", "y"]}).to_dict()
    assert len(result["columns"]) == 2


def test_a_schema_file_of_another_kind_is_refused(offline, tmp_path):
    path = write(tmp_path / "run.json", '{"job": "load", "reads": ["a"]}')
    assert "expected an inventory" in offline("sql", "-", "--schema", path, stdin=STAR, status=1).stderr


def test_sql_from_standard_input(offline):
    result = offline("sql", "-", stdin="CREATE VIEW b AS SELECT x + 1 AS y FROM a")
    assert result.stdout == "b <- a\n  y <- a.x  [transformation: x + 1]\n"
    assert "warning: -, line 1" in offline("sql", "-", "--strict", stdin=STAR, status=1).stderr
    assert "cannot be read" in offline("sql", "absent.sql", status=1).stderr
    assert "cannot be read" in offline("sql", "-", "--schema", "absent.json", stdin=STAR, status=1).stderr
