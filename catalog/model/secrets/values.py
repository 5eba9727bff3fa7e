"""Secrets in JSON values."""

import re
from functools import lru_cache
from typing import Any

import msgspec

from catalog.model.memo import Memo
from catalog.model.secrets.commands import redact_arguments
from catalog.model.secrets.signs import MASK, NEVER_SECRET, is_secret, may_hold_secret
from catalog.model.secrets.sql import redact_sql
from catalog.model.secrets.text import redact_name, redact_text

# Anything nested deeper than this is masked whole.
MAX_DEPTH = 200

# As in outputs[0].facets.schema. These are most of an event, and the same from run to run.
_FACET_DEPTH = 4
_LARGE_FACETS = ("schema", "columnLineage")
# A facet's JSON, to its JSON once redacted, which is empty where that changes nothing.
_redacted_facets: Memo[bytes] = Memo(8 * 2**20)
# The longest string worth remembering.
_SHORT = 200

_ONE_URL = re.compile(r"[\w+.-]++(?::\w++)?://\S++")
_SETTING = re.compile(r"([\w.-]++)=")

_ENVIRONMENT = re.compile(r"(?i)env(?:ironment|iron)?[_.-]?(?:var(?:iable)?s|properties)?")
_SQL_KEY = re.compile(r"(?i)(?:.*_)?(?:sql|query)")
_NAME_KEYS = frozenset(("name", "namespace", "field", "column"))
_VALUES = ("value", "Value")
_LABELS = ("name", "key", "Name", "Key")
# The keys of these objects are column names.
_BY_COLUMN = frozenset(("fields", "columns", "columnMetrics"))


def redact(value: Any) -> Any:
    """A JSON value without its secrets. The one given is not changed.

    >>> redact({"db": {"password": "hunter2"}, "fields": [{"name": "password"}]})
    {'db': {'password': '***'}, 'fields': [{'name': 'password'}]}
    """
    return _redact(value, "", 0)


def _redact(value: Any, key: object, depth: int) -> Any:
    if isinstance(value, str):
        return _redact_short(value, key) if len(value) <= _SHORT else _redact_string(value, key)
    if depth > MAX_DEPTH:
        return MASK
    if isinstance(value, dict):
        if depth == _FACET_DEPTH and key in _LARGE_FACETS:
            return _redact_facet(value)
        return _redact_object(value, key in _BY_COLUMN, depth + 1)
    if isinstance(value, list | tuple):
        return _redact_list(value, key, depth + 1)
    return value


def _redact_facet(facet: dict[Any, Any]) -> Any:
    try:
        encoded = msgspec.json.encode(facet)
    except (TypeError, UnicodeError, RecursionError):
        return _redact_object(facet, False, _FACET_DEPTH + 1)
    redacted = _redacted_facets.get(encoded)
    if redacted is None:
        result = facet if _is_plain(encoded) else _redact_object(facet, False, _FACET_DEPTH + 1)
        redacted = b"" if result is facet or result == facet else msgspec.json.encode(result)
        _redacted_facets.put(encoded, redacted, len(encoded) + len(redacted))
    return msgspec.json.decode(redacted) if redacted else facet


def _is_plain(encoded: bytes) -> bool:
    """Its distinct words are few, and quick to check. An escape may hide where a string ends."""
    words = set(encoded.split(b'"'))
    return b'\\"' not in encoded and max(map(len, words)) <= _SHORT and all(map(_is_plain_word, words))


@lru_cache(maxsize=16384)
def _is_plain_word(encoded: bytes) -> bool:
    word = encoded.decode()
    if _ENVIRONMENT.fullmatch(word):
        return False
    if not may_hold_secret(word):
        return True
    if is_secret(word):
        return False
    # With no space, escape or = in it, it is not SQL, a command or a setting.
    return set(word).isdisjoint(" \\=") and redact_text(word) == word == redact_name(word)


def _redact_object(members: dict[Any, Any], by_column: bool, depth: int) -> dict[Any, Any]:
    result = {}
    for key, value in members.items():
        key, hides = _rule_for(key)
        if hides and isinstance(value, hides) and not (by_column and isinstance(value, dict)):
            result[key] = _mask_all(value, depth)
        elif type(value) is str and len(value) <= _SHORT:  # most are, and a call is dear
            result[key] = _redact_short(value, key)
        else:
            result[key] = _redact(value, key, depth)
    for key in _VALUES:
        if key in members and any(is_secret(members.get(label)) for label in _LABELS):
            result[key] = _mask_all(members[key], depth)
    return result


@lru_cache(maxsize=4096)
def _rule_for(key: object) -> tuple[object, tuple[type, ...]]:
    """The key to write, which may be a URL, and the types of value that are secret under it."""
    if not isinstance(key, str):
        return key, ()
    if is_secret(key):
        return redact_name(key), (object,)
    return redact_name(key), (dict, list) if _ENVIRONMENT.fullmatch(key) else ()


def _redact_list(items: list[Any] | tuple[Any, ...], key: object, depth: int) -> list[Any]:
    result, is_argument = [], False
    for item in items:
        if not isinstance(item, str):
            result.append(_redact(item, "", depth))
        elif is_argument:
            result.append(MASK)
        elif (setting := _SETTING.match(item)) and is_secret(setting[1]):
            result.append(setting[0] + MASK)
        else:
            result.append(_redact(item, key, depth))
        is_argument = isinstance(item, str) and item.startswith("--") and "=" not in item and is_secret(item)
    is_command = len(result) > 1 and set(map(type, result)) == {str}
    return redact_arguments(result) if is_command else result


def _redact_string(text: str, key: object) -> str:
    if key in _NAME_KEYS:
        return redact_name(text)
    if isinstance(key, str) and _SQL_KEY.fullmatch(key) and " " in text:
        return redact_sql(text)
    # A whole value that is one URL may have any character in its password.
    return redact_text(redact_name(text) if _ONE_URL.fullmatch(text) else text)


# Events repeat the same few hundred strings.
_redact_short = lru_cache(maxsize=16384)(_redact_string)


def _mask_all(value: Any, depth: int) -> Any:
    """Keeps the shape, the names of name-value pairs, and a facet's own `_producer` and `_schemaURL`."""
    if isinstance(value, dict) and depth <= MAX_DEPTH:
        kept = ("_producer", "_schemaURL", *(("name", "key") if "value" in value else ()))
        return {
            key: _redact(item, key, depth + 1) if key in kept else _mask_all(item, depth + 1)
            for key, item in value.items()
        }
    if isinstance(value, list | tuple) and depth <= MAX_DEPTH:
        return [_mask_all(item, depth + 1) for item in value]
    says_nothing = isinstance(value, bool | None) or (
        isinstance(value, str) and value.lower() in NEVER_SECRET
    )
    return value if says_nothing else MASK
