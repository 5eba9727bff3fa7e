"""Data.Rentgen, on a database of its own in the same Postgres."""

import os
import subprocess
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path

from benchmarks.client import check
from benchmarks.events import BATCH
from benchmarks.lab import Lab, execute, on_database

Feed = Callable[[list[bytes]], float]


@contextmanager
def rentgen(lab: Lab, python: Path) -> Iterator[Feed]:
    """Gives a function that stores new events and returns the seconds taken."""
    url, file, day = lab.scratch("rentgen"), lab.options.home / "rentgen.jsonl", lab.writable.end.date()
    # It insists on a password and a host. The socket in the query overrides the host, and asks no password.
    its_url = url.replace("postgresql:", "postgresql+asyncpg:").replace("@/", ":unused@localhost/")
    environment = os.environ | {"DATA_RENTGEN__DATABASE__URL": its_url}
    days = ["--start", str(day - timedelta(days=40)), "--end", str(day + timedelta(days=40))]
    for step in (["migrations", "upgrade", "head"], ["scripts.create_partitions", *days]):
        command = [str(python), "-m", f"data_rentgen.db.{step[0]}", *step[1:]]
        done = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
        check(done.returncode == 0, f"Data.Rentgen's {step[0]} to work: {done.stderr[-1000:]}")

    def with_lineage() -> int:
        sql = "SELECT count(DISTINCT target_dataset_id) FROM column_lineage"
        return int(on_database(url, lambda connection: connection.fetchval(sql)))

    def feed(events: list[bytes]) -> float:
        assert process.stdin and process.stdout
        before = with_lineage()
        file.write_bytes(b"\n".join(events))
        print(file, file=process.stdin, flush=True)
        seconds = process.stdout.readline()
        file.unlink()
        check(with_lineage() - before == len(events), "Data.Rentgen to store each event's column lineage")
        # The catalog's tables have statistics too.
        execute(url, "ANALYZE")
        return float(seconds)

    command = [str(python), "-P", str(Path(__file__).with_name("rentgen_feeder.py")), str(BATCH)]
    with subprocess.Popen(
        command, env=environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as process:
        yield feed
