"""Assets as datasets, and what materialises each as a job."""

from collections import Counter
from collections.abc import Iterator

from catalog.model.names import DatasetName
from catalog.model.namespaces import platform_of
from catalog.model.records import Item, Notice
from catalog.model.secrets import redact
from catalog.model.statements import ColumnFlow, DatasetKind, Evidence, Existence, Topic
from catalog.sources.dagster.naming import asset_job, storage_of
from catalog.sources.dagster.shapes import Asset, ColumnLineage, Metadatum, Tag
from catalog.sources.draft import Described, Draft, Feed
from catalog.sources.notes import Notes
from catalog.sources.services.visit import Visit

GROUP = "assets"


class Assets:
    def __init__(self, visit: Visit, assets: list[Asset], unread: set[str]) -> None:
        self._visit, self._unread = visit, unread
        self._assets = {asset.asset_key.text: asset for asset in assets}
        found = {key: name for key, each in self._assets.items() if (name := storage_of(each, visit.options))}
        counts = Counter(name.id for name in found.values())
        # Many assets may give the one folder or database file that holds them all.
        self._crowded = {
            key
            for key, name in found.items()
            if counts[name.id] > 1 and platform_of(name.namespace).holds_files
        }
        self._storage = {key: name for key, name in found.items() if key not in self._crowded}

    def items(self, asset: Asset) -> Iterator[Item]:
        key, label = asset.asset_key.text, self._visit.label
        place = f"{label}: {key}"
        draft = Draft(self._visit.document(GROUP, key), Evidence.DECLARED)
        draft.whole = not any(each.text in self._unread for each in asset.dependency_keys)
        described = draft.about(DatasetName(label, key))
        _describe(described.notes, asset)
        _add_columns(described, asset)
        if storage := self._storage.get(key):
            described.aliases.add(storage)
            # Only what holds the table knows whether it exists.
            described.existence = Existence.RETRACTED
        else:
            described.existence, described.has_all_columns = Existence.EXISTS, bool(described.columns)
            described.notes.set(Topic.KIND, DatasetKind.TABLE if described.columns else None)
        if key in self._crowded:
            yield Notice(place, "is not joined to its dagster/uri, since another asset gives the same one")
        job = asset_job(label, key) if asset.is_materializable else None
        if job:
            notes = draft.notes(job)
            _describe(notes, asset)
            for parent in (each.text for each in asset.dependency_keys):
                if parent != key and parent in self._assets and self._assets[parent].is_materializable:
                    notes.label(Topic.DEPENDS_ON, asset_job(label, parent).urn)
        feed = draft.feed(described.name, job)
        self._fill(feed, asset)
        yield from (Notice(place, problem) for problem in dict.fromkeys(feed.problems))
        yield draft.harvest(place, self._visit.options)

    def _fill(self, feed: Feed, asset: Asset) -> None:
        key, label = asset.asset_key.text, self._visit.label
        parents = {each.text for each in asset.dependency_keys}
        feed.sources = {DatasetName(label, each) for each in parents if not self._are_one(each, key)}
        defined = _column_lineage(asset.metadata_entries)
        for column in defined or _column_lineage(asset.reported):
            for source in column.column_deps:
                parent = source.asset_key.text
                if not defined and parent != key and parent not in parents:
                    feed.hide_sources(
                        f"its last materialisation took columns from {parent}, which is not among its "
                        "dependencies now, so they are left out"
                    )
                elif source.column_name != column.column_name or not self._are_one(parent, key):
                    feed.flows.append(
                        ColumnFlow(DatasetName(label, parent), source.column_name, column.column_name)
                    )

    def _are_one(self, key: str, other: str) -> bool:
        first, second = self._storage.get(key), self._storage.get(other)
        return key == other or bool(first and second and first.id == second.id)


def _describe(notes: Notes, asset: Asset) -> None:
    notes.set(Topic.DESCRIPTION, asset.description)
    for owner in asset.owners:
        notes.label(Topic.OWNER, owner.team or owner.email or "")
    _add_tags(notes, asset.tags)
    notes.properties({each.label: each.value for each in asset.metadata_entries})
    notes.properties({"dagster.group": asset.group_name, "dagster.kinds": ", ".join(sorted(asset.kinds))})


def _add_tags(notes: Notes, tags: list[Tag], column: str = "") -> None:
    own = {tag.key: tag.value for tag in tags if not tag.key.startswith(("dagster/", ".dagster/"))}
    for key, value in redact(own).items():
        if value.lower() not in ("false", "no"):
            has_value = value.lower() not in ("", "true", "__dagster_no_value")
            notes.label(Topic.TAG, key, value if has_value else None, column)


def _add_columns(described: Described, asset: Asset) -> None:
    """What was last written says which there are. Descriptions and tags are mostly in the definition."""
    defined, reported = (
        next((e.schema.columns for e in entries if e.label == "dagster/column_schema" and e.schema), [])
        for entries in (asset.metadata_entries, asset.reported)
    )
    present = {column.name.lower(): column.name for column in reported or defined}
    for column in reported or defined:
        described.add_column(column.name, None if column.type in ("", "?") else column.type)
    for column in (*reported, *defined):
        if name := present.get(column.name.lower()):
            described.notes.set(Topic.DESCRIPTION, column.description, name)
            _add_tags(described.notes, column.tags, name)


def _column_lineage(entries: list[Metadatum]) -> list[ColumnLineage]:
    return next((e.lineage for e in entries if e.label == "dagster/column_lineage" and e.lineage), [])
