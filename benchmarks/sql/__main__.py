"""`python -m benchmarks.sql`."""

import json
import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from statistics import median
from typing import Any

import click

from benchmarks.client import check
from benchmarks.processes import ROOT
from benchmarks.sql.parsers import PARSERS
from benchmarks.sql.tpcds import tpcds_cases

OURS = "lineage-catalog"

Case = dict[str, Any]
_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


class Parser:
    def __init__(self, package: str, process: "subprocess.Popen[str]") -> None:
        self._package, self._process = package, process
        self.label = f"{package} {self._reply()}"

    def run(self, cases: list[Case]) -> tuple[float, list[Case]]:
        print(json.dumps(cases), file=self._process.stdin, flush=True)
        reply = self._reply()
        return reply["seconds"], reply["answers"]

    def _reply(self) -> Any:
        assert self._process.stdout
        check(bool(line := self._process.stdout.readline()), f"an answer from {self._package}")
        return json.loads(line)


@contextmanager
def _running(package: str, python: Path | str) -> Iterator[Parser]:
    command = [python, "-P", Path(__file__).with_name("parsers.py"), package]
    environment = os.environ | {"DATAHUB_TELEMETRY_ENABLED": "false"}
    with subprocess.Popen(
        command, env=environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as process:
        yield Parser(package, process)


def _edges(pairs: list[list[str]]) -> set[tuple[str, ...]]:
    return {tuple(name.lower() for name in pair) for pair in pairs}


def _sources(answer: Case) -> set[str]:
    return {source for source, _ in _edges(answer["columns"])}


def is_right(case: Case, answer: Case) -> bool:
    optional = _edges(case.get("optional", []))
    same = all(
        _edges(answer[key]) - optional == _edges(case[key]) - optional for key in ("tables", "columns")
    )
    return same and (answer["problem"] or not case.get("problem"))


def _row(parser: Parser, cases: list[Case], queries: list[Case], ours: list[Case]) -> list[str]:
    answers, traced = parser.run(cases)[1], parser.run(queries)[1]
    right = sum(map(is_right, cases, answers))
    wrong = sum(
        len(_edges(answer["columns"]) - _edges(case["columns"] + case.get("optional", [])))
        for case, answer in zip(cases, answers, strict=True)
    )
    agreed = sum(_sources(one) == _sources(other) for one, other in zip(traced, ours, strict=True))
    return [parser.label, f"{right} of {len(cases)}", str(wrong), f"{agreed} of {len(queries)}"]


@click.command()
@click.option("--peers-python", type=_FILE, required=True, help="A Python that has the other parsers.")
@click.option("--cases", "file", type=_FILE, default=ROOT.parent / "shared/cases/sql-lineage.jsonl")
@click.option("--rounds", default=1, type=click.IntRange(1), help="Times are medians of this many.")
def main(peers_python: Path, file: Path, rounds: int) -> None:
    """Run each parser on the cases and on TPC-DS, and print a Markdown table."""
    cases = [json.loads(line) for line in file.read_text(encoding="utf-8").splitlines()]
    queries = tpcds_cases(peers_python)
    with ExitStack() as stack:
        parsers = [
            stack.enter_context(_running(package, sys.executable if package == OURS else peers_python))
            for package in PARSERS
        ]
        ours = parsers[0].run(queries)[1]
        rows = [_row(parser, cases, queries, ours) for parser in parsers]
        runs = [[(each.run(cases)[0], each.run(queries)[0]) for each in parsers] for _ in range(rounds)]
    times = [[median(kind) for kind in zip(*own, strict=True)] for own in zip(*runs, strict=True)]
    print(
        "| Parser | Cases right | Wrong column edges in them | TPC-DS queries with our source columns "
        "| Time for the cases | Time for TPC-DS |\n| --- | --- | --- | --- | --- | --- |"
    )
    for row, own in zip(rows, times, strict=True):
        row += [
            f"{seconds:.2f} s ({seconds / base:.2f}x)" for seconds, base in zip(own, times[0], strict=True)
        ]
        print(f"| {' | '.join(row)} |")


if __name__ == "__main__":
    main()
