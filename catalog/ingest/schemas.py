"""Which schemas a piece of SQL is traced against."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from itertools import pairwise
from typing import NamedTuple

from catalog.model.fold import rows
from catalog.model.times import TICK
from catalog.sql.result import KnownTable, TableName

Schemas = Mapping[int, Sequence[rows.SchemaVersion]]
Known = tuple[tuple[TableName, KnownTable], ...]


class NamedTables(NamedTuple):
    """The datasets that some SQL names."""

    name_ids: Mapping[TableName, int] = {}
    # Those whose columns it defines.
    created_ids: frozenset[int] = frozenset()
    has_star: bool = False

    def known_at(self, at: datetime, schemas: Schemas) -> Known:
        known = []
        for table, name_id in sorted(self.name_ids.items()):
            versions = schemas.get(name_id, ())
            if name_id in self.created_ids:
                # What this SQL itself defined must not feed back into it.
                versions = [version for version in versions if version.valid_from < at]
            if version := _schema_of_its_time(versions, at):
                columns = tuple(name for name, _, nested in version.columns if not nested)
                known.append((table, KnownTable(columns, version.complete)))
        return tuple(known)

    def times_schemas_changed(self, schemas: Schemas) -> set[datetime]:
        """When `known_at` may begin to answer otherwise."""
        return {
            version.valid_from + TICK * (name_id in self.created_ids)
            for name_id in self.name_ids.values()
            for version in schemas.get(name_id, ())
        }

    def times_columns_were_added(self, since: datetime, until: datetime, schemas: Schemas) -> list[datetime]:
        """When a `*` might have come to mean more."""
        read_ids = set(self.name_ids.values()) - self.created_ids if self.has_star else set()
        return sorted(
            {
                later.valid_from
                for name_id in read_ids
                for earlier, later in pairwise(schemas.get(name_id, ()))
                if since < later.valid_from < until
                and {name for name, _, _ in later.columns} - {name for name, _, _ in earlier.columns}
            }
        )


def _schema_of_its_time(versions: Sequence[rows.SchemaVersion], at: datetime) -> rows.SchemaVersion | None:
    """The one in force, else the earliest known. Any complete schema is preferred to a partial one.

    But a partial one that follows a complete one shows that the table has changed since.
    """
    past = [version for version in versions if version.valid_from <= at]
    if any(version.complete for version in past):
        return past[-1]
    candidates = [version for version in versions if version.complete] or versions
    earlier = [version for version in candidates if version.valid_from <= at]
    return earlier[-1] if earlier else next(iter(candidates), None)
