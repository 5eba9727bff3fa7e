import pytest

from catalog.model.records import Sweep
from catalog.model.statements import Schema
from catalog.sources.hubspot import reading
from tests.fold.inputs import columns, dataset, day, event, read
from tests.saas.graph import column_tags, flows, upstream
from tests.sources.stand_in import Reply, busy, stand_in, visit

TOKEN = "pat-na1-standin"
MISSING_SCOPES = Reply(403, {"status": "error", "category": "MISSING_SCOPES"})


def prop(name, **more):
    given = {"name": name, "label": name.replace("_", " ").title(), "description": "", "type": "string"}
    return given | {"fieldType": "text", "calculated": False, "dataSensitivity": "non_sensitive"} | more


def calculated(name, formula):
    return prop(name, calculated=True, fieldType="calculation_equation", calculationFormula=formula)


class Account:
    def __init__(self):
        self.properties = {
            "contacts": [
                prop("email", description="Where receipts go"),
                prop("landline", fieldType="phonenumber"),
                prop("condition", dataSensitivity="sensitive", sensitiveDataCategories=["HIPAA"]),
                prop("pin", dataSensitivity="highly_sensitive"),
                prop("hs_analytics_visits", calculated=True, hubspotDefined=True),
            ],
            "deals": [
                *map(prop, ("amount", "rate", "stage")),
                calculated("net", "if (string(stage) equals 'rate') then amount * 1.5e3 else 0 endif"),
            ],
            "2-77": [prop("plate")],
        }
        self.custom = [
            {"objectTypeId": "2-77", "fullyQualifiedName": "p42_cars", "labels": {"plural": "Cars"}}
        ]
        self.refusing = lambda request: None

    def answer(self, request):
        if request.headers["Authorization"] != f"Bearer {TOKEN}":
            return Reply(401, {"status": "error", "category": "INVALID_AUTHENTICATION"})
        if refusal := self.refusing(request):
            return refusal
        if request.path == "/account-info/v3/details":
            return {"portalId": 42, "timeZone": "UTC"}
        if request.path == "/crm-object-schemas/v3/schemas":
            return {"results": self.custom}
        found = self.properties.get(request.path.removeprefix("/crm/v3/properties/"))
        wanted = request.query.get("dataSensitivity", "non_sensitive")
        return {"results": [p for p in found if p["dataSensitivity"] == wanted]} if found else MISSING_SCOPES

    def read(self, token=TOKEN, url=None, include=("contacts", "deals", "p*_*s"), **options):
        url = url or f"hubspot+http://{self.server.host}"
        return visit(url, {"CATALOG_HUBSPOT_TOKEN": token}, include=include, **options)


@pytest.fixture
def account(monkeypatch):
    playing = Account()
    with stand_in(playing.answer) as playing.server:
        monkeypatch.setattr(reading, "SERVER", f"http://{playing.server.host}")
        yield playing


def test_a_bad_object_does_not_sink_the_rest(account):
    account.properties["contacts"][2]["type"] = None
    found = account.read()
    assert "contacts: a reply does not have the documented shape" in found.refused[0]
    assert list(found.statements(Schema)) == ["deals", "p42_cars"]


def test_objects_and_properties(catalog, account):
    account.server.faults = [busy(), busy(502)]
    assert catalog.submit(*account.read(url="hubspot://").clean.items).rejections == []
    assert read(catalog, "p42_cars", "urn kind lineageStatus displayName") == {
        "urn": "urn:dataset:hubspot://42:p42_cars",
        "kind": "API_OBJECT",
        "lineageStatus": "SOURCE",
        "displayName": "Cars",
    }
    tags = column_tags(catalog, "contacts")
    assert tags["condition"] == {("sensitive", "sensitive"), ("compliance.HIPAA", None)}
    assert (tags["pin"], tags["landline"]) == ({("sensitive", "highly_sensitive")}, {("pii", "phone")})
    assert upstream(catalog, "deals.net") == {"urn:column:hubspot://42:deals:amount"}
    assert catalog.submit(*account.read(url="hubspot://").items).changed == 0


def test_calculations(account):
    assert flows(account.read()) == {"deals.amount>deals.net", "deals.stage~deals.net"}
    account.properties["deals"] += [calculated("rolled_up", None), calculated("stale", "gone + 1")]
    (notice,) = account.read().notices
    assert "rolled_up is calculated" in notice and "stale reads gone" in notice


def test_objects_out_of_reach_are_named(account):
    found = account.read(include=())
    assert set(found.statements(Schema)) == {"contacts", "deals", "p42_cars"}
    assert found.refused == [] and "tickets" in found.notices[0]
    assert "nothing could be read" in account.read(include=("tickets",)).refused[0]


def test_failures(account):
    assert "set CATALOG_HUBSPOT_TOKEN" in account.read("").refused[0]
    assert "401" in account.read("wrong").refused[0]
    account.refusing = lambda request: "deals" in request.path and busy()
    found = account.read()
    assert list(found.statements(Schema)) == ["contacts"] and found.refused and not found.of(Sweep)


def test_only_what_is_really_gone_is_removed(catalog, account):
    catalog.submit(*account.read().items)
    account.refusing = lambda request: (request.query or "schemas" in request.path) and MISSING_SCOPES
    assert catalog.submit(*account.read().items).ended == {}
    assert "pin" in columns(catalog, "contacts")
    assert read(catalog, "p42_cars", "status") == {"status": "ACTIVE"}
    catalog.submit(event(day(1), [dataset("p42_cars", "hubspot://42")], ["copy"]))
    account.refusing, account.custom = lambda request: None, []
    catalog.submit(*account.read().items)
    assert read(catalog, "p42_cars", "status") == {"status": "DROPPED"}
