"""conda-forge's Postgres, for machines that have none. One copy serves every home."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import platformdirs

from catalog.store.embedded.errors import USE_EXTERNAL, EmbeddedError, explained
from catalog.store.embedded.locks import exclusive

DEFAULT_MAJOR = 17
TIMEOUT_SECONDS = 900

_INSTALLER = Path(__file__).with_name("conda_install.py")


def cache_folder() -> Path:
    # Root's own cache is closed to the account that runs Postgres, and Postgres resolves its real path.
    place = platformdirs.site_cache_path if os.geteuid() == 0 else platformdirs.user_cache_path
    return place("lineage-catalog")


def fetched_programs(major: int | None) -> Path:
    major = major or DEFAULT_MAJOR
    prefix = cache_folder() / f"postgres-{major}"
    # conda writes the prefix into the files, so they cannot be moved into place. A marker ends the work.
    complete = prefix / ".complete"
    with explained(f"Cannot install Postgres in {prefix}", f"Install Postgres {major} with pg_trgm"):
        if not complete.exists():
            _make_reachable(prefix.parent)
            with exclusive(prefix.with_suffix(".lock")) as lock:
                if not complete.exists():
                    _install(major, prefix, lock)
                    complete.touch()
    return prefix / "bin"


def _make_reachable(folder: Path) -> None:
    if not folder.exists():
        _make_reachable(folder.parent)
        folder.mkdir(exist_ok=True)
        if os.geteuid() == 0:
            folder.chmod(0o755)  # whatever root's umask


def _install(major: int, prefix: Path, lock: int) -> None:
    print(f"Fetching Postgres {major} from conda-forge into {prefix} (only once)...", file=sys.stderr)
    shutil.rmtree(prefix, ignore_errors=True)
    try:
        subprocess.run(
            [sys.executable, "-P", _INSTALLER, f"postgresql {major}.*", prefix],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            errors="replace",
            pass_fds=[lock],  # if we are killed, the next fetch waits for this one to end
            umask=0o022,
            timeout=TIMEOUT_SECONDS,
            check=True,
        )
    except (subprocess.CalledProcessError, subprocess.TimeoutExpired) as error:
        shutil.rmtree(prefix, ignore_errors=True)
        cause = error.stderr.strip() if isinstance(error, subprocess.CalledProcessError) else "timed out"
        raise EmbeddedError(
            f"Postgres {major} could not be fetched from conda-forge: {cause}\n"
            f"Check the network and try again, install Postgres {major} with pg_trgm, {USE_EXTERNAL}."
        ) from None
