"""The dataset that each table is, and the table that a name in a definition means."""

from collections import defaultdict
from collections.abc import Sequence
from hashlib import sha256

from catalog.model.names import DatasetName, case_blind, unquote
from catalog.model.namespaces import platform_of
from catalog.sources.databases.contents import Contents, Name, Table


class Directory:
    def __init__(self, contents: Contents, namespace: str) -> None:
        self.namespace = namespace
        self.dialect = contents.dialect or ""
        self.database = contents.database if contents.names_database else None
        self.tables: dict[Name, Table] = {table.name: table for table in contents.tables}
        self._partitions = contents.partitions
        self._all = {*self.tables, *contents.partitions, *contents.others}
        self.schemas = {name.schema for name in self._all}
        self._by_blind_name = {_blind(name): name for name in sorted(self._all)}
        # Tables whose names the catalog would take for one. All but the first get a mark of their own.
        self.twins: dict[Name, Name] = {}
        alike: defaultdict[str, list[Name]] = defaultdict(list)
        for name in self.tables:
            alike[self.key(name)].append(name)
        for names in alike.values():
            first, *others = sorted(names, key=lambda name: (str(name) != str(name).lower(), name))
            self.twins |= dict.fromkeys(others, first)

    def key(self, name: Name) -> str:
        """Equal for names that are one dataset."""
        text = unquote(str(name)).strip()
        return case_blind(text) if platform_of(self.namespace).names_ignore_case else text

    def whole(self, name: Name) -> Name:
        """A partition's table. A twin has its mark."""
        name = self._partitions.get(name, name)
        if name not in self.twins:
            return name
        mark = sha256("\0".join(name).encode(errors="replace")).hexdigest()[:6]
        return Name(name.schema, f"{name.name}~{mark}")

    def parts(self, name: Name) -> tuple[str, ...]:
        return tuple(filter(None, (self.database, *self.whole(name))))

    def dataset(self, name: Name) -> DatasetName:
        return DatasetName(self.namespace, ".".join(self.parts(name)))

    def table(self, name: Name) -> Table | None:
        return self.tables.get(self._partitions.get(name, name))

    def resolve(self, parts: Sequence[str], search_path: Sequence[str]) -> Name | None:
        """As the database does. In Postgres, unquoted parts must be in lower case already."""
        *qualifiers, table = parts
        is_own = bool(qualifiers) and case_blind(qualifiers[0]) == case_blind(self.database or "")
        if not qualifiers:
            schemas = list(search_path)
        elif len(qualifiers) > 1:
            schemas = qualifiers[1:] if is_own and len(qualifiers) == 2 else []
        elif self.dialect == "sqlite":
            schemas = [""]
        else:
            # DuckDB also takes database.table.
            schemas = [*qualifiers, *(search_path if is_own and self.dialect == "duckdb" else ())]
        for schema in schemas:
            name = Name(schema, table)
            if name in self._all:
                return name
            if self.dialect != "postgres" and _blind(name) in self._by_blind_name:
                return self._by_blind_name[_blind(name)]
        return None


def _blind(name: Name) -> Name:
    return Name(*map(case_blind, name))
