"""Data.Rentgen, on a database of its own in the same Postgres."""

import os
import secrets
import socket
import subprocess
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from datetime import timedelta
from pathlib import Path
from typing import NamedTuple

from benchmarks.client import Client, check
from benchmarks.events import BATCH
from benchmarks.lab import Lab, execute, on_database


class Rentgen(NamedTuple):
    # Stores new events, and returns the seconds taken.
    feed: Callable[[list[bytes]], float]
    url: str
    environment: dict[str, str]


@contextmanager
def rentgen(lab: Lab, python: Path) -> Iterator[Rentgen]:
    """It starts empty."""
    url, file = lab.scratch("rentgen"), lab.options.home / "rentgen.jsonl"
    day = lab.load(max(lab.options.sizes)).end.date()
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
        yield Rentgen(feed, url, environment)


@contextmanager
def rentgen_server(peer: Rentgen, python: Path) -> Iterator[Client]:
    """Gives a client that has signed in. Its default provider takes any name and password."""
    settings = {
        "AUTH__ACCESS_TOKEN__SECRET_KEY": secrets.token_hex(32),
        "AUTH__PERSONAL_TOKENS__ENABLED": "false",
        "SERVER__STATIC_FILES__ENABLED": "false",
        "LOGGING__SETUP": "false",
    }
    environment = peer.environment | {f"DATA_RENTGEN__{name}": value for name, value in settings.items()}
    with socket.create_server(("127.0.0.1", 0)) as listener:
        # Uvicorn takes a socket that it is handed for a Unix one, and would leave each reply to wait 40 ms.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        port, descriptor = listener.getsockname()[1], listener.fileno()
        command = [str(python), "-m", "data_rentgen.server", "--fd", str(descriptor), "--log-level", "error"]
        process = subprocess.Popen(command, env=environment, pass_fds=[descriptor])
    with process, closing(Client(port)) as client:
        try:
            form = "application/x-www-form-urlencoded"
            token = client.post("/v1/auth/token", b"username=benchmark&password=unused", form)["access_token"]
            client.headers["Authorization"] = f"Bearer {token}"
            yield client
        finally:
            process.terminate()
