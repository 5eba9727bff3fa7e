"""`catalog why`."""

from datetime import datetime
from typing import Any

import click

from catalog.cli.connection import connect
from catalog.cli.lineage import unknown_ref
from catalog.cli.parameters import since_time, text_or_json, to_time
from catalog.cli.terminal import counted, print_json, say

Data = dict[str, Any]

_HAPPENING = """kind at until urn summary value expected
    run { runId state error } check { name column severity detail }"""
ROOT_CAUSE = f"""
query ($ref: String!, $since: DateTime, $asOf: DateTime) {{
  rootCause(ref: $ref, since: $since, asOf: $asOf) {{
    urn since symptom {{ {_HAPPENING} }}
    causes {{
      {_HAPPENING} score reasons newColumn oldType newType addedInputs {{ urn }} removedInputs {{ urn }}
      path {{ urn dataset {{ name }} column {{ name }} }}
      codeVersion {{ number origin file diff commit {{ sha author message url }} }}
    }}
    gaps {{ reason message dataset {{ urn name }} }}
  }}
}}
"""
_CAUSES_SHOWN = 10
_LINES_SHOWN = 20


@click.command()
@click.argument("ref")
@click.option("--since", metavar="TIME", help="Look for causes from this time, or for this long: 3d, 12h.")
@click.option("--as-of", metavar="TIME", callback=to_time, help="Answer as it would have been then.")
@text_or_json
def why(ref: str, since: str | None, as_of: datetime | None, output: str) -> None:
    """Rank what changed upstream of a dataset or column before it went wrong.

    REF is a URN, an alias, or the end of a name: daily_sales, daily_sales.country.
    """
    start = since_time(since, as_of)
    with connect() as connection:
        answer = connection.query(ROOT_CAUSE, {"ref": ref, "since": start, "asOf": as_of})["rootCause"]
        if answer is None:
            raise unknown_ref(connection, ref, as_of)
    if output == "json":
        causes = [
            {**cause, "path": [step["urn"] for step in cause["path"]]} for cause in answer.pop("causes")
        ]
        print_json({"causes": causes, **answer})
    else:
        _print(answer)


def _time(text: str) -> str:
    return f"{datetime.fromisoformat(text):%Y-%m-%d %H:%M} UTC"


def _print(answer: Data) -> None:
    say(answer["urn"])
    if symptom := answer["symptom"]:
        say(f"Trouble began {_when(symptom)}: {symptom['summary']}")
    else:
        say("No symptom is recorded.")
    say()
    causes = answer["causes"]
    since = _time(answer["since"])
    say(f"Likely causes since {since}:" if causes else f"No cause found since {since}.")
    for number, cause in enumerate(causes[:_CAUSES_SHOWN], start=1):
        say()
        say(f"{number}. {cause['summary']}")
        for line in _evidence(cause):
            say(f"   {line}")
    if len(causes) > _CAUSES_SHOWN:
        say()
        say(f"And {counted(len(causes) - _CAUSES_SHOWN, 'less likely causes')}: see --format json.")
    if answer["gaps"]:
        say()
        say("A cause could hide here:")
    for gap in answer["gaps"]:
        say(f"  {gap['dataset']['name']}: {gap['message']}")


def _when(happening: Data) -> str:
    return _time(happening["at"]) + (f" and ended {_time(happening['until'])}" if happening["until"] else "")


def _evidence(cause: Data) -> list[str]:
    steps = [
        step["dataset"]["name"] + (f".{step['column']['name']}" if step["column"] else "")
        for step in cause["path"]
    ]
    lines = [f"{cause['kind']}, {_when(cause)}, score {cause['score']:.2f}", f"Path: {' -> '.join(steps)}"]
    lines += cause["reasons"]
    if run := cause["run"]:
        lines += [f"Run {run['runId']}", *_quoted(run["error"])]
    if check := cause["check"]:
        lines += _quoted(check["detail"])
    if version := cause["codeVersion"]:
        lines.append(f"Version {version['number']}" + (f" of {version['file']}" if version["file"] else ""))
        if commit := version["commit"]:
            parts = (commit["sha"][:12], commit["author"], commit["message"], commit["url"])
            lines.append(f"Commit {', '.join(filter(None, parts))}")
        lines += _quoted(version["diff"])
    return lines


def _quoted(text: str | None) -> list[str]:
    lines = [f"  | {line.expandtabs(4)}" for line in (text or "").splitlines()]
    more = len(lines) - _LINES_SHOWN
    return lines[:_LINES_SHOWN] + (
        [f"  and {counted(more, 'more lines')}: see --format json."] if more > 0 else []
    )
