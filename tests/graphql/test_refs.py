from catalog.model.names import DatasetName
from catalog.model.statements import Aliases
from tests.graphql.building import (
    DB,
    ask,
    columns,
    error_of,
    exists,
    feeds,
    flow,
    iso,
    note,
    run,
    say,
    select,
)

BY_REF = "query($refs: [String!]!) { datasetsByRef(refs: $refs) { name } }"
LONG = "x" * 300


def test_dataset_refs(catalog):
    lake = [
        DatasetName("s3://lake", name) for name in ("raw/Events", "Logs", "logs", f"a/{LONG}", f"b{LONG}")
    ]
    catalog.submit(
        *map(exists, ["shop.public.orders", "shop.public.back_orders", "users", "shop.public.users", *lake]),
        exists("shop.public.Ärger"),
        say("shop.public.orders", Aliases((DatasetName("s3://lake", "copy/orders"),))),
    )
    expected = {
        f"urn:dataset:{DB}:shop.public.orders": "shop.public.orders",
        'URN:dataset:postgresql://DB:"SHOP".public.orders': "shop.public.orders",
        "urn:dataset:s3a://lake:/copy/orders/": "shop.public.orders",
        "orders": "shop.public.orders",
        ' "Public"."ORDERS" ': "shop.public.orders",
        f"{DB}:shop.public.orders": "shop.public.orders",
        "s3://lake/raw/Events": "raw/Events",
        "events": "raw/Events",
        "USERS": "users",
        "Logs": "Logs",
        "logs": "logs",
        "ärger": "shop.public.Ärger",
        LONG: f"a/{LONG}",
        f"B{LONG}": f"b{LONG}",
        LONG[1:]: None,
        "rders": None,
        "%": None,
        "": None,
        f"urn:dataset:{DB}:orders": None,
    }
    found = catalog.query(BY_REF, refs=list(expected))["datasetsByRef"]
    assert {ref: each and each["name"] for ref, each in zip(expected, found, strict=True)} == expected


def test_a_tie_or_a_broken_urn_spoils_only_its_own_place(catalog):
    catalog.submit(exists("a.t"), exists("b.t", on=2), *(exists(f"s{n}.many") for n in range(12)))
    reply = ask(catalog, BY_REF, refs=["t", "a.t", "urn:dataset:t", "many"])
    assert reply["data"]["datasetsByRef"] == [None, {"name": "a.t"}, None, None]
    tie, broken, many = reply["errors"]
    assert tie["path"] == ["datasetsByRef", 0]
    assert tie["extensions"] == {
        "code": "AMBIGUOUS_REF",
        "matches": [f"urn:dataset:{DB}:a.t", f"urn:dataset:{DB}:b.t"],
    }
    assert broken["extensions"]["code"] == "BAD_INPUT"
    assert "and more" in many["message"]
    assert error_of(catalog, '{ dataset(ref: "t") { name } }')[0] == "AMBIGUOUS_REF"
    assert select(catalog, "t", "name", on=1) == {"name": "a.t"}
    assert catalog.query(BY_REF, refs=[]) == {"datasetsByRef": []}


def test_column_refs(catalog):
    catalog.submit(
        columns("a.people", "id", "address", "address.city"),
        columns("b.people", "id", "Email"),
        say("a.people", Aliases((DatasetName("s3://lake", "folk"),))),
    )
    for ref, expected in {
        f"urn:column:{DB}:A.People:ID": "a.people:id",
        "urn:column:s3://lake:folk:id": "a.people:id",
        "a.people.id": "a.people:id",
        '"b"."people"."id"': "b.people:id",
        "people.address.city": "a.people:address.city",
        "address.city": "a.people:address.city",
        "people.email": "b.people:Email",
        "EMAIL": "b.people:Email",
        f"urn:dataset:{DB}:b.people.id": "b.people:id",
        "people.nothing": None,
        f"urn:column:{DB}:nothing:id": None,
    }.items():
        assert select(catalog, ref, "urn", "column") == (
            expected and {"urn": f"urn:column:{DB}:{expected}"}
        ), ref
    for ref in ("id", "people.id"):
        assert error_of(catalog, f'{{ column(ref: "{ref}") {{ urn }} }}')[0] == "AMBIGUOUS_REF"


def test_a_column_that_is_gone_is_found_if_an_edge_names_it(catalog):
    catalog.submit(
        columns("raw", "tenure", "unused"),
        feeds("stg", flow("raw.tenure", "months")),
        columns("raw", "tenure_days", on=2),
    )
    assert select(catalog, "raw.tenure", "exists downstream { totalCount }", "column") == {
        "exists": False,
        "downstream": {"totalCount": 1},
    }
    assert select(catalog, "raw.tenure", "exists", "column", on=1) == {"exists": True}
    assert select(catalog, "raw.unused", "exists", "column") is None
    assert select(catalog, "raw.tenure_days", "exists", "column", on=1) is None


def test_job_and_run_refs(catalog):
    catalog.submit(run("daily.load", "1", on=1), run("hourly.load", "1", on=2), run("hourly.load", "2", on=3))
    for ref in ("urn:job:etl:daily.load", "etl:daily.load", "DAILY.load"):
        assert select(catalog, ref, "name", "job") == {"name": "daily.load"}
    assert error_of(catalog, '{ job(ref: "load") { name } }')[0] == "AMBIGUOUS_REF"
    assert select(catalog, "load", "name", "job", on=1) == {"name": "daily.load"}
    code, message = error_of(catalog, '{ run(runId: "1") { state } }')
    assert (code, "urn:job:etl:hourly.load" in message) == ("AMBIGUOUS_REF", True)
    found = catalog.query(
        """{ a: run(runId: "1", job: "daily.load") { job { name } } b: run(runId: "2") { job { name } }
        c: run(runId: "2", job: "daily.load") { state } d: run(runId: "2", job: "nothing") { state } }"""
    )
    assert list(found.values()) == [
        {"job": {"name": "daily.load"}},
        {"job": {"name": "hourly.load"}},
        None,
        None,
    ]


def test_ids_fetch_their_node_at_their_time_and_survive_a_merge(catalog):
    path = DatasetName("s3://lake", "orders")
    catalog.submit(
        columns(path, "id"), note(path, owner="o", tag="t", term="g"), run("j", "1", [], [path], on=1)
    )
    text = """query($at: DateTime) { dataset(ref: "orders", asOf: $at) { id owners { id }
        tags { id } terms { id } columns { nodes { id } } jobs { nodes { id } } runs { nodes { id } } } }"""

    def ids(at):
        found = catalog.query(text, at=at)["dataset"]
        parts = [part if isinstance(part, list) else part["nodes"] for part in list(found.values())[1:]]
        return [found["id"], *(part[0]["id"] for part in parts)]

    def node(id_):
        return catalog.query(
            "query($id: ID!) { node(id: $id) { __typename id ... on Dataset { name } } }", id=id_
        )["node"]

    present, past = ids(None), ids(iso(2))
    assert len({*present, *past}) == 14
    assert [node(each)["id"] for each in present + past] == present + past
    kinds = [node(each)["__typename"] for each in present]
    assert kinds == ["Dataset", "Owner", "Tag", "GlossaryTerm", "Column", "Job", "Run"]
    catalog.submit(say("shop.orders", Aliases((path,))))
    assert node(present[0])["name"] == "shop.orders"
    assert node(present[4])["__typename"] == "Column"
