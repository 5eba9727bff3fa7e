"""The database and schema that a connection's bare names are in."""

import re
from functools import lru_cache
from typing import NamedTuple

from catalog.model.names import Place
from catalog.model.platforms import PLATFORMS
from catalog.sql.script import parse_script

_SEARCH_PATH = re.compile(r"(?:RESET \w+|SET (?:SESSION |LOCAL )?SEARCH_PATH ?(?:TO\b|=)?)", re.IGNORECASE)
_NOT_SEARCHED = ("", "default", "$user", "pg_catalog", "pg_temp")
_IDENTIFIER = re.compile(r"IDENTIFIER ?\('([^']*)'\)", re.IGNORECASE)
_BY_DIALECT = {platform.dialect: platform for platform in PLATFORMS.values()}


class Whereabouts(NamedTuple):
    database: str | None = None
    schemas: tuple[str, ...] = ()

    def place(self, given: Place, dialect: str) -> Place:
        """The user's options fill in what the log does not say."""
        platform = _BY_DIALECT.get(dialect or None) if dialect else None
        schema = self.schemas[0] if self.schemas else given.schema
        if schema is None and self.database and platform:
            schema = platform.default_schema
        return Place(given.namespace, self.database or given.database, schema)


@lru_cache(maxsize=1024)
def stated(held: Whereabouts, database: str, schema: str, dialect: str) -> Whereabouts:
    """What a row's own columns say beats what its connection's earlier statements did."""
    if dialect in _BY_DIALECT and _BY_DIALECT[dialect].depth == 2:
        database, schema = "", schema or database
    is_same = not database or (held.database or database).lower() == database.lower()
    return Whereabouts(database or held.database, (schema,) if schema else held.schemas if is_same else ())


@lru_cache(maxsize=256)
def switched(held: Whereabouts, statement: str, dialect: str) -> Whereabouts:
    if start := _SEARCH_PATH.match(statement):
        names = (name.strip(" '\"") for name in statement[start.end() :].split(","))
        return held._replace(schemas=tuple(name for name in names if name.lower() not in _NOT_SEARCHED))
    # The tracer knows what each dialect's USE means, and shows it in how it completes names.
    probe = _IDENTIFIER.sub(r"\1", statement) + "; SELECT 1 FROM t; SELECT 1 FROM s.u"
    names_of = {name[-1]: name for name in parse_script(probe, dialect or None).spellings}
    bare, qualified = names_of.get("t", ()), names_of.get("u", ())
    if len(qualified) == 3:
        return Whereabouts(qualified[0], bare[-2:-1])
    return held._replace(schemas=bare[-2:-1]) if len(bare) > 1 else held


def switch_to(place: Place, *, is_on_path: bool) -> str:
    """SQL that makes what follows it on its line use this place."""
    database = f"USE CATALOG `{place.database}`; " if place.database else ""
    return f"{database}SET SCHEMA {f'`{place.schema}`' if place.schema and not is_on_path else 'DEFAULT'}; "
