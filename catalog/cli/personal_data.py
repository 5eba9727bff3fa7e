"""The personal-data report, as tables."""

from collections.abc import Iterable
from datetime import datetime
from typing import Any

from catalog.cli.documents import Document, Section
from catalog.cli.terminal import counted

Data = dict[str, Any]

QUERY = """
query ($asOf: DateTime, $since: DateTime) {
  personalData(asOf: $asOf, since: $since) {
    places(first: 1000) { nodes {
      dataset { urn name kind } column { urn name } categories masked lingering markedUntil
      owners { name email } readers { user count lastRead }
      reasons { kind tag category authority origin lingering validFrom validTo detail
        path { urn name dataset { name } } }
    } }
    possiblePlaces(first: 1000) { nodes {
      dataset { urn name kind owners { name email } } reason message via { urn name } source { urn name }
    } }
    datasetsWithoutColumns
  }
}
"""
_KEYS = (
    *("certainty", "place", "urn", "kind", "category", "masked", "lingering", "marked_until"),
    *("owners", "read_by", "why", "path"),
)
_SUSPICIONS = {
    "WHOLE_DATASET": "reads {}, which is personal as a whole",
    "TABLE_LEVEL": "reads {}, known only at table level",
    "PARTIAL": "reads {}, and is only partly traced",
    "USES_COLUMN": "uses a column of {} that has the data",
    "BENEATH": "built from {}, which may have the data",
    "UPSTREAM": "feeds {}, with columns that are not known",
}


def names(things: Iterable[Data]) -> str:
    return "; ".join(each["name"] for each in things)


def column_name(column: Data) -> str:
    return f"{column['dataset']['name']}.{column['name']}"


def yes_or_no(value: bool) -> str:
    return "yes" if value else "no"


def document(report: Data, as_of: datetime | None, since: datetime | None) -> Document:
    places, possible = report["places"]["nodes"], report["possiblePlaces"]["nodes"]
    period = "".join(
        f" {word} {time.isoformat()}" for word, time in (("since", since), ("as of", as_of)) if time
    )
    notes = ["Only what is tagged or classified is followed. Other places may still hold personal data."]
    if blind := report["datasetsWithoutColumns"]:
        notes.append(
            f"No columns are known for {counted(blind, 'datasets')}, so none could be classified there."
        )
    if any(place["readers"] is None for place in places):
        notes.append("Readers are unknown where no query log covers the namespace.")
    known = Section(
        "Places that it reaches",
        ("place", "category", "masked", "owners", "read_by", "why"),
        [_place(each) for each in places],
    )
    unseen = Section(
        "Places that it may reach unseen", ("place", "kind", "owners", "why"), list(map(_possible, possible))
    )
    return Document(f"Personal data{period}", _KEYS, (known, unseen), notes)


def _place(place: Data) -> Data:
    dataset, column = place["dataset"], place["column"]
    paths = (" > ".join(map(column_name, each["path"])) for each in place["reasons"] if each["path"])
    return {
        "certainty": "known",
        "place": f"{dataset['name']}.{column['name']}" if column else f"{dataset['name']} (as a whole)",
        "urn": (column or dataset)["urn"],
        "kind": dataset["kind"].lower(),
        "category": "; ".join(place["categories"]),
        "masked": yes_or_no(place["masked"]),
        "lingering": yes_or_no(place["lingering"]),
        "marked_until": place["markedUntil"],
        "owners": names(place["owners"]) or "none",
        "read_by": _read_by(place["readers"]),
        "why": "; ".join(dict.fromkeys(map(_why, place["reasons"]))),
        "path": "; ".join(dict.fromkeys(paths)),
    }


def _read_by(readers: list[Data] | None) -> str:
    if readers is None:
        return "unknown"
    return "; ".join(each["user"] or "(unnamed)" for each in readers) or "nobody in the logs"


def _why(reason: Data) -> str:
    until = f" until {reason['validTo'][:10]}" if reason["validTo"] else ""
    if reason["kind"] == "CLASSIFIED":
        return f"classified: {reason['detail']}{until}"
    if reason["kind"] == "TAGGED":
        return f"tagged by {reason['origin']}{until}"
    lingers = " (the edge has ended; the data lingers)" if reason["lingering"] and not until else ""
    return f"inherited from {column_name(reason['path'][0])}{until}{lingers}"


def why_suspected(suspicion: Data) -> str:
    return _SUSPICIONS[suspicion["reason"]].format(suspicion["via"]["name"])


def _possible(suspicion: Data) -> Data:
    dataset = suspicion["dataset"]
    return {
        "certainty": "possible",
        "place": dataset["name"],
        "urn": dataset["urn"],
        "kind": dataset["kind"].lower(),
        "owners": names(dataset["owners"]) or "none",
        "why": why_suspected(suspicion),
    }
