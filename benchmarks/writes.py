"""Ingestion, into a copy of the largest warehouse. Every time includes the follow-up work."""

import asyncio
import time
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, nullcontext
from dataclasses import dataclass
from datetime import timedelta

from benchmarks import rows
from benchmarks.client import Client, check
from benchmarks.events import batches, runs
from benchmarks.lab import Lab, on_database
from benchmarks.processes import cpu_seconds
from benchmarks.reads import Side, looking_up, walking
from benchmarks.rentgen import rentgen
from benchmarks.results import Row, Times, compare
from benchmarks.warehouse import COLUMNS, Table
from catalog.store.migrate import migrate

ROUNDS = 3
LONG_HISTORY = 200
_PAUSE_SECONDS = 0.01
_STORED = """query ($ref: String!) {
  dataset(ref: $ref) { columns { totalCount } upstreamEdges { nodes { columnEdges { totalCount } } } }
}"""
_RUNS = "query ($ref: String!) { job(ref: $ref) { runs { totalCount } } }"


@dataclass
class Rate:
    events: int = 0
    seconds: float = 0

    def add(self, events: int, seconds: float) -> None:
        self.events += events
        self.seconds += seconds

    @property
    def per_second(self) -> float:
        return self.events / self.seconds

    def __str__(self) -> str:
        return f"{self.per_second:,.0f} events/s"

    def against(self, work: str, other: str, theirs: "Rate", at_least: float | None) -> Row:
        return Row(
            work, str(self), f"{other}: {theirs}", self.per_second / theirs.per_second, at_least=at_least
        )


def _seconds(client: Client, bodies: Iterable[bytes]) -> float:
    ready = list(bodies)
    start = time.perf_counter()
    client.send(ready)
    client.settle()
    return time.perf_counter() - start


@contextmanager
def _working(lab: Lab, events: int, python: Rate, postgres: Rate) -> Iterator[None]:
    """Counts the processor time of the server, and of the Postgres processes that it is connected to."""
    sql = "SELECT pid FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()"
    backends = [row[0] for row in on_database(lab.copy_url, lambda connection: connection.fetch(sql))]
    before = {pid: cpu_seconds(pid) for pid in (lab.writable.pid, *backends)}
    yield
    spent = {pid: max(cpu_seconds(pid) - seconds, 0) for pid, seconds in before.items()}
    python.add(events, spent.pop(lab.writable.pid))
    postgres.add(events, sum(spent.values()))


def _check_stored(client: Client, table: Table) -> None:
    found = client.query(_STORED, ref=table.urn)
    edges = [edge["columnEdges"]["totalCount"] for edge in found["upstreamEdges"]["nodes"]]
    is_whole = found["columns"]["totalCount"] == COLUMNS and sum(edges) >= COLUMNS
    check(is_whole and len(edges) == len(table.inputs), f"the columns and lineage of {table.name}")


def _check_runs(client: Client, table: Table, count: int) -> None:
    job = client.query(_RUNS, ref=f"{table.schema}.build_{table.short_name}")
    check(job["runs"]["totalCount"] == count, f"{count} runs of the job that builds {table.name}")


def ingest(lab: Lab) -> Iterator[Row]:
    site, python = lab.writable, lab.options.rentgen_python
    batched, single, copied, peer = Rate(), Rate(), Rate(), Rate()
    in_python, in_postgres = Rate(), Rate()
    asyncio.run(migrate(empty_url := lab.scratch("empty")))
    dumped: dict[str, bytes] = {}
    with rentgen(lab, python) if python else nullcontext() as other:
        if other:
            other.feed(list(runs(lab.new_jobs(50), site.end)))
        _seconds(site.client, batches(runs(lab.new_jobs(50), site.end)))
        for _ in range(ROUNDS):
            many, few = lab.new_jobs(lab.options.events), lab.new_jobs(lab.options.events // 5)
            events, since = list(runs(many, site.end)), rows.mark(lab.copy_url)
            with _working(lab, len(many), in_python, in_postgres):
                batched.add(len(many), _seconds(site.client, batches(events)))
            dumped = dumped or rows.dump(lab.copy_url, since)
            copied.add(len(many), rows.copy_seconds(empty_url, dumped))
            single.add(len(few), _seconds(site.client, runs(few, site.end)))
            if other:
                peer.add(len(many), other.feed(events))
            _check_stored(site.client, many[-1])
            _check_stored(site.client, few[-1])
    work = "New events in batches"
    yield batched.against(work, "single events", single, 3)
    yield batched.against(work, "COPY of the same rows", copied, None)
    for where, rate in (("the server", in_python), ("Postgres", in_postgres)):
        yield Row(
            f"Processor time of a new event in {where}",
            f"{1000 / rate.per_second:.2f} ms",
            f"all its time: {1000 / batched.per_second:.2f} ms",
            batched.per_second / rate.per_second,
        )
    if python:
        yield batched.against(work, "Data.Rentgen", peer, 4)
    else:
        yield Row(work, str(batched), "Data.Rentgen: skipped, since `--rentgen-python` was not given")


def repeats(lab: Lab) -> Iterator[Row]:
    site, url, count = lab.writable, lab.copy_url, lab.options.events
    client, start = site.client, site.end - timedelta(days=2)
    first_mark = rows.mark(url)
    young, old = lab.new_jobs(count), lab.new_jobs(count // 20)
    _seconds(client, batches([*runs(young, start), *runs(old, start, LONG_HISTORY)]))
    total, written = rows.graph_rows(url, first_mark)
    check(written >= COLUMNS * len(young), "new events to be seen writing rows")
    since = rows.mark(url)
    _seconds(client, batches(runs(young + old, start + timedelta(hours=6))))
    total_after, written = rows.graph_rows(url, since)
    changed = written + max(total - total_after, 0)
    yield Row("Schema and edge rows that repeats write", f"{len(young + old):,} runs", "", changed, "", 0)
    new, short, long = Rate(), Rate(), Rate()
    each = max(count // len(old), 1)
    for number in range(ROUNDS):
        jobs, at = lab.new_jobs(count), start + timedelta(hours=12 + 6 * number)
        new.add(len(jobs), _seconds(client, batches(runs(jobs, at))))
        short.add(len(young), _seconds(client, batches(runs(young, at))))
        long.add(len(old) * each, _seconds(client, batches(runs(old, at, each))))
    _check_runs(client, young[-1], 2 + ROUNDS)
    _check_runs(client, old[-1], LONG_HISTORY + 1 + ROUNDS * each)
    yield short.against("Repeat runs in batches", "new events", new, 3)
    yield long.against(f"Repeat runs after {LONG_HISTORY} earlier ones", "new events", new, 3)


def _read_each(sides: list[Side], times: list[Times]) -> None:
    """Without the pause, the quick moments between two stalls would supply most of the samples."""
    for side, found in zip(sides, times, strict=True):
        time.sleep(_PAUSE_SECONDS)
        found.append(side(len(found)))


def busy(lab: Lab) -> Iterator[Row]:
    site = lab.writable
    sides = [looking_up(site, site.client), walking(site, site.warehouse.tree)]
    idle, loaded, rate = [Times(), Times()], [Times(), Times()], Rate()
    with ThreadPoolExecutor(1) as thread, closing(Client(site.client.port)) as writer:
        for _ in range(ROUNDS):
            end = time.monotonic() + lab.options.seconds / 2
            while time.monotonic() < end:
                _read_each(sides, idle)
            jobs = lab.new_jobs(2 * lab.options.events)
            writing = thread.submit(_seconds, writer, list(batches(runs(jobs, site.end))))
            while not writing.done():
                _read_each(sides, loaded)
            rate.add(len(jobs), writing.result())
    for work, ours, theirs in zip(("A lookup", "A walk of 100"), loaded, idle, strict=True):
        yield compare(f"{work} while ingesting {rate}", ours, "idle", theirs, 3, percent=95)
