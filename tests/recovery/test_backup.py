import asyncio
import gzip
import json
import random
import stat
from pathlib import Path

import asyncpg
import pytest

from catalog.sources.openlineage import read_event
from catalog.store.backups import archive, restoring
from catalog.store.backups.layout import FORMER_TABLES
from catalog.store.embedded import embedded_postgres, fetch
from catalog.store.migrate import changing_tables, migrate
from catalog.store.revisions import VERSION_TABLE, revisions
from catalog.store.tables import metadata
from tests.cli.running import Command
from tests.conftest import Catalog
from tests.openlineage_events import dataset_event
from tests.postgres import run_sql
from tests.recovery.load import event

AWKWARD = 'tab\t, line\n\\.\n, \\N, "é" 💾'
TABLES = "SELECT tablename FROM pg_tables WHERE schemaname = 'public'"


def contents(url):
    """Every row, sequence and index, found without the help of the code under test."""
    parts = [f"SELECT '{name}', to_jsonb(t)::text FROM {name} t" for (name,) in run_sql(url, TABLES)]
    parts.append("SELECT sequencename, coalesce(last_value, 0)::text FROM pg_sequences")
    parts.append("SELECT indexname, indexdef FROM pg_indexes WHERE schemaname = 'public'")
    spelling = ("SET timezone = 'UTC'", "SET extra_float_digits = 3", "SET intervalstyle = postgres")
    return sorted(run_sql(url, *spelling, " UNION ALL ".join(parts)))


def on(url):
    return Command(CATALOG_DATABASE_URL=url)


def fill(url):
    # Larger than a frame, even as Postgres sends it.
    long_text = {"description": AWKWARD + random.Random(1).randbytes(600_000).hex()}
    events = [*map(event, range(5)), dataset_event("odd", documentation={"description": AWKWARD})]
    with Catalog(url) as catalog:
        catalog.submit(*(item for each in events for item in read_event(each, "event")))
        catalog.sql(
            "UPDATE runs SET facets = $1 WHERE id = (SELECT min(id) FROM runs)", json.dumps(long_text)
        )


@pytest.fixture(scope="module")
def original(postgres, migrated_template):
    run_sql(postgres.url("postgres"), f"CREATE DATABASE backed_up TEMPLATE {migrated_template}")
    url = postgres.url("backed_up")
    fill(url)
    for setting in ("datestyle = 'SQL, DMY'", "timezone = 'Asia/Kolkata'", "extra_float_digits = -10"):
        run_sql(url, f"ALTER DATABASE backed_up SET {setting}")
    yield url
    run_sql(postgres.url("postgres"), "DROP DATABASE backed_up WITH (FORCE)")


@pytest.fixture(scope="module")
def saved(original, tmp_path_factory):
    path = tmp_path_factory.mktemp("backups") / "catalog.backup"
    on(original)("backup", path)
    return path


def test_a_restored_catalog_is_identical_and_goes_on_working(original, saved, empty_database_url):
    assert stat.S_IMODE(saved.stat().st_mode) == 0o600
    assert "Restored" in on(empty_database_url)("restore", saved).stdout
    assert contents(empty_database_url) == contents(original)
    with Catalog(empty_database_url) as catalog:
        assert catalog.submit(*read_event(event(5), "event")).accepted == 1
        assert catalog.query("{ jobs { totalCount } }")["jobs"]["totalCount"] == 6


def test_a_catalog_is_replaced_only_when_asked_and_unused(original, saved, database_url, monkeypatch):
    monkeypatch.setattr(restoring, "_LOOKS", 2)
    run_sql(database_url, "CREATE TABLE theirs AS SELECT 1")
    with Catalog(database_url) as catalog:
        catalog.submit(*read_event(event(99), "event"))
        assert "in use" in on(database_url)("restore", saved, "--replace", status=1).stderr
    monkeypatch.undo()
    before = contents(database_url)
    assert "--replace" in on(database_url)("restore", saved, status=1).stderr
    assert contents(database_url) == before
    on(database_url)("restore", saved, "--replace")
    assert run_sql(database_url, "DELETE FROM theirs RETURNING *") == [(1,)]
    assert contents(database_url) == contents(original)


def test_a_catalog_that_was_only_started_counts_as_empty(saved, database_url):
    on(database_url)("query", "{ jobs { totalCount } }")
    assert "Restored" in on(database_url)("restore", saved).stdout


def test_writes_during_a_backup_go_through_and_stay_out_of_it(saved, new_database, tmp_path, monkeypatch):
    source, target = new_database(), new_database()
    on(source)("restore", saved)
    before, end_table, written = contents(source), archive.ArchiveWriter.end_table, []

    def write_meanwhile(writer):
        if not written:
            written.extend(run_sql(source, "DELETE FROM jobs", "DELETE FROM runs RETURNING id"))
        end_table(writer)

    monkeypatch.setattr(archive.ArchiveWriter, "end_table", write_meanwhile)
    on(source)("backup", tmp_path / "b")
    on(target)("restore", tmp_path / "b")
    assert len(written) == 5
    assert contents(target) == before


def test_a_backup_that_fails_leaves_the_last_one(database_url, tmp_path, monkeypatch):
    def cut_off(_):
        others = "datname = current_database() AND pid <> pg_backend_pid()"
        run_sql(database_url, f"SELECT pg_terminate_backend(pid, 10000) FROM pg_stat_activity WHERE {others}")

    (path := tmp_path / "b").write_text("last night's")
    assert "--replace" in on(database_url)("backup", path, status=1).stderr
    monkeypatch.setattr(archive.ArchiveWriter, "end_table", cut_off)
    assert "no backup was made" in on(database_url)("backup", path, "--replace", status=1).stderr
    assert [(each, each.read_text()) for each in tmp_path.iterdir()] == [(path, "last night's")]


def test_the_wrong_database_is_not_backed_up(empty_database_url, tmp_path):
    assert "holds no catalog" in on(empty_database_url)("backup", tmp_path / "b", status=1).stderr
    remote = Command(CATALOG_URL="set", CATALOG_DATABASE_URL=empty_database_url)
    assert "Unset CATALOG_URL" in remote("backup", tmp_path / "b", status=2).stderr
    assert list(tmp_path.iterdir()) == []


def test_a_damaged_file_is_refused_before_the_database_is_opened(saved, tmp_path):
    whole, chance = saved.read_bytes(), random.Random(2)
    # Bytes 4 to 9 are gzip's time and system, which mean nothing.
    places = [0, 12, 300, len(whole) - 5, len(whole) - 1, *chance.sample(range(10, len(whole)), 8)]
    cut = [whole[:at] for at in places]
    flipped = [whole[:at] + bytes([whole[at] ^ 0xFF]) + whole[at + 1 :] for at in places]
    for data in [*cut, *flipped, whole + whole, whole + b"more", gzip.compress(b"other"), b"datasets: []"]:
        (tmp_path / "b").write_bytes(data)
        assert "damaged" in on("none")("restore", tmp_path / "b", status=1).stderr


def test_a_layer_of_gzip_too_few_or_too_many_is_named(saved, tmp_path):
    whole = saved.read_bytes()
    for data, advice in ((gzip.decompress(whole), "`gzip` it again"), (gzip.compress(whole, 1), "`gunzip`")):
        (tmp_path / "b").write_bytes(data)
        assert advice in on("none")("restore", tmp_path / "b", status=1).stderr


def edited(saved, old, new):
    data = gzip.decompress(saved.read_bytes())
    assert old in data
    (path := saved.with_name("edited")).write_bytes(gzip.compress(data.replace(old, new), 1))
    return path


def test_a_restore_that_fails_at_the_end_changes_nothing(saved, database_url):
    run_sql(database_url, "INSERT INTO search_words (word, in_use) VALUES ('kept', true)")
    before = contents(database_url)
    refusal = on(database_url)("restore", edited(saved, b'"runs":5', b'"runs":6'), "--replace", status=1)
    assert "differ from its summary" in refusal.stderr
    assert contents(database_url) == before


def test_a_newer_backup_is_refused(saved):
    newer = edited(saved, f'"revision":"{revisions()[-1]}"'.encode(), b'"revision":"9999"')
    assert "newer release (revision 9999" in on("none")("restore", newer, status=1).stderr


def test_an_older_backup_is_migrated_as_its_database_would_be(
    original, empty_database_url, new_database, tmp_path
):
    async def make_old():
        async with changing_tables(empty_database_url, "set up") as change:
            await change.upgrade("0002")
            source = await asyncpg.connect(original)
            rows = await source.fetchval("SELECT jsonb_agg(d)::text FROM datasets d")
            await source.close()
            await change.connection.execute(
                "INSERT INTO datasets SELECT * FROM json_populate_recordset(NULL::datasets, $1::text::json)",
                rows,
            )

    asyncio.run(make_old())
    on(empty_database_url)("backup", tmp_path / "b")
    assert run_sql(empty_database_url, f"TABLE {VERSION_TABLE}") == [("0002",)]
    target = new_database()
    assert "Migrated from revision 0002" in on(target)("restore", tmp_path / "b").stdout
    asyncio.run(migrate(empty_database_url))
    # The migrations queue work for each dataset, stamped with the time.
    for url in (target, empty_database_url):
        assert run_sql(
            url, "UPDATE tasks SET queued_at = 'epoch', since = 'epoch', until = 'epoch' RETURNING 1"
        )
        run_sql(url, "UPDATE alert_signals SET at = 'epoch', noticed_at = 'epoch'")
    assert contents(target) == contents(empty_database_url)


def test_every_revision_has_only_tables_that_a_backup_knows(empty_database_url):
    """A migration that drops or renames a table must add its old name to FORMER_TABLES."""

    async def tables_ever():
        async with changing_tables(empty_database_url, "set up") as change:
            found = set()
            for revision in revisions():
                await change.upgrade(revision)
                found |= {name for (name,) in await change.connection.fetch(TABLES)}
            return found

    assert asyncio.run(tables_ever()) == {*metadata.tables, *FORMER_TABLES, VERSION_TABLE}


@pytest.mark.slow
def test_the_demo_moves_from_embedded_to_another_major_version_and_back(tmp_path, monkeypatch):
    from catalog.demo import demo_items
    from catalog.model.times import now

    first, last = tmp_path / "first", tmp_path / "last"
    with embedded_postgres(first) as server:
        with Catalog(server.url("catalog")) as catalog:
            catalog.submit(*demo_items(now().date()))
        expected = contents(server.url("catalog"))
        [(version,)] = run_sql(server.url("catalog"), "SHOW server_version_num")
    Command(CATALOG_HOME=str(first))("backup", tmp_path / "out")

    other = 16 if version.startswith("17") else 17
    with monkeypatch.context() as patch:
        patch.setenv("PATH", str(Path(fetch.fetched_programs(other))), prepend=":")
        with embedded_postgres(tmp_path / "external") as server:
            run_sql(
                server.url("postgres"),
                "CREATE ROLE plain LOGIN",
                "CREATE DATABASE moved OWNER plain TEMPLATE template0 LOCALE_PROVIDER icu ICU_LOCALE 'de'",
            )
            url = server.url("moved").replace("//catalog@", "//plain@")
            on(url)("restore", tmp_path / "out")
            assert run_sql(url, "SHOW server_version")[0][0].startswith(f"{other}.")
            assert contents(url) == expected
            on(url)("backup", tmp_path / "back")
            assert "Nothing changed" in on(url)("rebuild").stdout

    Command(CATALOG_HOME=str(last))("restore", tmp_path / "back")
    with embedded_postgres(last) as server:
        assert contents(server.url("catalog")) == expected
