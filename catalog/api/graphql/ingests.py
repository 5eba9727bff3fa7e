"""The log of ingests."""

from datetime import datetime
from enum import Enum
from typing import Any

import strawberry

from catalog.api.graphql.connections import DEFAULT_PAGE_SIZE, After, Connection, First, top_level
from catalog.api.graphql.fields import derived, loaded, plain, resolved
from catalog.model.ingests import MAX_INPUTS, MAX_PROBLEMS, MAX_TEXT
from catalog.store.reads import harvests, ingests
from catalog.store.writes.ingests import KEPT_INGESTS


@strawberry.enum(description="How an ingest ended.")
class IngestOutcome(Enum):
    SUCCEEDED = strawberry.enum_value("SUCCEEDED", description="Nothing was refused, and it gave no warning.")
    SUCCEEDED_WITH_WARNINGS = strawberry.enum_value(
        "SUCCEEDED_WITH_WARNINGS", description="Nothing was refused, but not all was understood or applied."
    )
    PARTLY_REFUSED = strawberry.enum_value(
        "PARTLY_REFUSED", description="Some files, records or databases were refused. The rest was stored."
    )
    FAILED = strawberry.enum_value(
        "FAILED", description="All that it read was refused, or it stopped early and `error` says why."
    )


@strawberry.enum(description="What became of the input that a problem is about.")
class IngestProblemKind(Enum):
    REFUSED = strawberry.enum_value("REFUSED", description="It was not stored.")
    WARNING = strawberry.enum_value(
        "WARNING", description="It was stored, but not all understood or applied."
    )


@strawberry.type(description="A refusal or warning that an ingest reported.")
class IngestProblem:
    kind: IngestProblemKind = plain("Whether the input was stored.")
    place: str = plain("The file and line, database or job.")
    message: str | None = plain(
        f"What is wrong, cut to {MAX_TEXT:,} characters. Null where `viewer` says it is withheld."
    )


@strawberry.type(description="How many things of each kind an ingest added, or ended.")
class IngestCounts:
    datasets: int = plain("Datasets.")
    columns: int = plain("Columns.")
    edges: int = plain("Edges between datasets.")
    column_edges: int = plain("Edges from columns.")
    runs: int = plain("Runs of jobs.")
    checks: int = plain("Results of checks.")
    events: int = plain("Raw events.")


@strawberry.type(description="One run of `catalog ingest`. Events that are sent over HTTP make none.")
class Ingest:
    harvest_name: str | None = derived("name", "Set where it was a try of a named harvest.")
    actor: str = plain("Who ran it, as the audit log would name them.")
    started_at: datetime = plain("When it began.")
    ended_at: datetime = plain("When it ended.")
    inputs: list[str] = plain(f"Its databases, without logins, and paths as given. At most {MAX_INPUTS}.")
    input_count: int = plain("How many inputs it had in all.")
    outcome: IngestOutcome = plain("How it ended.")
    error: str | None = plain("Why it stopped early. Its counts then leave out what was still being written.")
    changed: bool = plain("False where all that it stored was already known.")
    added: IngestCounts = plain("What is there now and was not before.")
    ended: IngestCounts = plain("What was there before and no longer is.")
    refused_count: int = plain("How many files, records and databases were refused in all.")
    warning_count: int = plain("How many warnings it gave in all.")
    problems: list[IngestProblem] = loaded(
        ingests.problems, f"Its refusals, then its warnings. Only the first {MAX_PROBLEMS} are kept."
    )


@strawberry.type(description="A named entry of a list of harvests, from its first try on.")
class Harvest:
    name: str = plain("As its file gives it.")
    schedule: str | None = plain("An interval, or a cron expression and its time zone, as of its last try.")
    outcome: IngestOutcome = plain("How its last try ended.")
    last_tried_at: datetime = derived("tried_at", "When its last try began.")
    last_succeeded_at: datetime | None = derived(
        "succeeded_at", "When it last ran to its end with nothing refused. Null if it never has."
    )
    age_seconds: float | None = plain("The time since `lastSucceededAt`.")
    next_due_at: datetime | None = derived("due_at", "When its next try is due. Null without a schedule.")
    overdue: bool = derived(
        "is_overdue",
        "Whether a try was due since its last success, and none has succeeded in time: within an hour or by "
        "the next due time, whichever is sooner, plus as long as a try takes.",
    )
    last_ingest: Ingest | None = loaded(
        harvests.last_ingests, "Its latest entry in the log, with counts and problems. A purge can remove it."
    )


def _harvests(first: First = DEFAULT_PAGE_SIZE, after: After = None) -> Any:
    return top_level(harvests.all_harvests(), first, after)


def _ingests(first: First = DEFAULT_PAGE_SIZE, after: After = None) -> Any:
    return top_level(ingests.all_ingests(), first, after)


@strawberry.type
class IngestQueries:
    harvests: Connection[Harvest] = resolved(_harvests, "The named harvests that have been tried, by name.")
    ingests: Connection[Ingest] = resolved(
        _ingests,
        f"The last {KEPT_INGESTS:,} ingests and the latest of each set of inputs, the last to end first.",
    )
