"""The lasting name and the date of a file, so that its next version replaces this one."""

import os
import re
import subprocess
from collections.abc import Iterable
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from catalog.model.names import DocumentName
from catalog.model.times import now

_GIT_SECONDS = 120
_REMOTE = re.compile(r"(?:\w[\w+.-]*://)?(?:.*@)?(?P<host>[^/:]+)(?::\d+(?=/))?[:/]+(?P<path>[^?#]*).*")


def printable(path: object) -> str:
    """A file's name may be bytes that are not UTF-8, which neither JSON nor Postgres takes."""
    return os.fsencode(str(path)).decode(errors="backslashreplace")


def absolute_prefix(folder: Path) -> str:
    return printable(folder.as_posix().rstrip("/") + "/")


def remote_name(url: str) -> str:
    """One name for a repository, whoever cloned it and however.

    >>> remote_name("git@example.com:data/etl.git"), remote_name("https://me:token@example.com/data/etl")
    ('example.com/data/etl', 'example.com/data/etl')
    """
    remote = None if url.startswith(("/", ".", "file:")) else _REMOTE.fullmatch(url)
    name = f"{remote['host'].lower()}/{remote['path']}" if remote else url.removeprefix("file://")
    return name.rstrip("/").removesuffix(".git")


class _History(NamedTuple):
    """When files last changed on this branch, where the work tree agrees with it."""

    unmodified: dict[str, datetime]
    deleted: dict[str, datetime]


class _Repository:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.wanted: list[Path] = []

    @cached_property
    def origin(self) -> str | None:
        listed = self._git("config", "--get-regexp", r"^remote\..*\.url$").splitlines()
        remotes = {key: url for key, _, url in (line.partition(" ") for line in listed)}
        url = remotes.get("remote.origin.url") or next(iter(remotes.values()), None)
        return printable(remote_name(url)) if url else None

    @cached_property
    def history(self) -> _History:
        """From three calls, however many files there are."""
        under = os.path.commonpath(self.wanted)
        log = ("log", "--first-parent", "-m", "--no-renames", "--no-show-signature", "--format=/%ct")
        times: dict[str, datetime] = {}
        time = None
        for word in self._git(*log, "--name-only", "-z", "--", under).split("\0"):
            if word.startswith("/"):
                time = min(datetime.fromtimestamp(int(word[1:]), UTC), now())
            elif time:
                times.setdefault(word.removeprefix("\n"), time)
        status = self._git("status", "--porcelain", "--no-renames", "--untracked-files=no", "-z", "--", under)
        tracked = set(self._git("ls-files", "-z", "--", under).split("\0"))
        changed = {entry[3:] for entry in status.split("\0")}
        history = _History({}, {})
        for path in times.keys() - changed:
            (history.unmodified if path in tracked else history.deleted)[path] = times[path]
        return history

    def _git(self, *arguments: str) -> str:
        """Empty where git is missing or does not accept the folder."""
        command = (
            "git",
            "--no-optional-locks",
            "--literal-pathspecs",
            "-c",
            "core.fsmonitor=false",
            *arguments,
        )
        # Inside a git hook, these would point at the hook's repository.
        hidden = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")
        environment = {name: value for name, value in os.environ.items() if name not in hidden}
        try:
            done = subprocess.run(
                command, cwd=self.root, env=environment, capture_output=True, check=True, timeout=_GIT_SECONDS
            )
        except (OSError, subprocess.SubprocessError):
            return ""
        return os.fsdecode(done.stdout)


class Documents:
    """Names and dates for the files of one ingest. Paths are absolute, with their folders resolved."""

    def __init__(self, files: Iterable[Path], origin: str | None, folders: Iterable[Path] = ()) -> None:
        self._origin = origin
        self._repositories: dict[Path, _Repository | None] = {}
        for path, folder in (*((file, file.parent) for file in files), *((each, each) for each in folders)):
            if repository := self._repository(folder):
                repository.wanted.append(path)

    def _repository(self, folder: Path) -> _Repository | None:
        if folder not in self._repositories:
            if os.path.lexists(folder / ".git"):
                self._repositories[folder] = _Repository(folder)
            else:
                self._repositories[folder] = (
                    None if folder == folder.parent else self._repository(folder.parent)
                )
        return self._repositories[folder]

    def prefix(self, folder: Path, base: Path) -> tuple[str | None, str]:
        """The origin of a folder's files, and what their paths start with. `base` is the folder given."""
        repository = self._repository(folder)
        if self._origin:
            around = self._repository(base)
            origin, root = self._origin, around.root if around else base
        elif repository and repository.origin:
            origin, root = repository.origin, repository.root
        else:
            return None, absolute_prefix(folder)
        return origin, printable("".join(f"{part}/" for part in folder.relative_to(root).parts))

    def name(self, file: Path, base: Path) -> DocumentName:
        origin, prefix = self.prefix(file.parent, base)
        path = prefix + printable(file.name)
        return DocumentName(origin or path, path)

    def deletion_times(self, folder: Path) -> dict[str, datetime]:
        """When commits deleted files from a folder that was given, by their paths as documents."""
        repository = self._repository(folder)
        if repository is None:
            return {}
        inside = "".join(f"{part}/" for part in folder.relative_to(repository.root).parts)
        prefix = self.prefix(folder, folder)[1]
        return {
            prefix + printable(path.removeprefix(inside)): time
            for path, time in repository.history.deleted.items()
            if path.startswith(inside)
        }

    def commit_time(self, file: Path) -> datetime | None:
        repository = self._repository(file.parent)
        if repository is None or file.is_symlink():
            return None
        return repository.history.unmodified.get(file.relative_to(repository.root).as_posix())
