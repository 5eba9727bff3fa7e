"""The tree of platforms, namespaces, databases, schemas and folders."""

from enum import Enum
from typing import Annotated, Any

import strawberry

from catalog.api.graphql.connections import DEFAULT_PAGE_SIZE, After, Connection, First, page_requests, paged
from catalog.api.graphql.context import Info
from catalog.api.graphql.datasets import Dataset
from catalog.api.graphql.fields import AsOf, Parents, batched, loaded, plain, resolved
from catalog.api.graphql.filters import DatasetFilterArgument, dataset_filter
from catalog.model.times import PRESENT
from catalog.store.reads import folders as reads


@strawberry.enum(description="What a level of the browse tree stands for.")
class FolderKind(Enum):
    ROOT = strawberry.enum_value("ROOT", description="The whole catalog.")
    PLATFORM = strawberry.enum_value("PLATFORM", description="A kind of system, such as `postgres`.")
    NAMESPACE = strawberry.enum_value("NAMESPACE", description="One server, account or bucket.")
    DATABASE = strawberry.enum_value("DATABASE", description="A database, catalog or project.")
    SCHEMA = strawberry.enum_value("SCHEMA", description="A schema.")
    FOLDER = strawberry.enum_value("FOLDER", description="A part of a path, or of any other name.")


def _datasets(folders: Parents, first: First = DEFAULT_PAGE_SIZE, after: After = None) -> Any:
    return page_requests(reads.datasets_in(folders[0]), folders, first, after)


@strawberry.type(description="One level of the browse tree. The filter of `browse` applies all the way down.")
class Folder:
    name: str = plain("What to show. Empty for the root.")
    kind: FolderKind = plain("What it stands for.")
    path: list[str] = plain("Pass this to `browse` to open it. No other folder has the same.")
    dataset_count: int = loaded(reads.dataset_counts, "How many datasets are in it or anywhere beneath it.")
    folders: Connection["Folder"] = paged(
        lambda _: reads.Subfolders(), "The folders in it that have a dataset beneath them, by name."
    )
    datasets: Connection[Dataset] = batched(_datasets, "The datasets directly in it, by name.")


async def _browse(
    info: Info,
    path: Annotated[
        list[str] | None, strawberry.argument(description="The `path` of a folder. Default: the root.")
    ] = None,
    filter: DatasetFilterArgument = None,
    as_of: AsOf = None,
) -> Any:
    wanted = dataset_filter(filter)
    return await reads.find_folder(info.context.snapshot, path or [], wanted, as_of or PRESENT)


@strawberry.type
class BrowseQueries:
    browse: Folder | None = resolved(
        _browse,
        "One level of the tree, or null if there is none. Dropped datasets are hidden unless asked for.",
    )
