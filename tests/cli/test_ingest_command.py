import json

import msgspec
import pytest

from catalog.cli import sending
from catalog.model.records import Notice
from tests.sources.reading import write

EDGES = "{ lineageEdges { nodes { source { name } target { name } } } }"


def edges(command):
    nodes = command.json("query", EDGES)["lineageEdges"]["nodes"]
    return {(edge["source"]["name"], edge["target"]["name"]) for edge in nodes}


def test_it_reports_what_was_added_and_then_that_nothing_changed(command, tmp_path):
    write(tmp_path / "b.sql", "CREATE TABLE b AS SELECT x FROM a")
    write(tmp_path / "README.md", "hello")
    first = command("ingest", tmp_path, "--strict")
    assert "2 datasets" in first.stdout
    assert "1 column edge" in first.stdout
    assert "Reading file 1 of 2" in first.stderr
    assert command("ingest", tmp_path).stdout == "Read 1 file, and skipped 1.\nNothing changed.\n"


def test_a_refused_record_fails_the_command_and_the_others_land(command, tmp_path, monkeypatch):
    monkeypatch.setattr(sending, "BATCH_ITEMS", 2)
    lines = [json.dumps({"source": f"t{n}", "target": f"t{n + 1}"}) for n in range(5)]
    lines[2] = '{"source": "t2"}'
    report = command.json("ingest", write(tmp_path / "e.jsonl", "\n".join(lines)), status=1)
    assert report["refused"] == [{"place": f"{tmp_path}/e.jsonl, line 3", "message": "target is missing"}]
    assert (report["records"], report["added"]["edges"], report["changed"]) == (4, 4, True)


def test_untraced_sql_fails_only_under_strict(command, tmp_path):
    path = write(tmp_path / "b.sql", "CREATE TABLE b AS SELECT * FROM a")
    assert "warning: " in command("ingest", path).stderr
    command("ingest", path, "--strict", status=1)
    write(tmp_path / "z.csv", "table,column,type\na,x,INT")
    assert command.json("ingest", tmp_path, "--strict")["added"]["column edges"] == 1


def test_edits_and_deleted_files_withdraw_their_edges(command, tmp_path):
    for name in "bcd":
        write(tmp_path / f"{name}.sql", f"CREATE TABLE {name} AS SELECT x FROM a")
    command("ingest", tmp_path)
    (tmp_path / "b.sql").unlink()
    write(tmp_path / "c.sql", "CREATE TABLE c AS SELECT x FROM z")
    assert command.json("ingest", tmp_path)["ended"]["edges"] == 2
    assert edges(command) == {("z", "c"), ("a", "d")}

    for path in tmp_path.iterdir():
        path.unlink()
    assert "--allow-removals" in command("ingest", tmp_path).stderr
    assert len(edges(command)) == 2
    command("ingest", tmp_path, "--allow-removals")
    assert edges(command) == set()


def test_a_slip_in_an_inventory_removes_nothing(command, tmp_path):
    path = tmp_path / "inventory.csv"
    good = "table,column,type,tags,upstream\nt,a,INT,,s\nt,b,TEXT,pii,u\n"
    question = '{ dataset(ref: "t") { columns { nodes { name tags { name } } } } }'
    command("ingest", write(path, good))
    before = command.json("query", question), edges(command)
    command("ingest", write(path, good.replace("TEXT", "DECIMAL(9,2)")), status=1)
    assert (command.json("query", question), edges(command)) == before
    command("ingest", write(path, good.replace("pii,u", ",")))
    assert edges(command) == {("s", "t")}
    assert "pii" not in command("query", question).stdout


def test_an_inventory_reaches_graphql(command, declare):
    declare(
        owners=[{"name": "ops", "email": "ops@example.com"}],
        glossary=[
            {"name": "Net", "definition": "Less refunds", "parent": "Revenue", "synonyms": ["net sales"]}
        ],
        datasets=[{"name": "stg.orders", "owner": "ops", "columns": [{"name": "net", "terms": ["Net"]}]}],
        aliases=[["stg.*", "postgres://db:5432:shop.stg.*"]],
        edges=[
            {"source": "urn:dataset:postgres://db:5432:shop.stg.orders", "target": "board", "job": "show"}
        ],
    )
    data = command.json(
        "query",
        """{ dataset(ref: "stg.orders") { owners { email } downstream { nodes { name } } }
             glossaryTerm(name: "net") { definition synonyms parent { name } columns { nodes { name } } }
             job(ref: "show") { outputs { nodes { name } } } }""",
    )
    assert data == {
        "dataset": {"owners": [{"email": "ops@example.com"}], "downstream": {"nodes": [{"name": "board"}]}},
        "glossaryTerm": {
            "definition": "Less refunds",
            "synonyms": ["net sales"],
            "parent": {"name": "Revenue"},
            "columns": {"nodes": [{"name": "net"}]},
        },
        "job": {"outputs": {"nodes": [{"name": "board"}]}},
    }


def test_the_place_options_qualify_sql_and_run_records(command, tmp_path):
    write(tmp_path / "b.sql", "CREATE TABLE b AS SELECT x FROM a")
    write(tmp_path / "runs.csv", "job,run_id,status,reads,writes,rows\nj,1,ok,b,rpt.c,12")
    place = ("--namespace", "postgresql://app:hunter2@db", "--database", "shop", "--default-schema", "stg")
    command("ingest", tmp_path, *place)
    assert edges(command) == {("shop.stg.a", "shop.stg.b"), ("shop.stg.b", "shop.rpt.c")}
    assert command.json("query", '{ namespaces { nodes { name } } run(runId: "1") { rowsWritten } }') == {
        "namespaces": {"nodes": [{"name": "postgres://db:5432"}]},
        "run": {"rowsWritten": 12},
    }
    assert command("ingest", tmp_path, *place).stdout.endswith("Nothing changed.\n")


def test_a_dry_run_shows_what_was_read_and_needs_no_database(offline, tmp_path):
    write(tmp_path / "1.sql", "CREATE TABLE c AS SELECT * FROM b;\nCREATE TABLE e AS SELECT * FROM unknown")
    write(tmp_path / "2.sql", "CREATE TABLE b AS SELECT * FROM a")
    write(tmp_path / "3.yml", "datasets: {a: {columns: {x: INT}}}")
    report = offline.json("ingest", tmp_path, "--dry-run")
    assert [warning["place"] for warning in report["warnings"]] == [f"{tmp_path}/1.sql, line 2"]
    assert [{"name": "x", "data_type": "INT"}] in [each.get("fields") for each in report["read"]]
    assert [edge["target"] for each in report["read"] for edge in each.get("columns", ())] == ["c.x", "b.x"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["https://app:hunter2@db/shop"], "No source reads https:// URLs"),
        (["postgresql://app:hunter2/shop"], "Write the URL as postgresql://USER:PASSWORD@HOST"),
        (["postgresql://app:12/hunter2@db/shop"], "percent-encoded"),
        (["postgresql:/app:hunter2@db/shop"], "Give a database as a URL"),
        (["host=db password=hunter2"], "Give a database as a URL"),
        (["sqlite://"], "Name a file"),
        ([".", "--profile"], "--profile applies only to databases"),
        ([".", "--exclude", "x"], "--exclude applies only to databases"),
        (["sqlite:///x.db", "--default-schema", "x"], "--default-schema applies only to files"),
        (["sqlite:///x.db", "--include", " "], "blank"),
        ([".", "--at", "01/02/2024"], "ambiguous"),
        ([".", "--dialect", "klingon"], "Unknown SQL dialect"),
        ([".", "--origin", ""], "blank"),
        ([""], "blank"),
    ],
)
def test_a_wrong_call_exits_with_2(offline, arguments, message):
    result = offline("ingest", *arguments, status=2)
    assert message in result.stderr
    assert "hunter2" not in result.output


def test_batches_are_bounded_by_size(monkeypatch):
    small, large = Notice("f", "x"), Notice("f", "x" * 500)
    monkeypatch.setattr(sending, "BATCH_BYTES", 2 * len(msgspec.json.encode(small)))
    assert [len(batch) for batch in sending.batches([small, small, small, large, small])] == [2, 1, 1, 1]
