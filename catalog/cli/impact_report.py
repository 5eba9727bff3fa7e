"""An impact as plain data, as a report for people, and as rows."""

import textwrap
from collections.abc import Callable, Sequence
from typing import Any

from catalog.cli.terminal import print_csv, print_table, say, tell

Data = dict[str, Any]

_LISTS = ("datasets", "jobs", "columns", "owners", "gaps", "mentions", "readers")
_VERBS = {"DROP": "Dropping", "RENAME": "Renaming", "RETYPE": "Retyping"}
_EFFECTS = {
    "BREAKS": "breaks",
    "TYPE": "takes the type",
    "VALUES": "values",
    "ROWS": "rows",
    "STALE": "goes stale",
    "POSSIBLE": "possibly affected",
}
_GAPS = {"PARTIAL": "only partly traced"}
_CSV_FIELDS = ("kind", "name", "effect", "distance", "owners", "path", "urn")
# A longer path is printed as its two ends.
_LONGEST_PATH = 5


def omitted(found: Data) -> dict[str, int]:
    lists = {name: found[name] for name in _LISTS if found.get(name)}
    return {name: each["totalCount"] - len(each["nodes"]) for name, each in lists.items()}


def simplified(found: Data) -> Data:
    subject, dataset = found["column"] or found["dataset"], found["dataset"]
    return {
        "urn": subject["urn"],
        "name": _name(dataset, found["column"]),
        **{key: found[key] for key in ("change", "summary", "breaking", "counts")},
        **{name: list(map(_item, found[name]["nodes"])) for name in _LISTS[:3] if name in found},
        **{name: found[name] and found[name]["nodes"] for name in _LISTS[3:]},
        "omitted": {name: count for name, count in omitted(found).items() if count},
    }


def _name(dataset: Data, column: Data | None) -> str:
    return f"{dataset['name']}.{column['name']}" if column else str(dataset["name"])


def _item(node: Data) -> Data:
    column = node.get("column")
    holder = column["dataset"] if column else node.get("dataset") or node["job"]
    return {
        "urn": (column or holder)["urn"],
        "name": _name(holder, column),
        "kind": "COLUMN" if column else holder.get("kind", "JOB"),
        "effect": node["effect"],
        "distance": node["distance"],
        "owners": [owner["name"] for owner in holder["owners"]],
        "path": list(map(_step, node["path"])),
    }


def _step(step: Data) -> Data:
    edge, flow = step["edge"], step["columnEdge"] or {}
    ends = {
        end: {"urn": (flow.get(end) or edge[end])["urn"], "name": _name(edge[end], flow.get(end))}
        for end in ("source", "target")
    }
    return ends | {
        "kind": flow.get("kind"),
        "subtype": flow.get("subtype"),
        "evidence": (flow or edge)["evidence"],
    }


def stops_of(item: Data) -> list[str]:
    stops = [step["source"]["name"] for step in item["path"][:1]]
    for step in item["path"]:
        use = f" ({_words(step['subtype'] or 'indirect')})" if step["kind"] == "INDIRECT" else ""
        stops.append(step["target"]["name"] + use)
    return stops


def _words(constant: str) -> str:
    return constant.lower().replace("_", " ")


def _kind(constant: str) -> str:
    return {"UNKNOWN": "dataset", "ML_MODEL": "ML model", "API_OBJECT": "API object"}.get(
        constant, _words(constant)
    )


def print_rows(impact: Data) -> None:
    items = [item for name in _LISTS[:3] for item in impact.get(name, ())]
    cells = [
        item | {"owners": "; ".join(item["owners"]), "path": " > ".join(stops_of(item))} for item in items
    ]
    print_csv(_CSV_FIELDS, [[row[field] for field in _CSV_FIELDS] for row in cells])
    tell(impact["summary"])
    for place, line, why in map(_mention_row, impact["mentions"]):
        tell(f"{place}{line and f', line {line}'}: {why}")
    for name in _LISTS[:3]:
        if name in impact["omitted"]:
            tell(f"--limit left out {impact['omitted'][name]:,} of the {name}.")


def print_report(impact: Data) -> None:
    say(f"{_VERBS[impact['change']]} {impact['name']}  {impact['urn']}")
    for line in textwrap.wrap(impact["summary"], 100):
        say(line)
    _section(impact, "counts", ("affected", "certainly", "possibly"), _count_row)
    _section(impact, "datasets", ("dataset", "kind", "how", "through"), _dataset_row)
    _section(impact, "jobs", ("job", "how", "through"), _item_row)
    _section(impact, "columns", ("column", "how", "through"), _item_row)
    _section(impact, "owners", ("owner to tell", "break", "affected", "possibly", "contact"), _owner_row)
    _section(impact, "gaps", ("lineage is missing at", "why"), gap_row)
    _section(impact, "mentions", ("SQL to check by hand", "line", "why"), _mention_row)
    _section(impact, "readers", ("queried in the last 30 days by", "times", "last"), _reader_row)
    if not impact["readers"]:
        say()
        say(
            "Who queries it is unknown: no query log has a read in its namespace in the last 30 days."
            if impact["readers"] is None
            else "The query logs show no read of it in the last 30 days."
        )


def _section(impact: Data, name: str, header: Sequence[str], row: Callable[[Data], Sequence[str]]) -> None:
    if impact.get(name):
        say()
        print_table(header, list(map(row, impact[name])))
    if more := impact["omitted"].get(name):
        say(f"... and {more:,} more. Raise --limit, or use --format json for all.")


def _count_row(count: Data) -> Sequence[str]:
    return _kind(count["kind"] or count["entityKind"]), f"{count['certain']:,}", f"{count['possible']:,}"


def _item_row(item: Data) -> Sequence[str]:
    stops = stops_of(item)
    if len(stops) > _LONGEST_PATH:
        stops[2:-2] = [f"({len(stops) - 4:,} more)"]
    if item["kind"] == "JOB" and len(item["path"]) < item["distance"]:
        stops.append("(only reads it)")
    return item["name"], _EFFECTS[item["effect"]], " > ".join(stops)


def _dataset_row(item: Data) -> Sequence[str]:
    name, *rest = _item_row(item)
    return name, _kind(item["kind"]), *rest


def _owner_row(group: Data) -> Sequence[str]:
    owner = group["owner"] or {"name": "(no owner)", "email": None, "contacts": []}
    contacts = [owner["email"], *(f"{each['channel']} {each['address']}" for each in owner["contacts"])]
    numbers = group["breaking"], group["certain"] - group["breaking"], group["possible"]
    return owner["name"], *(f"{number:,}" for number in numbers), ", ".join(filter(None, contacts))


def gap_row(dataset: Data) -> Sequence[str]:
    return dataset["name"], _GAPS.get(dataset["lineageStatus"], "its columns are not traced")


def _mention_row(mention: Data) -> Sequence[str]:
    place = mention["job"]["name"] if mention["job"] else mention["file"] or mention["origin"]
    why = "names it" if mention["parsed"] else "not parsed, and holds the name"
    return place, str(mention["line"] or ""), why


def _reader_row(reader: Data) -> Sequence[str]:
    return reader["user"] or "(unnamed)", f"{reader['count']:,}", reader["lastReadAt"]
