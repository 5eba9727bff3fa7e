"""Every setting. Each is an environment variable; a blank one counts as unset."""

import os
from enum import Enum
from pathlib import Path


class Setting(Enum):
    CATALOG_URL = "The server that commands talk to. Unset, they open the database themselves."
    CATALOG_TOKEN = "Sent to that server as a bearer token."
    CATALOG_DATABASE_URL = "The Postgres to use. Unset, an embedded one is started."
    CATALOG_HOME = "The folder of the embedded Postgres."
    CATALOG_NAME_RULES = "A file of rules that rewrite or ignore dataset and job names."

    def get(self) -> str | None:
        return os.environ.get(self.name, "").strip() or None

    def path(self) -> Path | None:
        text = self.get()
        return Path(text).expanduser() if text else None
