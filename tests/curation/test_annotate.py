from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import pytest

from tests.curation.mutating import mutate, names, once, refusal
from tests.fold.inputs import dataset, day, event, inventory, read

LOG = """query($filter: AuditFilter) {
  auditLog(filter: $filter) { nodes { actor action entityKind urn field oldValue newValue reason } } }"""


def harvest(at, description="harvested", tags=("raw",), owners=("etl",)):
    facets = {
        "documentation": {"description": description},
        "tags": {"tags": [{"key": tag, "value": "true"} for tag in tags]},
        "ownership": {"owners": [{"name": owner} for owner in owners]},
    }
    return event(at, ["stg.src"], [dataset("mart.orders", columns=["id", "email"], **facets)])


@pytest.fixture(autouse=True)
def filled(catalog):
    catalog.submit(harvest(day(1)))


def orders(catalog, selection, at=None):
    return read(catalog, "mart.orders", selection, at)


def test_edits_outlast_every_later_harvest(catalog):
    edit = {"description": "ours", "addTags": ["gold"], "removeTags": ["RAW"], "removeOwners": ["etl"]}
    once(catalog, "annotate", {"ref": "orders", **edit})
    now = datetime.now(UTC)
    catalog.submit(harvest(now, tags=()), harvest(datetime.now(UTC), "newer", tags=("raw", "new")))
    catalog.submit(
        inventory({"name": "mart.orders", "description": "listed", "owner": "etl", "tags": ["raw"]})
    )
    selection = "description tags { name } owners { name }"
    assert orders(catalog, selection) == {
        "description": "ours",
        "tags": [{"name": "gold"}, {"name": "new"}],
        "owners": [],
    }
    assert orders(catalog, selection, day(2)) == {
        "description": "harvested",
        "tags": [{"name": "raw"}],
        "owners": [{"name": "etl"}],
    }
    assert catalog.rebuild() == 0


def test_a_removed_tag_can_be_added_again_and_then_outlasts_its_source(catalog):
    once(catalog, "annotate", {"ref": "orders", "removeTags": ["raw"]})
    once(catalog, "annotate", {"ref": "orders", "addTags": ["raw"]})
    catalog.submit(harvest(datetime.now(UTC), tags=()))
    assert orders(catalog, "tagAssignments { authority }") == {"tagAssignments": [{"authority": "CURATED"}]}


def test_empty_hides_null_leaves_alone_and_reset_takes_the_edit_back(catalog):
    for edit, shown in (
        ({"description": "ours"}, "ours"),
        ({"description": None, "addTags": ["x"]}, "ours"),
        ({"description": ""}, None),
        ({"reset": ["DESCRIPTION"]}, "harvested"),
    ):
        once(catalog, "annotate", {"ref": "orders", **edit})
        assert orders(catalog, "description") == {"description": shown}


def test_a_list_that_overwrites_itself_is_safe_to_repeat(catalog):
    edits = [{"description": "a", "addTags": ["x"]}, {"description": "b", "removeTags": ["x"]}]
    once(catalog, "annotate", *({"ref": "orders", **edit} for edit in edits))
    assert orders(catalog, "description") == {"description": "b"}


def test_tag_values_are_all_kept_and_masking_is_reported(catalog):
    values = [{"tag": "Secret", "value": "high"}, {"tag": "secret", "value": "low"}]
    payload = mutate(
        catalog, "annotate", {"ref": "src", "setTagValues": values, "description": "s3://a:hunter2@b"}
    )
    assert len(payload["warnings"]) == 1
    assert read(catalog, "src", "tagAssignments { value }")["tagAssignments"] == [
        {"value": "high"},
        {"value": "low"},
    ]


def test_a_harvested_script_is_no_url(catalog):
    catalog.submit(inventory({"name": "mart.orders", "url": " Java\tScript:alert(1)"}))
    assert orders(catalog, "url") == {"url": None}


def test_columns_and_jobs_are_annotated_and_found_at_once(catalog):
    payload = mutate(
        catalog,
        "annotate",
        {
            "ref": "orders.EMAIL",
            "addTags": ["pii"],
            "addTerms": ["Contact"],
            "description": "For invoices",
        },
        {"ref": "load", "addTags": ["Currency_Conversion"], "addOwners": ["finance"]},
        selection="""changed entities {
            ... on Column { tags { name } editVersion } ... on Job { owners { name } } }""",
    )
    assert payload == {
        "changed": 2,
        "entities": [{"tags": [{"name": "pii"}], "editVersion": 1}, {"owners": [{"name": "finance"}]}],
    }
    found = catalog.query(
        """{ tag(name: "currency_conversion") { jobs { nodes { name } } }
             search(query: "invoices") { nodes { name } } }"""
    )
    assert (names(found["tag"]["jobs"]), names(found["search"])) == (["load"], ["email"])
    assert orders(catalog, "editVersion tags { name }") == {"editVersion": 0, "tags": [{"name": "raw"}]}


def test_roles_values_and_properties_are_shown_and_filter(catalog):
    edit = {
        "setOwnerships": [{"owner": "finance", "role": "steward"}, {"owner": "finance", "role": "payer"}],
        "setTagValues": [{"tag": "tier", "value": "gold"}],
        "setProperties": [{"key": "cost centre", "value": "42"}, {"key": "password", "value": "hunter2"}],
    }
    once(catalog, "annotate", {"ref": "orders", **edit})
    assert mutate(catalog, "annotate", {"ref": "orders", "addTags": ["tier"]})["changed"] == 0
    found = orders(catalog, "ownerships { role } properties { value }")
    assert [each["role"] for each in found["ownerships"]] == [None, "payer", "steward"]
    assert [each["value"] for each in found["properties"]] == ["42", "***"]
    for wanted, count in (
        ({"properties": [{"key": "cost centre"}]}, 1),
        ({"properties": [{"key": "cost centre", "value": "42"}]}, 1),
        ({"properties": [{"key": "cost centre", "value": "4"}]}, 0),
        ({"tagValues": [{"tag": "tier", "value": "gold"}]}, 1),
        ({"tagValues": [{"tag": "tier", "value": "tin"}]}, 0),
    ):
        listed = catalog.query("query($f: DatasetFilter) { datasets(filter: $f) { totalCount } }", f=wanted)
        assert listed["datasets"]["totalCount"] == count, wanted


def test_deprecation_and_sources_of_record(catalog):
    once(
        catalog,
        "annotate",
        {"ref": "orders", "deprecated": True, "successor": "src", "deprecationNote": "Moved"},
        {"ref": "src", "sourceOfRecord": True},
    )
    selection = "status deprecationNote successor { name sourceOfRecord }"
    assert orders(catalog, selection) == {
        "status": "DEPRECATED",
        "deprecationNote": "Moved",
        "successor": {"name": "stg.src", "sourceOfRecord": True},
    }
    assert names(catalog.query("{ datasets(filter: {minTrust: 1}) { nodes { name } } }")["datasets"]) == [
        "stg.src"
    ]
    once(catalog, "annotate", {"ref": "orders", "deprecated": False})
    assert orders(catalog, selection) == {"status": "ACTIVE", "deprecationNote": None, "successor": None}


@pytest.mark.parametrize(
    ("bad", "code", "words"),
    [
        ({"ref": "mart.ordrs"}, "NOT_FOUND", "urn:dataset:default:mart.orders"),
        ({"ref": "orders", "addTags": ["a"], "removeTags": ["A"]}, "BAD_INPUT", "both added and removed"),
        ({"ref": "orders", "addTags": [" "]}, "BAD_INPUT", "is empty"),
        ({"ref": "orders.id", "addOwners": ["a"]}, "BAD_INPUT", "addOwners does not apply"),
        ({"ref": "orders", "url": "javascript:alert(1)"}, "BAD_INPUT", "must start with http"),
        ({"ref": "load", "deprecated": True}, "BAD_INPUT", "deprecated does not apply"),
        ({"ref": "orders", "successor": "src"}, "BAD_INPUT", "deprecated: true"),
        ({"ref": "orders", "description": "x", "expectedVersion": 3}, "VERSION_CONFLICT", "version 0, not 3"),
    ],
)
def test_one_bad_input_undoes_them_all(catalog, bad, code, words):
    found, message = refusal(catalog, "annotate", {"ref": "src", "addTags": ["good"]}, bad)
    assert found == code
    assert message.startswith("input[1]") and words in message
    assert catalog.query('{ tag(name: "good") { name } auditLog { totalCount } }') == {
        "tag": None,
        "auditLog": {"totalCount": 0},
    }


def test_a_ref_that_fits_two_kinds_is_a_tie(catalog):
    catalog.submit(event(day(1), job="etl.orders"))
    code, message = refusal(catalog, "annotate", {"ref": "orders", "addTags": ["x"]})
    assert code == "AMBIGUOUS_REF"
    assert "urn:job:etl:etl.orders" in message and "urn:dataset:default:mart.orders" in message


def test_of_edits_that_expect_one_version_only_one_lands(catalog):
    text = """mutation($d: String) {
        annotate(input: [{ref: "orders", description: $d, expectedVersion: 0}]) { changed } }"""

    def edit(number):
        return catalog.http.post("/graphql", json={"query": text, "variables": {"d": str(number)}}).json()

    with ThreadPoolExecutor(8) as pool:
        (winner,) = [number for number, reply in enumerate(pool.map(edit, range(8))) if "errors" not in reply]
    assert orders(catalog, "description editVersion") == {"description": str(winner), "editVersion": 1}
    assert edit(winner) == {"data": {"annotate": {"changed": 0}}}


def test_the_audit_log_gives_old_new_and_reason(catalog):
    once(
        catalog, "annotate", {"ref": "orders", "description": "ours", "removeTags": ["raw"], "reason": "tidy"}
    )
    between = datetime.now(UTC).isoformat()
    once(catalog, "annotate", {"ref": "orders.id", "setTagValues": [{"tag": "key", "value": "primary"}]})
    once(catalog, "putTags", {"name": "key"})

    def log(**wanted):
        entries = catalog.query(LOG, filter=wanted)["auditLog"]["nodes"]
        return [(each["field"], each["oldValue"], each["newValue"], each["reason"]) for each in entries]

    on_column = [("tag", None, "key=primary", None)]
    on_dataset = [("description", "harvested", "ours", "tidy"), ("tag", "raw", None, "tidy")]
    assert log(ref="mart.orders") == log(actions=["annotate"]) == on_column + on_dataset
    assert log(ref="orders.id") == log(ref="orders", since=between) == on_column
    assert log(until=between, actors=["LOCAL"]) == on_dataset
    assert (log(actors=["nobody"]), len(log(ref="urn:tag:KEY"))) == ([], 1)


def test_each_mutation_in_a_request_sees_the_one_before(catalog):
    tags = "entities { ... on Dataset { tags { name } } }"
    found = catalog.query(
        f"""mutation {{ one: annotate(input: [{{ref: "src", addTags: ["a"]}}]) {{ {tags} }}
                       two: annotate(input: [{{ref: "src", addTags: ["b"]}}]) {{ {tags} }} }}"""
    )
    assert [names(payload["entities"][0]["tags"]) for payload in found.values()] == [["a"], ["a", "b"]]


def test_a_mutation_is_refused_over_get(catalog):
    reply = catalog.http.get(
        "/graphql", params={"query": 'mutation { putTags(input: [{name: "a"}]) { changed } }'}
    )
    assert reply.status_code == 400


def test_curation_follows_a_rename_and_can_be_removed_there(catalog):
    once(catalog, "annotate", {"ref": "orders", "addTags": ["gold"]})
    change = {"lifecycleStateChange": "RENAME", "previousIdentifier": dataset("mart.orders")}
    catalog.submit(event(datetime.now(UTC), [], [dataset("mart.sales", lifecycleStateChange=change)]))
    assert names(read(catalog, "sales", "tags { name }")["tags"]) == ["gold"]
    once(catalog, "annotate", {"ref": "sales", "removeTags": ["gold"]})
    assert read(catalog, "sales", "tags { name }") == {"tags": []}
