"""`--include` and `--exclude`."""

from collections.abc import Sequence
from fnmatch import fnmatchcase

from catalog.model.names import case_blind
from catalog.sources.databases.contents import Name


class Selection:
    """A pattern is TABLE, SCHEMA, SCHEMA.TABLE or DATABASE.SCHEMA.TABLE, with wildcards, in any case."""

    def __init__(self, include: Sequence[str], exclude: Sequence[str]) -> None:
        self._include = include
        self._exclude = exclude
        # The includes that have matched nothing yet.
        self.unmatched = dict.fromkeys(include)

    def __call__(self, database: str, name: Name) -> bool:
        if not self._include and not self._exclude:
            return True
        parts = tuple(map(case_blind, (database, *name)))
        matched = [pattern for pattern in self._include if _matches(pattern, *parts)]
        for pattern in matched:
            self.unmatched.pop(pattern, None)
        is_included = bool(matched) or not self._include
        return is_included and not any(_matches(pattern, *parts) for pattern in self._exclude)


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
