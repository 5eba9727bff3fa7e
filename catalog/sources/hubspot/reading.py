"""An account in, items out."""

from collections.abc import Iterator
from urllib.parse import quote

from msgspec import Struct, ValidationError, convert, field

from catalog.model.names import DatasetName, external_id
from catalog.model.records import Item, Notice, Rejection
from catalog.model.statements import DatasetKind, Topic
from catalog.sources.databases.address import ScanError
from catalog.sources.draft import Draft
from catalog.sources.hubspot import properties
from catalog.sources.hubspot.properties import SENSITIVITIES, Property
from catalog.sources.services.api import Api, Refusal
from catalog.sources.services.choice import Choice
from catalog.sources.services.sieve import misshapen
from catalog.sources.services.visit import Visit

SERVER = "https://api.hubapi.com"

# No request lists these.
STANDARD_OBJECTS = (
    *("appointments", "calls", "carts", "commerce_payments", "communications", "companies", "contacts"),
    *("courses", "deals", "emails", "feedback_submissions", "invoices", "leads", "line_items", "listings"),
    *("meetings", "notes", "orders", "postal_mail", "products", "quotes", "services", "subscriptions"),
    *("tasks", "tickets"),
)
# The token lacks the scope, or the account lacks the object.
_OUT_OF_REACH = (400, 403, 404)


class _Account(Struct, rename="camel"):
    portal_id: int


class _Labels(Struct):
    plural: str | None = None


class _Object(Struct, rename="camel"):
    fully_qualified_name: str
    object_type_id: str | None = None
    description: str | None = None
    labels: _Labels = field(default_factory=_Labels)


class _Objects(Struct):
    results: list[_Object]


class _Properties(Struct):
    results: list[Property]


def read(visit: Visit) -> Iterator[Item]:
    visit.parameters()
    headers = {"Authorization": f"Bearer {visit.required_secret('token')}"}
    with Api(visit.server if visit.address.hosts else SERVER, headers) as api:
        account = convert(api.get("account-info/v3/details"), _Account).portal_id
        try:
            custom = convert(api.get("crm-object-schemas/v3/schemas"), _Objects).results
        except Refusal as refusal:
            if refusal.status != 403:
                raise
            custom = None
            yield Notice(visit.label, "custom objects were not read: that needs crm.schemas.custom.read")
        yield from _objects(visit, api, account, [*map(_Object, STANDARD_OBJECTS), *(custom or ())])
        if custom is not None:
            listed = (*STANDARD_OBJECTS, *(each.fully_qualified_name for each in custom))
            yield visit.sweep(str(account), listed)


def _objects(visit: Visit, api: Api, account: int, objects: list[_Object]) -> Iterator[Item]:
    choice = Choice(visit)
    chosen = [each for each in objects if choice(each.fully_qualified_name)]
    yield from choice.warnings()
    skipped: list[str] = []
    for each in chosen:
        key = each.object_type_id or each.fully_qualified_name
        path = f"crm/v3/properties/{quote(key, safe='')}"
        try:
            found = convert(api.get(path), _Properties).results
            yield from _object(visit, api, account, each, path, found)
        except Refusal as refusal:
            if refusal.status not in _OUT_OF_REACH:
                raise
            skipped.append(each.fully_qualified_name)
        except ValidationError as error:
            yield Rejection(f"{visit.label} {each.fully_qualified_name}", misshapen(error))
    lacking = f"the token lacks the scope, or the account the object: {', '.join(skipped)}"
    if skipped and len(skipped) == len(chosen):
        raise ScanError(f"nothing could be read, since {lacking}")
    if skipped:
        yield Notice(visit.label, f"some objects were not read, since {lacking}")


def _object(
    visit: Visit, api: Api, account: int, given: _Object, path: str, found: list[Property]
) -> Iterator[Item]:
    name = DatasetName(f"hubspot://{account}", given.fully_qualified_name)
    draft = Draft(visit.document(str(account), name.name), is_scan=True)
    place = f"{visit.label} {name.name}"
    if not found:
        yield Rejection(place, "HubSpot listed no properties")
        return
    try:
        # Each of these is listed only when it is asked for.
        for sensitivity in SENSITIVITIES:
            found += convert(api.get(path, {"dataSensitivity": sensitivity}), _Properties).results
    except Refusal as refusal:
        if refusal.status not in _OUT_OF_REACH:
            raise
        draft.whole = False
        yield Notice(place, f"its sensitive properties may be missing: {refusal}")
    found.sort(key=lambda each: each.name)
    described = draft.define(name, DatasetKind.API_OBJECT)
    described.has_all_columns = True
    described.notes.set(Topic.SOURCE_OF_RECORD, "true")
    described.notes.set(Topic.DISPLAY_NAME, given.labels.plural)
    described.notes.set(Topic.DESCRIPTION, given.description)
    if given.object_type_id:
        described.aliases.add(external_id(name.namespace, given.object_type_id))
    properties.describe(described, found)
    feed = draft.feed(name)
    properties.trace(feed, name, found)
    yield draft.harvest(place, visit.options)
    if feed.problems:
        yield Notice(place, "; ".join(dict.fromkeys(feed.problems)))
