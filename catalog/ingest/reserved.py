"""What only a mutation may say. Sent as an item, it would change the catalog behind the audit log's back."""

from collections.abc import Iterable

from catalog.ingest.edits.registered import ORIGIN
from catalog.model.access import Forbidden
from catalog.model.records import Harvest, Item, Record, Sweep
from catalog.model.statements import Annotation, Authority, Listing, Said, Topic, Veto

_PEOPLES_TOPICS = (Topic.REPLACED_BY, Topic.RETIRED)
_RESERVED_ORIGIN = f"the origin {ORIGIN!r} belongs to putDatasets; choose another with --origin"


def refuse_reserved(items: Iterable[Item]) -> None:
    for item in items:
        if reason := _why_reserved(item):
            raise Forbidden(f"{item.place}: {reason}. Nothing in this request was stored.")


def _why_reserved(item: Item) -> str | None:
    if isinstance(item, Sweep) and item.origin == ORIGIN:
        return _RESERVED_ORIGIN
    if not isinstance(item, Record | Harvest):
        return None
    if isinstance(item, Harvest) and item.document.origin == ORIGIN:
        return _RESERVED_ORIGIN
    for said in item.said:
        # A job's namespace may be called the same, but then there is no file.
        if said.speaker.origin == ORIGIN and said.speaker.file is not None:
            return _RESERVED_ORIGIN
        if _is_curation(said):
            return "only a mutation can make or undo a person's edit"
    return None


def _is_curation(said: Said) -> bool:
    statement = said.statement
    # A listing names scopes by id, so it could withdraw anyone's.
    if said.speaker.authority is Authority.CURATED or isinstance(statement, Veto | Listing):
        return True
    entries = statement.entries if isinstance(statement, Annotation) else ()
    return any(entry.removed or entry.topic in _PEOPLES_TOPICS for entry in entries)
