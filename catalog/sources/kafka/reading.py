"""A Schema Registry in, items out."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from msgspec import ValidationError

from catalog.model.errors import InvalidRecord
from catalog.model.names import DatasetName
from catalog.model.namespaces import normalise_namespace
from catalog.model.records import Item, Notice, Rejection
from catalog.model.statements import Evidence
from catalog.sources.draft import Draft
from catalog.sources.kafka.subjects import Subjects, connect
from catalog.sources.kafka.topics import Subject, describe, topic_of
from catalog.sources.services.api import Refusal
from catalog.sources.services.choice import Choice
from catalog.sources.services.sieve import misshapen
from catalog.sources.services.visit import Visit
from catalog.sources.wording import first_few

_TOPICS = "topics"
_NAMED_IN_A_WARNING = 20


def read(visit: Visit) -> Iterator[Item]:
    choice = Choice(visit)
    topics: dict[str, list[Subject]] = defaultdict(list)
    failed: list[str] = []
    untied: list[str] = []
    with connect(visit) as api:
        registry = Subjects(api)
        names = registry.names()
        for number, name in enumerate(names, 1):
            visit.progress(f"Reading {visit.label}: subject {number:,} of {len(names):,}")
            if (topic := topic_of(name)) and not choice(topic):
                topics.setdefault(topic, [])
                continue
            try:
                latest = registry.latest(name)
                subject = Subject(latest, registry.columns(latest))
            except (Refusal, InvalidRecord, ValidationError) as error:
                if isinstance(error, Refusal) and error.status not in (403, 404, 422):
                    raise
                failed.append(name)
                reason = misshapen(error) if isinstance(error, ValidationError) else str(error)
                yield Rejection(f"{visit.label}: {name}", reason)
                continue
            if topic := topic_of(name, subject.columns.record if subject.columns else None):
                topics[topic].append(subject)
            else:
                untied.append(name)
    chosen = {topic: subjects for topic, subjects in topics.items() if choice(topic)}
    for topic, subjects in chosen.items():
        yield _topic(visit, topic, subjects, whole=not any(name.startswith(f"{topic}-") for name in failed))
    yield from choice.warnings()
    unread = [each.latest.subject for subjects in chosen.values() for each in subjects if not each.columns]
    yield from _skipped(visit, "only Avro and JSON Schema are read, not Protobuf", unread)
    untied = [name for name in untied if not registry.is_referenced(name)]
    yield from _skipped(visit, "their names show no topic in the default context", untied)
    if not failed:
        yield visit.sweep(_TOPICS, topics)


def _topic(visit: Visit, topic: str, subjects: Sequence[Subject], *, whole: bool) -> Item:
    draft = Draft(visit.document(_TOPICS, topic), Evidence.DECLARED)
    draft.whole = whole
    brokers = visit.address.hosts.strip(",").split(",")
    first, *others = (
        DatasetName(normalise_namespace(f"kafka://{hosts}"), topic) for hosts in (*brokers, ",".join(brokers))
    )
    # Only the brokers know whether a topic exists.
    described = draft.about(first)
    described.aliases = set(others) - {first}
    describe(described, subjects)
    return draft.harvest(f"{visit.label}: {topic}", visit.options)


def _skipped(visit: Visit, reason: str, subjects: Sequence[str]) -> Iterator[Notice]:
    if subjects:
        named = first_few(subjects, _NAMED_IN_A_WARNING)
        yield Notice(visit.label, f"these subjects were skipped, since {reason}: {named}")
