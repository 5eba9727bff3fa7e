"""Carry labels from where they start, nearest first, over all of time at once."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from heapq import heapify, heappop, heappush
from itertools import product

from catalog.model.fold.flow.channels import Channel, Manner
from catalog.model.fold.flow.periods import ALWAYS, Period, common, joined, outside
from catalog.model.fold.flow.region import Column, Region
from catalog.model.fold.rows import Holding
from catalog.model.names import LabelKind
from catalog.model.personal import MASKED_TAG, PERSONAL_TAG, is_personal_tag

# Stands in for a label, on whatever comes out of a masking edge, personal or not.
DISGUISED = 0

# Distances: a live edge is a better reason than one that ended, and either than a fed column's name.
_LIVE, _LEFT_BEHIND, _OWN_NAME = 1, 1_000, 1_000_000_000

_FLOWS = "It flows in from the column upstream"
_MASKED = "It is masked on the way from the column upstream"
STAYS = "It flowed in from the column upstream, and this table is not known to have been rebuilt since"


def spread(region: Region) -> list[Holding]:
    """The holdings of the region's columns. Disguises go first, since they overrule names."""
    columns = region.columns.values()
    disguises = [each for each in region.upstream if each.label_id == DISGUISED]
    labelled = [each for each in region.upstream if each.label_id != DISGUISED]
    found = _settle(region, disguises, (each for column in columns for each in _disguises(column)))
    disguised: dict[int, list[Period]] = defaultdict(list)
    for each in (*disguises, *found):
        disguised[each.column_id].append((each.held_from, each.held_to))
    seeds = (each for column in columns for each in _seeds(region, column, disguised))
    return found + _settle(region, labelled, seeds)


def _settle(region: Region, upstream: Iterable[Holding], seeds: Iterable[Holding]) -> list[Holding]:
    leaving: dict[int, list[Channel]] = defaultdict(list)
    for column in region.columns.values():
        for channel in column.channels:
            leaving[channel.source_id].append(channel)

    def onward(holding: Holding) -> Iterator[Holding]:
        for channel in leaving.get(holding.column_id, ()):
            if channel.target_id != holding.origin_id:
                yield from _carried(region, holding, channel)

    waiting = [_ranked(each) for each in (*seeds, *(each for held in upstream for each in onward(held)))]
    heapify(waiting)
    covered: dict[tuple[object, ...], list[Period]] = defaultdict(list)
    settled = []
    while waiting:
        offered = heappop(waiting)[-1]
        # The same label on the same column, for the same time.
        known = covered[offered[:6]]
        for start, end in outside((offered.held_from, offered.held_to), known):
            known.append((start, end))
            settled.append(holding := offered._replace(held_from=start, held_to=end))
            for each in onward(holding):
                heappush(waiting, _ranked(each))
    return settled


def _ranked(holding: Holding) -> tuple[int, bool, Holding]:
    return holding.distance, holding.source_id is not None, holding


def _start(
    column: Column, label_id: int, value: str, labelled: Period, held: Period, distance: int, reason: str
) -> Holding:
    return Holding(
        column.dataset_id, column.id, label_id, value, *labelled, *held, distance, column.id, None, reason
    )


def _disguises(column: Column) -> Iterator[Holding]:
    for period in joined(each.period for each in column.channels if each.manner is Manner.MASKS):
        yield _start(column, DISGUISED, "", ALWAYS, period, 0, "")


def _seeds(region: Region, column: Column, disguised: dict[int, list[Period]]) -> Iterator[Holding]:
    gone = region.gone(column)
    for (label_id, value, labelled), held in product(column.stated, outside(ALWAYS, gone)):
        yield _start(column, label_id, value, labelled, held, 0, "")
    if not column.finding or not column.listed:
        return
    category, reason = column.finding
    present = outside((min(column.listed)[0], ALWAYS[1]), gone)
    masked = _only_masked(column, disguised)
    counted = _only(column, Manner.COUNTS)
    plain_times = [part for period in present for part in outside(period, masked + counted)]
    masked_times = [both for pair in product(present, masked) if (both := common(*pair))]
    distance = _OWN_NAME if column.channels else 0
    for tag, times, why in (
        (PERSONAL_TAG, plain_times, reason),
        (MASKED_TAG, masked_times, f"{reason}, but all that feeds it is masked"),
    ):
        for (label_id, named), held in product(region.own_tag(tag), times):
            categorised = [period for each, value, period in column.stated if each == label_id and value]
            for labelled in outside(named, region.stopped(column, label_id) + categorised):
                yield _start(column, label_id, category, labelled, held, distance, why)


def _only(column: Column, manner: Manner) -> list[Period]:
    others = [each.period for each in column.channels if each.manner is not manner]
    return [
        part for each in column.channels if each.manner is manner for part in outside(each.period, others)
    ]


def _only_masked(column: Column, disguised: dict[int, list[Period]]) -> list[Period]:
    feeding = [each for each in column.channels if each.manner is not Manner.COUNTS]
    plain = [
        part
        for each in feeding
        if each.manner is not Manner.MASKS
        for part in outside(each.period, disguised.get(each.source_id, ()))
    ]
    return joined(part for each in feeding for part in outside(each.period, plain))


def _carried(region: Region, holding: Holding, channel: Channel) -> Iterator[Holding]:
    fed = common((holding.held_from, holding.held_to), channel.period)
    # What starts on a renamed column starts again under its new name.
    if not fed or (channel.manner is Manner.MOVES and holding.source_id is None):
        return
    column = region.columns[channel.target_id]
    kept = (fed[1], region.kept_until(column, fed[1]))
    gone, struck_out = region.gone(column), region.struck_out(column, channel)
    for label_id, named in _becomes(region, holding.label_id, channel.manner):
        believed = common((holding.labelled_from, holding.labelled_to), named)
        stops = struck_out + region.stopped(column, label_id) if label_id != DISGUISED else []
        flows = _FLOWS if label_id == holding.label_id else _MASKED
        stretches = [(held, _LIVE, flows) for held in outside(fed, gone)]
        if kept[0] < kept[1] and label_id != DISGUISED:
            stretches.append((kept, _LEFT_BEHIND, STAYS))
        for labelled, (held, step, reason) in product(
            outside(believed, stops) if believed else (), stretches
        ):
            yield Holding(
                column.dataset_id,
                column.id,
                label_id,
                holding.value,
                *labelled,
                *held,
                holding.distance + step,
                holding.origin_id,
                holding.column_id,
                reason,
            )


def _becomes(region: Region, label_id: int, manner: Manner) -> list[tuple[int, Period]]:
    same = [(label_id, ALWAYS)]
    if label_id == DISGUISED:
        return [] if manner is Manner.COUNTS else same
    label = region.labels.get(label_id)
    if label is None:
        return []
    if label.kind is LabelKind.TERM:
        return same if manner in (Manner.COPIES, Manner.MOVES) else []
    is_personal = is_personal_tag(label.name)
    if manner is Manner.COUNTS and (is_personal or label.name.lower() == MASKED_TAG):
        return []
    return region.own_tag(MASKED_TAG) if is_personal and manner is Manner.MASKS else same
