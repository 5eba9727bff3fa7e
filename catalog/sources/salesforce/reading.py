"""An org in, items out."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from catalog.model.names import DatasetName
from catalog.model.records import Item, Notice, Rejection
from catalog.model.statements import Evidence
from catalog.sources.databases.address import ScanError
from catalog.sources.draft import Draft
from catalog.sources.salesforce import objects
from catalog.sources.salesforce.org import BATCH, Org, is_denial
from catalog.sources.salesforce.replies import Definition, SObject
from catalog.sources.services.api import Api, Refusal
from catalog.sources.services.choice import Choice
from catalog.sources.services.visit import Visit

# Classifications have documents of their own, so that a user who may not read them removes none.
_OBJECTS, _CLASSIFICATIONS = "objects", "classifications"


def read(visit: Visit) -> Iterator[Item]:
    visit.parameters()
    with Api(visit.server) as api:
        org = Org(api, visit)
        names = sorted(each.name for each in org.listed if each.queryable and not each.deprecated_and_hidden)
        choice = Choice(visit)
        chosen = [name for name in names if choice(name)]
        yield from choice.warnings()
        _spare_the_allowance(org, len(chosen))
        may_classify = True
        for start in range(0, len(chosen), BATCH):
            visit.progress(f"Reading {visit.label}: object {start + 1:,} of {len(chosen):,}")
            batch = org.describe(chosen[start : start + BATCH])
            definitions: dict[str, list[Definition]] = {}
            try:
                definitions = _definitions(org, batch) if may_classify else {}
            except Refusal as refusal:
                if not is_denial(refusal):
                    raise
                may_classify = False
                needs = "which needs View Setup and Configuration"
                yield Notice(visit.label, f"data classification, {needs}, was not read: {refusal}")
            for sobject in batch:
                own = definitions.get(sobject.name, [])
                yield from _object(visit, org, sobject, objects.hidden_fields(sobject, own))
                if may_classify:
                    yield _classification(visit, sobject, own)
    failed = [name for name in chosen if name in org.refused]
    yield from (Rejection(f"{visit.label}: {name}", org.refused[name]) for name in failed)
    if not failed:
        yield from (visit.sweep(group, names) for group in (_OBJECTS, _CLASSIFICATIONS))


def _spare_the_allowance(org: Org, needed: int) -> None:
    """Every integration of the org draws on the same daily requests."""
    left = org.requests_left()
    if left is not None and needed > left / 2:
        raise ScanError(
            f"describing {needed:,} objects would use over half of the {left:,} API requests left today. "
            "Choose fewer with --include, or try later."
        )


def _object(visit: Visit, org: Org, sobject: SObject, hidden: list[str]) -> Iterator[Item]:
    name, place = _name(visit, sobject), f"{visit.label}: {sobject.name}"
    draft = Draft(visit.document(_OBJECTS, sobject.name), is_scan=True)

    def find(other: str) -> SObject | None:
        found = org.find(other)
        if org.has_refused(other):
            draft.whole = False
        return found

    objects.describe(draft, name, sobject)
    feed = draft.feed(name)
    objects.trace(feed, name, sobject, find)
    for field in hidden:
        draft.about(name).add_column(field)
    if hidden:
        feed.hide_sources(f"the user cannot see the type or formula of {', '.join(hidden)}")
    yield draft.harvest(place, visit.options)
    if feed.problems:
        yield Notice(place, "; ".join(dict.fromkeys(feed.problems)))


def _definitions(org: Org, batch: Sequence[SObject]) -> dict[str, list[Definition]]:
    by_object: dict[str, list[Definition]] = defaultdict(list)
    for definition in org.definitions(batch):
        by_object[definition.entity_definition.qualified_api_name].append(definition)
    return by_object


def _classification(visit: Visit, sobject: SObject, definitions: Sequence[Definition]) -> Item:
    draft = Draft(visit.document(_CLASSIFICATIONS, sobject.name), Evidence.DECLARED)
    objects.classify(draft.about(_name(visit, sobject)).notes, sobject, definitions)
    return draft.harvest(f"{visit.label}: {sobject.name}", visit.options)


def _name(visit: Visit, sobject: SObject) -> DatasetName:
    return DatasetName(f"salesforce://{visit.address.hosts.lower()}", sobject.name)
