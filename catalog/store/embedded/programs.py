"""Finding the Postgres programs."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from catalog.store.embedded import account
from catalog.store.embedded.fetch import fetched_programs

OLDEST_MAJOR = 15

_USUAL_PLACES = (
    "usr/lib/postgresql/*/bin",  # Debian, Ubuntu
    "usr/pgsql-*/bin",  # RHEL
    "usr/libexec/postgresql*",  # Alpine
    "usr/local/pgsql/bin",
    "opt/homebrew/opt/postgresql*/bin",
    "usr/local/opt/postgresql*/bin",
    "home/linuxbrew/.linuxbrew/opt/postgresql*/bin",
    "Applications/Postgres.app/Contents/Versions/*/bin",
)


def find_programs(major: int | None) -> Path:
    """The folder with `postgres` and `initdb`: of this major version, or of any supported one."""
    for folder in _installed():
        found = _major_version(folder)
        if found >= OLDEST_MAJOR and major in (None, found) and _has_trigrams(folder, found):
            return folder
    return fetched_programs(major)


def _installed() -> Iterator[Path]:
    on_path = [Path(entry) for entry in os.get_exec_path() if Path(entry).is_absolute()]
    usual = [path for place in _USUAL_PLACES for path in sorted(Path("/").glob(place), reverse=True)]
    for folder in on_path + usual:
        if all(os.access(folder / program, os.X_OK) for program in ("postgres", "initdb")):
            yield (folder / "postgres").resolve().parent


def _output(program: Path, option: str) -> str:
    try:
        return account.run([program, option]).stdout.strip()
    except OSError:  # missing, or out of reach of root's stand-in
        return ""


def _major_version(folder: Path) -> int:
    version = re.search(r"\(PostgreSQL\) (\d+)", _output(folder / "postgres", "--version"))
    return int(version[1]) if version else 0


def _has_trigrams(folder: Path, major: int) -> bool:
    control = "extension/pg_trgm.control"
    if shared := _output(folder / "pg_config", "--sharedir"):
        return Path(shared, control).exists()
    # Some distributions ship pg_config only with their development files.
    layouts = ("share", "share/pgsql", "share/postgresql", f"../../share/postgresql{major}")
    debian = f"../../../share/postgresql/{major}"
    return any((folder.parent / layout / control).exists() for layout in (*layouts, debian))
