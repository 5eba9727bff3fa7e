import asyncio
from contextlib import AsyncExitStack

import pytest

from catalog.api.access import tokens as checking
from catalog.api.access.policy import Policy
from catalog.store.database import READ_CONNECTIONS, Database
from tests.access.calling import CREATE, REVOKE, ask, bearer, code, post
from tests.conftest import Catalog
from tests.openlineage_events import run_event
from tests.postgres import wait_until

AUDIT = "{ auditLog { nodes { actor action field oldValue newValue reason withheld } } }"


def test_viewer_and_the_audit_log_name_the_caller(catalog):
    assert ask(catalog, None)["viewer"] == {"name": "local", "role": "ADMIN", "authentication": "NONE"}
    wanted = [{"name": "ops", "role": "ADMIN"}, {"name": " BI tool ", "role": "WRITER", "reason": "new"}]
    ops, tool = (each["secret"] for each in ask(catalog, None, CREATE, input=wanted)["createTokens"])
    assert ask(catalog, tool)["viewer"] == {"name": "BI tool", "role": "WRITER", "authentication": "TOKEN"}
    ask(catalog, tool, 'mutation { putTags(input: [{name: "pii"}]) { changed } }')
    for_the_writer = ask(catalog, tool, AUDIT)["auditLog"]["nodes"]
    assert [(e["actor"], e["withheld"]) for e in for_the_writer[:2]] == [("BI tool", False), ("local", True)]
    assert for_the_writer[1]["newValue"] is None

    for changed in (1, 0):
        revoked = ask(catalog, ops, REVOKE, input=[{"name": "bi TOOL", "reason": "leaked"}])
        assert revoked["revokeTokens"]["changed"] == changed
    log = [tuple(each.values()) for each in ask(catalog, ops, AUDIT)["auditLog"]["nodes"]]
    assert [each for each in log if each[2] == "token"] == [
        ("ops", "revokeTokens", "token", "BI tool=writer", None, "leaked", False),
        ("local", "createTokens", "token", None, "BI tool=writer", "new", False),
        ("local", "createTokens", "token", None, "ops=admin", None, False),
    ]


def test_only_a_hash_is_stored(catalog, tokens):
    stored = str(catalog.sql("SELECT t::text FROM tokens t UNION ALL SELECT a::text FROM audit_log a"))
    assert "reader" in stored
    assert not any(token[4:24] in stored for token in tokens.values())
    for (hashed,) in catalog.sql("SELECT hash FROM tokens"):
        assert post(catalog, hashed).status_code == post(catalog, f"lct_{hashed}").status_code == 401


def test_changes_hold_at_once_in_another_server(catalog, database_url):
    with Catalog(database_url) as other:
        assert post(other, None).status_code == 200
        (made,) = ask(catalog, None, CREATE, input=[{"name": "only", "role": "ADMIN"}])["createTokens"]
        assert [post(other, token).status_code for token in (None, made["secret"])] == [401, 200]
        ask(catalog, made["secret"], REVOKE, input=[{"name": "only"}])
        assert [post(other, token).status_code for token in (made["secret"], None)] == [401, 401]
    with Catalog(database_url) as restarted:
        assert post(restarted, None).status_code == 401


def test_within_a_lease_no_request_reads_the_tokens(catalog, tokens, monkeypatch):
    reads, tally = [], checking.tokens.tally
    monkeypatch.setattr(checking, "LEASE_SECONDS", 3600)
    monkeypatch.setattr(checking.tokens, "tally", lambda connection: reads.append(1) or tally(connection))
    statuses = [post(catalog, token).status_code for token in (tokens["reader"], "wrong", None) * 3]
    assert (statuses, len(reads)) == ([200, 401, 401] * 3, 1)


def test_busy_readers_do_not_hold_up_a_writer(catalog, tokens):
    async def take_every_connection():
        stack = AsyncExitStack()
        for _ in range(READ_CONNECTIONS):
            await stack.enter_async_context(catalog.app.state.database.read())
        return stack

    stack = catalog.call(take_every_connection)
    try:
        catalog.call(asyncio.wait_for, catalog.app.state.tokens.caller(tokens["writer"]), 30)
        assert catalog.http.post(
            "/api/v1/lineage", json=run_event(), headers=bearer(tokens["writer"])
        ).is_success
    finally:
        catalog.call(stack.aclose)


def test_a_token_expires(catalog, tokens):
    wanted = {"name": "short", "role": "READER", "expiresAt": "2999-01-01T00:00:00Z"}
    (made,) = ask(catalog, tokens["admin"], CREATE, input=[wanted])["createTokens"]
    assert post(catalog, made["secret"]).status_code == 200
    catalog.sql("UPDATE tokens SET expires_at = now(), id = id / 2 WHERE name = 'short'")
    wait_until(lambda: post(catalog, made["secret"]).json().get("error") == "The token has expired.")
    listed = ask(catalog, tokens["admin"], "{ tokens(first: 1) { nodes { name role active createdBy } } }")
    assert listed["tokens"]["nodes"] == [
        {"name": "short", "role": "READER", "active": False, "createdBy": "admin"}
    ]


def test_bad_input_makes_nothing_and_quotes_no_token(catalog, tokens):
    admin = tokens["admin"]
    for bad, message in [
        ({"name": "READER"}, "There is a token named 'reader'"),
        ({"name": "Good"}, "There is a token named 'good'"),
        ({"name": " "}, "printable"),
        ({"name": "a\nb"}, "printable"),
        ({"name": "a" * 201}, "1 to 200"),
        ({"name": admin}, "not the token itself"),
        ({"name": "old", "expiresAt": "2020-01-01"}, "in the future"),
    ]:
        reply = post(
            catalog, admin, CREATE, input=[{"role": "READER", **each} for each in ({"name": "good"}, bad)]
        )
        assert message in reply.text
        assert admin not in reply.text
    assert len(catalog.sql("SELECT 1 FROM tokens")) == 3
    assert code(post(catalog, admin, REVOKE, input=[{"name": "absent"}])) == (200, "NOT_FOUND")
    assert admin not in post(catalog, admin, REVOKE, input=[{"name": admin}]).text


def test_a_revoked_name_can_be_used_again(catalog, tokens):
    ask(catalog, tokens["admin"], REVOKE, input=[{"name": "reader"}])
    (made,) = ask(catalog, tokens["admin"], CREATE, input=[{"name": "reader", "role": "READER"}])[
        "createTokens"
    ]
    assert [post(catalog, token).status_code for token in (tokens["reader"], made["secret"])] == [401, 200]
    assert ask(catalog, tokens["admin"], REVOKE, input=[{"name": "reader"}])["revokeTokens"]["changed"] == 1
    assert post(catalog, made["secret"]).status_code == 401


def test_how_a_token_may_be_sent(catalog, tokens, caplog):
    token = tokens["reader"]

    def get(header):
        return catalog.http.get("/graphql?query={__typename}", headers={"Authorization": header})

    assert get(f"bearer  {token} ").status_code == 200
    for header in (token, f"Basic {token}", "Bearer", f"Bearer {token[:-1]}", b"Bearer \xff", ""):
        reply = get(header)
        assert code(reply) == (401, "UNAUTHENTICATED")
        assert reply.headers["WWW-Authenticate"] == 'Bearer realm="catalog", error="invalid_token"'
        assert token[:-1] not in reply.text + caplog.text


@pytest.mark.parametrize("token", [None, "some"])
def test_without_a_database_nobody_gets_in_or_learns_why(catalog, tmp_path, token):
    stack = AsyncExitStack()
    database = catalog.call(stack.enter_async_context, Database.open(f"postgresql:///none?host={tmp_path}"))
    catalog.app.state.tokens = checking.Tokens(database)
    reply = post(catalog, token)
    catalog.call(stack.aclose)
    assert code(reply) == (503, "UNAVAILABLE")
    assert reply.json()["error"] == "The database is unavailable. Try again shortly."


def test_nobody_can_lock_the_demo(database_url):
    with Catalog(database_url, policy=Policy(is_demo=True)) as demo:
        assert "no tokens" in post(demo, None, CREATE, input=[{"name": "a", "role": "ADMIN"}]).text
        assert ask(demo, "left over from another server")["viewer"]["role"] == "ADMIN"
