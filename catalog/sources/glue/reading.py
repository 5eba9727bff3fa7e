"""A Data Catalog in, items out."""

from collections.abc import Iterator
from contextlib import closing, suppress

from catalog.model.names import DatasetName
from catalog.model.records import Item, Notice
from catalog.model.statements import Existence, Topic
from catalog.sources.databases.address import ScanError
from catalog.sources.draft import Draft
from catalog.sources.glue.account import Account, OutOfReach
from catalog.sources.glue.naming import TablePath
from catalog.sources.glue.shapes import Database, Table
from catalog.sources.glue.tables import columns_of, describe, folder_of, keeps_own_schema
from catalog.sources.glue.views import query_of
from catalog.sources.metastores import TABLES, Locations, other_names, sweeps, switch
from catalog.sources.services.choice import Choice
from catalog.sources.services.visit import Visit


def read(visit: Visit) -> Iterator[Item]:
    visit.parameters("account", "athena", "tags")
    with closing(Account(visit)) as account:
        yield from _Reading(visit, account).items()


class _Reading:
    def __init__(self, visit: Visit, account: Account) -> None:
        self._visit, self._account = visit, account
        self._in_athena = switch(visit, "athena", default=False)
        self._with_tags = switch(visit, "tags", default=False)
        self._databases = account.databases()
        self._locations = Locations(self._folders())

    def _folders(self) -> Iterator[DatasetName | None]:
        """A listing of its own, so that no table need be held until the last one is known."""
        for database in self._databases:
            if not database.target_database:
                with suppress(OutOfReach):
                    yield from map(folder_of, self._account.tables(database.name))

    def items(self) -> Iterator[Item]:
        if not self._databases:
            yield Notice(self._visit.label, "Glue listed no databases that this role may see")
            return
        owner = self._account.id or next(
            (each.catalog_id for each in self._databases if not each.target_database), None
        )
        if not owner:
            raise ScanError("Glue did not say whose catalog this is. Add ?account=ID to the URL.")
        choice, listed = Choice(self._visit), dict[str, list[str]]()
        for database in self._databases:
            keys = []
            try:
                for table in self._account.tables(database.name):
                    keys += [table.name, f"{table.name}/tags"]
                    if choice(f"{database.name}.{table.name}"):
                        path = TablePath(self._account.region, owner, database.name, table.name)
                        yield from self._table(database, table, path)
                listed[database.name] = keys
            except OutOfReach as error:
                yield Notice(f"{self._visit.label} {database.name}", f"its tables were not listed: {error}")
        if not listed:
            raise ScanError("no database could be read")
        yield from choice.warnings()
        # One URL serves every account of a region, and each must sweep only its own.
        yield from sweeps(self._visit, listed, is_all=len(listed) == len(self._databases), within=owner)

    def _draft(self, path: TablePath, ending: str = "") -> Draft:
        key = f"{path.account}/{path.database}/{path.table}{ending}"
        return Draft(self._visit.document(TABLES, key), is_scan=True)

    def _table(self, database: Database, table: Table, path: TablePath) -> Iterator[Item]:
        draft, place = self._draft(path), f"{self._visit.label} {path.database}.{path.table}"
        link = table.target_table or database.target_database
        real = path.following(link) if link else path
        described = draft.about(real.name)
        names = path.spellings | real.spellings | ({path.in_athena} if self._in_athena else set())
        if link:
            described.aliases |= names - {real.name}
        yield other_names(self._visit, "/".join(path), real.name, real.spellings if link else names)
        if not table.target_table:
            describe(described, table)
        if not link:
            described.existence = Existence.EXISTS
            described.has_all_columns = bool(described.columns) and not keeps_own_schema(table)
            if folder := folder_of(table):
                self._locations.tie(draft, path.name, folder)
            if problem := _trace(draft, table, path):
                draft.feed(path.name).hide_sources(problem)
                yield Notice(place, problem)
        yield draft.harvest(place, self._visit.options)
        if self._with_tags and not link:
            yield self._tags(path, place)

    def _tags(self, path: TablePath, place: str) -> Item:
        try:
            found = self._account.tags(path.database, path.table)
        except OutOfReach as error:
            return Notice(place, f"its tags were not read: {error}")
        draft = self._draft(path, "/tags")
        notes = draft.about(path.name).notes
        for column, tags in (("", found.on_table), *((each.name, each.tags) for each in found.on_columns)):
            for tag in tags:
                notes.label(Topic.TAG, tag.tag_key, ", ".join(tag.tag_values) or None, column)
        return draft.harvest(place, self._visit.options)


def _trace(draft: Draft, table: Table, path: TablePath) -> str | None:
    """Returns why it could not."""
    if connection := table.parameters.get("connectionName"):
        return f"it was crawled through the connection {connection}, and is not tied to the table behind it"
    if not table.is_view:
        return None
    if query := query_of(table, path, [column.name for column in columns_of(table)]):
        draft.query("view", query)
        return None
    return "Glue has no Athena, Spark or Hive query for this view that can be read"
