"""One table, one node: likely twins, and joining and parting them."""

from collections.abc import Sequence
from datetime import datetime
from enum import Enum
from typing import Annotated, Any

import strawberry

from catalog.api.graphql.connections import DEFAULT_PAGE_SIZE, After, Connection, First, top_level
from catalog.api.graphql.context import Info
from catalog.api.graphql.fields import given_or, linked, plain, resolved
from catalog.api.graphql.lazy import Dataset
from catalog.api.graphql.mutations.base import ChangePayload, reason, run_edits
from catalog.ingest.edits.editor import Editor
from catalog.ingest.edits.merges import DatasetMerges
from catalog.ingest.edits.prefixes import PrefixMerges
from catalog.store.reads.datasets import load_datasets
from catalog.store.reads.merges import Merges
from catalog.store.reads.twins import MOST_FITS, Suggestions


@strawberry.enum(description="Why two datasets are likely to be one. The strongest comes first.")
class MergeReason(Enum):
    DATA_SOURCE = strawberry.enum_value(
        "DATA_SOURCE", description="The `dataSource` facet of one gives the address of the other."
    )
    HOST_ALIAS = strawberry.enum_value("HOST_ALIAS", description="One platform and name, on two hosts.")
    MISSING_NAMESPACE = strawberry.enum_value(
        "MISSING_NAMESPACE", description="One has no host, and its name is the other's or ends it."
    )
    MISSING_QUALIFIER = strawberry.enum_value(
        "MISSING_QUALIFIER", description="In one namespace, one name lacks the other's database or schema."
    )


@strawberry.type(description="Two prefixes, as `mergePrefixes` and an inventory's `aliases` take them.")
class PrefixPair:
    prefix: str = plain("Such as `default:stg.*`.")
    same_as: str = plain("Such as `postgres://db:5432:shop.stg.*`.")


@strawberry.type(description="Two datasets that are likely to be one table.")
class SuggestedMerge:
    dataset: Dataset = linked("dataset_id", load_datasets, "The one whose name says less.")
    same_as: Dataset = linked("same_as_id", load_datasets, "Its likely twin.")
    reason: MergeReason = plain("The kind of evidence.")
    explanation: str = plain("The evidence in words.")
    shared_columns: int | None = plain("How many column names they share. Null unless both have columns.")
    rivals: int = plain("How many other datasets the name fits as well.")
    prefixes: PrefixPair | None = plain("The prefix alias that would join all such twins, if one is safe.")


@strawberry.type(description="A merge that a person made. `name` and `sameAs` are what undoing it takes.")
class Merge:
    name: str = plain("A URN, or a prefix.")
    same_as: str = plain("The other URN or prefix.")
    is_prefix: bool = plain("Whether `unmergePrefixes` undoes it, and not `unmergeDatasets`.")
    at: datetime = plain("When it was made.")
    actor: str = plain("Who made it.")
    reason: str | None = plain("The reason that the actor gave.")


@strawberry.input(description="Two names of one dataset.")
class MergeInput:
    ref: str = plain("The ref of one. A URN is the surest way to name it again when undoing.")
    same_as: str = plain("The ref of the other.")
    reason: str | None = reason()


@strawberry.input(description="Each name under `prefix` is the dataset of the same name under `sameAs`.")
class PrefixMergeInput:
    prefix: str = plain("Such as `default:stg.*`.")
    same_as: str = plain("Such as `postgres://db:5432:shop.stg.*`.")
    reason: str | None = reason()


Pairs = Annotated[list[MergeInput], strawberry.argument(description="Up to 1,000.")]
PrefixPairs = Annotated[list[PrefixMergeInput], strawberry.argument(description="Up to 1,000.")]


def _suggested_merges(first: First = DEFAULT_PAGE_SIZE, after: After = None) -> Any:
    return top_level(Suggestions(), first, after)


def _merges(first: First = DEFAULT_PAGE_SIZE, after: After = None) -> Any:
    return top_level(Merges(), first, after)


async def _apply(
    info: Info,
    inputs: Sequence[MergeInput | PrefixMergeInput],
    kind: type[DatasetMerges | PrefixMerges],
    undo: bool,
) -> Any:
    async def make_edits(editor: Editor) -> None:
        merges = await kind.open(editor)
        apply = merges.unmerge if undo else merges.merge
        for number, given in enumerate(inputs):
            async with editor.input(number, given_or(given.reason, None)):
                await apply(given.ref if isinstance(given, MergeInput) else given.prefix, given.same_as)
        await merges.finish()
        # SQL that names them now sees other columns.
        await info.context.pipeline.new_tracer().trace_all(editor.write.connection)

    return await run_edits(info, make_edits)


async def _merge_datasets(info: Info, input: Pairs) -> Any:
    return await _apply(info, input, DatasetMerges, undo=False)


async def _unmerge_datasets(info: Info, input: Pairs) -> Any:
    return await _apply(info, input, DatasetMerges, undo=True)


async def _merge_prefixes(info: Info, input: PrefixPairs) -> Any:
    return await _apply(info, input, PrefixMerges, undo=False)


async def _unmerge_prefixes(info: Info, input: PrefixPairs) -> Any:
    return await _apply(info, input, PrefixMerges, undo=True)


@strawberry.type
class MergeQueries:
    suggested_merges: Connection[SuggestedMerge] = resolved(
        _suggested_merges,
        "Likely twins, strongest reason first. Two with an edge between them or with columns that disagree "
        f"are left out, and so is a name that fits more than {MOST_FITS} datasets.",
    )
    merges: Connection[Merge] = resolved(_merges, "The merges that people made and that stand, newest first.")


@strawberry.type
class MergeMutations:
    merge_datasets: ChangePayload = resolved(_merge_datasets, "Make two datasets one, at every time.")
    unmerge_datasets: ChangePayload = resolved(
        _unmerge_datasets, "Undo `mergeDatasets`, given the same two names. An error if more joins them."
    )
    merge_prefixes: ChangePayload = resolved(
        _merge_prefixes, "Join every name under one prefix to its twin under another, now and later."
    )
    unmerge_prefixes: ChangePayload = resolved(_unmerge_prefixes, "Undo `mergePrefixes`.")
