import csv
import io
from itertools import pairwise

import pytest

from catalog.cli.rows import tabulate
from tests.sources.reading import write

NAMES = [f"t{n}" for n in range(7)]


@pytest.fixture
def chain(declare):
    datasets = [{"name": name, "columns": ["a", "b", "c"]} for name in NAMES]
    declare(datasets=datasets, edges=[{"source": a, "target": b} for a, b in pairwise(NAMES)])


def names(nodes):
    return [node["name"] for node in nodes]


def test_all_follows_pages_that_the_query_does_not_mention(command, chain):
    text = "{ datasets(first: 2) { totalCount nodes { name } } }"
    cut = command("query", text)
    assert "warning: datasets has more than is shown" in cut.stderr
    assert "_catalog" not in cut.stdout
    whole = command.json("query", text, "--all")
    assert whole == {"datasets": {"totalCount": 7, "nodes": [{"name": name} for name in NAMES]}}


def test_all_follows_several_lists_through_aliases_fragments_and_variables(command, chain):
    text = """
        query Both($ref: String!, $size: Int!, $after: String, $skip: Boolean! = true) {
          it: dataset(ref: $ref) { name ...Around }
          jobs @skip(if: $skip) { nodes { name } }
        }
        fragment Around on Dataset {
          up: upstream(first: $size, after: $after) {
            edges { distance node { name } } pageInfo { hasNextPage }
          }
          downstream(first: 1) { ... { found: nodes { name } } lineageEdges(first: 2) { nodes { evidence } } }
        }
    """
    data = command.json("query", text, "--all", "--var", "ref=t3", "--var", "size=2")["it"]
    assert [(edge["distance"], edge["node"]["name"]) for edge in data["up"]["edges"]] == [
        (1, "t2"),
        (2, "t1"),
        (3, "t0"),
    ]
    assert data["up"]["pageInfo"] == {"hasNextPage": False}
    assert names(data["downstream"]["found"]) == ["t4", "t5", "t6"]
    assert len(data["downstream"]["lineageEdges"]["nodes"]) == 3


@pytest.mark.parametrize(
    ("text", "place"),
    [
        ("{ datasets { nodes { columns(first: 2) { nodes { name } } } } }", "datasets.nodes[0].columns"),
        ('{ dataset(ref: "t3") { lineage(limit: 2) { nodes { name } } } }', "dataset.lineage"),
    ],
)
def test_all_fails_rather_than_cut_a_nested_list(command, chain, text, place):
    result = command("query", text, "--all", status=1)
    assert result.stdout == ""
    assert f"{place} has more than was returned" in result.stderr


def test_a_count_alone_is_not_a_cut_list_and_a_missing_subject_is_null(command, chain):
    text = '{ datasets(first: 1) { totalCount } dataset(ref: "no") { upstream { nodes { name } } } }'
    assert command("query", text).stderr == ""
    assert command.json("query", text, "--all") == {"datasets": {"totalCount": 7}, "dataset": None}


def test_the_query_may_come_from_a_file_or_standard_input(command, declare, tmp_path):
    declare(datasets=["007", "true"])
    text = """query ($ref: String!, $filter: DatasetFilter) {
        dataset(ref: $ref) { name } datasets(filter: $filter) { totalCount }
    }"""
    variables = ("--var", "ref=007", "--var", 'filter={"namePrefix": "tr"}')
    expected = {"dataset": {"name": "007"}, "datasets": {"totalCount": 1}}
    assert command.json("query", *variables, stdin=text) == expected
    assert command.json("query", "-f", write(tmp_path / "q", text.encode("utf-16")), *variables) == expected


def test_errors_go_to_standard_error(command):
    result = command("query", "{ datasets { nodes { nmae } } }", status=1)
    assert result.stdout == ""
    assert "Cannot query field 'nmae'" in result.stderr
    assert "line 1, column 12" in command("query", "{ datasets ", status=1).stderr
    assert "declares no $x" in command("query", "{ __typename }", "--var", "x=1", status=2).stderr
    assert "Give a query" in command("query", stdin="", status=2).stderr


def test_names_stay_text_in_spreadsheets_and_terminals(command, declare):
    declare(datasets=[{"name": "=1+1", "description": 'a,"b"\nc'}, {"name": "x\x1b[2J\x9by"}])
    text = "{ datasets { nodes { name description } } }"
    assert list(csv.reader(io.StringIO(command("query", text, "--format", "csv").stdout))) == [
        ["name", "description"],
        ["'=1+1", 'a,"b"\nc'],
        ["x\\x1b[2J\\x9by", ""],
    ]
    assert command("query", text, "--format", "table").stdout.splitlines()[2:] == [
        '=1+1           a,"b"\\nc',
        "x\\x1b[2J\\x9by",
    ]
    assert '"x\\u001b[2J\\u009by"' in command("query", text).stdout


def test_rows_of_sibling_lists_and_of_null_objects():
    up, down = [{"name": "a", "parent": None}, {"name": "b", "parent": {"name": "p"}}], [{"name": "c"}]
    assert tabulate({"it": {"tags": [{"name": "x"}], "up": {"nodes": up}, "down": {"nodes": down}}}) == (
        ["it.tags.name", "it.up.name", "it.up.parent.name", "it.down.name"],
        [["x", "a", None, None], ["x", "b", "p", None], ["x", None, None, "c"]],
    )
