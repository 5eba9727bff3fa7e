"""A script that installs one conda-forge package: conda_install.py SPEC PREFIX."""

import asyncio
import os
import re
import sys
import tempfile
from pathlib import Path

from rattler import Gateway, VirtualPackage, install, solve


async def install_package(spec: str, prefix: Path) -> None:
    prefix.mkdir()
    with tempfile.TemporaryDirectory(dir=prefix, ignore_cleanup_errors=True) as downloads:
        records = await solve(
            ["conda-forge"],
            [spec],
            gateway=Gateway(cache_dir=Path(downloads, "index")),
            virtual_packages=VirtualPackage.detect(),
        )
        await install(records, prefix, cache_dir=Path(downloads, "packages"), show_progress=False)
    os.sync()  # the caller's marker must not reach the disk before the files


def main() -> None:
    status = 0
    try:
        asyncio.run(install_package(sys.argv[1], Path(sys.argv[2])))
    except Exception as error:
        # A proxy's address may carry a password.
        print(re.sub(r"//[^/\s]*@", "//", str(error)), file=sys.stderr, flush=True)
        status = 1
    os._exit(status)  # py-rattler's threads abort an ordinary exit


if __name__ == "__main__":
    main()
