"""Which names are one dataset. Identity has no history: `asOf` shows past lineage under today's names."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import cast

from catalog.model.fold import rows
from catalog.model.fold.replay import Rest, Sighting, by_speaker, of_type, replay
from catalog.model.names import DatasetName, DocumentName, preference
from catalog.model.namespaces import namespace_key, platform_of
from catalog.model.statements import CURATOR, Aliases, PrefixAliases, Statement

# Holds the prefix aliases that people declared through the API.
CURATED_PREFIXES = DocumentName(CURATOR.origin, "prefix aliases")


def fold_aliases(name_id: int, sightings: Sequence[Sighting]) -> tuple[list[rows.NameLink], dict[int, Rest]]:
    def step(held: frozenset[int], seen: Sighting, _: Sequence[Statement]) -> frozenset[int]:
        said = frozenset(name.id for name in cast(Aliases, seen.statement).names)
        return said if seen.replaces else held | said

    others: set[int] = set()
    all_rests: dict[int, Rest] = {}
    for scope in by_speaker(of_type(sightings, Aliases)):
        history, rests = replay(scope, frozenset[int](), step)
        others |= history[-1][1] if history else set()
        all_rests |= rests
    return [rows.NameLink(name_id, other) for other in sorted(others - {name_id})], all_rests


def fold_prefix_aliases(document_id: int, sightings: Sequence[Sighting]) -> list[rows.PrefixRule]:
    rules = []
    for scope in by_speaker(of_type(sightings, PrefixAliases)):
        latest = max(scope, key=lambda seen: (seen.at, seen.statement_id))
        rules += [
            rows.PrefixRule(
                document_id,
                rule.prefix.namespace,
                rule.prefix.name,
                rule.same_as.namespace,
                rule.same_as.name,
            )
            for rule in cast(PrefixAliases, latest.statement).rules
        ]
    return rules


def twins(name: DatasetName, rules: Sequence[rows.PrefixRule]) -> list[DatasetName]:
    """The other names that prefix aliases give to this one."""
    return [
        DatasetName(rule.other_namespace, rule.other_prefix + name.name[len(rule.prefix) :])
        for rule in rules
        if _starts_with(name, rule.namespace, rule.prefix)
        # Under `a.*` is `a.b.*`, the name a.b.x must not go on to a.b.b.x.
        and not (len(rule.other_prefix) > len(rule.prefix) and _starts_with(name, *rule[3:]))
    ]


def _starts_with(name: DatasetName, namespace: str, prefix: str) -> bool:
    if namespace_key(name.namespace) != namespace_key(namespace) or len(name.name) <= len(prefix):
        return False
    start = name.name[: len(prefix)]
    return start.lower() == prefix.lower() if platform_of(namespace).names_ignore_case else start == prefix


def choose_names(names: Mapping[int, DatasetName], links: Iterable[tuple[int, int]]) -> dict[int, int]:
    """For each name's id, the id of the name chosen among all those linked with it."""
    neighbours: dict[int, list[int]] = defaultdict(list)
    for left, right in links:
        neighbours[left].append(right)
        neighbours[right].append(left)
    chosen: dict[int, int] = {}
    for best in sorted(names, key=lambda name_id: (preference(names[name_id]), name_id)):
        waiting = [best]
        while waiting:
            name_id = waiting.pop()
            if name_id not in chosen:
                chosen[name_id] = best
                waiting += neighbours[name_id]
    return chosen
