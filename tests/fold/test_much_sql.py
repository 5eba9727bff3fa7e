"""Much SQL at once is traced in a process for each core."""

import asyncio
import multiprocessing

import pytest

from catalog.ingest import parsers
from catalog.ingest.clean import Cleaner
from catalog.ingest.parsers import Parsers, Request
from catalog.ingest.rules import NameRules
from catalog.model.statements import Sql
from tests.fold.inputs import column_edges, day, read, sql_file
from tests.postgres import wait_until


@pytest.fixture(autouse=True)
def two_cores(monkeypatch):
    monkeypatch.setattr(parsers, "_cores", lambda: 2)
    monkeypatch.setattr(parsers, "CHARACTERS_BEFORE_PROCESSES", 0)


def test_processes_trace_a_folder_in_any_order_and_then_end(catalog, monkeypatch):
    monkeypatch.setattr(parsers._Parser, "each", _only_in_processes)
    files = [sql_file(f"CREATE TABLE b{n} AS SELECT * FROM a{n}", day(1), path=f"b{n}") for n in range(50)]
    files += [sql_file(f"CREATE TABLE a{n} AS SELECT x FROM raw", day(1), path=f"a{n}") for n in range(50)]
    assert catalog.submit(*files).notices == []
    assert len(column_edges(catalog)) == 100
    assert read(catalog, "b7", "lineageStatus")["lineageStatus"] == "TRACED"
    wait_until(lambda: not multiprocessing.active_children())


def _only_in_processes(*_):
    raise AssertionError("traced in the server's own process")


def test_a_lost_process_loses_no_result():
    requests = [
        Request(n, False, Sql(f"CREATE TABLE t{n} AS SELECT veil(x) AS y FROM raw")) for n in range(4)
    ]
    pool = Parsers(Cleaner(NameRules(), ["util.veil"]), may_use_processes=True)
    pool.expect(1, is_more_waiting=True)
    by_processes = asyncio.run(pool.trace(requests))
    assert [lineage.flows[0].masking for each in by_processes for _, lineage in each.lineages()] == [True] * 4
    lost, _ = multiprocessing.active_children()
    lost.kill()
    pool.end_round()
    assert asyncio.run(pool.trace(requests)) == by_processes
    wait_until(lambda: not multiprocessing.active_children())
