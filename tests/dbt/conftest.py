import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

import pytest
from platformdirs import user_cache_path

from tests.dbt.bakery import Bakery
from tests.dbt.projects import Shop

# Installing dbt-core 1.12 downloads a parser from outside the package index.
REQUIREMENTS = ("dbt-core>=1.11,<1.12", "dbt-postgres", "openlineage-dbt")
PROGRAMS = ("dbt", "dbt-ol")


@pytest.fixture(autouse=True)
def no_profile_of_this_machine(monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    for name in [name for name in os.environ if name.startswith("DBT_")]:
        monkeypatch.delenv(name)


@pytest.fixture
def shop(tmp_path):
    """A source and a model of it."""
    made = Shop(tmp_path / "shop")
    made.raw = made.source("orders")
    made.staged = made.model("stg_orders", "select id, cents / 100 as amount from {{ source('orders') }}")
    return made


@pytest.fixture(scope="session")
def dbt_programs():
    """The folder with `dbt` and `dbt-ol`. They pin their own libraries, so they get their own environment."""
    found = shutil.which("dbt")
    if found and all(Path(found).with_name(name).exists() for name in PROGRAMS):
        return Path(found).parent
    home = user_cache_path("lineage-catalog-tests") / f"dbt-py{sys.version_info[0]}.{sys.version_info[1]}"
    if not (home / "installed").exists():
        venv.create(home, clear=True, with_pip=True)
        subprocess.run([home / "bin/pip", "install", "-q", *REQUIREMENTS], check=True)
        (home / "installed").touch()
    return home / "bin"


@pytest.fixture
def bakery(dbt_programs, empty_database_url, tmp_path, monkeypatch):
    """A copy of the project, and a Postgres database that holds its sources. Nothing is built yet."""
    made = Bakery(tmp_path / "bakery", empty_database_url, dbt_programs)
    for name, value in made.settings.items():
        monkeypatch.setenv(name, value)
    return made
