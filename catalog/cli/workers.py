"""Several server processes on one socket."""

import logging
import socket

import uvicorn
from prometheus_client.multiprocess import mark_process_dead
from uvicorn.config import STARTUP_FAILURE
from uvicorn.supervisors import Multiprocess

from catalog.cli.metric_files import new_folder
from catalog.model.errors import CatalogError

log = logging.getLogger(__name__)


class _Supervisor(Multiprocess):
    _known: frozenset[int | None] = frozenset()

    def init_processes(self) -> None:
        super().init_processes()
        self._note_workers()

    def keep_subprocess_alive(self) -> None:
        super().keep_subprocess_alive()
        self._note_workers()

    def _note_workers(self) -> None:
        running = frozenset(process.pid for process in self.processes)
        for pid in self._known - running:
            log.warning("worker %s has ended", pid)
            # Its counts stay in the totals, and its gauges go.
            mark_process_dead(pid)  # type: ignore[no-untyped-call]
        self._known = running

    def terminate_all(self) -> None:
        # While this copy is open, new callers would wait in a queue that nobody serves.
        for listener in self.sockets:
            listener.close()
        super().terminate_all()


def run_workers(config: uvicorn.Config, listener: socket.socket) -> None:
    with new_folder():
        supervisor = _Supervisor(config, sockets=[listener])
        supervisor.run()
    if any(process.exitcode == STARTUP_FAILURE for process in supervisor.processes):
        raise CatalogError("A worker could not start, so the server has stopped.")
