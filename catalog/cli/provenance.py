"""`catalog provenance`."""

from datetime import UTC, datetime
from typing import Any

import click

from catalog.cli.connection import connect
from catalog.cli.lineage import unknown_ref
from catalog.cli.parameters import text_or_json, to_name, to_time
from catalog.cli.terminal import counted, print_json, say
from catalog.model.errors import CatalogError

Data = dict[str, Any]

_PROVENANCE = """
query ($ref: String!, $version: String, $runId: String, $asOf: DateTime, $depth: Int, $limit: Int) {
  provenance(ref: $ref, version: $version, runId: $runId, asOf: $asOf, depth: $depth, limit: $limit) {
    dataset { urn } exact truncated caveats { kind message }
    steps {
      distance caveats { kind message } parameters { facet name value inherited }
      version { key label writtenAt operation dataset { urn name } run { runId job { urn name } } }
      code { basis text commit { sha repository path url } version { file number } }
      inputs { basis dataset { urn name } version { key label writtenAt } caveats { kind message } }
    }
  }
}
"""
_BASES = {
    "STATED": "stated by the run",
    "INFERRED": "inferred: the last write before the read",
    "VIEW": "a view",
    "UNKNOWN": "version unknown",
}
_CODE_LINES = 5


@click.command()
@click.argument("ref")
@click.option("--version", metavar="LABEL", callback=to_name, help="The version with this label.")
@click.option("--run", metavar="ID", callback=to_name, help="The version that this run wrote.")
@click.option("--as-of", metavar="TIME", callback=to_time, help="The latest version at that time.")
@click.option("--depth", type=click.IntRange(0), metavar="N", help="The most steps back; 20 by default.")
@click.option("--limit", type=click.IntRange(1), metavar="N", help="The most versions; 500 by default.")
@text_or_json
def provenance(
    ref: str,
    version: str | None,
    run: str | None,
    as_of: datetime | None,
    depth: int | None,
    limit: int | None,
    output: str,
) -> None:
    """Show the run, code, parameters and input versions that made a dataset or a model.

    REF is a URN, an alias, or the end of a name: churn_model.
    """
    asked = {"ref": ref, "version": version, "runId": run, "asOf": as_of, "depth": depth, "limit": limit}
    with connect() as connection:
        answer = connection.query(_PROVENANCE, asked)["provenance"]
        if answer is None:
            raise unknown_ref(connection, ref, as_of)
    if not answer["steps"] and (version or run):
        raise CatalogError(" ".join([f"{answer['dataset']['urn']}:", *_caveats(answer)]))
    if output == "json":
        print_json(answer)
    else:
        _print(answer)


def _print(answer: Data) -> None:
    say(answer["dataset"]["urn"])
    for line in _caveats(answer):
        say(f"! {line}")
    numbers = {step["version"]["key"]: number for number, step in enumerate(answer["steps"], start=1)}
    for number, step in enumerate(answer["steps"], start=1):
        say()
        say(f"{number}. {_named(step['version']['dataset'], step['version'])}")
        for line in _making(step, numbers):
            say(f"   {line}")
    if answer["truncated"]:
        say()
        say("Cut short: raise --depth or --limit to follow the rest.")


def _caveats(holder: Data) -> list[str]:
    return [caveat["message"] for caveat in holder["caveats"]]


def _named(dataset: Data, version: Data | None) -> str:
    parts = [dataset["name"]]
    if version and version["label"]:
        parts.append(f"version {version['label']}")
    if version and version["writtenAt"]:
        written = datetime.fromisoformat(version["writtenAt"]).astimezone(UTC)
        parts.append(f"written {written:%Y-%m-%d %H:%M:%S} UTC")
    return ", ".join(parts)


def _making(step: Data, numbers: dict[str, int]) -> list[str]:
    lines = []
    if run := step["version"]["run"]:
        operation = f" ({step['version']['operation']})" if step["version"]["operation"] else ""
        lines.append(f"Run {run['runId']} of {run['job']['name']}{operation}")
    elif step["version"]["operation"]:
        lines.append(f"Commit by no known run ({step['version']['operation']})")
    if run or step["code"]:
        lines += _code(step["code"])
    for each in step["parameters"]:
        value = "" if each["value"] is None else f" = {each['value']}"
        lines.append(f"Parameter {each['name']}{value}" + " [from a parent run]" * each["inherited"])
    for each in step["inputs"]:
        version = each["version"]
        number = version and numbers.get(version["key"])
        onward = f", see {number}" if number else ", not followed" if version else ""
        verb = "Kept" if any(caveat["kind"] == "KEPT_ROWS" for caveat in each["caveats"]) else "Read"
        is_logged = verb == "Kept" and each["basis"] == "STATED"
        basis = "stated by the table's log" if is_logged else _BASES[each["basis"]]
        lines.append(f"{verb} {_named(each['dataset'], version)} [{basis}]{onward}")
        lines += (f"  ! {line}" for line in _caveats(each))
    return lines + [f"! {line}" for line in _caveats(step)]


def _code(code: Data | None) -> list[str]:
    if code is None:
        return ["Code unknown"]
    commit, version = code["commit"] or {}, code["version"] or {}
    parts = (commit.get("sha"), commit.get("repository"), commit.get("path") or version.get("file"))
    basis = _BASES["STATED"] if code["basis"] == "STATED" else "inferred: the version then in force"
    text = (code["text"] or "").strip().splitlines()
    lines = [" ".join(filter(None, ("Code", *parts, f"[{basis}]")))]
    lines += (f"  | {line.expandtabs(4)}" for line in text[:_CODE_LINES])
    if len(text) > _CODE_LINES:
        lines.append(f"  and {counted(len(text) - _CODE_LINES, 'more lines')}: see --format json.")
    return lines
