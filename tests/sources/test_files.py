"""Which source reads a file, what the file is called, and what a folder's sweep holds."""

import gzip
import json
import os
from datetime import UTC, datetime

import pytest

from catalog.model.names import DocumentName, Place
from catalog.model.records import Sweep
from catalog.model.statements import Code, Evidence, Lineage, Speaker, Sql
from catalog.sources.git import remote_name
from tests.shared import SAMPLES, needs_shared
from tests.sources.gitting import Git, needs_git
from tests.sources.reading import read, write

SQL = "-- daily\nCREATE TABLE b AS SELECT x FROM a"
EDGE = '{"source": "a", "target": "b", "timestamp": "2024-01-10T01:00:00Z"}'
EVENT = json.dumps({"eventTime": "2024-01-10T01:00:00Z", "job": {"namespace": "n", "name": "j"}})
COMMITTED = datetime(2024, 3, 1, tzinfo=UTC)


@pytest.mark.parametrize(
    ("content", "kind"),
    [
        (SQL, "Sql"),
        (EDGE, "Lineage"),
        ("source;target\na;b", "Lineage"),
        ("# ours\ndatasets:\n  - a", "Presence"),
        ("table,owner\na,ops", "Presence"),
        (EVENT, "JobEvent"),
        ('{"job": "j", "run_id": 1, "status": "ok"}', "JobEvent"),
    ],
)
@pytest.mark.parametrize("name", ["export", "export.txt.gz"])
def test_content_decides_where_the_name_says_nothing(tmp_path, name, content, kind):
    write(tmp_path / name, gzip.compress(content.encode()) if name.endswith(".gz") else content)
    result = read(tmp_path).clean
    assert kind in {
        type(each).__name__ for each in (*result.events, *(said.statement for said in result.said))
    }


STRANGERS = {
    "README.md": "# Tables\n\ntable | owner\n--- | ---\na | ops",
    "LICENSE": "Copyright: the team\nselect what you like: all: of it",
    "package.json": '{"name": "site", "description": "x", "version": "1", "scripts": {}, "tags": ["a"]}',
    "tsconfig.json": '{"source": "src", "target": "es2020", "strict": true}',
    "schema.yml": "version: 2\nmodels:\n  - name: a\n    columns: [{name: x}]",
    "contract.yaml": "apiVersion: v3\nkind: DataContract\nid: x\nname: c\nstatus: active\nschema: []",
    "people.csv": "id,name,description\n1,a,b",
    "empty.json": "",
    "logo.png": b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR",
}


@pytest.mark.parametrize("name", STRANGERS)
def test_a_stranger_is_skipped_in_a_folder(tmp_path, name):
    write(tmp_path / name, STRANGERS[name])
    result = read(tmp_path)
    assert (result.said, result.refused) == ([], [])
    assert "skipped" in result.notices[0]


@pytest.mark.parametrize("name", ["package.json", "people.csv", "empty.json", "logo.png", "missing.sql"])
def test_a_stranger_is_refused_when_it_is_named(tmp_path, name):
    if name in STRANGERS:
        write(tmp_path / name, STRANGERS[name])
    result = read(tmp_path / name)
    assert len(result.items) == 1
    assert result.refused[0].startswith(f"{tmp_path / name}: ")


@pytest.mark.parametrize(
    ("name", "text"), [("a.json", '{"datasets": [}'), ("a.yml", "datasets: [a"), ("a.sql", "\0\1\0\0x")]
)
def test_a_malformed_file_is_refused_and_its_neighbours_land(tmp_path, name, text):
    write(tmp_path / name, text)
    write(tmp_path / "b.sql", SQL)
    result = read(tmp_path)
    assert (len(result.refused), len(result.harvests)) == (1, 1)
    assert str(tmp_path / name) in result.of(Sweep)[0].paths


def test_the_source_option_overrides_recognition(tmp_path):
    path = write(tmp_path / "names.csv", "source,target,a,b\nx,y,1,2")
    assert read(path).refused
    assert list(read(path, source="events").statements(Lineage)) == ["y"]
    assert "expected JSON" in read(path, source="openlineage").refused[0]


def test_bad_lines_do_not_sink_the_good_ones(tmp_path):
    result = read(write(tmp_path / "e.jsonl", "\n".join(["starting up", EDGE, '{"source": "a"}', EDGE])))
    assert len(result.records) == 2
    assert [refusal.split(", ")[1][:6] for refusal in result.refused] == ["line 1", "line 3"]


def test_a_file_of_nothing_but_bad_records_is_given_up(tmp_path):
    result = read(write(tmp_path / "e.jsonl", "{}\n" * 5000), source="events")
    assert len(result.refused) == 1001
    assert "the rest is not read" in result.refused[-1]


def test_a_sql_file_speaks_only_about_itself(tmp_path):
    where = Place("postgres://db:5432", "shop")
    result = read(
        write(tmp_path / "a.sql", SQL), origin="etl", dialect="mysql", where=where, at=COMMITTED
    ).clean
    [harvest], [said, code] = result.harvests, result.said
    assert code.statement == Code(SQL)
    assert (harvest.at, harvest.at_is_given, said.replaces) == (COMMITTED, True, True)
    assert said.subject == harvest.document == DocumentName("etl", "a.sql")
    assert said.speaker == Speaker("etl", file="a.sql", evidence=Evidence.PARSED)
    assert said.statement == Sql(SQL, "mysql", where)
    assert read(write(tmp_path / "a.sql", " \n")).clean.harvests[0].said == ()


def test_a_folder_is_read_in_order_and_then_swept(tmp_path):
    for name in ("b.sql", "a/z.sql", ".drafts/c.sql"):
        write(tmp_path / name, SQL)
    (tmp_path / "a/loop").symlink_to(tmp_path)
    result = read(tmp_path, tmp_path / "b.sql")
    assert [harvest.document.path for harvest in result.harvests] == [
        f"{tmp_path}/a/z.sql",
        f"{tmp_path}/b.sql",
    ]
    assert result.harvests[1].document == read(tmp_path / "a/../b.sql").harvests[0].document
    sweep = result.items[-1]
    assert (sweep.origin, sweep.prefix) == (None, f"{tmp_path}/")
    assert f"{tmp_path}/.drafts/c.sql" in sweep.paths


def test_folders_that_share_an_origin_share_a_sweep_and_cannot_overwrite_each_other(tmp_path):
    for name in ("one/a.sql", "two/a.sql", "two/sub/b.sql", "c.sql"):
        write(tmp_path / name, SQL)
    result = read(tmp_path / "one", tmp_path / "two", tmp_path / "c.sql", origin="etl")
    assert [(s.origin, s.prefix, s.paths) for s in result.of(Sweep)] == [
        ("etl", "", ("a.sql", "c.sql", "sub/b.sql"))
    ]
    assert "two/a.sql: would replace" in result.refused[0]


def test_a_file_name_that_is_not_utf8_is_still_read(tmp_path):
    write(tmp_path / os.fsdecode(b"caf\xe9.sql"), SQL)
    assert read(tmp_path, origin="etl").clean.harvests[0].document.path == "caf\\xe9.sql"


@pytest.mark.parametrize(
    "url",
    [
        "git@example.com:data/etl.git",
        "https://bot:s3cr@t@Example.com/data/etl/",
        "ssh://git@example.com:2222/data/etl.git",
        "https://example.com/data/etl.git?token=x",
    ],
)
def test_clones_agree_on_the_name_of_their_remote(url):
    assert remote_name(url) == "example.com/data/etl"


@needs_git
def test_in_git_a_file_is_named_by_its_remote_and_dated_by_its_commit(tmp_path):
    git, later = Git(tmp_path, "https://bot:hunter2@example.com/data/etl.git"), COMMITTED.replace(month=4)
    for name in ("edited", "later", "old é"):
        write(tmp_path / f"sql/{name}.sql", SQL)
    git.commit("first", COMMITTED)
    write(tmp_path / "sql/later.sql", SQL + ";")
    git.commit("second", later)
    write(tmp_path / "sql/edited.sql", SQL + ";")
    write(tmp_path / "sql/new.sql", SQL)

    result = read(tmp_path / "sql").clean
    assert {harvest.document.path: harvest.at for harvest in result.harvests} == {
        "sql/edited.sql": None,
        "sql/later.sql": later,
        "sql/new.sql": None,
        "sql/old é.sql": COMMITTED,
    }
    assert (result.items[-1].origin, result.items[-1].prefix) == ("example.com/data/etl", "sql/")
    assert read(tmp_path / "sql/old é.sql").harvests == result.harvests[-1:]


@needs_shared
def test_the_public_samples():
    result = read(SAMPLES / "starter", SAMPLES / "openlineage")
    assert (len(result.records), len(result.harvests), result.refused) == (104, 2, [])
