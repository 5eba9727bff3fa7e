from catalog.model.names import LabelKind, LabelName
from catalog.model.statements import Authority, Speaker
from tests.graphql.building import columns, dropped, job, names, note, select

INVENTORY = Speaker("inventory", authority=Authority.INVENTORY)
SCANNER = Speaker("scanner")


def test_assignments_say_why_and_plain_lists_do_not_repeat(catalog):
    catalog.submit(
        columns("t", "email"),
        note("t", tag=("tier", "gold"), owner=("sales", "steward")),
        note("t", by=Speaker("other"), tag="TIER"),
        note("t", by=SCANNER, column="email", tag="pii", term="Contact"),
        note(job("load"), owner="platform", tag="nightly"),
    )
    found = select(
        catalog,
        "t",
        """tags { name } terms { name } tagAssignments { value origin inheritedFrom { __typename } }
        ownerships { owner { name } role authority origin }
        columns { nodes { tags { name } terms { name } tagAssignments { origin } } }""",
    )
    assert [name.lower() for name in names(found["tags"])] == ["tier"]
    assert found["terms"] == []
    assert found["tagAssignments"] == [
        {"value": None, "origin": "other", "inheritedFrom": None},
        {"value": "gold", "origin": "tests", "inheritedFrom": None},
    ]
    assert found["ownerships"] == [
        {"owner": {"name": "sales"}, "role": "steward", "authority": "HARVESTED", "origin": "tests"}
    ]
    assert found["columns"]["nodes"] == [
        {
            "tags": [{"name": "pii"}],
            "terms": [{"name": "Contact"}],
            "tagAssignments": [{"origin": "scanner"}, {"origin": "classification"}],
        }
    ]
    assert select(catalog, "load", "owners { name } tags { name }", "job") == {
        "owners": [{"name": "platform"}],
        "tags": [{"name": "nightly"}],
    }


def test_labels_lead_back_to_what_carries_them(catalog):
    catalog.submit(
        *(columns(name, "a", "b") for name in ("t", "u", "gone")),
        *(note(name, tag="pii", owner="sales") for name in ("t", "gone")),
        *(note(name, by=SCANNER, column="b", tag="pii") for name in ("u", "gone")),
        dropped("gone", on=1),
    )
    found = catalog.query(
        """{ tag(name: "PII") { datasets { totalCount nodes { name } }
        columns { nodes { name dataset { name } } } }
        owner(name: "sales") { datasets { nodes { name } } } glossaryTerm(name: "pii") { name } }"""
    )
    assert found["tag"]["datasets"] == {"totalCount": 1, "nodes": [{"name": "t"}]}
    assert found["tag"]["columns"]["nodes"] == [{"name": "b", "dataset": {"name": "u"}}]
    assert names(found["owner"]["datasets"]) == ["t"]
    assert found["glossaryTerm"] is None


def test_a_label_is_listed_while_declared_assigned_or_a_parent(catalog):
    catalog.submit(
        note("t", owner="former", term="net revenue"),
        note("t", on=1, owner="current"),
        note(LabelName(LabelKind.OWNER, "Declared"), by=INVENTORY, email="team@example.com"),
        note(
            LabelName(LabelKind.TERM, "Net Revenue"),
            by=INVENTORY,
            display_name="Net Revenue",
            parent="Money",
            synonym="NR",
            description="Net.",
        ),
    )
    found = catalog.query(
        """{ owners { totalCount nodes { name email } } owner(name: "former") { name } tags { totalCount }
        glossaryTerms { nodes { name definition synonyms parent { name } children { nodes { name } } } } }"""
    )
    assert found["owners"] == {
        "totalCount": 2,
        "nodes": [{"name": "current", "email": None}, {"name": "Declared", "email": "team@example.com"}],
    }
    assert (found["owner"], found["tags"]["totalCount"]) == (None, 0)
    money, net = found["glossaryTerms"]["nodes"]
    assert names(money["children"]) == ["Net Revenue"]
    assert (net["definition"], net["synonyms"], net["parent"]) == ("Net.", ["NR"], {"name": "Money"})
    assert names(select(catalog, "t", "owners { name }", on=0)["owners"]) == ["former"]
