import asyncio
import uuid

import asyncpg
import pytest

from tests.databases.scanning import Scanner
from tests.postgres import run_sql


class ScannedPostgres(Scanner):
    def run(self, script):
        async def run():
            connection = await asyncpg.connect(self.source)
            try:
                await connection.execute(script)
            finally:
                await connection.close()

        asyncio.run(run())


@pytest.fixture
def shop(postgres, server_url):
    name = f"shop_{uuid.uuid4().hex[:8]}"
    yield ScannedPostgres(server_url, postgres.url(name), f"{name}.")
    run_sql(postgres.url("postgres"), f"DROP DATABASE {name} WITH (FORCE)")
