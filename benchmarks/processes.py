"""The processes that are measured."""

import os
import re
import subprocess
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

from benchmarks.client import Client, check

ROOT = Path(__file__).parent.parent


class Server(NamedTuple):
    client: Client
    pid: int


@contextmanager
def running(*arguments: str, **settings: str) -> Iterator["subprocess.Popen[str]"]:
    """Runs a Python module, with none of the caller's own catalog settings."""
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("CATALOG_")}
    command = [sys.executable, "-m", *arguments]
    with subprocess.Popen(
        command, cwd=ROOT, env=inherited | settings, stdout=subprocess.PIPE, text=True
    ) as process:
        try:
            yield process
        finally:
            process.terminate()


@contextmanager
def serving(*arguments: str, database_url: str) -> Iterator[Server]:
    with running(*arguments, CATALOG_DATABASE_URL=database_url) as process:
        assert process.stdout
        address = re.search(r"http://127\.0\.0\.1:(\d+)", process.stdout.readline())
        check(address is not None, f"{arguments[0]} to start and print its address")
        assert address
        with closing(Client(int(address[1]))) as client:
            yield Server(client, process.pid)


def cpu_seconds(pid: int) -> float:
    """Linux only, and 0 once the process has ended."""
    try:
        fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    except FileNotFoundError:
        return 0
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def peak_megabytes(pid: int) -> float:
    """Linux only, and 0 once the process has ended. `ru_maxrss` would count the parent's memory too."""
    found = re.search(r"VmHWM:\s*(\d+) kB", Path(f"/proc/{pid}/status").read_text())
    return int(found[1]) * 1024 / 1e6 if found else 0
