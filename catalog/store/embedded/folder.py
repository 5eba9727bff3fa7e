"""The files of one embedded server."""

import os
import shutil
import stat
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from catalog.store.embedded.errors import EmbeddedError

MAX_LOG_BYTES = 1_000_000


@dataclass(frozen=True)
class Folder:
    path: Path

    @classmethod
    def under(cls, home: Path) -> Self:
        """Make the folder if needed. Its being private is all that keeps other users off the socket."""
        home = home.expanduser().resolve()
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        path = home / "postgres"
        path.mkdir(mode=0o700, exist_ok=True)
        for status in (path.lstat(), path.stat()):
            if status.st_uid != os.geteuid():
                raise EmbeddedError(
                    f"{path} belongs to another user (id {status.st_uid}). "
                    "Run as that user, or set CATALOG_HOME to a folder of your own."
                )
        if stat.S_IMODE(path.stat().st_mode) != 0o700:
            path.chmod(0o700)
        return cls(path.resolve())

    @property
    def data(self) -> Path:
        return self.path / "data"

    @property
    def log(self) -> Path:
        return self.path / "server.log"

    @property
    def control_lock(self) -> Path:
        """Held by whoever is starting, stopping, joining or leaving the server."""
        return self.path / "control.lock"

    @property
    def users_lock(self) -> Path:
        """Shared by every command that uses the server."""
        return self.path / "users.lock"

    @property
    def server_lock(self) -> Path:
        """Inherited by every Postgres process, so it is free only when all of them are gone."""
        return self.path / "server.lock"

    def trim_log(self) -> None:
        """Keep the log's last part in a second file. Postgres has the log open, so it is cut in place."""
        if not self.log.exists() or self.log.stat().st_size <= MAX_LOG_BYTES:
            return
        with self.log.open("r+b") as log, self.log.with_suffix(".log.old").open("wb") as old:
            log.seek(-MAX_LOG_BYTES, os.SEEK_END)
            shutil.copyfileobj(log, old)
            log.truncate(0)

    def log_tail(self) -> str:
        return "\n".join(self.log.read_text(errors="replace").splitlines()[-5:])
