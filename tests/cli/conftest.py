import json

import pytest

from tests.cli.running import Command
from tests.sources.reading import write


@pytest.fixture
def command(server_url):
    return Command(CATALOG_URL=server_url)


@pytest.fixture
def offline():
    """Any attempt to open the database fails."""
    return Command(CATALOG_DATABASE_URL="none")


@pytest.fixture
def declare(command, tmp_path):
    def ingest(*options, **sections):
        return command("ingest", write(tmp_path / "inventory.json", json.dumps(sections)), *options)

    return ingest
