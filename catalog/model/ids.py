"""Row ids are hashes of what a row is, so they never depend on arrival order and need no lookup."""

from hashlib import blake2b

import msgspec

_encode = msgspec.json.Encoder(order="deterministic").encode
_encode_as_is = msgspec.json.Encoder().encode


def digest(*parts: object) -> int:
    """A signed 64-bit hash. Stored data is keyed by it: its result must never change."""
    return int.from_bytes(blake2b(_encode(parts), digest_size=8).digest(), signed=True)


def row_digest(row: tuple[object, ...]) -> int:
    """Quicker, for derived rows, whose mappings are already in order."""
    return int.from_bytes(blake2b(_encode_as_is(row), digest_size=8).digest(), signed=True)
