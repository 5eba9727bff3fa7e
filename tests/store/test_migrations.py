import asyncio

import pytest
from alembic import command

from catalog.model.errors import CatalogError
from catalog.model.ids import digest
from catalog.model.names import DatasetName, JobName, LabelKind, LabelName, RunName
from catalog.model.statements import ColumnFlow, Lineage, Speaker
from catalog.store.migrate import alembic_config, alembic_engine, migrate
from catalog.store.revisions import revisions
from tests.postgres import run_sql


def test_migrations_match_the_models(database_url):
    async def check():
        async with alembic_engine(database_url).begin() as connection:
            await connection.run_sync(lambda sync: command.check(alembic_config(sync)))

    asyncio.run(check())
    run_sql(database_url, "ALTER TABLE edges ADD stray int")
    with pytest.raises(Exception, match="stray"):
        asyncio.run(check())


def test_two_processes_may_migrate_at_once(empty_database_url):
    async def both():
        await asyncio.gather(migrate(empty_database_url), migrate(empty_database_url))

    asyncio.run(both())
    assert run_sql(empty_database_url, "SELECT * FROM catalog_version") == [(revisions()[-1],)]


def test_a_newer_database_is_refused(database_url):
    run_sql(database_url, "UPDATE catalog_version SET version_num = '9999'")
    with pytest.raises(CatalogError, match="newer release"):
        asyncio.run(migrate(database_url))


@pytest.mark.parametrize(
    "url", ["mysql://app:hunter2@127.0.0.1/db", "postgresql://app:hunter2@127.0.0.1:port/db"]
)
def test_a_bad_url_is_explained_without_its_password(url):
    with pytest.raises(CatalogError, match="must look like") as error:
        asyncio.run(migrate(url))
    assert "hunter2" not in str(error.value)


def test_stored_ids_do_not_change():
    table = DatasetName("postgres://db:5432", "Shop.Orders")
    job = JobName("etl", "load")
    ids = [
        table.id,
        table.column_id("Größe"),
        RunName(job, "1").id,
        LabelName(LabelKind.TAG, "PII").id,
        digest(Speaker("etl", job)),
        digest(Lineage((table,), (ColumnFlow(table, "a", "b", masking=True),))),
    ]
    assert ids == [
        -898387520651313149,
        -898381221064520760,
        -4556398037277671735,
        519874319710179864,
        3783607000900514160,
        7413223028461230722,
    ]
