"""The one place that turns a file's bytes into text."""

import codecs
import gzip
import io
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

from catalog.model.errors import InvalidRecord

# The most that is held in memory at once: a whole inventory, or one record of a file that streams.
MAX_CHARACTERS = 64_000_000
CHUNK = 256 * 1024

_GZIP_MARK = b"\x1f\x8b"
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
)
# With no mark, wide encodings show in the zero bytes of the first letters.
_ZERO_PATTERNS = (
    (rb"(?:[^\0]\0\0\0){2}", "utf-32-le"),
    (rb"(?:\0\0\0[^\0]){2}", "utf-32-be"),
    (rb"(?:[^\0]\0){2}", "utf-16-le"),
    (rb"(?:\0[^\0]){2}", "utf-16-be"),
)
_CONTROL = re.compile(r"\A\0|[\x01-\x08\x0e-\x19]")
_STRAY_BYTE = re.compile("[\udc80-\udcff]")
_WINDOWS = {0xDC00 + byte: bytes([byte]).decode("cp1252", "replace") for byte in range(0x80, 0x100)}


class UnreadableFile(InvalidRecord):
    """Nothing more can be read from the file."""


def too_large(what: str, limit: int) -> UnreadableFile:
    return UnreadableFile(f"{what} is longer than the limit of {limit:,} characters. Split it.")


class Text:
    """A file's text, gunzipped and decoded, with every line ending turned into a line feed."""

    def __init__(self, path: Path) -> None:
        self._path = path
        # Whether some bytes were not UTF-8, and were read as Windows-1252.
        self.guessed = False

    @cached_property
    def head(self) -> str:
        with self._opened() as stream:
            return self._repaired(stream.read(CHUNK // 4))

    @property
    def is_binary(self) -> bool:
        """Text may hold a NUL, as fixed-width exports do, but not among other control characters."""
        start = self.head[:1024]
        return "\0" in start and _CONTROL.search(start) is not None

    def chunks(self) -> Iterator[str]:
        with self._opened() as stream:
            while chunk := stream.read(CHUNK):
                yield self._repaired(chunk)

    def lines(self) -> Iterator[str]:
        with self._opened() as stream:
            while line := stream.readline(MAX_CHARACTERS + 1):
                if len(line) > MAX_CHARACTERS:
                    raise too_large("a line", MAX_CHARACTERS)
                yield self._repaired(line)

    def whole(self, limit: int = MAX_CHARACTERS) -> str:
        parts, size = [], 0
        for chunk in self.chunks():
            parts.append(chunk)
            size += len(chunk)
            if size > limit:
                raise too_large("the file", limit)
        # Some DOS tools end a file with Ctrl-Z.
        return "".join(parts).rstrip("\x1a\0")

    def _repaired(self, text: str) -> str:
        if text.isascii() or not _STRAY_BYTE.search(text):
            return text
        self.guessed = True
        return text.translate(_WINDOWS)

    @contextmanager
    def _opened(self) -> Iterator[io.TextIOWrapper]:
        try:
            with self._path.open("rb") as file:
                raw = gzip.GzipFile(fileobj=file) if file.peek(2).startswith(_GZIP_MARK) else file
                encoding = _encoding(raw.peek(8))
                errors = "surrogateescape" if encoding.startswith("utf-8") else "strict"
                with io.TextIOWrapper(raw, encoding, errors) as stream:
                    yield stream
        except (EOFError, zlib.error, gzip.BadGzipFile):
            raise UnreadableFile("the gzip data is damaged or cut short") from None
        except UnicodeError:
            raise UnreadableFile("it starts as UTF-16 or UTF-32 text, but is damaged or cut short") from None
        except OSError as error:
            raise UnreadableFile(f"cannot be read: {error.strerror}") from None


def decoded(data: bytes) -> str:
    """As `Text` reads a file, but damage is replaced and not refused."""
    encoding = _encoding(data[:8])
    text = data.decode(encoding, "surrogateescape" if encoding.startswith("utf-8") else "replace")
    return text.translate(_WINDOWS).replace("\r\n", "\n").replace("\r", "\n").rstrip("\x1a\0")


def _encoding(start: bytes) -> str:
    marked = (name for mark, name in _MARKS if start.startswith(mark))
    unmarked = (name for pattern, name in _ZERO_PATTERNS if re.match(pattern, start))
    return next(marked, None) or next(unmarked, "utf-8")
