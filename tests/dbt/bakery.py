"""Runs the real dbt on the project in `project/`."""

import os
import shutil
import subprocess
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

from tests.postgres import run_sql

SOURCES = (
    "CREATE SCHEMA raw",
    "CREATE TABLE raw.customers (id int, name text, email text, country_code text, updated_at timestamp)",
    "CREATE TABLE raw.orders (id int, customer_id int, cents int, status text, ordered_at timestamp)",
    """INSERT INTO raw.customers VALUES
        (1, 'One', 'one@example.com', 'FR', '2025-01-01'),
        (2, 'Two', 'two@example.com', 'XX', '2025-01-02')""",
    """INSERT INTO raw.orders VALUES
        (1, 1, 1250, 'paid', '2025-02-01'),
        (2, 2, 300, 'paid', '2025-02-02'), (3, 2, 90, 'void', '2025-02-03')""",
)
QUIET = {"DO_NOT_TRACK": "1", "DBT_SEND_ANONYMOUS_USAGE_STATS": "false", "DBT_VERSION_CHECK": "false"}


class Bakery:
    def __init__(self, folder, url, programs):
        self.folder, self.url, self._programs = folder, url, programs
        shutil.copytree(Path(__file__).parent / "project", folder)
        run_sql(url, *SOURCES)
        address = urlsplit(url)
        (host,), (port,) = (parse_qs(address.query)[key] for key in ("host", "port"))
        self.database, self.namespace = address.path[1:], f"postgres://localhost:{port}"
        # The profile reads these, whoever reads the profile.
        self.settings = {
            "BAKERY_HOST": host,
            "BAKERY_PORT": port,
            "BAKERY_USER": address.username,
            "BAKERY_DATABASE": self.database,
        }

    def dbt(self, *arguments, program="dbt", status=0, **settings):
        """For `program="dbt-ol"`, give OPENLINEAGE_URL among the settings."""
        path = {"PATH": f"{self._programs}{os.pathsep}{os.environ['PATH']}"}
        done = subprocess.run(
            [self._programs / program, *arguments],
            cwd=self.folder,
            env=os.environ | path | QUIET | self.settings | settings,
            capture_output=True,
            text=True,
        )
        assert done.returncode == status, done.stdout + done.stderr
