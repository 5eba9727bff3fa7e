"""Where personal data is, and the plan for erasing it."""

from datetime import datetime
from typing import Annotated, Any

import strawberry

from catalog.api.graphql.connections import Connection
from catalog.api.graphql.context import Info
from catalog.api.graphql.erasure import ErasurePlan, erasure_plan
from catalog.api.graphql.fields import AsOf, loaded, resolved
from catalog.api.graphql.filters import DatasetFilterArgument, dataset_filter
from catalog.api.graphql.personal_places import PersonalDataPlace, PossiblePlace, listed
from catalog.insight.personal_gaps import unseen_places
from catalog.model.errors import CatalogError
from catalog.model.times import PRESENT
from catalog.store.reads import personal_data as reads
from catalog.store.reads.snapshot import Snapshot


async def _without_columns(snapshot: Snapshot, scopes: list[reads.Scope]) -> list[int]:
    return [await reads.count_without_columns(snapshot, scope) for scope in scopes]


@strawberry.type(description="Where personal data is known to be, and where lineage cannot tell.")
class PersonalDataReport:
    places: Connection[PersonalDataPlace] = listed(
        reads.places, "Each column or whole dataset that is marked as personal, masked or not, by name."
    )
    possible_places: Connection[PossiblePlace] = listed(
        unseen_places,
        "The datasets that unmasked personal data may reach with no column edge to show it, by name.",
    )
    datasets_without_columns: int = loaded(
        _without_columns, "How many datasets have no known columns, so that none could be classified."
    )


async def _personal_data(
    info: Info,
    filter: DatasetFilterArgument = None,
    as_of: AsOf = None,
    since: Annotated[
        datetime | None,
        strawberry.argument(
            description="List each place that was marked at any time from this one on, and count only "
            "the reads from then on. Default: the places marked at `asOf`, with all reads until then."
        ),
    ] = None,
) -> Any:
    if since and as_of and since > as_of:
        raise CatalogError("since: cannot be later than asOf.")
    tags = await reads.personal_tags(info.context.snapshot)
    return reads.Scope(dataset_filter(filter), as_of or PRESENT, since, tags)


@strawberry.type
class PersonalDataQueries:
    personal_data: PersonalDataReport = resolved(
        _personal_data,
        "Where personal data is. The filter chooses what is listed, wherever its data came from.",
    )
    erasure_plan: ErasurePlan | None = resolved(
        erasure_plan, "Every place from which to delete a column's values, in order. It deletes nothing."
    )
