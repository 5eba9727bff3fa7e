"""The path by which clients reach the socket, which lies in the data folder."""

import os
import re
import socket
import stat
import tempfile
from contextlib import suppress
from pathlib import Path

from catalog.store.embedded.databases import PORT
from catalog.store.embedded.folder import Folder

SOCKET_NAME = f".s.PGSQL.{PORT}"

# A socket's path holds 103 bytes on macOS, and drivers give commas and colons a meaning.
_USABLE_PATH = re.compile(r"[A-Za-z0-9_./-]{1,103}")


def socket_folder(folder: Folder) -> Path:
    """The data folder, or a link to it from a private temporary folder if its path will not do."""
    if _USABLE_PATH.fullmatch(str(folder.data / SOCKET_NAME)):
        return folder.data
    link = (_recorded_shortcut(folder) or _new_shortcut(folder)) / "data"
    if not link.is_symlink():
        link.symlink_to(folder.data)
    return link


def remove_shortcut(folder: Folder) -> None:
    with suppress(OSError):
        if shortcut := _recorded_shortcut(folder):
            (shortcut / "data").unlink(missing_ok=True)
            shortcut.rmdir()
    _record(folder).unlink(missing_ok=True)


def is_listening(sockets: Path) -> bool:
    with socket.socket(socket.AF_UNIX) as probe:
        probe.setblocking(False)
        try:
            probe.connect(str(sockets / SOCKET_NAME))
        except BlockingIOError:  # busy
            return True
        except OSError:
            return False
        return True


def _record(folder: Folder) -> Path:
    return folder.path / "shortcut"


def _recorded_shortcut(folder: Folder) -> Path | None:
    """The shortcut that other users of the server have in their URLs, unless it is no longer safe."""
    try:
        shortcut = _record(folder).readlink()
        shortcut.mkdir(mode=0o700, exist_ok=True)  # temporary folders get swept
        status = shortcut.lstat()
    except OSError:
        return None
    is_private = status.st_uid == os.geteuid() and stat.S_ISDIR(status.st_mode) and not status.st_mode & 0o077
    link = shortcut / "data"
    # A copy of a home carries the original's record.
    return shortcut if is_private and (not link.is_symlink() or link.readlink() == folder.data) else None


def _new_shortcut(folder: Folder) -> Path:
    # TMPDIR is the second choice: it may itself be long, or last only as long as this command.
    shortcut = Path(tempfile.mkdtemp(prefix="catalog-", dir="/tmp" if os.access("/tmp", os.W_OK) else None))
    _record(folder).unlink(missing_ok=True)
    _record(folder).symlink_to(shortcut)
    return shortcut
