"""Files of events: OpenLineage's, and simple ones of one edge each."""

from collections.abc import Collection, Iterator

from catalog.model.records import Item
from catalog.sources.edge_events import EDGE_EVENT_KEYS, read_edge_event
from catalog.sources.input_file import Format, InputFile
from catalog.sources.openlineage import looks_like_event, read_event


def holds_openlineage(file: InputFile) -> bool:
    return file.format is Format.JSON and file.holds(looks_like_event)


def read_openlineage(file: InputFile) -> Iterator[Item]:
    return file.read_each(lambda event, place: read_event(event, place, file.options.origin))


def _is_edge(keys: Collection[str]) -> bool:
    """Build settings and translations have a source and a target too, among much else."""
    known = EDGE_EVENT_KEYS.among(keys)
    return {"source", "target"} <= known and (len(known) > 2 or len(list(filter(None, keys))) == 2)


def holds_edges(file: InputFile) -> bool:
    return file.holds(_is_edge, _is_edge)


def read_edges(file: InputFile) -> Iterator[Item]:
    options = file.options
    return file.read_each(
        lambda event, place: read_edge_event(
            event, place, origin=options.origin, where=options.where, at=options.at
        ),
        lambda cells: {"source", "target"} <= EDGE_EVENT_KEYS.among(cells),
        "source and target",
    )
