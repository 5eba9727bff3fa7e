"""How much of the machine's memory the server may use to cache pages."""

import os
from contextlib import suppress
from pathlib import Path

_LEAST_MB, _MOST_MB = 128, 2048
# A container's limit, under each version of control groups.
_LIMIT_FILES = (Path("/sys/fs/cgroup/memory.max"), Path("/sys/fs/cgroup/memory/memory.limit_in_bytes"))


def buffer_megabytes() -> int:
    """An eighth of what there is. A page is taken only once it is used, so a small catalog takes little."""
    limits = [os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")]
    for file in _LIMIT_FILES:
        # With no limit, the file is missing or says "max".
        with suppress(OSError, ValueError):
            limits.append(int(file.read_text()))
    return max(_LEAST_MB, min(min(limits) // 8 // 2**20, _MOST_MB))
