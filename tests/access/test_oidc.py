import asyncio
import base64
import socket
import sys
import time

import pytest

from catalog.api.access import provider as keeping
from catalog.api.access.oidc import Oidc
from catalog.api.access.policy import OidcPolicy, Policy
from catalog.api.app import create_app
from catalog.model.access import Role
from catalog.model.errors import CatalogError
from tests.access.calling import CREATE, ask, code, post
from tests.access.provider import AUDIENCE, KEYS, published, running_provider
from tests.conftest import Catalog

SHARED_SECRET = b"s" * 32


@pytest.fixture
def provider():
    with running_provider() as running:
        yield running


@pytest.fixture
def catalog(database_url, provider):
    with Catalog(database_url, policy=Policy(OidcPolicy(provider.issuer, AUDIENCE))) as running:
        yield running


@pytest.fixture
def wait(monkeypatch):
    """Moves the clock that keys are kept by."""
    passed = []
    monkeypatch.setattr(keeping, "monotonic", lambda: sum(passed))
    return lambda seconds: passed.append(seconds + 1)


def identify(provider, token, **policy):
    return asyncio.run(Oidc(OidcPolicy(provider.issuer, AUDIENCE, **policy)).caller(token))


def test_it_turns_authentication_on_and_works_beside_api_tokens(catalog, provider):
    assert code(post(catalog, None)) == (401, "UNAUTHENTICATED")
    admin = provider.token(roles=["reader", "admin"], email="ops@example.com", aud=["other", AUDIENCE])
    assert ask(catalog, admin)["viewer"] == {
        "name": "ops@example.com",
        "role": "ADMIN",
        "authentication": "OIDC",
    }
    wanted = [{"name": "etl", "role": "WRITER"}]
    assert code(post(catalog, provider.token(), CREATE, input=wanted)) == (403, "FORBIDDEN")
    (made,) = ask(catalog, admin, CREATE, input=wanted)["createTokens"]
    log = ask(catalog, made["secret"], "{ auditLog { nodes { actor } } }")
    assert log["auditLog"]["nodes"] == [{"actor": "ops@example.com"}]
    for token in (provider.token("ec"), provider.token("ed", header={}), provider.token(algorithm="PS384")):
        assert ask(catalog, token)["viewer"]["name"] == "u1"
    assert code(post(catalog, provider.token(roles=["guest"]))) == (403, "FORBIDDEN")
    assert provider.visits == 1


def test_bad_tokens_are_refused_and_never_quoted(catalog, provider, caplog):
    provider.keys += [
        {"kty": "oct", "kid": "shared", "k": base64.urlsafe_b64encode(SHARED_SECRET).decode()},
        published("next") | {"use": "enc"},
        {"kty": "RSA", "kid": "broken", "n": 5},
        {"kty": "future"},
    ]
    provider.keys[0]["alg"] = "RS256"
    head, _, signature = provider.token().split(".")
    for token, cause in [
        (provider.token(exp=time.time() - 60), "has expired"),
        (provider.token(nbf=time.time() + 600), "not valid yet"),
        (provider.token(exp=None), "lacks"),
        (provider.token(aud=None), "lacks"),
        (provider.token(aud="other"), "another audience"),
        (provider.token(iss=provider.issuer[:-1]), "another issuer"),
        (provider.token(sub=None), "no usable name"),
        (provider.token(sub="a\0b"), "no usable name"),
        (provider.token(algorithm="none", key=""), "asymmetric"),
        (provider.token(algorithm="HS256", key=SHARED_SECRET, header={"kid": "shared"}), "asymmetric"),
        (provider.token(algorithm="PS256"), "not signed by"),
        (provider.token("next"), "not signed by"),
        (provider.token("ec", key=KEYS["next"][1]), "not signed by"),
        (provider.token(header={"kid": "ec"}), "not signed by"),
        (provider.token("ec", header={"kid": "ed"}), "not signed by"),
        (f"{head}.{provider.token(roles='admin').split('.')[1]}.{signature}", "not signed by"),
        ("three.odd.parts", "malformed"),
        (f"{base64.urlsafe_b64encode(b'[' * 9000).decode()}.e30.e30", "malformed"),
    ]:
        reply = post(catalog, token)
        assert (code(reply), cause in reply.text) == ((401, "UNAUTHENTICATED"), True), (cause, reply.text)
        assert token not in reply.text + caplog.text
    assert post(catalog, provider.token()).status_code == 200


@pytest.mark.parametrize(
    ("claim", "claims", "role"),
    [
        ("groups", {"groups": ["x", "staff", 7, {}]}, Role.READER),
        ("groups", {"groups": "data team"}, Role.WRITER),
        ("groups", {"groups": "former staff"}, None),
        ("groups", {"groups": ["admin"]}, None),
        ("groups", {}, None),
        ("scope", {"scope": "openid staff"}, Role.READER),
        ("realm_access.roles", {"realm_access": {"roles": ["staff", "data team"]}}, Role.WRITER),
        ("access.my.app.roles", {"access": {"my.app": {"roles": {"staff": {}}}}}, Role.READER),
        ("https://app.example/roles", {"https://app.example/roles": ["staff"]}, Role.READER),
        ("realm_access.roles", {"realm_access": "staff"}, None),
    ],
)
def test_roles_come_from_a_claim(provider, claim, claims, role):
    policy = {"role_claim": claim, "roles": {"staff": Role.READER, "data team": Role.WRITER}}
    token = provider.token(**claims)
    assert identify(provider, token, **policy, default_role=Role.READER).role is (role or Role.READER)
    if role is None:
        with pytest.raises(CatalogError, match="gives a role"):
            identify(provider, token, **policy)
    else:
        assert identify(provider, token, **policy).role is role


def test_names_come_from_a_claim(provider):
    token = provider.token(email="ops@example.com", email_verified=False, upn="ops")
    assert identify(provider, token).name == "u1"
    assert identify(provider, token, name_claim="upn").name == "ops"


def test_keys_rotate_but_strangers_cannot_make_it_ask_again_and_again(catalog, provider, wait):
    old, new = provider.token("ec"), provider.token("next")
    assert post(catalog, old).status_code == 200
    provider.keys.append(published("next"))
    assert (post(catalog, new).status_code, provider.visits) == (200, 2)
    wait(keeping.RETRY_SECONDS)
    assert {post(catalog, provider.token("ec", header={"kid": str(n)})).status_code for n in range(9)} == {
        401
    }
    assert provider.visits == 3
    provider.keys = [published("next")]
    wait(keeping.FRESH_SECONDS)
    assert [post(catalog, token).status_code for token in (old, new)] == [401, 200]


def test_a_provider_that_is_down_gives_503_once_its_keys_are_old(catalog, provider, wait):
    token = provider.token()
    assert post(catalog, token).status_code == 200
    provider.status = 500
    wait(keeping.FRESH_SECONDS)
    assert [post(catalog, each).status_code for each in (token, token, provider.token("next"))] == [
        200,
        200,
        503,
    ]
    assert provider.visits == 2
    wait(keeping.STALE_SECONDS)
    reply = post(catalog, token)
    assert (code(reply), reply.headers["Retry-After"]) == ((503, "UNAVAILABLE"), "5")
    provider.status = 200
    wait(keeping.RETRY_SECONDS)
    assert post(catalog, token).status_code == 200


def test_a_provider_that_cannot_be_used_is_explained_in_the_log(provider, caplog):
    def fails_with(cause):
        with pytest.raises(CatalogError, match="unavailable"):
            identify(provider, provider.token())
        assert cause in caplog.records[-1].getMessage()

    provider.keys = [{"padding": "x" * keeping.MAX_BYTES}]
    fails_with("more than 1,048,576 bytes")
    provider.keys = []
    fails_with("no asymmetric signing key")
    provider.discovery["jwks_uri"] = "keys.json"
    fails_with("not https")
    provider.discovery["issuer"] = "another"
    fails_with("calls itself 'another'")
    provider.discovery = {}
    fails_with("missing required field")
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        provider.issuer = f"http://127.0.0.1:{closed.getsockname()[1]}"
        fails_with(provider.issuer)


@pytest.mark.parametrize("missing", ["jwt", "cryptography"])
def test_a_missing_extra_gives_the_install_line(monkeypatch, missing):
    monkeypatch.setitem(sys.modules, missing, None)
    monkeypatch.delitem(sys.modules, "catalog.api.access.oidc")
    create_app("unused")
    with pytest.raises(CatalogError, match=r"pip install '\.\[oidc\]'"):
        create_app("unused", policy=Policy(OidcPolicy("http://localhost", AUDIENCE)))
