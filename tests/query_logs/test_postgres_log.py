"""A real Postgres runs a workload, and the catalog reads the log that it wrote."""

import asyncio
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path

import asyncpg
import pytest

from catalog.store.embedded import account
from catalog.store.embedded.programs import find_programs
from tests.fold.inputs import column_edges
from tests.identity.stored import dataset_names, tables_holding
from tests.query_logs.logs import column_readers, readers
from tests.sources.reading import read

SETTINGS = (
    "-c listen_addresses= -c fsync=off -c logging_collector=on -c log_destination=csvlog,jsonlog "
    "-c log_statement=all -c log_filename=server.log -c log_timezone=Europe/Paris"
)
SETUP = """
    CREATE ROLE bo LOGIN SUPERUSER PASSWORD 'hush';
    CREATE SCHEMA raw; CREATE SCHEMA mart;
    CREATE TABLE raw.orders (id int, total numeric, email text);
    CREATE TABLE raw.refunds (id int, amount numeric);
    INSERT INTO raw.orders VALUES (1, 5, 'hush'), (2, 6, $x$hu"sh$x$)
"""


async def workload(folder):
    ana = await asyncpg.connect(host=folder, user="ana", database="postgres")
    await ana.execute(SETUP)
    bo = await asyncpg.connect(host=folder, user="bo", database="postgres")
    await ana.execute("SET search_path TO mart, raw")
    await ana.execute(
        "CREATE TEMP TABLE work AS\n-- hush\nSELECT id, total FROM orders WHERE email <> 'hush'"
    )
    await bo.execute("CREATE TEMP TABLE work AS SELECT id, amount AS total FROM raw.refunds")
    await ana.execute("CREATE TABLE sales AS SELECT * FROM work")
    await bo.execute("CREATE TABLE losses AS SELECT total FROM work")
    await bo.execute("DO $$ BEGIN INSERT INTO losses SELECT id FROM raw.refunds WHERE 'hush' = ''; END $$")
    with suppress(asyncpg.DivisionByZeroError):
        await bo.execute("INSERT INTO losses SELECT total / 0 FROM raw.orders")
    for email in ("hush", "hush too"):
        await bo.fetch("SELECT id FROM raw.orders WHERE email = $1", email)
    await bo.execute("PREPARE totals (int) AS SELECT total FROM mart.sales WHERE id = $1")
    await bo.execute("EXECUTE totals (1)")
    await bo.fetch("SELECT relname FROM pg_class")
    await asyncio.gather(ana.close(), bo.close())


@pytest.fixture(scope="module")
def logs():
    programs = find_programs(None)

    def run(program, *arguments):
        done = account.run([programs / program, "-D", folder / "data", *arguments])
        assert done.returncode == 0, done.stderr

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if owner := account.stand_in():
            shutil.chown(folder, owner.pw_uid)
        run("initdb", "--username=ana", "--auth=trust", "--encoding=UTF8", "--no-sync")
        run("pg_ctl", "start", "-l", folder / "start.log", "-o", f"-k {folder} {SETTINGS}")
        try:
            asyncio.run(workload(name))
        finally:
            run("pg_ctl", "stop")
        yield folder / "data/log"


@pytest.mark.parametrize("names", [["server.csv"], ["server.json"], ["server.json", "server.csv"]])
def test_the_servers_own_log(catalog, logs, names):
    receipt = catalog.submit(*read(*(logs / name for name in names)).clean.items)
    assert receipt.notices == []
    assert {edge.replace("postgres.", "") for edge in column_edges(catalog)} == {
        "raw.orders.id>mart.sales.id",
        "raw.orders.total>mart.sales.total",
        "raw.refunds.amount>public.losses.total",
        "raw.refunds.id>public.losses.total",
    }
    assert len(dataset_names(catalog)) == 4
    assert readers(catalog, "orders") == [("bo", 2), ("ana", 1)]
    assert column_readers(catalog, "orders.total") == [("ana", 1)]
    assert column_readers(catalog, "sales.total") == [("bo", 1)]
    assert not tables_holding(catalog, "hush")
