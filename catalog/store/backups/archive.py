"""The backup file: a gzip stream of a signature, a header, each table's rows, and a summary.

After the signature all is in frames, each preceded by its length. A table's rows are in the text format of
COPY, which every version of Postgres reads, and end with an empty frame. gzip's checksum covers everything.
"""

import gzip
import struct
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from typing import IO, TypeVar

import msgspec

from catalog.model.errors import CatalogError

T = TypeVar("T")

_SIGNATURE = b"lineage-catalog backup 1\n"
_LENGTH = struct.Struct(">I")
_MAX_FRAME_BYTES = 1 << 20


class Header(msgspec.Struct):
    revision: str
    taken_at: datetime
    # Each table's columns, in the order of the file.
    tables: dict[str, list[str]]


class Summary(msgspec.Struct):
    rows: dict[str, int]
    # The last value of each, and whether it has been handed out.
    sequences: dict[str, tuple[int, bool]]


class Damaged(CatalogError):
    def __init__(self, name: str, cause: object) -> None:
        super().__init__(f"{name} is damaged, so nothing was restored: {cause}")


class ArchiveWriter:
    def __init__(self, stream: gzip.GzipFile) -> None:
        self._stream = stream

    def note(self, value: Header | Summary) -> None:
        self._frame(msgspec.json.encode(value))

    def rows(self, data: bytes) -> None:
        for start in range(0, len(data), _MAX_FRAME_BYTES):
            self._frame(data[start : start + _MAX_FRAME_BYTES])

    def end_table(self) -> None:
        self._frame(b"")

    def _frame(self, data: bytes) -> None:
        self._stream.write(_LENGTH.pack(len(data)) + data)


@contextmanager
def writing(file: IO[bytes]) -> Iterator[ArchiveWriter]:
    # The quickest level, since the snapshot stays open for as long as this takes.
    with gzip.GzipFile("", "wb", 1, file) as stream:
        stream.write(_SIGNATURE)
        yield ArchiveWriter(stream)


def _why_unrecognised(file: IO[bytes]) -> str:
    """Downloads and archiving jobs take a layer of gzip off, or put one on."""
    file.seek(0)
    if file.read(len(_SIGNATURE)) == _SIGNATURE:
        return "is a backup that was unpacked, and so has no checksum. Use the original, or `gzip` it again"
    file.seek(0)
    with suppress(gzip.BadGzipFile, EOFError, zlib.error):
        inner = gzip.GzipFile(mode="rb", fileobj=gzip.GzipFile(mode="rb", fileobj=file))
        if inner.read(len(_SIGNATURE)) == _SIGNATURE:
            return "is a backup that was compressed a second time. Run `gunzip` on it once"
    return "was not made by `catalog backup`, or its start is damaged"


class ArchiveReader:
    """Reads from the start of the file: the header at once, then each table's rows, then the summary."""

    def __init__(self, file: IO[bytes], name: str) -> None:
        self.name = name
        file.seek(0)
        self._stream = gzip.GzipFile(mode="rb", fileobj=file)
        try:
            signature = self._stream.read(len(_SIGNATURE))
        except (gzip.BadGzipFile, EOFError, zlib.error):
            signature = b""
        if signature != _SIGNATURE:
            raise CatalogError(f"{name} {_why_unrecognised(file)}")
        self.header = self._note(Header)

    def rows(self) -> Iterator[bytes]:
        while data := self._frame():
            yield data

    def summary(self) -> Summary:
        summary = self._note(Summary)
        # Reading to the end makes gzip compare its checksum.
        if self._read(1):
            raise Damaged(self.name, "something follows its end")
        return summary

    def check(self) -> None:
        for _ in self.header.tables:
            for _rows in self.rows():
                pass
        self.summary()

    def _note(self, kind: type[T]) -> T:
        try:
            return msgspec.json.decode(self._frame(), type=kind)
        except (msgspec.MsgspecError, UnicodeError, RecursionError):
            raise Damaged(self.name, f"its {kind.__name__.lower()} cannot be read") from None

    def _frame(self) -> bytes:
        (size,) = _LENGTH.unpack(self._exactly(_LENGTH.size))
        if size > _MAX_FRAME_BYTES:
            raise Damaged(self.name, "a part of it has an impossible length")
        return self._exactly(size)

    def _exactly(self, size: int) -> bytes:
        if len(data := self._read(size)) < size:
            raise Damaged(self.name, "it is cut short")
        return data

    def _read(self, size: int) -> bytes:
        try:
            return self._stream.read(size)
        except EOFError:
            raise Damaged(self.name, "it is cut short") from None
        except (gzip.BadGzipFile, zlib.error):
            raise Damaged(self.name, "it fails its checksum") from None
