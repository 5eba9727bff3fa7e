from tests.fold.inputs import dataset, day, event
from tests.inference.tagged import feeds, tags


def test_only_a_completed_overwrite_of_the_whole_table_clears_it(catalog):
    def overwrite(at, name, kind="COMPLETE"):
        output = dataset(name, lifecycleStateChange={"lifecycleStateChange": "OVERWRITE"})
        return event(at, ["a"], [output], job="load_b", kind=kind)

    catalog.submit(feeds(day(1), "b", x="a.email"), feeds(day(2), "b", x="a.id"))
    catalog.submit(overwrite(day(3), "b", "FAIL"), overwrite(day(4), "b__dbt_tmp"))
    assert tags(catalog, "b.x") == {"pii=email"}
    catalog.submit(overwrite(day(7), "b"))
    catalog.submit(overwrite(day(5), "b"))
    assert (tags(catalog, "b.x", day(4, 1)), tags(catalog, "b.x", day(6))) == ({"pii=email"}, set())
    assert catalog.rebuild() == 0
