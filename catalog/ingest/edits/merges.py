"""Datasets that a person joins, and parts again."""

from collections.abc import Iterable, Sequence
from typing import Self, cast

from catalog.ingest.edits.editor import Editor
from catalog.ingest.pending import Write
from catalog.ingest.refold import refold
from catalog.ingest.sighting import Sightings, scope_id_of
from catalog.model.errors import CatalogError
from catalog.model.fold import rows
from catalog.model.fold.identity import CURATED_PREFIXES, fold_aliases, twins
from catalog.model.fold.replay import by_speaker
from catalog.model.names import DatasetName, normalise, parse_dataset_urn, preference, unquote
from catalog.model.statements import CURATOR, Aliases, Said, Speaker
from catalog.model.twins import written_prefix
from catalog.store.database import Connection
from catalog.store.reads.merges import SAME_AS
from catalog.store.writes import joins, names
from catalog.store.writes.sightings import load_sightings

# How many joins an error spells out.
_LISTED = 5


async def say_only(editor: Editor, all_said: Iterable[Said], *, unsaid: Iterable[Said] = ()) -> Write:
    """Each takes the place of all else in its scope. Identity has no history, so an undo leaves no trace."""
    write = Write(editor.write.connection, arrived_at=editor.write.arrived_at)
    sightings = Sightings(write)
    for said in all_said:
        sightings.supersede([scope_id_of(said)])
        sightings.add(said, write.arrived_at, cause_id=scope_id_of(said))
    sightings.supersede(map(scope_id_of, unsaid))
    await sightings.save()
    return write


class DatasetMerges:
    """Refs are resolved as things stood before the transaction. Call `finish` after the last input."""

    def __init__(self, editor: Editor) -> None:
        self._editor = editor
        self._connection = editor.write.connection
        self._curated: dict[DatasetName, dict[int, DatasetName]] = {}
        self._changed: set[DatasetName] = set()
        self._parted: list[tuple[DatasetName, DatasetName]] = []

    @classmethod
    async def open(cls, editor: Editor) -> Self:
        return cls(editor)

    async def merge(self, ref: str, other_ref: str) -> None:
        (dataset_id, (name, *_)), (other_id, (other, *_)) = await self._find(ref), await self._find(other_ref)
        aliases = await self._aliases(name)
        if dataset_id != other_id and other.id not in aliases and name.id not in await self._aliases(other):
            aliases[other.id] = other
            self._changed.add(name)
            self._editor.log(name, SAME_AS, None, other.urn)
            self._editor.log(other, SAME_AS, None, name.urn)

    async def unmerge(self, ref: str, other_ref: str) -> None:
        (dataset_id, firsts), (other_id, seconds) = await self._find(ref), await self._find(other_ref)
        if dataset_id != other_id:
            return
        pairs = [(first, second) for first in firsts for second in seconds if first != second]
        if not pairs:
            raise CatalogError(f"Both are {firsts[0].urn}. Give the two names that `merges` lists.")
        for pair in pairs:
            for name, other in (pair, pair[::-1]):
                if (await self._aliases(name)).pop(other.id, None):
                    self._changed.add(name)
                    self._editor.log(name, SAME_AS, other.urn, None)
                    self._editor.log(other, SAME_AS, name.urn, None)
                    self._parted.append(pair)
                    return
        self._parted.append(pairs[0])

    async def finish(self) -> None:
        said = {
            name: Said(name, CURATOR, Aliases(tuple(sorted(self._curated[name].values()))), replaces=True)
            for name in self._changed
        }
        write = await say_only(
            self._editor,
            [each for name, each in said.items() if self._curated[name]],
            unsaid=[each for name, each in said.items() if not self._curated[name]],
        )
        await refold(write)
        stored = await names.load_names(self._connection, [name.id for pair in self._parted for name in pair])
        for name, other in self._parted:
            if (dataset_id := stored[name.id].dataset_id) == stored[other.id].dataset_id:
                raise CatalogError(
                    f"{name.urn} and {other.urn} would stay one dataset, since "
                    f"{await self._why_joined(dataset_id)}. Nothing was changed."
                )

    async def _find(self, ref: str) -> tuple[int, list[DatasetName]]:
        """Its dataset, and those of its names that the ref fits best."""
        dataset = await self._editor.find_dataset(ref)
        known = await names.names_of_datasets(self._connection, [dataset.id])
        given = await joins.only_given_by_prefix(self._connection, known) if len(known) > 1 else ()
        ranks = {each.name: _fit(ref.strip(), each.name) for each in known.values()}
        best = [name for name, rank in ranks.items() if rank == min(ranks.values())]
        best.sort(key=lambda name: (name.id in given, preference(name)))
        self._editor.edited.entities.append(best[0])
        return dataset.id, best

    async def _aliases(self, name: DatasetName) -> dict[int, DatasetName]:
        if name not in self._curated:
            heard = await load_sightings(self._connection, [name.id], ["aliases"])
            self._curated[name] = {
                other.id: other
                for seen in heard.by_subject[name.id]
                if seen.speaker == CURATOR
                for other in cast(Aliases, seen.statement).names
            }
        return self._curated[name]

    async def _why_joined(self, dataset_id: int) -> str:
        known = await names.names_of_datasets(self._connection, [dataset_id])
        heard = await load_sightings(self._connection, known, ["aliases"])
        reasons = [
            f"{_who(scope[0].speaker)} joins {each.name.urn} and {known[link.other_id].name.urn}"
            for name_id, each in known.items()
            for scope in by_speaker(heard.by_subject[name_id])
            for link in fold_aliases(name_id, scope)[0]
        ]
        for rule in await names.prefix_rules(self._connection):
            if any(twins(each.name, [rule]) for each in known.values()):
                who = await declarer_of(self._connection, rule)
                reasons.append(f"{who} joins {written_prefix(*rule[1:3])} and {written_prefix(*rule[3:])}")
        return _listed(sorted(reasons))


async def declarer_of(connection: Connection, rule: rows.PrefixRule) -> str:
    document = await joins.load_document(connection, rule.document_id)
    return "mergePrefixes" if document == CURATED_PREFIXES else _where(document.origin, document.path)


def _where(origin: str, path: str) -> str:
    return path if origin == path else f"{path} (origin {origin})"


def _who(speaker: Speaker) -> str:
    if speaker == CURATOR:
        return "mergeDatasets"
    return (
        _where(speaker.origin, speaker.file)
        if speaker.file
        else f"a symlink from the origin {speaker.origin}"
    )


def _listed(reasons: Sequence[str]) -> str:
    more = f"; and {len(reasons) - _LISTED} more" if len(reasons) > _LISTED else ""
    return "; ".join(reasons[:_LISTED]) + more


def _fit(ref: str, name: DatasetName) -> int:
    """How well a ref fits one name, in the order in which refs are resolved. The lowest is best."""
    if urn := parse_dataset_urn(ref):
        return normalise(urn).id != name.id
    placed = (DatasetName(ref[:at], ref[at + 1 :]) for at, mark in enumerate(ref) if mark in ":/")
    text, whole = unquote(ref).lower(), name.name.lower()
    fits = (
        name.name in (ref, unquote(ref)),
        any(normalise(each).id == name.id for each in placed),
        whole == text,
        whole.endswith((f".{text}", f"/{text}")),
        True,
    )
    return fits.index(True)
