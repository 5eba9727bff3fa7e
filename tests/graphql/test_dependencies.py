from catalog.model.statements import Evidence, Lineage, Speaker
from tests.graphql.building import columns, feeds, flow, names, note, say, select, table

ALL = """dependencies { complete datasets { name } columns { name dataset { name } }
    gaps { dataset { name } reason details } }"""


def under(catalog, ref, on=None):
    found = select(catalog, ref, ALL, on=on)["dependencies"]
    assert found["complete"] == (not found["gaps"])
    return (
        names(found["datasets"]),
        [f"{each['dataset']['name']}.{each['name']}" for each in found["columns"]],
        [(gap["dataset"]["name"], gap["reason"], *gap["details"]) for gap in found["gaps"]],
    )


def mart():
    return [
        columns("raw", "amount", "note", "state"),
        note("raw", source_of_record="true"),
        columns("mart", "total", "note"),
        feeds(
            "mart",
            flow("raw.amount", "total"),
            flow("raw.note", "note"),
            flow("raw.state", None, direct=False),
        ),
    ]


def test_only_the_columns_that_a_report_uses_are_listed(catalog):
    catalog.submit(*mart(), feeds("report", flow("mart.total", "sales"), flow("report.sales", "share")))
    assert under(catalog, "report") == (["mart", "raw"], ["mart.total", "raw.amount", "raw.state"], [])
    assert under(catalog, "raw") == ([], [], [])


def test_a_count_of_rows_uses_the_filters_beneath_it(catalog):
    count = Lineage((table("mart"),), (), constants=("n",))
    catalog.submit(*mart(), say("counts", count, by=Speaker("sql", evidence=Evidence.PARSED)))
    catalog.submit(feeds("report", flow("counts.n", "n")))
    assert under(catalog, "counts") == (["mart", "raw"], ["raw.state"], [])
    assert under(catalog, "report") == (["counts", "mart", "raw"], ["counts.n", "raw.state"], [])


def test_each_gap_says_where_and_why(catalog):
    catalog.submit(*mart(), feeds("report", flow("mart.total", "sales")))
    catalog.submit(
        feeds("report", flow("mart.total", "sales"), flow("copy.x", "x"), flow("half.a", "a"), on=2),
        feeds("copy", "upload", on=2),
        columns("half", "a", "b", on=2),
        say("half", Lineage((), (flow("raw.note", "a"),), problems=("line 3: not SQL",)), on=2),
        columns("mart", "note", on=3),
    )
    assert under(catalog, "report", on=1)[2] == []
    assert under(catalog, "report")[2] == [
        ("copy", "TABLE_LEVEL"),
        ("half", "PARTIAL", "line 3: not SQL"),
        ("mart", "MISSING_COLUMN", "total"),
        ("upload", "UNKNOWN"),
    ]
    assert under(catalog, "upload") == ([], [], [("upload", "UNKNOWN")])
