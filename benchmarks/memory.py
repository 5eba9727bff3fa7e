"""Peak memory: of the servers, and of `catalog ingest` on a large file."""

import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.client import check
from benchmarks.events import runs
from benchmarks.lab import Lab
from benchmarks.processes import peak_megabytes, running
from benchmarks.results import Row
from benchmarks.warehouse import Table

LIMIT_MB = 250


def _write(file: Path, jobs: list[Table], start: datetime, megabytes: float) -> int:
    """Returns the number of events."""
    count = 0
    with file.open("wb") as output:
        for event in runs(jobs, start, count=10**9):
            if output.tell() >= megabytes * 1e6:
                break
            output.write(event + b"\n")
            count += 1
    return count


def _peak_of_ingest(file: Path, events: int, *options: str, **settings: str) -> float:
    peak = 0.0
    with running("catalog", "ingest", str(file), *options, **settings) as process:
        assert process.stdout
        with ThreadPoolExecutor(1) as thread:
            output = thread.submit(process.stdout.read)
            while not output.done():
                peak = max(peak, peak_megabytes(process.pid))
                time.sleep(0.05)
        check(process.wait() == 0, "`catalog ingest` to succeed")
    check(f" with {events:,} records" in output.result(), f"all {events:,} events to be read")
    return peak


def stream(lab: Lab) -> Iterator[Row]:
    site, jobs, size = lab.writable, lab.new_jobs(lab.options.events), lab.options.stream_mb
    start, server = site.end - timedelta(days=7), f"http://127.0.0.1:{site.client.port}"
    with TemporaryDirectory(dir=lab.options.home) as folder, ThreadPoolExecutor(1) as thread:
        whole, tenth = Path(folder, "whole.jsonl"), Path(folder, "tenth.jsonl")
        # Nothing is timed here, so the long read runs beside the two short ones.
        large = thread.submit(_peak_of_ingest, whole, _write(whole, jobs, start, size), "--dry-run")
        events = _write(tenth, jobs, start, size / 10)
        small = _peak_of_ingest(tenth, events, "--dry-run")
        stored = _peak_of_ingest(tenth, events, CATALOG_URL=server)
        peak = large.result()
    work = f"Peak memory of `catalog ingest --dry-run` on {size:,} MB"
    yield Row(
        work, f"{peak:.0f} MB", f"{size / 10:g} MB of events: {small:.0f} MB", peak / small, at_most=1.2
    )
    work = f"Peak memory of `catalog ingest` storing {size / 10:g} MB"
    yield Row(work, f"{events:,} events", "", round(stored), " MB", LIMIT_MB)


def memory(lab: Lab) -> Iterator[Row]:
    lab.stop_servers()
    check(bool(lab.peaks), "another section in the same run, whose servers this one reports on")
    for doing, peak in lab.peaks.items():
        yield Row("Peak memory of a server", doing, "", round(peak), " MB", LIMIT_MB)
