"""Making the data folder, all at once or not at all."""

import os
import shutil
import tempfile
from pathlib import Path

from catalog.store.embedded import account
from catalog.store.embedded.databases import ROLE
from catalog.store.embedded.errors import USE_EXTERNAL, EmbeddedError
from catalog.store.embedded.folder import Folder
from catalog.store.embedded.locks import opened
from catalog.store.embedded.programs import find_programs

_UNFINISHED = "unfinished-"
_LZ4 = "default_toast_compression=lz4"


def create_if_missing(folder: Folder) -> None:
    for leftover in folder.path.glob(f"{_UNFINISHED}*"):
        shutil.rmtree(leftover, ignore_errors=True)
    if folder.data.exists():
        return
    programs = find_programs(None)
    # A new name each time: the initdb of a killed command may still be writing to the last one.
    unfinished = Path(tempfile.mkdtemp(prefix=_UNFINISHED, dir=folder.path))
    try:
        _initialise(programs, unfinished)
        unfinished.rename(folder.data)
    finally:
        shutil.rmtree(unfinished, ignore_errors=True)
    with opened(folder.path, os.O_RDONLY) as descriptor:
        os.fsync(descriptor)


def major_version(folder: Folder) -> int:
    try:
        return int((folder.data / "PG_VERSION").read_text())
    except (FileNotFoundError, ValueError):
        raise EmbeddedError(
            f"{folder.data} is damaged: its PG_VERSION file is missing or holds no version. "
            "Restore the folder from a backup, or move it away to start an empty catalog."
        ) from None


def _initialise(programs: Path, data: Path) -> None:
    options = [
        f"--username={ROLE}",
        "--encoding=UTF8",
        "--locale=C",
        "--auth-local=trust",
        "--auth-host=reject",
    ]
    with account.handed_over(data) as (path, descriptor):
        made = account.run([programs / "initdb", "-D", path, *options], keep=[descriptor])
        if made.returncode != 0:
            raise EmbeddedError(
                f"initdb could not create a database in {data.parent}:\n{made.stderr.strip()}\n"
                f"Set CATALOG_HOME to a folder on a local disk with free space, {USE_EXTERNAL}."
            )
        probe = account.run([programs / "postgres", "-C", "port", "-D", path, "-c", _LZ4], keep=[descriptor])
    if probe.returncode == 0:
        with opened(data / "postgresql.conf", os.O_WRONLY | os.O_APPEND | os.O_NOFOLLOW) as settings:
            os.write(settings, f"{_LZ4}\n".encode())
