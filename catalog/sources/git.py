"""What a git work tree knows of its files. Without git, it knows nothing."""

import os
import re
import subprocess
from bisect import bisect
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from functools import cached_property
from itertools import accumulate
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from catalog.model.secrets import redact_text
from catalog.model.statements import Commit
from catalog.model.times import now

VERSIONS_KEPT = 20

_GIT_SECONDS = 120
_REMOTE = re.compile(r"(?:\w[\w+.-]*://)?(?:.*@)?(?P<host>[^/:]+)(?::\d+(?=/))?[:/]+(?P<path>[^?#]*).*")
_COMMIT_FORMAT = "--format=/%H%x00%P%x00%ct%x00%aN%x00%aE%x00%s"
_MAX_MESSAGE = 500
_READ_AHEAD_BYTES = 50_000_000
_PLAIN_FILE_MODES = ("100644", "100755")


def printable(path: object) -> str:
    """A file's name may be bytes that are not UTF-8, which neither JSON nor Postgres takes."""
    return os.fsencode(str(path)).decode(errors="backslashreplace")


def remote_name(url: str) -> str:
    """One name for a repository, whoever cloned it and however.

    >>> remote_name("git@example.com:data/etl.git"), remote_name("https://me:token@example.com/data/etl")
    ('example.com/data/etl', 'example.com/data/etl')
    """
    remote = None if url.startswith(("/", ".", "file:")) else _REMOTE.fullmatch(url)
    name = f"{remote['host'].lower()}/{remote['path']}" if remote else url.removeprefix("file://")
    return name.rstrip("/").removesuffix(".git")


class _Logged(NamedTuple):
    sha: str
    parents: int
    at: datetime
    author: str
    email: str
    message: str


class Version(NamedTuple):
    """A file as one commit of this branch left it."""

    # None where the commit deleted it, or it is a link.
    blob: str | None
    logged: _Logged

    @property
    def at(self) -> datetime:
        return self.logged.at


class History(NamedTuple):
    # For each path, the latest first.
    versions: dict[str, list[Version]]
    # When files last changed on this branch, where the work tree agrees with it.
    unmodified: dict[str, datetime]
    deleted: dict[str, datetime]


class Repository:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.wanted: list[Path] = []
        self._read_ahead: dict[str, dict[str, bytes]] = {}

    @cached_property
    def origin(self) -> str | None:
        listed = self._git("config", "--get-regexp", r"^remote\..*\.url$").splitlines()
        remotes = {key: url for key, _, url in (line.partition(" ") for line in listed)}
        url = remotes.get("remote.origin.url") or next(iter(remotes.values()), None)
        return printable(remote_name(url)) if url else None

    @cached_property
    def history(self) -> History:
        """From three calls, however many files there are."""
        versions: dict[str, list[Version]] = defaultdict(list)
        for path, version in self._log("--first-parent", "-m"):
            if len(versions[path]) < VERSIONS_KEPT:
                versions[path].append(version)
        under = os.path.commonpath(self.wanted)
        status = self._git("status", "--porcelain", "--no-renames", "--untracked-files=no", "-z", "--", under)
        tracked = set(self._git("ls-files", "-z", "--", under).split("\0"))
        changed = {entry[3:] for entry in status.split("\0")}
        history = History(dict(versions), {}, {})
        for path in versions.keys() - changed:
            (history.unmodified if path in tracked else history.deleted)[path] = versions[path][0].at
        return history

    def commit_of(self, path: str, version: Version) -> Commit | None:
        """The one that wrote this version, and not the merge that brought it in."""
        logged = version.logged
        if logged.parents > 1:
            logged = self._written_by.get((path, version.blob), logged)
        if not logged.parents and self._is_shallow:
            # A shallow clone's oldest commit seems to have written every file.
            return None
        author, email, message = map(printable, (logged.author, logged.email, logged.message))
        return Commit(
            logged.sha, self.origin, printable(path), author, email, redact_text(message)[:_MAX_MESSAGE]
        )

    def contents(self, path: str, limit: int) -> dict[str, bytes]:
        """By blob, the file's versions that are at hand and of at most `limit` bytes."""
        if (suffix := PurePosixPath(path).suffix) not in self._read_ahead:
            # Asking for each file alone would take two processes a file.
            alike = [each for each in self.history.versions if PurePosixPath(each).suffix == suffix]
            sizes = self._sizes(alike)
            small = sorted(sizes, key=sizes.__getitem__)
            totals = accumulate(map(sizes.__getitem__, small))
            fitting = {blob: sizes[blob] for blob in small[: bisect(list(totals), _READ_AHEAD_BYTES)]}
            self._read_ahead[suffix] = self._blobs(fitting)
        ahead = self._read_ahead[suffix]
        blobs = {version.blob for version in self.history.versions.get(path, ()) if version.blob}
        if blobs <= ahead.keys():
            return {blob: ahead[blob] for blob in blobs if len(ahead[blob]) <= limit}
        return self._blobs({blob: size for blob, size in self._sizes([path]).items() if size <= limit})

    def _sizes(self, paths: Sequence[str]) -> dict[str, int]:
        blobs = [each.blob for path in paths for each in self.history.versions[path] if each.blob]
        listed = self._run("cat-file", "--batch-check", lines=blobs).decode().splitlines()
        return {words[0]: int(words[2]) for words in map(str.split, listed) if len(words) == 3}

    def _blobs(self, sizes: dict[str, int]) -> dict[str, bytes]:
        wanted = list(sizes)
        output, at, found = self._run("cat-file", "--batch", lines=wanted), 0, {}
        for blob in wanted if output else ():
            at = output.index(b"\n", at) + 1
            found[blob] = output[at : at + sizes[blob]]
            at += sizes[blob] + 1
        return found

    @cached_property
    def _written_by(self) -> dict[tuple[str, str | None], _Logged]:
        written = reversed(list(self._log("--no-merges", "--full-history")))
        return {(path, version.blob): version.logged for path, version in written}

    @cached_property
    def _is_shallow(self) -> bool:
        return self._git("rev-parse", "--is-shallow-repository").strip() == "true"

    def _log(self, *which: str) -> Iterator[tuple[str, Version]]:
        options = (
            "--raw",
            "--root",
            "--no-abbrev",
            "--no-renames",
            "--no-show-signature",
            "--encoding=UTF-8",
        )
        log = self._git("log", *which, *options, _COMMIT_FORMAT, "-z", "--", os.path.commonpath(self.wanted))
        words, logged = iter(log.split("\0")), None
        for word in words:
            if word.startswith("/"):
                parents, seconds = next(words).split(), int(next(words))
                at = min(datetime.fromtimestamp(seconds, UTC), now())
                logged = _Logged(word[1:], len(parents), at, next(words), next(words), next(words))
            elif word.strip() and logged:
                _, mode, _, blob, _ = word.split()
                yield next(words), Version(blob if mode in _PLAIN_FILE_MODES else None, logged)

    def _git(self, *arguments: str) -> str:
        return os.fsdecode(self._run(*arguments))

    def _run(self, *arguments: str, lines: Sequence[str] = ()) -> bytes:
        """Empty where git is missing or does not accept the folder."""
        # With no protocol allowed, a partial clone cannot go and fetch what it lacks.
        settings = ("-c", "core.fsmonitor=false", "-c", "protocol.allow=never")
        command = ("git", "--no-optional-locks", "--literal-pathspecs", *settings, *arguments)
        # Inside a git hook, these would point at the hook's repository.
        hidden = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")
        environment = {name: value for name, value in os.environ.items() if name not in hidden}
        try:
            return subprocess.run(
                command,
                input="".join(f"{line}\n" for line in lines).encode(),
                cwd=self.root,
                env=environment,
                capture_output=True,
                check=True,
                timeout=_GIT_SECONDS,
            ).stdout
        except (OSError, subprocess.SubprocessError):
            return b""
