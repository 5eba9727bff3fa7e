"""Dataset events: facts about one dataset, with no job."""

from collections.abc import Iterator
from datetime import datetime

from msgspec.structs import replace

from catalog.model.names import normalise
from catalog.model.records import Record
from catalog.model.statements import RENAME, Evidence, Existence, Lineage, Presence, Said, Speaker
from catalog.sources.openlineage.datasets import EventDataset
from catalog.sources.openlineage.explicit import Feeds
from catalog.sources.openlineage.flows import read_column_lineage
from catalog.sources.openlineage.parts import Part
from catalog.sources.openlineage.quality import read_assertions, read_metrics
from catalog.sources.openlineage.schemas import read_schema


def read_dataset_event(event: Part, place: str, origin: str | None, at: datetime) -> Record:
    dataset = EventDataset(event.required_part("dataset"))
    speaker = Speaker(origin or normalise(dataset.name).namespace)
    return Record(
        place,
        said=(*dataset.said(speaker, at), *_structure(dataset, speaker, at)),
        checks=tuple(read_assertions(dataset, at, None)),
        measurements=tuple(read_metrics(dataset, at, None)),
    )


def _structure(dataset: EventDataset, speaker: Speaker, at: datetime) -> Iterator[Said]:
    dropped, old_name = dataset.lifecycle()
    existence = Existence.DROPPED if dropped else Existence.EXISTS
    yield Said(dataset.name, speaker, Presence(existence, dataset.is_rebuilt()), at, replaces=True)
    if dropped:
        return
    if old_name:
        yield Said(old_name, speaker, Presence(Existence.DROPPED), at, replaces=True)
        yield Said(dataset.name, speaker, Lineage((old_name,), operation=RENAME), at)
    if schema := read_schema(dataset.facets, lists_all_columns=True):
        yield Said(dataset.name, speaker, schema, at, replaces=schema.complete)
    if lineage := _lineage(dataset.facets):
        declarer = Speaker(speaker.origin, evidence=Evidence.DECLARED)
        yield Said(dataset.name, declarer, lineage, at, replaces=not lineage.problems)


def _lineage(facets: Part) -> Lineage | None:
    warned = len(facets.warnings)
    feeds = Feeds()
    feeds.read(facets.facet("lineage"))
    lineage = feeds.lineage(read_column_lineage(facets))
    if len(facets.warnings) > warned:
        return replace(lineage, problems=("part of the declared lineage could not be read",))
    is_deleted = facets.part("lineage").is_deleted or facets.part("columnLineage").is_deleted
    return lineage if feeds.is_described or lineage.flows or is_deleted else None
