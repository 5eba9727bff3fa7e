"""The items of the hygiene lists."""

from datetime import datetime
from enum import Enum

import strawberry

from catalog.api.graphql import lazy
from catalog.api.graphql.fields import derived, linked, plain
from catalog.store.reads.labels import load_labels


@strawberry.type(description="How much is known about what feeds a group of datasets.")
class LineageCoverage:
    namespace: str | None = plain("Their namespace, in `coverageByNamespace`.")
    owner: lazy.Owner | None = linked(
        "owner_id", load_labels, "Their owner, in `coverageByOwner`. Null there for those with none."
    )
    datasets: int = plain("How many there are.")
    source: int = plain("How many have the lineage status SOURCE.")
    traced: int = plain("How many are TRACED.")
    partial: int = plain("How many are PARTIAL.")
    table_level: int = plain("How many are TABLE_LEVEL.")
    unknown: int = plain("How many are UNKNOWN.")
    columns: int = plain("Their known columns, without those of sources of record.")
    traced_columns: int = plain("How many of those have a known origin.")
    column_share: float | None = plain("`tracedColumns` divided by `columns`. Null if there are none.")


@strawberry.type(description="A namespace whose query log reaches into the window.")
class LoggedNamespace:
    namespace: str = plain("Its name.")
    first_read_at: datetime = derived(
        "first_read", "The first logged read in the window. Earlier readers cannot be seen."
    )
    last_read_at: datetime = derived("last_read", "The last one. Later readers cannot be seen.")


@strawberry.enum(description="How datasets repeat one another.")
class RedundancyKind(Enum):
    SAME_LOGIC = strawberry.enum_value(
        "SAME_LOGIC", description="Built from the same columns by the same expressions, joins and filters."
    )
    COPY = strawberry.enum_value(
        "COPY", description="A stored copy of a stored dataset in the same namespace, which changes nothing."
    )


@strawberry.type(description="Datasets of which one would do.")
class Redundancy:
    kind: RedundancyKind = plain("How they repeat one another.")
    datasets: list[lazy.Dataset] = plain(
        "By name; for a copy, the original and then the copy. Their `upstreamEdges` hold the logic."
    )
    matching_columns: list[list[str]] = plain(
        "Columns that are made alike, with one name for each dataset. Those from no column are left out."
    )
    confirmed: bool = plain(
        "Whether their SQL was compared too. If not, a DISTINCT, LIMIT, constant or kind of join may differ."
    )
