"""The assignments that holdings amount to: at each time, one for a column's label and value."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from catalog.model.fold.flow.periods import Period, common, outside
from catalog.model.fold.flow.region import Region
from catalog.model.fold.flow.spread import DISGUISED
from catalog.model.fold.rows import Holding, InferredAssignment
from catalog.model.fold.spans import Span, united
from catalog.model.statements import Authority
from catalog.model.times import PRESENT

BY_NAME, BY_LINEAGE = "classification", "lineage"


def shown_during(holding: Holding) -> Period | None:
    return common((holding.labelled_from, holding.labelled_to), (holding.held_from, holding.held_to))


def nearest_first(holding: Holding) -> tuple[int, int, str]:
    return holding.distance, holding.source_id or 0, holding.reason


def assignments_of(region: Region, holdings: Iterable[Holding]) -> Iterator[InferredAssignment]:
    covered: dict[tuple[int, int, str], list[Period]] = defaultdict(list)
    spans = []
    for each in sorted(holdings, key=nearest_first):
        if each.label_id != DISGUISED and (period := shown_during(each)):
            known = covered[each.column_id, each.label_id, each.value]
            # A stated label has its row already.
            for start, end in outside(period, known) if each.reason else ():
                spans.append(Span((each[:4], each.source_id, each.reason), start, end))
            known.append(period)
    for ((dataset_id, column_id, label_id, value), source_id, reason), start, until in united(spans):
        yield InferredAssignment(
            dataset_id,
            column_id,
            "column",
            label_id,
            region.labels[label_id].kind,
            value or None,
            Authority.INFERRED,
            BY_NAME if source_id is None else BY_LINEAGE,
            start,
            None if until == PRESENT else until,
            region.datasets[dataset_id].sort_key,
            source_id,
            reason,
        )
