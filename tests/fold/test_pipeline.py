"""Faults and odd values on the write path."""

import asyncio
import random
import string

from catalog.ingest import batch
from tests.fold.inputs import column_edges, columns, dataset, day, derived_rows, edges, event, read, sql_file


def test_an_item_that_cannot_be_stored_sinks_no_other(catalog, monkeypatch):
    real_refold = batch.refold

    async def fail_late(write):
        is_poisoned = any(name.name == "poison" for name in write.new_names)
        await real_refold(write)
        if is_poisoned:
            raise RuntimeError

    monkeypatch.setattr(batch, "refold", fail_late)
    items = [event(day(1), [source], ["t"], job=source) for source in ("a", "poison", "b")]

    async def from_three_clients():
        return await asyncio.gather(*(catalog.app.state.pipeline.submit([item]) for item in items))

    assert [len(receipt.rejections) for receipt in catalog.call(from_three_clients)] == [0, 1, 0]
    receipt = catalog.submit(*items)
    assert (receipt.accepted, len(receipt.rejections)) == (2, 1)
    assert edges(catalog) == {"a>t", "b>t"}
    assert read(catalog, "poison", "name") is None
    assert catalog.query("{ rejectedEvents { totalCount } }")["rejectedEvents"]["totalCount"] == 1


def test_long_and_odd_text_is_stored_as_text(catalog):
    rng = random.Random(0)
    long = "".join(rng.choices(string.ascii_lowercase + "数据", k=9000))
    odd = "x'); drop table edges; --\\u0000"
    catalog.submit(event(day(1), [odd], [dataset(long, long, columns=[long, "nul\0"])], job=long, run=long))
    assert edges(catalog) == {f"{odd}>{long}"}
    assert list(columns(catalog, f"urn:dataset:{long}:{long}")) == [long, "nul\ufffd"]


def test_a_name_past_the_limit_is_refused(catalog):
    (rejection,) = catalog.submit(event(day(1), ["x" * 10_001], ["t"])).rejections
    assert "longer than 10,000 characters" in rejection.reason


def test_work_queued_by_a_process_that_died_is_done_by_the_next(catalog):
    async def write_without_following_up():
        async with catalog.app.state.database.write() as connection:
            await batch.write_items(connection, [sql_file("CREATE VIEW v AS SELECT x FROM a")])

    catalog.call(write_without_following_up)
    catalog.submit()
    assert column_edges(catalog) == {"a.x>v.x"}


def test_rebuild_restores_lost_derived_rows(catalog):
    catalog.submit(
        event(
            day(1),
            ["a"],
            [dataset("t", columns=["x"], flows={"x": "a.x"}, ownership={"owners": [{"name": "red"}]})],
        ),
        sql_file("CREATE VIEW v AS SELECT * FROM t", day(2)),
    )
    before = derived_rows(catalog)
    catalog.sql(f"TRUNCATE {', '.join(before.keys() - {'runs', 'jobs'})}")
    assert catalog.rebuild() > 0
    assert derived_rows(catalog) == before
