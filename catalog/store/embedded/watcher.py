"""Run after a command has died without leaving the server: watcher FOLDER DESCRIPTOR."""

import sys
from pathlib import Path

from catalog.store.embedded.folder import Folder
from catalog.store.embedded.lease import leave

if __name__ == "__main__":
    leave(Folder(Path(sys.argv[1])), int(sys.argv[2]))
