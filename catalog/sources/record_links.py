"""Rows that say which source keys made which target key. No message here quotes a value."""

from collections.abc import Mapping
from functools import lru_cache

from catalog.model.errors import InvalidRecord
from catalog.model.record_keys import UNSTORABLE, Posted, read_key
from catalog.sources.fields import Keys, is_blank

MAX_SOURCE_KEYS = 10_000
MAX_NAME_LENGTH = 2_000

_KEYS = Keys(
    source="source_dataset source_table",
    source_key="source_id",
    source_keys="source_ids",
    target="target_dataset target_table",
    target_key="target_id",
    job="job_name",
    run_id="run",
    origin="",
)
_find = lru_cache(maxsize=256)(_KEYS.find)


def known_fields(row: Mapping[str, object]) -> dict[str, object]:
    """Those that are filled, under their own names."""
    found: dict[str, object] = {}
    for written, value in row.items():
        if (name := _find(written)) and not is_blank(value) and found.setdefault(name, value) != value:
            raise InvalidRecord(f"{name} is given twice, with different values")
    return found


def unknown_fields(row: object) -> list[str]:
    return [_KEYS.unknown(name) for name in row if not _find(name)] if isinstance(row, Mapping) else []


def read_link(row: object, defaults: Mapping[str, object]) -> Posted:
    if not isinstance(row, Mapping):
        raise InvalidRecord("expected an object with source_key and target_key")
    fields = {**defaults, **known_fields(row)}
    source, target, job, run_id, origin = (
        _name(fields.get(name), name) for name in ("source", "target", "job", "run_id", "origin")
    )
    if source is None or target is None:
        raise InvalidRecord(f"{'target' if source else 'source'} is missing")
    target_key = read_key(fields.get("target_key"), "target_key")
    return Posted(source, _source_keys(fields), target, target_key, job, run_id, origin)


def _source_keys(fields: Mapping[str, object]) -> tuple[str, ...]:
    several = fields.get("source_keys")
    if several is None:
        return (read_key(fields.get("source_key"), "source_key"),)
    if "source_key" in fields:
        raise InvalidRecord("give source_key or source_keys, not both")
    if not isinstance(several, list) or not 0 < len(several) <= MAX_SOURCE_KEYS:
        raise InvalidRecord(f"source_keys must be a JSON list of 1 to {MAX_SOURCE_KEYS:,} keys")
    return tuple(read_key(each, "a key of source_keys") for each in several)


def _name(value: object, field: str) -> str | None:
    if value is None:
        return None
    text = str(value).strip() if type(value) in (str, int) else ""
    if not 0 < len(text) <= MAX_NAME_LENGTH or UNSTORABLE.search(text):
        raise InvalidRecord(f"{field} must be text of at most {MAX_NAME_LENGTH:,} characters")
    return text
