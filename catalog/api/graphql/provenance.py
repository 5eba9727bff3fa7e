"""What made a version of a dataset or a model."""

from enum import Enum
from typing import Annotated, Any

import strawberry

from catalog.api.graphql import lazy
from catalog.api.graphql.code import CodeVersion, Commit
from catalog.api.graphql.context import Info
from catalog.api.graphql.enums import described_value
from catalog.api.graphql.fields import AsOf, derived, loaded, plain, resolved
from catalog.api.graphql.records import bounded
from catalog.api.graphql.versions import DatasetVersion
from catalog.insight.provenance import details
from catalog.insight.provenance.answer import Caveat
from catalog.insight.provenance.walk import provenance
from catalog.model.times import PRESENT
from catalog.store.reads import refs

DEFAULT_DEPTH = 20
MAX_DEPTH = 1_000
DEFAULT_STEPS = 500
MAX_STEPS = 10_000


@strawberry.enum(description="How the catalog knows which version of an input, or of code, was used.")
class ProvenanceBasis(Enum):
    STATED = described_value("STATED", "The run itself says so, or the table's own log.")
    INFERRED = described_value("INFERRED", "It was the latest when the run started. Nothing confirms it.")
    VIEW = described_value("VIEW", "A view, which holds no data. Its step gives what was read through it.")
    UNKNOWN = described_value("UNKNOWN", "No version is known.")


@strawberry.enum(description="Why part of a provenance is missing or in doubt.")
class ProvenanceCaveatKind(Enum):
    NO_WRITE = described_value("NO_WRITE", Caveat.NO_WRITE.value)
    SOURCE_OF_RECORD = described_value("SOURCE_OF_RECORD", Caveat.SOURCE_OF_RECORD.value)
    DROPPED = described_value("DROPPED", Caveat.DROPPED.value)
    NO_SUCH_VERSION = described_value("NO_SUCH_VERSION", Caveat.NO_SUCH_VERSION.value)
    SEVERAL_WRITES = described_value("SEVERAL_WRITES", Caveat.SEVERAL_WRITES.value)
    SEVERAL_VERSIONS = described_value("SEVERAL_VERSIONS", Caveat.SEVERAL_VERSIONS.value)
    OVERLAPPING_WRITE = described_value("OVERLAPPING_WRITE", Caveat.OVERLAPPING_WRITE.value)
    FAILED_WRITE = described_value("FAILED_WRITE", Caveat.FAILED_WRITE.value)
    NO_START = described_value("NO_START", Caveat.NO_START.value)
    MAY_BE_STORED = described_value("MAY_BE_STORED", Caveat.MAY_BE_STORED.value)
    KEPT_ROWS = described_value("KEPT_ROWS", Caveat.KEPT_ROWS.value)
    NO_INPUTS = described_value("NO_INPUTS", Caveat.NO_INPUTS.value)
    MISSING_INPUTS = described_value("MISSING_INPUTS", Caveat.MISSING_INPUTS.value)
    PRUNED = described_value("PRUNED", Caveat.PRUNED.value)


@strawberry.type(description="Something that is missing or in doubt.")
class ProvenanceCaveat:
    kind: ProvenanceCaveatKind = plain("Which.")
    message: str = derived("value", "The same, as a sentence.")


@strawberry.type(description="A parameter of a run.")
class RunParameter:
    facet: str = plain("The run facet that gave it.")
    name: str = plain("Its name.")
    value: str | None = plain("Text, or else JSON. A secret is `***`. See `Viewer.withheld`.")
    inherited: bool = plain("Whether a run above it gave it, such as the DAG run of a task.")


@strawberry.type(description="The code that a run executed, or a view's definition.")
class ProvenanceCode:
    basis: ProvenanceBasis = derived("basis.value", "`STATED` or `INFERRED`.")
    commit: Commit | None = plain("Its commit or other revision.")
    text: str | None = plain("Its SQL or source, with secrets removed. See `Viewer.withheld`.")
    version: CodeVersion | None = plain("The stored version that it was taken from, unless an event held it.")


@strawberry.type(description="A dataset that was read, and which version of it.")
class ProvenanceRead:
    dataset: lazy.Dataset = plain("The dataset.")
    basis: ProvenanceBasis = derived("basis.value", "How `version` is known.")
    version: DatasetVersion | None = plain("The step with the same `key` says what made it.")
    caveats: list[ProvenanceCaveat] = plain("Why the version is unknown, or may be another.")


@strawberry.type(description="How one version was made.")
class ProvenanceStep:
    distance: int = derived("depth", "The fewest steps to it from the version asked about, which is at 0.")
    version: DatasetVersion = plain("The version, with its run.")
    code: ProvenanceCode | None = loaded(details.codes, "Null where none is known.")
    parameters: list[RunParameter] = loaded(
        details.parameters, "Those that its run, or a run above that, reported."
    )
    inputs: list[ProvenanceRead] = plain("What went into it, by URN.")
    caveats: list[ProvenanceCaveat] = plain("Why inputs may be missing.")


@strawberry.type(description="A version of a dataset, and every version that went into it.")
class Provenance:
    dataset: lazy.Dataset = plain("The dataset asked about.")
    version: DatasetVersion | None = plain("The version asked about. If it is null, `caveats` say why.")
    caveats: list[ProvenanceCaveat] = plain("About the choice of that version.")
    steps: list[ProvenanceStep] = plain("Each version once, nearest first.")
    truncated: bool = plain("Whether `depth` or `limit` left a version without its step.")
    exact: bool = plain("Whether every input's version is stated, with no caveat and nothing cut.")


async def _provenance(
    info: Info,
    ref: Annotated[str, strawberry.argument(description="A dataset or an ML model.")],
    version: Annotated[
        str | None, strawberry.argument(description="A version's `label`. Default: the latest version.")
    ] = None,
    run_id: Annotated[str | None, strawberry.argument(description="The run that wrote the version.")] = None,
    as_of: AsOf = None,
    depth: Annotated[
        int | None, strawberry.argument(description=f"Steps back, at most {MAX_DEPTH:,}.")
    ] = DEFAULT_DEPTH,
    limit: Annotated[
        int | None, strawberry.argument(description=f"Steps in all, at most {MAX_STEPS:,}.")
    ] = DEFAULT_STEPS,
) -> Any:
    snapshot = info.context.snapshot
    levels = bounded(depth, "depth", DEFAULT_DEPTH, MAX_DEPTH)
    most = bounded(limit, "limit", DEFAULT_STEPS, MAX_STEPS)
    dataset = await refs.find_dataset(snapshot, ref, as_of or PRESENT)
    return dataset and await provenance(
        snapshot, dataset, label=version, run_id=run_id, depth=levels, most=most
    )


@strawberry.type
class ProvenanceQueries:
    provenance: Provenance | None = resolved(
        _provenance, "The run, code, parameters and input versions that made a version, recursively."
    )
