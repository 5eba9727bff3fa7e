"""Pieces that read statements are built from. Values are always bound, as `$name`."""

import re
from collections.abc import Mapping
from functools import lru_cache

_PLACEHOLDER = re.compile(r"\$([a-z_]\w*)")


class Parameters(dict[str, object]):
    def add(self, value: object) -> str:
        """Keep a value under a new name, and return its placeholder."""
        name = f"value_{len(self)}"
        self[name] = value
        return f"${name}"


def bind(sql: str, parameters: Mapping[str, object]) -> tuple[str, list[object]]:
    """Number the placeholders for asyncpg. Parameters that the text does not use are left out."""
    numbered, names = _numbered(sql)
    return numbered, [parameters[name] for name in names]


@lru_cache(maxsize=512)
def _numbered(sql: str) -> tuple[str, list[str]]:
    names = list(dict.fromkeys(_PLACEHOLDER.findall(sql)))
    return _PLACEHOLDER.sub(lambda found: f"${names.index(found[1]) + 1}", sql), names


def holds(row: str, since: str = "$at") -> str:
    """The condition that an interval row held at some time from `since` to `$at`."""
    return f"{row}.valid_from <= $at AND ({row}.valid_to IS NULL OR {row}.valid_to > {since})"


def unseen(array: str, item_type: str = "bigint") -> str:
    """An array that the planner cannot look into, for a statement whose best plan is always the same.

    Postgres plans afresh on every call while it believes that knowing the values gives a cheaper plan.
    """
    return f"(SELECT {array}::{item_type}[])::{item_type}[]"


def among(column: str, ids: str) -> str:
    """Membership of a long list. `IS TRUE` makes it a hash probe that the planner cannot turn into a join."""
    return f"({column} IN (SELECT unnest({ids}::bigint[]))) IS TRUE"
