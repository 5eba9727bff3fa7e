"""How the catalog changed between two times."""

from datetime import datetime
from enum import Enum
from typing import Annotated, Any

import strawberry

from catalog.api.graphql.context import Info
from catalog.api.graphql.enums import DatasetKind, described_value
from catalog.api.graphql.fields import derived, plain, resolved
from catalog.insight.diff.history import MAX_BENEATH, MAX_CHANGED, MAX_LISTED, diff_between
from catalog.model.errors import CatalogError
from catalog.model.times import PRESENT


@strawberry.enum(description="What became of a dataset, a column or an edge.")
class DiffKind(Enum):
    ADDED = described_value("ADDED", "It came.")
    REMOVED = described_value("REMOVED", "It went.")
    RENAMED = described_value("RENAMED", "One went and one came, and they look like the same.")
    RETYPED = described_value("RETYPED", "The column has another type.")


@strawberry.enum(description="How a change hits a dataset.")
class DiffEffect(Enum):
    BREAKS = described_value("BREAKS", "It still reads what is gone.")
    STALE = described_value("STALE", "It lies beneath something that breaks.")
    POSSIBLE = described_value("POSSIBLE", "It reads a retyped column, or its lineage does not say.")


@strawberry.enum(description="What happened to the first stop of a path.")
class DiffCause(Enum):
    REMOVED = described_value("REMOVED", "It went.")
    RENAMED = described_value("RENAMED", "It has another name.")
    RETYPED = described_value("RETYPED", "It has another type, which is not just a wider one.")
    MISSING = described_value("MISSING", "It began to be read, but is not in its dataset's schema.")


@strawberry.type(description="A dataset or one of its columns, by name, as it may exist at only one time.")
class DiffSubject:
    urn: str = plain("The dataset's URN.")
    name: str = plain("The dataset's name.")
    column: str | None = plain("The column's name. Null for the dataset itself.")


@strawberry.type(description="A dataset or column that came, went, or got another name or type.")
class DiffChange:
    kind: DiffKind = plain("What became of it.")
    subject: DiffSubject = plain("What changed. A renamed one is given by its old name.")
    owners: list[str] = plain("The names of the dataset's owners.")
    new_name: str | None = plain("A renamed one's new name.")
    old_type: str | None = plain("The column's type before.")
    new_type: str | None = plain("The column's type after.")


@strawberry.type(description="A column or a dataset's rows are worked out differently.")
class DiffLogicChange:
    subject: DiffSubject = plain("The column, or the dataset if it is about the rows.")
    aspect: str = plain("Which part, in words: value, filter, join, grouping and so on.")
    before: str | None = plain("That part before, as SQL without its formatting. Null if it is new.")
    after: str | None = plain("That part after. Null if it went.")


@strawberry.type(description="An edge that came or went.")
class DiffEdge:
    kind: DiffKind = plain("ADDED or REMOVED.")
    source: DiffSubject = plain("Where it starts.")
    target: DiffSubject = plain("Where it ends. A column edge that shapes all the rows has no column here.")


@strawberry.type(description="Personal data that reaches a column in the clear, and did not before.")
class DiffPersonalFlow:
    source: DiffSubject = plain("The column that it comes from.")
    target: DiffSubject = plain("Where it goes. With no column, that is not traced and may not take it.")
    categories: list[str] = plain("The kinds of personal data.")
    unmasked: bool = plain("Whether the target held it in masked form before.")
    owners: list[str] = plain("The names of the target's owners.")


@strawberry.type(description="A dataset that a change hits.")
class DiffAffected:
    effect: DiffEffect = plain("How it is hit.")
    subject: DiffSubject = plain("The dataset.")
    kind: DatasetKind = plain("What it is.")
    owners: list[str] = plain("The names of its owners.")
    cause: DiffCause = plain("What happened to the first stop of the path.")
    path: list[DiffSubject] = plain("One way from the change to it, with both ends.")


@strawberry.type(description="Something that could not be traced or was left out, and may hide a change.")
class DiffUnknown:
    subject: DiffSubject | None = plain("Where. Null if it is about the whole comparison.")
    reason: str = plain("What is not known.")
    details: list[str] = plain("The problems that tracing reported.")


@strawberry.type(description="What differs between two times. What was undone in between is not shown.")
class Diff:
    breaking: bool = derived("is_breaking", "Whether anything `BREAKS`.")
    truncated: bool = plain(
        f"Whether a limit left something out: {MAX_CHANGED:,} changed datasets, {MAX_BENEATH:,} beneath "
        f"them, {MAX_LISTED:,} items in a list, or the amount of SQL. The first `unknowns` say which."
    )
    datasets: list[DiffChange] = plain("Datasets that came, were dropped or were likely renamed.")
    columns: list[DiffChange] = plain("Changes to the columns of datasets that exist at both times.")
    logic: list[DiffLogicChange] = plain("Changes to what SQL means. Reformatting is none.")
    edges: list[DiffEdge] = plain("Edges between datasets.")
    column_edges: list[DiffEdge] = plain("Edges from columns.")
    personal_flows: list[DiffPersonalFlow] = plain("New flows of personal data.")
    affected: list[DiffAffected] = plain("What breaks, once for each cause, and then the rest, once each.")
    unknowns: list[DiffUnknown] = plain("What to check by hand.")


async def _diff(
    info: Info,
    since: Annotated[datetime, strawberry.argument(name="from", description="The earlier time.")],
    to: Annotated[datetime | None, strawberry.argument(description="The later time. Default: now.")] = None,
) -> Any:
    if to and since > to:
        raise CatalogError("from: cannot be later than to.")
    return await diff_between(info.context.snapshot, since, to or PRESENT)


@strawberry.type
class DiffQueries:
    diff: Diff = resolved(_diff, "How columns, logic and lineage changed between two times, and what broke.")
