"""One row of ACCESS_HISTORY."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from msgspec import Struct

from catalog.model.names import DatasetName, normalise
from catalog.model.statements import RENAME, Access, ColumnFlow, Lineage
from catalog.model.system_tables import SYSTEM_TABLE
from catalog.sources.draft import Feed
from catalog.sources.snowflake.domains import holds_rows, is_function, is_window
from catalog.sources.warehouses.accesses import stored_at
from catalog.sources.warehouses.rows import Cells

# What Snowflake puts in place of whatever did not fit in the row.
_TRUNCATED = "TRUNCATED"
_CUT_SHORT = "Snowflake truncated its record of a statement that writes it"
_UNATTRIBUTED = "a statement wrote several tables, and Snowflake does not say what fed this one"


class _Named(Struct, rename="camel"):
    object_domain: str | None = None
    object_name: str | None = None
    location: str | None = None
    stage_kind: str | None = None


class _Source(_Named):
    column_name: str | None = None


class _Column(Struct, rename="camel"):
    column_name: str | None = None
    column_id: int | str | None = None
    direct_sources: list[_Source] | None = None
    base_sources: list[_Source] | None = None

    @property
    def is_cut(self) -> bool:
        return self.column_name == _TRUNCATED and self.column_id in (None, -1, "-1")


class _Object(_Named):
    columns: list[_Column] | None = None
    locations: list[str] | None = None


class _Ddl(_Named):
    operation_type: str | None = None
    properties: Any = None


def access_of(row: Cells, namespace: str) -> Access:
    direct, base, modified = (
        [part for each in row.nested(key, list[_Object]) or () for part in _each_location(each)]
        for key in ("direct_objects_accessed", "base_objects_accessed", "objects_modified")
    )
    statement = _Statement(namespace, direct, base)
    statement.write(modified)
    writes = {name: feed.statement() for name, feed in statement.feeds.items() if _says_something(feed)}
    if ddl := row.nested("object_modified_by_ddl", _Ddl):
        writes |= statement.moved(ddl)
    return Access(statement.reads(), tuple(sorted(writes.items(), key=lambda pair: pair[0])))


def _each_location(given: _Object) -> list[_Object]:
    return [_Object(location=each) for each in given.locations or ()] or [given]


def _says_something(feed: Feed) -> bool:
    return bool(feed.sources or feed.flows or feed.problems)


class _Statement:
    def __init__(self, namespace: str, direct: list[_Object], base: list[_Object]) -> None:
        self._namespace, self._direct, self._base = namespace, direct, base
        self.feeds: defaultdict[DatasetName, Feed] = defaultdict(Feed)

    def reads(self) -> tuple[tuple[DatasetName, tuple[str, ...]], ...]:
        columns: defaultdict[DatasetName, set[str]] = defaultdict(set)
        for each in (*self._direct, *self._base):
            if name := self._dataset(each):
                listed = (column.column_name for column in each.columns or () if not column.is_cut)
                columns[name].update(filter(None, listed))
        return tuple((name, tuple(sorted(columns[name]))) for name in sorted(columns))

    def write(self, modified: list[_Object]) -> None:
        targets = [(name, each) for each in modified if (name := self._dataset(each))]
        for target, written in targets:
            self._write_columns(target, written.columns or [])
        names = {name for name, _ in targets}
        drawn = {flow.source for feed in self.feeds.values() for flow in feed.flows}
        is_one_query = all(self.feeds[name].flows for name in names)
        for target in names:
            feed = self.feeds[target]
            if any(each.object_name == _TRUNCATED for each in (*self._direct, *self._base)):
                feed.hide_sources(_CUT_SHORT)
            if len(names) == 1:
                self._write_table(target, drawn)
            elif is_one_query:
                # In an INSERT ALL, what is only joined or filtered on decides the rows of every target.
                feed.sources |= {name for name, _ in self.reads()} - drawn - names
            elif not feed.flows and self.reads():
                # A cloned schema's tables are not each fed by all the others.
                feed.hide_sources(_UNATTRIBUTED)

    def moved(self, ddl: _Ddl) -> dict[DatasetName, Lineage]:
        own = self._dataset(ddl) if holds_rows(ddl.object_domain) else None
        if own is None or (ddl.operation_type or "").upper() != "ALTER":
            return {}
        if (new := self._property(ddl, "objectName")) and new != own:
            return {new: Lineage((own,), operation=RENAME)}
        # The other table of a swap has a row of its own.
        other = self._property(ddl, "swapTargetName")
        return {own: Lineage((other,))} if other else {}

    def _property(self, ddl: _Ddl, key: str) -> DatasetName | None:
        given = ddl.properties.get(key) if isinstance(ddl.properties, dict) else None
        value = given.get("value") if isinstance(given, dict) else None
        return self._dataset(_Named(ddl.object_domain, value)) if isinstance(value, str) else None

    def _write_columns(self, target: DatasetName, columns: list[_Column]) -> None:
        feed = self.feeds[target]
        # Where no column has a source, as in a load, their origin is unknown and not constant.
        is_traced = any(column.direct_sources for column in columns)
        is_traced &= all(holds_rows(each.object_domain) for each in self._direct)
        for column in columns:
            given = (*(column.direct_sources or ()), *(column.base_sources or ()))
            if column.is_cut or any(each.object_name == _TRUNCATED for each in given):
                feed.problems.append(_CUT_SHORT)
            if column.column_name and not column.is_cut:
                self._write_column(target, column.column_name, column)
                if is_traced and column.direct_sources == [] and not given:
                    feed.constants.add(column.column_name)

    def _write_column(self, target: DatasetName, name: str, column: _Column) -> None:
        direct, base = self._columns(column.direct_sources), self._columns(column.base_sources)
        windows = self._windows(column.direct_sources or ())
        behind = direct - base
        # With one view's column among the sources, the base columns can only be that column's own.
        through = behind.pop() if len(behind) == 1 and windows == {next(iter(behind))[0]} else (target, name)
        for sources, (into, into_column) in ((direct, (target, name)), (base - direct, through)):
            self.feeds[into].flows += [
                ColumnFlow(*source, into_column) for source in sources if source != (into, into_column)
            ]

    def _write_table(self, target: DatasetName, drawn: set[DatasetName]) -> None:
        direct, base = (set(filter(None, map(self._dataset, side))) for side in (self._direct, self._base))
        self.feeds[target].sources |= direct - {target}
        windows = self._windows(self._direct)
        through = (windows.pop() if len(windows) == 1 else None) or target
        self.feeds[through].sources |= base - direct - drawn - {target}

    def _windows(self, named: Iterable[_Named]) -> set[DatasetName | None]:
        """What may have read other tables on the statement's behalf. None is a function."""
        return {
            self._dataset(each)
            for each in named
            if is_window(each.object_domain) or is_function(each.object_domain)
        }

    def _columns(self, sources: list[_Source] | None) -> set[tuple[DatasetName, str]]:
        return {
            (name, each.column_name)
            for each in sources or ()
            if each.column_name and (name := self._dataset(each))
        }

    def _dataset(self, named: _Named) -> DatasetName | None:
        if named.location:
            return stored_at(named.location)
        name = named.object_name
        if not name or name == _TRUNCATED or SYSTEM_TABLE.search(name):
            return None
        dataset = normalise(DatasetName(self._namespace, name))
        if (named.object_domain or "").upper() == "STAGE":
            # A table's own stage is a part of that table.
            own = {"user": "@~", "table": None}.get((named.stage_kind or "").lower(), f"@{dataset.name}")
            return DatasetName(dataset.namespace, own) if own else None
        return dataset if holds_rows(named.object_domain) else None
