"""Running programs as the account that owns the data: ours, unless we are root, which Postgres refuses."""

import os
import pwd
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from catalog.store.embedded.errors import USE_EXTERNAL, EmbeddedError
from catalog.store.embedded.locks import opened

_OPEN_FILES = Path("/proc/self/fd")


def stand_in() -> pwd.struct_passwd | None:
    """The account that runs Postgres for root. None for an ordinary user."""
    if os.geteuid() != 0:
        return None
    for name in ("postgres", "nobody"):
        with suppress(KeyError):
            return pwd.getpwnam(name)
    raise EmbeddedError(
        "Postgres cannot run as root, and there is no account named postgres or nobody. "
        f"Run `useradd --system postgres`, {USE_EXTERNAL}."
    )


def run(
    command: Sequence[str | Path],
    *,
    inside: Path | None = None,
    keep: Sequence[int] = (),
    log: int | None = None,
) -> subprocess.CompletedProcess[str]:
    """Run a program cut off from our terminal, our pipes, and the secrets and PG* settings around us.

    Root runs it as the stand-in, or as the owner of the folder that it runs `inside`.
    """
    user = group = None
    if account := stand_in():
        user, group = (
            (inside.stat().st_uid, inside.stat().st_gid) if inside else (account.pw_uid, account.pw_gid)
        )
    inherited = {name: os.environ[name] for name in ("PATH", "LD_LIBRARY_PATH") if name in os.environ}
    return subprocess.run(
        command,
        cwd=inside or "/",
        env={**inherited, "LC_ALL": "C", "TZ": "UTC"},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE if log is None else log,
        stderr=subprocess.PIPE if log is None else log,
        errors="replace",
        pass_fds=keep,
        start_new_session=True,
        user=user,
        group=group,
        extra_groups=[] if account else None,
    )


@contextmanager
def handed_over(data: Path) -> Iterator[tuple[Path, int]]:
    """Give `data` to the account. Yields the path it must use, and a descriptor that it must inherit.

    Root's stand-in may not enter the folders above `data`. A path through an open descriptor skips them.
    """
    account = stand_in()
    if account and (data.stat().st_uid, data.stat().st_gid) != (account.pw_uid, account.pw_gid):
        # The top folder goes last, so that an interrupted change is taken up again.
        for path in [*data.rglob("*"), data]:
            os.chown(path, account.pw_uid, account.pw_gid, follow_symlinks=False)
    if account and not _OPEN_FILES.is_dir():
        raise EmbeddedError(
            f"As root, the embedded Postgres needs Linux with /proc. Run as an ordinary user, {USE_EXTERNAL}."
        )
    with opened(data, os.O_RDONLY | os.O_DIRECTORY) as descriptor:
        os.fchmod(descriptor, 0o700)  # Postgres refuses a copy that was restored with a wider mode
        yield (_OPEN_FILES / str(descriptor) if account else data), descriptor
