"""JSON as producers really write it, read into values that Postgres accepts."""

import gc
import json
import math
import re
from typing import Any

import msgspec

from catalog.model.errors import InvalidRecord
from catalog.model.secrets import MASK, MAX_DEPTH, redact, redact_text

# How much of a refused input is kept for the operator.
MAX_KEPT_CHARACTERS = 64 * 1024

_TOO_DEEP = f"the JSON is nested more than {MAX_DEPTH} levels deep"
_ARRAY = msgspec.json.Decoder(list[msgspec.Raw])
_SURROGATE = re.compile("[\ud800-\udfff]")
_MAY_BE_SECRET = re.compile(
    r"""("[Vv]alue"\s*+:\s*+")(?>[^"\\]|\\.)*+|("env[\w-]*+"\s*+:\s*+\{)(?>"(?>[^"\\]|\\.)*+"?|[^}"])*+"""
)


def loads(data: bytes | str) -> object:
    """NaN and Infinity become null, and half of a surrogate pair becomes U+FFFD."""
    try:
        try:
            value = msgspec.json.decode(data)
        except (msgspec.DecodeError, UnicodeError):
            value = _load_leniently(data)
    except RecursionError:
        raise InvalidRecord(_TOO_DEEP) from None
    _check_depth(value)
    return value


def split_array(data: bytes) -> list[bytes]:
    """The text of each item, so that they can be parsed one at a time."""
    try:
        return [bytes(item) for item in _ARRAY.decode(data)]
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        items = loads(data)
    if not isinstance(items, list):
        raise InvalidRecord("expected a JSON array")
    return [msgspec.json.encode(item) for item in items]


def _load_leniently(data: bytes | str) -> object:
    try:
        text = data if isinstance(data, str) else data.decode(json.detect_encoding(data), "surrogatepass")
        value = json.loads(
            text.removeprefix("\ufeff"),
            strict=False,
            parse_constant=lambda _: None,
            parse_float=_finite,
            parse_int=lambda digits: int(digits) if len(digits) < 100 else _finite(digits),
        )
    except UnicodeDecodeError as error:
        raise InvalidRecord(f"not valid JSON: byte {error.start + 1} is not {error.encoding} text") from None
    except json.JSONDecodeError as error:
        cause = error.msg.removesuffix(" at").removesuffix(" starting")
        raise InvalidRecord(f"not valid JSON: {cause} at line {error.lineno}, column {error.colno}") from None
    return msgspec.json.decode(_with_whole_characters(value))


def parse_json(text: str | bytes, *, strict: bool = True) -> Any:
    """As `json.loads`, errors included, but half of a surrogate pair becomes U+FFFD: it cannot be encoded."""
    text = text if isinstance(text, str) else text.decode(json.detect_encoding(text))
    value = json.loads(text, strict=strict)
    return json.loads(_with_whole_characters(value)) if "\\ud" in text or "\\uD" in text else value


def _with_whole_characters(value: object) -> str:
    return whole_characters(json.dumps(value, ensure_ascii=False))


def whole_characters(text: str) -> str:
    return _SURROGATE.sub("\ufffd", text)


def one_or_many(value: object) -> list[object]:
    """A value that may be written alone in place of a list. Text is not split."""
    return value if isinstance(value, list) else [] if value is None else [value]


def filled(**values: object) -> dict[str, Any]:
    """An object without its empty members."""
    return {key: value for key, value in values.items() if value}


def _finite(digits: str) -> float | None:
    number = float(digits)
    return number if math.isfinite(number) else None


def _check_depth(value: object) -> None:
    level = [value]
    for _ in range(MAX_DEPTH):
        # The members of every list and object of a level, several times faster than a Python loop.
        level = gc.get_referents(*level)
        if not level:
            return
    if any(isinstance(member, dict | list) for member in level):
        raise InvalidRecord(_TOO_DEEP)


def dumps(value: object) -> str:
    """Compact JSON. What JSON cannot hold, such as a YAML date used as a key, is written as text."""
    try:
        return msgspec.json.encode(value).decode()
    except (TypeError, UnicodeError):
        text = json.dumps(value, ensure_ascii=False, separators=(",", ":"), default=str, skipkeys=True)
        return _SURROGATE.sub("\ufffd", text)


def kept_value(value: object) -> str:
    """What to keep of a refused value."""
    return dumps(redact(value))[:MAX_KEPT_CHARACTERS]


def kept_text(data: bytes | str) -> str:
    """What to keep of text that is not JSON. With no structure to go by, whatever may be secret is masked."""
    # Cut after redacting, so that a secret on the boundary is still recognised.
    head = data[: 2 * MAX_KEPT_CHARACTERS]
    text = head if isinstance(head, str) else head.decode(json.detect_encoding(head), "replace")
    text = _SURROGATE.sub("\ufffd", text).replace("\0", "")
    return redact_text(_MAY_BE_SECRET.sub(rf"\1\2{MASK}", text))[:MAX_KEPT_CHARACTERS]
