"""The databases and servers of one run. Each is made when a section first needs it."""

import asyncio
import sys
import time
from collections.abc import Awaitable, Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from hashlib import sha256
from itertools import count, islice
from pathlib import Path
from typing import NamedTuple, TypeVar

import msgspec

from benchmarks import events
from benchmarks.client import Client, check
from benchmarks.copies import copied_name, multiply
from benchmarks.processes import ROOT, Server, peak_megabytes, serving
from benchmarks.warehouse import LAYERS, NAMESPACE, PlantedWarehouse, Table, Warehouse
from catalog.model.names import DatasetName
from catalog.store.database import Connection, connect
from catalog.store.embedded import EmbeddedServer

T = TypeVar("T")

_GENERATOR = ("vocabulary.py", "warehouse.py", "events.py")
_BATCHES_BETWEEN_NOTES = 25


@dataclass(frozen=True)
class Options:
    home: Path
    sizes: list[int]
    seed: int
    seconds: float
    events: int
    stream_mb: int
    rentgen_python: Path | None
    reload: bool
    most_ingested: int


class Site(NamedTuple):
    """A loaded warehouse, and the server that has it."""

    warehouse: PlantedWarehouse
    client: Client
    pid: int
    # When its history ends.
    end: datetime
    # How many times the database holds the warehouse.
    times: int

    @property
    def label(self) -> str:
        return f"{len(self.warehouse.tables) * self.times:,} datasets"

    def distances(self, start: Table, *, formerly: bool = False) -> dict[str, int]:
        """The right answer to a downstream walk."""
        found = self.warehouse.distances(start, formerly=formerly)
        copies = range(self.times if start in self.warehouse.hubs else 1)
        return {copied_name(name, copy): distance for copy in copies for name, distance in found.items()}


class Loaded(NamedTuple):
    warehouse: PlantedWarehouse
    url: str
    end: datetime
    times: int = 1


class _Progress(msgspec.Struct):
    generator: str
    tables: str
    end: datetime
    batches: int = 0
    is_loaded: bool = False


def _digest(files: Iterable[Path]) -> str:
    return sha256(b"".join(file.read_bytes() for file in files)).hexdigest()


def note(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def on_database(url: str, task: Callable[[Connection], Awaitable[T]]) -> T:
    async def run() -> T:
        connection = await connect(url)
        try:
            return await task(connection)
        finally:
            await connection.close()

    return asyncio.run(run())


def execute(url: str, sql: str) -> None:
    on_database(url, lambda connection: connection.execute(sql))


def _finish(url: str, progress: _Progress, file: Path) -> None:
    # Otherwise autovacuum would do this in the middle of a measurement.
    execute(url, "VACUUM ANALYZE")
    execute(url, "CHECKPOINT")
    progress.is_loaded = True
    file.write_bytes(msgspec.json.encode(progress))


class Lab:
    def __init__(self, options: Options, postgres: EmbeddedServer, cleanup: ExitStack) -> None:
        self.options = options
        self.postgres = postgres
        # The peak memory of each catalog server that has been stopped.
        self.peaks: dict[str, float] = {}
        self._cleanup = cleanup
        self._servers = cleanup.enter_context(ExitStack())
        self._loaded: dict[int, Loaded] = {}
        self._sites: dict[str, Site] = {}

    @property
    def largest(self) -> Site:
        return self.site(max(self.options.sizes))

    @property
    def smaller(self) -> list[Site]:
        return [self.site(size) for size in sorted(self.options.sizes)[:-1]]

    def site(self, size: int) -> Site:
        return self._site(size, self.load(size).url, f"reading {size:,} datasets")

    @property
    def writable(self) -> Site:
        """A copy of the largest, so that what is written never reaches a later run."""
        return self._site(max(self.options.sizes), self.copy_url, "writing and reading")

    @cached_property
    def copy_url(self) -> str:
        size = max(self.options.sizes)
        loaded = self.load(size)
        # Postgres copies only a database that nobody is using.
        self.stop_servers()
        if loaded.times > 1:
            # Too large to hold twice, so it keeps what is written.
            return loaded.url
        return self.scratch("copy", f"TEMPLATE {self._name(size)} STRATEGY FILE_COPY")

    @cached_property
    def _fresh(self) -> Iterator[int]:
        """Numbers that no earlier run on this database has used."""
        return count(on_database(self.copy_url, lambda each: each.fetchval("SELECT count(*) FROM jobs")))

    @contextmanager
    def baseline(self) -> Iterator[Client]:
        url = self.load(max(self.options.sizes)).url
        with serving("benchmarks.baselines", database_url=url) as server:
            yield server.client

    def scratch(self, name: str, how: str = "TEMPLATE template0") -> str:
        """The URL of a database that lasts for this run."""
        admin, drop = self.postgres.url("postgres"), f"DROP DATABASE IF EXISTS scratch_{name} WITH (FORCE)"
        execute(admin, drop)
        execute(admin, f"CREATE DATABASE scratch_{name} {how}")
        self._cleanup.callback(execute, admin, drop)
        self._cleanup.callback(self.stop_servers)
        return self.postgres.url(f"scratch_{name}")

    def new_jobs(self, jobs: int) -> list[Table]:
        """Part of a warehouse that no database has seen."""
        return Warehouse(
            max(round(jobs / (1 - LAYERS["raw"])), 20), self.options.seed, f"new{next(self._fresh)}"
        ).built

    def stop_servers(self) -> None:
        self._sites.clear()
        self._servers.close()

    def _name(self, size: int) -> str:
        return f"warehouse_{size}_{self.options.seed}"

    def _site(self, size: int, url: str, doing: str) -> Site:
        if url not in self._sites:
            loaded = self.load(size)
            client, pid = self._servers.enter_context(self._serve(url, doing))
            client.settle()
            self._sites[url] = Site(loaded.warehouse, client, pid, loaded.end, loaded.times)
        return self._sites[url]

    @contextmanager
    def _serve(self, url: str, doing: str) -> Iterator[Server]:
        with serving("catalog", "serve", "--port", "0", database_url=url) as server:
            yield server
            self.peaks[doing] = max(self.peaks.get(doing, 0), peak_megabytes(server.pid))

    def load(self, size: int) -> Loaded:
        if size not in self._loaded:
            name = self._name(size)
            file = self.options.home / f"{name}.json"
            make = self._multiplied if size > self.options.most_ingested else self._ingested
            self._loaded[size] = make(size, self._progress(name, file), file)
        return self._loaded[size]

    def _ingested(self, size: int, progress: _Progress, file: Path) -> Loaded:
        warehouse, url = PlantedWarehouse(size, self.options.seed), self.postgres.url(self._name(size))
        if not progress.is_loaded:
            self._send(warehouse, url, progress, file)
        return Loaded(warehouse, url, progress.end)

    def _multiplied(self, size: int, progress: _Progress, file: Path) -> Loaded:
        part, name, admin = self.options.most_ingested, self._name(size), self.postgres.url("postgres")
        original, times = self.load(part), size // part
        if not progress.is_loaded or progress.end != original.end:
            note(f"Multiplying {part:,} datasets by {times}")
            start, progress.end = time.monotonic(), original.end
            execute(admin, f"DROP DATABASE IF EXISTS {name}")
            execute(admin, f"CREATE DATABASE {name} TEMPLATE {self._name(part)} STRATEGY FILE_COPY")
            hubs = [DatasetName(NAMESPACE, hub.name) for hub in original.warehouse.hubs]
            on_database(self.postgres.url(name), lambda connection: multiply(connection, times, hubs, note))
            _finish(self.postgres.url(name), progress, file)
            note(f"Made {size:,} datasets in {time.monotonic() - start:.0f} s")
        return Loaded(original.warehouse, self.postgres.url(name), original.end, times)

    def _progress(self, database: str, file: Path) -> _Progress:
        generator = _digest(ROOT / "benchmarks" / name for name in _GENERATOR)
        tables = _digest(sorted(ROOT.glob("migrations/versions/*.py")))
        if file.exists() and not self.options.reload:
            progress = msgspec.json.decode(file.read_bytes(), type=_Progress)
            if progress.generator == generator:
                if progress.tables != tables:
                    note(f"The migrations have changed since {database} was loaded. Consider --reload.")
                return progress
        file.unlink(missing_ok=True)
        execute(self.postgres.url("postgres"), f"DROP DATABASE IF EXISTS {database}")
        return _Progress(
            generator, tables, datetime.now(UTC).replace(hour=0, minute=0, second=0, microsecond=0)
        )

    def _send(self, warehouse: PlantedWarehouse, url: str, progress: _Progress, file: Path) -> None:
        """Carries on where an interrupted load stopped."""
        size, start = len(warehouse.tables), time.monotonic()
        note(f"Loading {size:,} datasets")
        with self._serve(url, f"loading {size:,} datasets") as (client, _):
            for batch in islice(
                events.batches(events.history(warehouse, progress.end)), progress.batches, None
            ):
                client.send([batch])
                progress.batches += 1
                file.write_bytes(msgspec.json.encode(progress))
                if progress.batches % _BATCHES_BETWEEN_NOTES == 0:
                    note(f"  {progress.batches * events.BATCH:,} events, {time.monotonic() - start:.0f} s")
            client.settle()
            check(client.query("{ datasets { totalCount } }")["totalCount"] == size, f"{size:,} datasets")
        _finish(url, progress, file)
        note(f"Loaded {size:,} datasets in {time.monotonic() - start:.0f} s")
