"""The temporary folder through which workers add up their metrics.

Whoever uses one holds a lock on it. That tells it from one that a killed server left, and keeps
systemd's cleaner of temporary files away.
"""

import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory, gettempdir

from catalog.api.monitoring.metrics import SHARED_FOLDER

_PREFIX = "catalog-metrics-"


@contextmanager
def new_folder() -> Iterator[None]:
    """For the workers that start within the block."""
    _remove_abandoned()
    with TemporaryDirectory(prefix=_PREFIX) as folder, _locked(Path(folder), alone=False):
        os.environ[SHARED_FOLDER] = folder
        yield


@contextmanager
def using_folder() -> Iterator[None]:
    """For a worker. If their parent was killed, the last one to end removes the folder."""
    folder = os.environ.get(SHARED_FOLDER)
    if folder is None:
        yield
        return
    with _locked(Path(folder), alone=False):
        yield
    _remove_abandoned()


def _remove_abandoned() -> None:
    if sys.platform == "win32":
        return
    for folder in Path(gettempdir()).glob(f"{_PREFIX}*"):
        with suppress(OSError):
            # An empty one may be about to be locked.
            if folder.lstat().st_uid == os.getuid() and any(folder.iterdir()):
                with _locked(folder, alone=True):
                    shutil.rmtree(folder)


@contextmanager
def _locked(folder: Path, *, alone: bool) -> Iterator[None]:
    if sys.platform == "win32":
        yield
        return
    import fcntl

    from catalog.store.embedded.locks import opened

    with opened(folder, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW) as descriptor:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB if alone else fcntl.LOCK_SH)
        yield
