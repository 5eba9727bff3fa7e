import io
import re
from pathlib import Path
from pkgutil import resolve_name
from types import SimpleNamespace

import pytest

from catalog import client
from catalog.api.access.policy import DEFAULT_RATE_LIMIT, Policy
from catalog.api.app import create_app
from catalog.api.bodies import DEFAULT_LIMIT, LAG_SECONDS, LEAST_BYTES_A_SECOND, MAX_GZIP_MEMBERS, MIB
from catalog.api.fairness import accounts, protocol, shares, sign_ins
from catalog.api.graphql import route
from catalog.api.rest import events, private
from catalog.cli.connection import Connection
from catalog.cli.policy import read_policy
from catalog.model.access import Authentication, Caller, Role
from catalog.model.errors import CatalogError
from catalog.model.exports import Selection
from catalog.store.database import READ_TIMEOUT_SECONDS, WRITE_TIMEOUT_SECONDS
from tests.access.calling import VIEWER, bearer, code, one_token_for_each_role, post
from tests.conftest import Catalog, serving

ANA = Caller("ana", Role.READER, Authentication.TOKEN)


class Clock:
    """Moves only when someone sleeps."""

    def __init__(self):
        self.now, self.sleeps = 0.0, []

    def sleep(self, seconds):
        self.sleeps.append(seconds)
        self.now += seconds


@pytest.fixture
def clock(monkeypatch):
    clock = Clock()
    monkeypatch.setattr(accounts, "monotonic", lambda: clock.now)
    monkeypatch.setattr(client, "time", clock)
    return clock


def test_a_caller_past_the_rate_is_told_to_wait_and_others_are_served(database_url, clock):
    with Catalog(database_url, policy=Policy(rate_limit=1)) as catalog:
        tokens = one_token_for_each_role(catalog)
        replies = [post(catalog, tokens["writer"]) for _ in range(7)]
        assert list(map(code, replies)) == [(200, None)] * 5 + [(429, "RATE_LIMITED")] * 2
        edge = {"source": "a", "target": "b"}
        assert (
            catalog.http.post("/api/lineage/events", json=edge, headers=bearer(tokens["writer"])).status_code
            == 429
        )
        counted = post(catalog, tokens["reader"], "{ datasets { totalCount } }")
        assert counted.json() == {"data": {"datasets": {"totalCount": 0}}}
        assert catalog.http.get("/health", headers=bearer(tokens["writer"])).status_code == 200
        clock.sleep(int(replies[-1].headers["Retry-After"]))
        assert [post(catalog, tokens["writer"]).status_code for _ in range(2)] == [200, 429]

        with catalog.http.websocket_connect("ws://localhost/graphql", ["graphql-transport-ws"]) as socket:
            socket.send_json({"type": "connection_init", "payload": bearer(tokens["writer"])})
            socket.receive_json()
            socket.send_json({"type": "subscribe", "id": "1", "payload": {"query": VIEWER}})
            assert socket.receive_json()["payload"][0]["extensions"]["code"] == "RATE_LIMITED"


def test_an_address_that_keeps_failing_to_sign_in_is_slowed_but_not_locked_out(
    database_url, clock, monkeypatch
):
    holds = []

    async def hold(seconds):
        holds.append(seconds)

    monkeypatch.setattr(sign_ins, "FAILURES_A_SECOND", 1)
    monkeypatch.setattr(sign_ins, "asyncio", SimpleNamespace(sleep=hold))
    with Catalog(database_url) as catalog:
        tokens = one_token_for_each_role(catalog)
        replies = [post(catalog, "lct_wrong") for _ in range(6)]
        assert list(map(code, replies)) == [(401, "UNAUTHENTICATED")] * 5 + [(429, "RATE_LIMITED")]
        assert "The token is unknown" in replies[-1].json()["error"]
        assert [post(catalog, token).status_code for token in (tokens["reader"], None)] == [200, 401]
        with catalog.http.websocket_connect("ws://localhost/graphql", ["graphql-transport-ws"]) as socket:
            socket.send_json({"type": "connection_init", "payload": bearer("lct_wrong")})
            assert socket.receive()["code"] == 4403
        assert catalog.call(catalog.app.state.sign_ins.note_failure, {"client": ("another", 1)}) is None
        clock.sleep(int(replies[-1].headers["Retry-After"]))
        assert post(catalog, "lct_wrong").status_code == 401
    assert holds == [sign_ins.HOLD_SECONDS] * 3


def test_the_client_and_the_commands_wait_and_try_again(database_url, clock):
    with serving(create_app(database_url, policy=Policy(rate_limit=1))) as url, Connection(url) as connection:
        for number in range(7):
            connection.emit_lineage_event(source_urn="a", destination_urn=f"b{number}")
        exported = io.BytesIO()
        connection.export(Selection(), exported)
        assert b"b6" in exported.getvalue()
        assert connection.query("{ datasets { totalCount } }")["datasets"]["totalCount"] == 8
    assert clock.sleeps == [1] * 4


def test_what_has_no_limit(clock):
    for rate, caller in (0, ANA), (1, ANA._replace(authentication=Authentication.PROCESS)):
        book = accounts.Accounts(rate)
        assert len({book.charge(caller) for _ in range(100)}) == 1


def test_idle_callers_are_forgotten_but_a_debt_is_not(clock):
    book = accounts.Accounts(1)
    idle = book.charge(ANA._replace(name="idle"))
    for _ in range(5):
        book.charge(ANA)
    clock.sleep(1)
    for number in range(1000):
        book.charge(ANA._replace(name=str(number)))
    assert book.charge(ANA._replace(name="idle")) is not idle
    book.charge(ANA)
    with pytest.raises(accounts.RateLimited):
        book.charge(ANA)


def test_the_setting(monkeypatch):
    monkeypatch.setenv("CATALOG_RATE_LIMIT", "50")
    assert read_policy().rate_limit == 50
    for wrong in "-1", "1.5", "fast":
        monkeypatch.setenv("CATALOG_RATE_LIMIT", wrong)
        with pytest.raises(CatalogError, match="CATALOG_RATE_LIMIT must be a whole number"):
            read_policy()


def test_the_page_states_the_real_limits():
    page = (Path(__file__).parents[2] / "docs/operations/limits.md").read_text()
    stated = [int(number.replace(",", "")) for number in re.findall(r"\| ([\d,]+) \|", page)]
    bodies = route.BODY_LIMITS | events.BODY_LIMITS | private.BODY_LIMITS
    assert stated == [
        *(DEFAULT_RATE_LIMIT, accounts.BURST_SECONDS, accounts.MAX_WAITING, accounts.MAX_BODY_BYTES // MIB),
        *(sign_ins.FAILURES_A_SECOND, sign_ins.HOLD_SECONDS, shares.SLOTS, shares.RESERVED),
        *(protocol.HEADERS_SECONDS, LAG_SECONDS),
        *(READ_TIMEOUT_SECONDS, READ_TIMEOUT_SECONDS, WRITE_TIMEOUT_SECONDS),
        *(bodies[path] // MIB for path in ("/graphql", "/api/v1/lineage", "/internal/v1/items")),
        DEFAULT_LIMIT // MIB,
    ]
    assert f"{LEAST_BYTES_A_SECOND // 1024} KiB a second" in page
    assert f"{protocol.MAX_HEADERS_BYTES // 1024} KiB" in page
    assert f"{MAX_GZIP_MEMBERS:,} members" in page


def test_the_page_states_the_limits_of_single_values():
    page = (Path(__file__).parents[2] / "docs/operations/limits.md").read_text()
    table = page.partition("| Names and other single values")[2].partition("\n\n")[0]
    stated = [int(number.replace(",", "")) for number in re.findall(r"\b\d[\d,]*\b", table)]
    names = """
        model.access:MAX_CALLER_NAME alerts.webhooks.targets:MAX_URL_LENGTH
        ingest.edits.labels:_DEEPEST_GLOSSARY ingest.merges:LONGEST_PREFIX_CHAIN insight.unread:MAX_DAYS
        cli.query:_MAX_QUERY_CHARACTERS cli.ingest_list:MAX_HARVESTS
        ingest.records:MAX_NAMES ingest.records:MAX_NAMES sources.record_links:MAX_NAME_LENGTH
        sources.record_links:MAX_SOURCE_KEYS model.record_keys:MAX_KEY_PARTS
        sources.openlineage.schemas:MAX_NESTED_NAME sources.query_logs.reader:MAX_NAME_LENGTH
        sql.limits:MAX_BODY_NESTING sources.powerbi.compressed:_MAX_METADATA_BYTES
        sources.powerbi.m.steps:_MAX_COLUMNS sources.marquez.events:MAX_AT_ONE_INSTANT
    """
    real = {name: resolve_name(f"catalog.{name}") for name in names.split()}
    assert stated == [real[name] // MIB if "METADATA_BYTES" in name else real[name] for name in names.split()]
