"""Opaque text that stands for a few values: cursors and node ids."""

import base64
from collections.abc import Sequence
from datetime import datetime
from types import GenericAlias
from typing import Any

import msgspec

from catalog.model.errors import CatalogError
from catalog.model.times import BEGINNING, PRESENT, in_utc


def pack(*values: object) -> str:
    return base64.urlsafe_b64encode(msgspec.json.encode(values)).decode().rstrip("=")


def unpack(text: str, types: Sequence[object]) -> tuple[Any, ...] | None:
    """None unless the text holds values of these types that Postgres would accept."""
    try:
        data = base64.b64decode(text + "=" * (-len(text) % 4), altchars="-_", validate=True)
        values: tuple[Any, ...] = msgspec.json.decode(data, type=GenericAlias(tuple, tuple(types)))
        return values if all(map(_is_storable, values)) else None
    except (ValueError, OverflowError, msgspec.MsgspecError):
        return None


def _is_storable(value: object) -> bool:
    if isinstance(value, str):
        return "\0" not in value
    if isinstance(value, datetime):
        return value.tzinfo is not None and BEGINNING <= in_utc(value) <= PRESENT
    return not isinstance(value, int) or -(2**63) <= value < 2**63


def read_cursor(cursor: str, list_name: str, types: Sequence[type]) -> tuple[Any, ...]:
    """The sort key in a cursor made by `pack(list_name, *key)`."""
    values = unpack(cursor, (str, *types))
    if values is None or values[0] != list_name:
        raise CatalogError("after: not a cursor of this list. Pass the endCursor of its previous page.")
    return values[1:]
