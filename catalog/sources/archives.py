"""Zip archives, read in memory and within limits."""

import io
import lzma
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from catalog.sources.text import UnreadableFile

MAX_MEMBERS = 100_000
# Of the members that are read. Those that are passed over, such as data extracts, may be of any size.
MAX_UNPACKED_BYTES = 512 * 1024 * 1024

_DAMAGE = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, ValueError, NotImplementedError)
_ENCRYPTED = 0x1


class Archive:
    def __init__(self, opened: zipfile.ZipFile) -> None:
        if len(opened.infolist()) > MAX_MEMBERS:
            raise UnreadableFile(f"the archive holds more than the limit of {MAX_MEMBERS:,} files")
        if "" in opened.namelist():
            raise UnreadableFile("the archive is damaged: a file in it has no name")
        self._zip = opened
        self._members = {
            each.filename.replace("\\", "/").lstrip("/"): each
            for each in opened.infolist()
            if not each.is_dir()
        }
        self._allowance = MAX_UNPACKED_BYTES

    @property
    def names(self) -> list[str]:
        return sorted(self._members)

    def __contains__(self, name: str) -> bool:
        return name in self._members

    def read(self, name: str) -> bytes:
        member = self._members[name]
        if member.flag_bits & _ENCRYPTED:
            raise UnreadableFile(f"{name} in the archive is locked with a password")
        # Only these two are unpacked a bounded piece at a time.
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise UnreadableFile(f"{name} in the archive is packed with a method other than Deflate")
        self._allowance -= member.file_size
        if self._allowance < 0:
            raise UnreadableFile(
                f"the archive unpacks to more than the limit of {MAX_UNPACKED_BYTES >> 20} MB"
            )
        try:
            with self._zip.open(member) as stream:
                return stream.read(member.file_size + 1)
        except (*_DAMAGE, OSError):
            raise UnreadableFile(f"{name} in the archive is damaged or cut short") from None


@contextmanager
def open_archive(packed: Path | bytes) -> Iterator[Archive]:
    try:
        opened = zipfile.ZipFile(packed if isinstance(packed, Path) else io.BytesIO(packed))
    except _DAMAGE:
        raise UnreadableFile("is not a zip archive, or is damaged or cut short") from None
    except OSError as error:
        raise UnreadableFile(f"cannot be read: {error.strerror}") from None
    with opened:
        yield Archive(opened)
