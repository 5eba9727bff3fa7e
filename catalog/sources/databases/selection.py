"""Which tables `--include` and `--exclude` choose."""

from fnmatch import fnmatchcase

from catalog.model.names import case_blind
from catalog.sources.databases.contents import Name
from catalog.sources.patterns import Patterns


class Selection(Patterns):
    """A pattern is TABLE, SCHEMA, SCHEMA.TABLE or DATABASE.SCHEMA.TABLE, with wildcards, in any case."""

    def __call__(self, database: str, name: Name) -> bool:
        return self.admit(lambda pattern: _matches(pattern, *map(case_blind, (database, *name))))


def _matches(pattern: str, database: str, schema: str, table: str) -> bool:
    pattern = case_blind(pattern)
    # A name may itself hold a dot or a bracket.
    if pattern in (table, f"{schema}.{table}", f"{database}.{schema}.{table}"):
        return True
    wanted = pattern.split(".")
    if len(wanted) == 1:
        # Where the schema is the database, as in MySQL, `shop*` must not mean every table of shop.
        return fnmatchcase(table, pattern) or (schema not in ("", database) and fnmatchcase(schema, pattern))
    parts = (database, schema or "main", table)[-len(wanted) :]
    return len(parts) == len(wanted) and all(map(fnmatchcase, parts, wanted))
