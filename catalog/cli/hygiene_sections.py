"""What each section of `catalog hygiene` asks for, and how it is shown to people."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

from catalog.cli.terminal import counted, print_table, say

Data = dict[str, Any]

_STATUSES = ("source", "traced", "partial", "tableLevel", "unknown")
_COVERAGE = f"datasets {' '.join(_STATUSES)} columns tracedColumns columnShare"
_DATASETS = "(first: 1000) { nodes { urn namespace name kind lineageStatus owners { name } } }"
_EDGES = """(first: 1000) { nodes {
    source { urn name } target { urn name lineageStatus }
    claims { evidence origin file job { name } lastSeen }
} }"""
_LOGS = "logs(first: 1000) { nodes { namespace firstReadAt lastReadAt } }"
_COMPARED = "compared codeOnly runsOnly"


def _table(title: str, header: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    say(f"{title}: {len(rows):,}" if rows else f"{title}: none found")
    if rows:
        print_table(header, rows)
    say()


def _datasets(title: str, datasets: list[Data]) -> None:
    rows = [(each["name"], each["namespace"], each["kind"].lower(), _owners(each)) for each in datasets]
    _table(title, ("name", "namespace", "kind", "owners"), rows)


def _owners(dataset: Data) -> str:
    return ", ".join(owner["name"] for owner in dataset["owners"])


def _share(coverage: Data) -> str:
    """Rounded down, so that 100% means all."""
    return f"{100 * coverage['tracedColumns'] // coverage['columns']}%" if coverage["columns"] else "-"


def _overall(coverage: Data) -> None:
    if not coverage["datasets"]:
        say("There are no datasets to look at. If you gave --namespace, --owner or --as-of, check them.")
        return
    say(
        f"{counted(coverage['datasets'], 'datasets')}: {coverage['source']:,} of record, "
        f"{coverage['traced']:,} traced, {coverage['partial']:,} partly traced, "
        f"{coverage['tableLevel']:,} at table level, {coverage['unknown']:,} of unknown origin."
    )
    say(f"Columns traced: {coverage['tracedColumns']:,} of {coverage['columns']:,} ({_share(coverage)}).")


def _coverage(found: Data) -> None:
    _overall(found["coverage"])
    header = ("datasets", "source", "traced", "partial", "table level", "unknown", "columns traced")
    for by, groups in (("namespace", found["coverageByNamespace"]), ("owner", found["coverageByOwner"])):
        names = [each.get("namespace") or (each["owner"] or {"name": "(nobody)"})["name"] for each in groups]
        counts = [(each["datasets"], *(each[key] for key in _STATUSES), _share(each)) for each in groups]
        say()
        print_table((by, *header), [(name, *row) for name, row in zip(names, counts, strict=True)])


def _orphans(found: Data) -> None:
    _datasets("Datasets with no known edge", found["orphans"])
    say("A job that reports no lineage may still write or read such a dataset.")


def _unread(found: Data) -> None:
    usage = found["usage"]
    _datasets(f"Unread since {usage['since'][:10]}", usage["unread"])
    _datasets("Unknown, because nothing reports reads of them or of what they feed", usage["unknown"])
    _logs(usage)


def _logs(usage: Data) -> None:
    for log in usage["logs"]:
        first, last = log["firstReadAt"][:10], log["lastReadAt"][:10]
        say(f"Reads in {log['namespace']} are known from {first} to {last}.")
    if not usage["logs"]:
        say(f"No query log has a read since {usage['since'][:10]}, so nothing can be called unread.")


def _redundant(found: Data) -> None:
    for each in found["redundancies"]:
        urns = Counter(dataset["name"] for dataset in each["datasets"])
        names = [one["urn" if urns[one["name"]] > 1 else "name"] for one in each["datasets"]]
        if each["kind"] == "COPY":
            columns = counted(len(each["matchingColumns"]), "columns")
            say(f"{names[1]} is a copy of {names[0]}: {columns}, unchanged.")
        else:
            say("These are built from the same columns by the same expressions, joins and filters:")
            print_table(names, each["matchingColumns"])
        if not each["confirmed"]:
            say("The SQL could not be compared: a DISTINCT, LIMIT, constant or kind of join may differ.")
        say()
    coverage = found["coverage"]
    if not found["redundancies"]:
        say("No redundant transformation was found.")
    untraced = coverage["partial"] + coverage["tableLevel"] + coverage["unknown"]
    say(f"Only datasets that are fully traced from SQL are compared. Not fully traced: {untraced:,}.")


def _drift(found: Data) -> None:
    drift = found["drift"]
    for title, edges in (
        ("In code, but never seen in a run", drift["neverRun"]),
        ("Seen in runs, but not in the code", drift["notInCode"]),
    ):
        rows = [
            (
                edge["source"]["name"],
                edge["target"]["name"],
                ", ".join(sorted({_speaker(claim) for claim in edge["claims"]})),
                max(claim["lastSeen"] for claim in edge["claims"])[:10],
            )
            for edge in edges
        ]
        _table(title, ("source", "target", "said by", "last said"), rows)
    _compared(drift)


def _speaker(claim: Data) -> str:
    return str(claim["job"]["name"] if claim["job"] else claim["file"] or claim["origin"])


def _compared(drift: Data) -> None:
    say(
        f"Code and runs were compared for {counted(drift['compared'], 'datasets')}, and not for "
        f"{drift['codeOnly']:,} known only from code or {drift['runsOnly']:,} known only from runs."
    )


def _summary(found: Data) -> None:
    usage, drift = found["usage"], found["drift"]
    _overall(found["coverage"])
    rows = (
        ("Datasets with no known edge", found["orphans"], "orphans"),
        ("Datasets with no owner", found["unowned"], "unowned"),
        (f"Unread since {usage['since'][:10]}", usage["unread"], "unread"),
        ("Unknown whether they are read", usage["unknown"], "unread"),
        ("Redundant transformations", found["redundancies"], "redundant"),
        ("Edges in code, but never seen in a run", drift["neverRun"], "drift"),
        ("Edges seen in runs, but not in the code", drift["notInCode"], "drift"),
    )
    say()
    print_table(("finding", "count", "section"), rows)
    say()
    _logs(usage)
    _compared(drift)
    say("For more: catalog hygiene SECTION, catalog hygiene coverage, catalog hygiene bottlenecks REF.")


# Each selection is a request of its own, so that on a large catalog they do not share one time limit.
_Section = tuple[Sequence[str], Callable[[Data], None]]
_OVERALL = f"coverage {{ {_COVERAGE} }}"
SUMMARY: _Section = (
    (
        _OVERALL,
        "orphans { totalCount } unowned { totalCount }",
        f"usage(days: $days) {{ since unread {{ totalCount }} unknown {{ totalCount }} {_LOGS} }}",
        "redundancies { totalCount }",
        f"drift {{ neverRun {{ totalCount }} notInCode {{ totalCount }} {_COMPARED} }}",
    ),
    _summary,
)
SECTIONS: dict[str, _Section] = {
    "coverage": (
        (
            _OVERALL,
            f"coverageByNamespace(first: 1000) {{ nodes {{ namespace {_COVERAGE} }} }}",
            f"coverageByOwner(first: 1000) {{ nodes {{ owner {{ name }} {_COVERAGE} }} }}",
        ),
        _coverage,
    ),
    "orphans": ([f"orphans{_DATASETS}"], _orphans),
    "unowned": ([f"unowned{_DATASETS}"], lambda found: _datasets("Datasets with no owner", found["unowned"])),
    "unread": ([f"usage(days: $days) {{ since unread{_DATASETS} unknown{_DATASETS} {_LOGS} }}"], _unread),
    "redundant": (
        (
            _OVERALL,
            "redundancies(first: 1000) { nodes { kind datasets { urn name } matchingColumns confirmed } }",
        ),
        _redundant,
    ),
    "drift": ([f"drift {{ neverRun{_EDGES} notInCode{_EDGES} {_COMPARED} }}"], _drift),
}
