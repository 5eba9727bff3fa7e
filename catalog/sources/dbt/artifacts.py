"""Telling dbt's JSON artifacts by their content, and decoding them."""

import json
import os
import re
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import TypeVar

import msgspec

from catalog.sources.text import Text, UnreadableFile

T = TypeVar("T")

MAX_BYTES = 2**31

_VERSION = re.compile(
    r'"dbt_schema_version"\s*+:\s*+"[^"]{0,100}?/(manifest|catalog|run-results|sources)\\?/v(\d{1,4})'
)
# dbt writes `metadata` first, but `jq --sort-keys` leaves it behind all the macros.
_FIRST_KEY = re.compile(
    r'\s*+\{\s*+"(?:metadata|args|child_map|disabled|docs|elapsed_time|errors|exposures|functions|group_map'
    r'|groups|macros|metrics|nodes|parent_map|results|saved_queries|selectors|semantic_models|sources|unit_tests)"'
)
_OVERLAP = 300


class Kind(StrEnum):
    """The value is in the name that dbt gives the file."""

    MANIFEST = "manifest"
    CATALOG = "catalog"
    RUN_RESULTS = "run_results"
    SOURCES = "sources"


@dataclass(frozen=True)
class Artifact:
    path: Path
    # How the user would name it, for messages.
    place: str
    kind: Kind
    version: int

    def decode(self, shape: type[T]) -> T:
        """Raises UnreadableFile."""
        data = bytearray()
        for chunk in Text(self.path).chunks():
            data += chunk.encode()
            if len(data) > MAX_BYTES:
                raise UnreadableFile(f"the file is larger than the limit of {MAX_BYTES:,} bytes")
        while data.endswith((b"\x1a", b"\0")):
            data.pop()
        try:
            return _decoded(data, shape)
        except msgspec.ValidationError as error:
            raise UnreadableFile(f"not a {self.kind}.json as dbt writes it: {error}") from None
        except json.JSONDecodeError as error:
            where = f"line {error.lineno}, column {error.colno}"
            cause = error.msg.removesuffix(" at")
            raise UnreadableFile(f"not valid JSON, or cut short: {cause} at {where}") from None
        except (RecursionError, ValueError):
            raise UnreadableFile("its JSON is nested too deeply, or holds an enormous number") from None


def _decoded(data: bytearray, shape: type[T]) -> T:
    try:
        return msgspec.json.decode(data, type=shape, strict=False)
    except msgspec.ValidationError:
        raise
    except msgspec.DecodeError:
        # Python writes NaN and lone surrogates, which are not JSON.
        lenient = json.loads(data, parse_constant=lambda _: None)
        text = json.dumps(lenient, ensure_ascii=False).encode(errors="replace")
        return msgspec.json.decode(text, type=shape, strict=False)


def identify(path: Path, place: str) -> Artifact | None:
    if not os.path.isfile(path):  # noqa: PTH113 (pathlib raises where it is unreadable)
        return None
    text, tail = Text(path), ""
    try:
        for chunk in text.chunks() if _FIRST_KEY.match(text.head) else ():
            if found := _VERSION.search(tail + chunk):
                return Artifact(path, place, Kind(found[1].replace("-", "_")), int(found[2]))
            tail = chunk[-_OVERLAP:]
    except UnreadableFile:
        pass  # Whoever reads it next says why.
    return None
