"""Starting and stopping the server. Callers hold the folder's control lock."""

import fcntl
import os
import signal
import time
from contextlib import suppress
from pathlib import Path

from catalog.store.embedded import account
from catalog.store.embedded.cluster import major_version
from catalog.store.embedded.databases import PORT
from catalog.store.embedded.errors import USE_EXTERNAL, EmbeddedError
from catalog.store.embedded.folder import Folder
from catalog.store.embedded.locks import is_held, opened
from catalog.store.embedded.memory import buffer_megabytes
from catalog.store.embedded.programs import find_programs
from catalog.store.embedded.sockets import SOCKET_NAME, is_listening

PATIENCE_SECONDS = 300  # replaying or flushing a full write-ahead log on a slow disk
_POLL_SECONDS = 0.003
_LAUNCHES = 3  # a server can be killed while it starts
_BLIND_LOOKS = 10

_SETTINGS = {
    "listen_addresses": "",
    "port": PORT,
    "unix_socket_directories": ".",  # the data folder, whatever its path's length and letters
    "unix_socket_permissions": "0700",
    "max_connections": 200,
    "work_mem": "32MB",
    "maintenance_work_mem": "128MB",
    "max_wal_size": "2GB",
    "wal_buffers": "32MB",
    "random_page_cost": 1.1,
    "jit": "off",  # compiling takes longer than our queries do
    # Statements, their errors and the details of a crash all quote users' values.
    "log_min_messages": "log",
    "log_min_error_statement": "panic",
    "log_error_verbosity": "terse",
    "log_checkpoints": "off",
    "logging_collector": "off",
}

# Lists the Postgres processes that work in the current folder. It runs as their account,
# because root in a container may not look into the processes of others.
_LIST_PROCESSES = """
[ -d /proc/self ] || PATH=$PATH:/usr/sbin exec lsof -t -a -c postgres -d cwd .
for p in /proc/[0-9]*; do
    [ "$p/cwd" -ef . ] && read -r name < "$p/comm" && [ "$name" = postgres ] && echo "${p#/proc/}"
done
"""


def start(folder: Folder, sockets: Path) -> None:
    """Bring the server to accept connections, from whatever state it was left in."""
    if is_listening(sockets) and _becomes_ready(folder):
        return
    for _ in range(_LAUNCHES):
        stop(folder)
        _launch(folder)
        if _becomes_ready(folder):
            return
    raise EmbeddedError(
        f"The embedded Postgres did not start. {folder.log} ends with:\n{folder.log_tail()}\n"
        f"Fix what it names, {USE_EXTERNAL}."
    )


def stop(folder: Folder) -> None:
    """Shut the server down cleanly, and end any backend that outlived its postmaster."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    blind_looks = 0
    while is_held(folder.server_lock):
        blind_looks += not _signal_to_stop(folder)
        if blind_looks > _BLIND_LOOKS:
            raise EmbeddedError(
                f"The Postgres that uses {folder.data} is out of reach, perhaps in another container. "
                f"Stop it there, {USE_EXTERNAL}."
            )
        look_again = time.monotonic() + 0.5
        while is_held(folder.server_lock) and time.monotonic() < look_again:
            _pause(folder, deadline, "stop")


def _signal_to_stop(folder: Folder) -> bool:
    """False if no process was found to signal."""
    processes = _processes(folder)
    # The file alone is not to be trusted: by now its number may be another program's.
    postmaster = [pid for pid in processes if [str(pid)] == _pid_file(folder)[:1]]
    for pid in postmaster or processes:
        with suppress(ProcessLookupError):
            os.kill(pid, signal.SIGINT if postmaster else signal.SIGQUIT)
    return bool(processes)


def _becomes_ready(folder: Folder) -> bool:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while is_held(folder.server_lock) and (status := _status(folder)) != "stopping":
        if status == "ready":
            return True
        _pause(folder, deadline, "start")
    return False


def _launch(folder: Folder) -> None:
    postgres = find_programs(major_version(folder)) / "postgres"
    settings = [f"--{name}={value}" for name, value in _SETTINGS.items()]
    settings.append(f"--shared_buffers={buffer_megabytes()}MB")
    folder.trim_log()
    with (
        account.handed_over(folder.data) as (data, descriptor),
        opened(folder.server_lock) as lock,
        opened(folder.log, os.O_WRONLY | os.O_APPEND | os.O_CREAT) as log,
    ):
        _remove_stale_files(folder)
        fcntl.flock(lock, fcntl.LOCK_EX)
        # Through a shell that exits at once: the server may outlive us, so it must not be our child.
        detached: list[str | Path] = ["/bin/sh", "-c", '"$@" &', "sh", postgres, "-D", data, *settings]
        account.run(detached, keep=[descriptor, lock], log=log)


def _remove_stale_files(folder: Folder) -> None:
    """Postgres would believe these files if another process has taken the number in them."""
    if _pid_file(folder) and _processes(folder):
        time.sleep(0.2)  # a dying process gives up its lock a moment before it is gone
        if processes := _processes(folder):
            raise EmbeddedError(
                f"A Postgres that the catalog did not start is using {folder.data} "
                f"(process {min(processes)}). Stop it and try again."
            )
    for name in ("postmaster.pid", f"{SOCKET_NAME}.lock"):
        (folder.data / name).unlink(missing_ok=True)


def _processes(folder: Folder) -> list[int]:
    listed = account.run(["/bin/sh", "-c", _LIST_PROCESSES], inside=folder.data)
    return [int(pid) for pid in listed.stdout.split()]


def _pid_file(folder: Folder) -> list[str]:
    try:
        return (folder.data / "postmaster.pid").read_text(errors="replace").splitlines()
    except FileNotFoundError:
        return []


def _status(folder: Folder) -> str:
    """The last line of the postmaster's file: starting, ready or stopping."""
    return "".join(_pid_file(folder)[-1:]).strip()


def _pause(folder: Folder, deadline: float, action: str) -> None:
    if time.monotonic() > deadline:
        raise EmbeddedError(
            f"The embedded Postgres did not {action} in {PATIENCE_SECONDS} seconds. See {folder.log}; "
            f"if it is stuck, end the postgres processes that use {folder.data} and try again."
        )
    time.sleep(_POLL_SECONDS)
