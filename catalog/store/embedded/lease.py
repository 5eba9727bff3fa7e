"""One command's share in the server: joining it, keeping it alive, and leaving it."""

import fcntl
import logging
import os
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from catalog.store.embedded import cluster, postmaster, sockets
from catalog.store.embedded.errors import EmbeddedError, explained
from catalog.store.embedded.folder import Folder
from catalog.store.embedded.locks import exclusive, is_held, opened

CHECK_SECONDS = 0.5
RETRY_SECONDS = 5.0

logger = logging.getLogger(__name__)


@contextmanager
def lease(home: Path) -> Iterator[Path]:
    """Yields the folder that holds the server's socket."""
    with ExitStack() as stack:
        with explained(f"Cannot keep a database in {home}", "Set CATALOG_HOME to a folder you can write to"):
            folder = Folder.under(home)
            share = stack.enter_context(opened(folder.users_lock))
            stack.enter_context(_leaving_even_if_killed(folder, share))
            with exclusive(folder.control_lock):
                fcntl.flock(share, fcntl.LOCK_SH)
                cluster.create_if_missing(folder)
                socket_folder = sockets.socket_folder(folder)
                postmaster.start(folder, socket_folder)
        stack.enter_context(_kept_alive(folder, socket_folder))
        yield socket_folder


def leave(folder: Folder, share: int) -> None:
    """Give up a share, and stop the server if it was the last."""
    if not folder.path.exists():  # Postgres stops by itself once its files are gone
        return
    with (
        explained("Cannot stop the embedded Postgres", f"Check {folder.path}"),
        exclusive(folder.control_lock),
    ):
        fcntl.flock(share, fcntl.LOCK_UN)
        if not is_held(folder.users_lock):
            postmaster.stop(folder)
            sockets.remove_shortcut(folder)


@contextmanager
def _leaving_even_if_killed(folder: Folder, share: int) -> Iterator[None]:
    """A shell waits for our end of a pipe to close, and then leaves in our place."""
    leave_for_us = [sys.executable, "-P", "-m", f"{__package__}.watcher", str(folder.path), str(share)]
    with subprocess.Popen(
        ["/bin/sh", "-c", 'read -r _; exec "$@"', "catalog-watcher", *leave_for_us],
        cwd="/",
        env={**os.environ, "PYTHONPATH": os.pathsep.join(str(Path(entry).absolute()) for entry in sys.path)},
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        pass_fds=[share],
        start_new_session=True,
    ) as watcher:
        try:
            yield
        finally:
            leave(folder, share)
            watcher.kill()


@contextmanager
def _kept_alive(folder: Folder, socket_folder: Path) -> Iterator[None]:
    done = threading.Event()
    thread = threading.Thread(
        target=_restart_when_down, args=(folder, socket_folder, done), name="embedded-postgres", daemon=True
    )
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()


def _restart_when_down(folder: Folder, socket_folder: Path, done: threading.Event) -> None:
    while not done.wait(CHECK_SECONDS):
        try:
            folder.trim_log()
            if not sockets.is_listening(socket_folder):
                with exclusive(folder.control_lock):
                    postmaster.start(folder, sockets.socket_folder(folder))
        except (EmbeddedError, OSError) as error:
            logger.warning("The embedded Postgres is down, and will be tried again. %s", error)
            done.wait(RETRY_SECONDS)
