"""Row ids are hashes of what a row is, so they never depend on arrival order and need no lookup."""

from hashlib import blake2b

import msgspec

_encode = msgspec.json.Encoder(order="deterministic").encode
_encode_as_is = msgspec.json.Encoder().encode
_OWN_BITS = 2**48 - 1


def digest(*parts: object) -> int:
    """A signed 64-bit hash. Stored data is keyed by it: its result must never change."""
    return int.from_bytes(blake2b(_encode(parts), digest_size=8).digest(), signed=True)


def digest_beside(parent_id: int, *parts: object) -> int:
    """Begins like `parent_id`, so that a parent's rows share a few pages of an index instead of one each."""
    return parent_id & ~_OWN_BITS | digest(parent_id, *parts) & _OWN_BITS


def row_digest(row: tuple[object, ...]) -> int:
    """Quicker, for derived rows, whose mappings are already in order."""
    return int.from_bytes(blake2b(_encode_as_is(row), digest_size=8).digest(), signed=True)
