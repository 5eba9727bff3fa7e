"""The `get_impact` tool."""

from typing import Annotated, Literal

from pydantic import Field

from catalog.cli.assistant.answers import Answer, Caveats, Data, Gap, Owner, Part, Steps, Text
from catalog.cli.assistant.calls import AsOf, Call, Limit, Ref, catalog_of, time_of
from catalog.cli.impact import IMPACT
from catalog.cli.impact_report import gap_row, simplified, stops_of
from catalog.cli.lineage import unknown_ref


class Affected(Part):
    urn: str
    kind: str
    effect: str = Field(
        description="BREAKS: fails until edited. TYPE: takes the new type. VALUES: its values come from it. "
        "ROWS: is joined, filtered or grouped by it. STALE: gets no new data. POSSIBLE: lineage does not say."
    )
    distance: int
    owners: list[str]
    path: Steps = Field(description="The names on the way from the changed thing.")


class Count(Part):
    entity_kind: str
    kind: str | None
    certain: int
    possible: int


class OwnerToTell(Part):
    owner: Owner | None = Field(description="Null for what nobody owns.")
    breaking: int
    certain: int = Field(description="Datasets and jobs certainly affected, those that break included.")
    possible: int


class Mention(Part):
    origin: str
    file: str | None
    line: int | None
    job: str | None
    parsed: bool


class Reader(Part):
    user: str | None
    count: int
    last_read_at: str


class Impact(Answer):
    urn: str
    change: str
    summary: Text
    breaking: int = Field(description="How many datasets and jobs break.")
    counts: list[Count] = Field(description="Of everything affected, listed or not.")
    datasets: list[Affected]
    jobs: list[Affected]
    columns: list[Affected]
    owners: list[OwnerToTell] = Field(description="Whom to tell, the hardest hit first.")
    gaps: list[Gap] = Field(description="Where column lineage is missing, so that effects are only possible.")
    mentions: list[Mention] = Field(description="SQL that names it, and must be checked by hand.")
    readers: list[Reader] | None = Field(description="Who queried it in 30 days. Null means unknown.")


def get_impact(
    call: Call,
    ref: Ref,
    change: Annotated[
        Literal["DROP", "RENAME", "RETYPE"], Field(description="What would be done to it.")
    ] = "DROP",
    as_of: AsOf = None,
    limit: Limit = 20,
) -> Impact:
    """Find what would break if a column or dataset were dropped, renamed or retyped, and whom to tell.

    Nothing is changed. Lists the affected datasets, dashboards, jobs and columns, each with how it is hit and
    by what path. Use it before proposing a change to a schema or to SQL.
    """
    then, caveats = time_of(as_of, "as_of"), Caveats(limit)
    with catalog_of(call) as catalog:
        variables = {"ref": ref, "change": change, "asOf": then, "first": limit, "columns": True}
        found = catalog.query(IMPACT, variables)["impact"]
        if found is None:
            raise unknown_ref(catalog, ref, then)
    impact = simplified(found)
    for name, more in impact["omitted"].items():
        caveats.some(impact[name], name, len(impact[name]) + more)
    if impact["gaps"]:
        caveats.note("Column lineage is missing in places: see `gaps`.")
    if impact["readers"] is None:
        caveats.note("Who queries it is unknown: no query log covers its namespace.")
    return Impact.model_validate(
        impact
        | {name: list(map(_affected, impact[name])) for name in ("datasets", "jobs", "columns")}
        | {
            "gaps": [gap | {"message": gap_row(gap)[1]} for gap in impact["gaps"]],
            "mentions": [each | {"job": each["job"] and each["job"]["urn"]} for each in impact["mentions"]],
        }
        | caveats.fields()
    )


def _affected(item: Data) -> Data:
    return item | {"path": stops_of(item)}
