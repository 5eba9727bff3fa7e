"""An admin's purge, or its rehearsal, with all the follow-up work that decides what it removes."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, nullcontext
from dataclasses import dataclass, field

from catalog.ingest.alerting import hushed_purge
from catalog.ingest.edits.editor import Editor
from catalog.ingest.leftovers import Suspects, refold_and_tidy
from catalog.ingest.pending import Write
from catalog.ingest.purge.datasets import remove_names, remove_prefix_aliases
from catalog.ingest.purge.origins import remove_origin
from catalog.ingest.purge.removal import Removal
from catalog.ingest.tagging import tag_all
from catalog.ingest.tracing import Tracer
from catalog.model.errors import CatalogError
from catalog.model.names import DatasetName, external_id, normalise, parse_dataset_urn
from catalog.model.namespaces import namespace_key, normalise_namespace
from catalog.model.personal import OWN_TAGS
from catalog.model.statements import CURATOR
from catalog.store.purge import said
from catalog.store.purge.census import Removed, census, rehearsal
from catalog.store.writes import names, pruned_runs


@dataclass
class Purged:
    dry_run: bool
    removed: Removed = field(default_factory=Removed)
    # How many inputs found something to remove.
    changed: int = 0
    warnings: list[str] = field(default_factory=list)


class Purge:
    """Each method takes one input. What names nothing is a repeat or a slip, and gives a warning."""

    def __init__(self, editor: Editor, outcome: Purged) -> None:
        self._editor, self._outcome = editor, outcome
        self._connection = editor.write.connection
        self._removal = Removal(Write(self._connection, arrived_at=editor.write.arrived_at))
        self._name_ids: set[int] = set()

    async def dataset(self, urn: str) -> None:
        written = parse_dataset_urn(urn.strip())
        if written is None:
            # Once the dataset is gone a shorter ref could match another, and a retry would purge that.
            raise CatalogError(f"{urn!r} is not a dataset's URN. A purge takes no other kind of ref.")
        name = normalise(written)
        dataset_ids = await names.dataset_ids_of(self._connection, [name.id])
        known = await names.names_of_datasets(self._connection, dataset_ids)
        self._note(bool(known.keys() - self._name_ids), "dataset", name.urn, name)
        self._name_ids |= known.keys()

    async def namespace(self, written: str) -> None:
        namespace = normalise_namespace(written)
        spaces = [namespace, external_id(namespace, "").namespace]
        found = {name.id for name in await names.names_in_namespaces(self._connection, spaces)}
        self._note(bool(found - self._name_ids), "namespace", namespace)
        self._name_ids |= found
        if found:
            key = namespace_key(namespace)
            await remove_prefix_aliases(self._removal, lambda name: namespace_key(name.namespace) == key)

    async def origin(self, origin: str) -> None:
        if origin == CURATOR.origin:
            raise CatalogError(f"The origin {origin!r} holds people's edits, and cannot be purged.")
        self._note(await remove_origin(self._removal, self._editor.cleaner, origin), "origin", origin)

    async def finish(self) -> None:
        if self._name_ids:
            await remove_names(self._removal, self._name_ids)
        await self._removal.finish()

    def _note(self, found: bool, what: str, value: str, entity: DatasetName | None = None) -> None:
        if not found:
            self._outcome.warnings.append(f"There is no {what} {value!r}, so nothing of it was removed.")
            return
        self._outcome.changed += 1
        if not self._outcome.dry_run:
            self._editor.log(entity, what, value, None)


@asynccontextmanager
async def purging(editor: Editor, tracer: Tracer, outcome: Purged) -> AsyncIterator[Purge]:
    connection = editor.write.connection
    # Waiting SQL must be on record to be excluded, and its effects are not this purge's.
    await tracer.trace_all(connection)
    async with (
        rehearsal(connection) if outcome.dry_run else nullcontext(),
        census(connection) as removed,
        hushed_purge(connection),
    ):
        outcome.removed = removed
        purge = Purge(editor, outcome)
        yield purge
        await purge.finish()
        await tracer.trace_all(connection)
        await tag_all(connection, editor.cleaner.classifier)
        # Only now does it show whether a tag that the catalog itself gave has lost its last column.
        await refold_and_tidy(Write(connection), Suspects(labels={tag.id for tag in OWN_TAGS}))
        await said.sweep(connection)
        await pruned_runs.sweep(connection)
