"""Datasets that began or ceased to feed another, and datasets that were dropped."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime

from catalog.insight.causes.findings import Finding, Kind, Node
from catalog.insight.causes.history import History
from catalog.insight.causes.rhythm import DAY
from catalog.model.times import TICK
from catalog.store.reads.upstream_history import Feed

_LOST, _GAINED, _REWIRED = 0.96, 0.8, 0.75
# The share that is left for columns which the changed sources do not feed.
_OTHER_COLUMNS = 0.75
# A run adds its new inputs as it starts, and ends the old ones as it completes.
_ONE_CHANGE = DAY / 4


def dropped(history: History, drops: Sequence[tuple[int, datetime, datetime | None]]) -> Iterator[Finding]:
    for dataset_id, at, until in drops:
        hits = {Node(dataset_id, name): 1.0 for name in (None, *history.columns[dataset_id])}
        name = history.name(dataset_id)
        yield Finding(
            Kind.DATASET_DROPPED,
            at,
            history.urn(dataset_id),
            f"{name} was dropped.",
            hits,
            until=until,
            names=frozenset([name.rpartition(".")[2]]),
        )


def input_changes(history: History) -> Iterator[Finding]:
    for dataset_id, feeds in list(history.feeds.items()):
        together: list[list[tuple[datetime, bool, Feed]]] = []
        for move in sorted(_moves(history, feeds), key=lambda move: move[0]):
            if not together or move[0] - together[-1][0][0] > _ONE_CHANGE:
                together.append([])
            together[-1].append(move)
        for moves in together:
            came = {feed.source_id for _, began, feed in moves if began}
            went = {feed.source_id for _, began, feed in moves if not began}
            if came != went:
                job_id = next((feed.job_id for _, _, feed in moves if feed.job_id in history.jobs), None)
                yield _change(history, dataset_id, moves[0][0], job_id, came - went, went - came)


def rewirings(history: History, known: Sequence[Finding]) -> Iterator[Finding]:
    """Columns that came to be fed by other columns, where no `known` change accounts for it."""
    changes = defaultdict(list)
    for finding in known:
        if finding.kind in (Kind.CODE_CHANGED, Kind.INPUTS_CHANGED):
            changes[finding.dataset_id].append(finding.at)
    for dataset_id, links in history.links.items():
        into = defaultdict(list)
        for link in links:
            if link.direct and link.target and link.source_dataset_id in history.datasets:
                into[link.target].append(link)
        for column, feeding in into.items():
            for old in feeding:
                source = history.columns[old.source_dataset_id].get(old.source)
                if old.until is None or not (source and source.exists):
                    continue
                near = (each for each in feeding if abs(each.since - old.until) <= _ONE_CHANGE)
                new = next((each for each in near if each.since > old.since), None)
                if new is None or any(abs(at - new.since) <= _ONE_CHANGE for at in changes[dataset_id]):
                    continue
                job_id = next((feed.job_id for feed in history.feeds[dataset_id] if feed.job_id), None)
                was, now = (history.name(each.source_dataset_id, each.source) for each in (old, new))
                yield Finding(
                    Kind.INPUTS_CHANGED,
                    new.since,
                    history.urn(dataset_id) if job_id is None else history.jobs[job_id].urn,
                    f"{history.name(dataset_id, column)} now comes from {now} in place of {was}.",
                    {Node(dataset_id, column): _REWIRED},
                    job_id=job_id,
                    column=column,
                )


def _moves(history: History, feeds: list[Feed]) -> Iterator[tuple[datetime, bool, Feed]]:
    """When each edge began or ended. What a speaker says when it first speaks is no change."""
    first: dict[int, datetime] = {}
    by_source = defaultdict(list)
    for feed in sorted(feeds, key=lambda feed: feed.since):
        first.setdefault(feed.speaker_id, feed.since)
        by_source[feed.source_id].append(feed)
    for source_id, claims in by_source.items():
        if source_id not in history.datasets:
            continue
        for feed in claims:
            if feed.since > first[feed.speaker_id] and not _holds(claims, feed.since - TICK):
                yield feed.since, True, feed
            # An inventory that nobody updates must not hide that the job stopped reading the source.
            own = [each for each in claims if feed.job_id is None or each.job_id == feed.job_id]
            if feed.until and not _holds(own, feed.until):
                yield feed.until, False, feed


def _holds(claims: list[Feed], at: datetime) -> bool:
    return any(each.since <= at and (each.until is None or each.until > at) for each in claims)


def _change(
    history: History, dataset_id: int, at: datetime, job_id: int | None, came: set[int], went: set[int]
) -> Finding:
    strength = _LOST if went else _GAINED
    links = [link for link in history.links[dataset_id] if link.source_dataset_id in came | went]
    fed = {Node(dataset_id, link.target): strength for link in links if link.target}
    added, removed = sorted(came, key=history.name), sorted(went, key=history.name)
    new, old = (", ".join(map(history.name, ids)) for ids in (added, removed))
    what = f"reads {new} in place of {old}" if new and old else f"also reads {new}"
    return Finding(
        Kind.INPUTS_CHANGED,
        at,
        history.urn(dataset_id) if job_id is None else history.jobs[job_id].urn,
        f"{history.name(dataset_id)} " + (f"now {what}." if new else f"no longer reads {old}."),
        {Node(dataset_id): strength * (_OTHER_COLUMNS if fed else 1), **fed},
        job_id=job_id,
        added_inputs=added,
        removed_inputs=removed,
    )
