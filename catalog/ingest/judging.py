"""Follow-up work: keep the stored anomalies and health current."""

from collections.abc import Collection, Iterator, Sequence
from functools import partial

from catalog.insight.anomalies import HORIZON, find_anomalies
from catalog.insight.diagnosis import outlook
from catalog.model.times import PRESENT, now
from catalog.store import anomalies, health
from catalog.store.anomalies import Unjudged
from catalog.store.database import Connection
from catalog.store.reads.series import NULL_COUNT, NULL_RATIO
from catalog.store.reads.symptoms import symptoms_of

POINTS_AT_ONCE = 200_000


async def judge_series(connection: Connection, dataset_ids: Collection[int]) -> None:
    """Only new points are judged, unless an earlier one has come, changed or gone."""
    for datasets in _portions(await anomalies.unjudged(connection, dataset_ids)):
        after = {each.dataset_id: each.after for each in datasets}
        series = await anomalies.series_to_judge(connection, datasets, HORIZON)
        found = []
        for key, points in series.items():
            # Nulls rise and fall with the rows, so their ratio is judged instead wherever it is known.
            ratios = series.get(key._replace(name=NULL_RATIO), ()) if key.name == NULL_COUNT else ()
            covered = {point.at for point in ratios}
            if any(point.at not in covered for point in points):
                judged = find_anomalies(key.name, points, after[key.dataset_id])
                found += [(key, each) for each in judged if each.at not in covered]
        await anomalies.save_verdicts(connection, datasets, found)


def _portions(datasets: Sequence[Unjudged]) -> Iterator[list[Unjudged]]:
    portion, points = [], 0
    for dataset in datasets:
        portion.append(dataset)
        points += dataset.points
        if points >= POINTS_AT_ONCE:
            yield portion
            portion, points = [], 0
    if portion:
        yield portion


async def store_health(connection: Connection, dataset_ids: set[int]) -> None:
    ids = dataset_ids | await health.readers_of_reshaped(connection, dataset_ids)
    symptoms, time = await symptoms_of(partial(health.fetch_unbounded, connection), ids, PRESENT), now()
    spans: set[health.Span] = {(id_, *span) for id_, seen in symptoms.items() for span in outlook(seen, time)}
    await health.save_outlooks(connection, ids, spans)
