"""The commands, the settings and real clients."""

import getpass
import re
from datetime import datetime, timedelta

import httpx2
import pytest
from openlineage.client import OpenLineageClient
from requests import HTTPError

from catalog.api.access.policy import OidcPolicy, Policy
from catalog.cli.policy import read_policy
from catalog.cli.settings import Setting
from catalog.client import LineageClient, LineageClientError
from catalog.model.access import Role
from catalog.model.errors import CatalogError
from tests.access.calling import VIEWER, bearer
from tests.access.provider import AUDIENCE, running_provider
from tests.api.test_openlineage_clients import client_events
from tests.cli.running import Command
from tests.cli.test_program import serving

OIDC = {"CATALOG_OIDC_ISSUER": "https://id.example/", "CATALOG_OIDC_AUDIENCE": "catalog"}


@pytest.fixture
def operator(database_url):
    return Command(CATALOG_DATABASE_URL=database_url)


def create(command, name, role, *options):
    printed = command("token", "create", name, "--role", role, *options).stdout
    assert re.fullmatch(r"lct_[0-9a-f]{64}\n", printed)
    return printed.strip()


def test_tokens_are_made_listed_and_revoked(operator, server_url):
    admin = Command(CATALOG_URL=server_url, CATALOG_TOKEN=create(operator, "ops", "admin"))
    token = create(admin, "bi", "Reader", "--expires", "90d")
    reader = Command(CATALOG_URL=server_url, CATALOG_TOKEN=token)
    assert reader.json("query", VIEWER)["viewer"]["name"] == "bi"
    assert "[FORBIDDEN]" in reader("token", "list", status=1).stderr
    assert "CATALOG_TOKEN" in Command(CATALOG_URL=server_url)("search", "x", status=1).stderr
    assert token not in admin("token", "revoke", token, status=1).output
    assert admin("token", "revoke", "bi").stdout == "Revoked bi.\n"
    assert "[UNAUTHENTICATED]" in reader("search", "x", status=1).stderr

    bi, ops = operator.json("token", "list")["tokens"]
    assert (bi["active"], bi["createdBy"], ops["createdBy"]) == (False, "ops", getpass.getuser())
    lifetime = datetime.fromisoformat(bi["expiresAt"]) - datetime.fromisoformat(bi["createdAt"])
    assert timedelta(days=89) < lifetime <= timedelta(days=90)
    assert re.search(r"bi +reader +revoked .*\nops +admin +active .* never", admin("token", "list").stdout)
    assert "90d" in admin("token", "create", "x", "--role", "admin", "--expires", "soon", status=2).stderr
    viewer = operator.json("query", VIEWER)["viewer"]
    assert viewer == {"name": getpass.getuser(), "role": "ADMIN", "authentication": "PROCESS"}


@pytest.mark.parametrize("transport", ["http", "async_http"])
def test_the_openlineage_client_sends_its_api_key(operator, server_url, transport):
    token = create(operator, "airflow", "writer")

    def emit(key):
        auth = {"type": "api_key", "apiKey": key}
        client = OpenLineageClient(config={"transport": {"type": transport, "url": server_url, "auth": auth}})
        client.emit(client_events()[0])
        assert client.close(30)

    if transport == "http":
        with pytest.raises(HTTPError, match="401"):
            emit("wrong")
    emit(token)
    with LineageClient(server_url, token) as client:
        assert client.query("{ runs { totalCount } }") == {"runs": {"totalCount": 1}}


@pytest.mark.parametrize("host", ["0.0.0.0", "::"])
def test_serve_refuses_to_listen_beyond_loopback_without_a_token(operator, host):
    assert "\n  catalog token create NAME --role admin" in operator("serve", "--host", host, status=2).stderr
    assert "loopback only" in Command(**OIDC)("serve", "--demo", "--host", host, status=2).stderr


def test_workers_share_the_settings_and_see_a_revocation(operator, database_url):
    token = create(operator, "only", "reader")
    with running_provider() as provider:
        settings = {
            "CATALOG_DATABASE_URL": database_url,
            "CATALOG_OIDC_ISSUER": provider.issuer,
            "CATALOG_OIDC_AUDIENCE": AUDIENCE,
            "CATALOG_WITHHOLD_SQL": "true",
        }
        with serving("--workers", "2", **settings) as url, httpx2.Client(trust_env=False) as http:

            def statuses(token):
                headers = {"Host": "catalog.example", "Connection": "close", **bearer(token)}
                return {
                    http.get(f"{url}/graphql?query={{__typename}}", headers=headers).status_code
                    for _ in range(12)
                }

            assert (statuses(token), statuses(None)) == ({200}, {401})
            operator("token", "revoke", "only")
            assert statuses(token) == {401}
            with LineageClient(url, provider.token()) as client:
                assert "Job.code" in client.query("{ viewer { withheld } }")["viewer"]["withheld"]
                with pytest.raises(LineageClientError) as refused:
                    client.emit_lineage_event(source_urn="a", destination_urn="b")
            assert (refused.value.status, refused.value.codes) == (403, ("FORBIDDEN",))


def test_a_token_lets_serve_go_beyond_loopback_even_once_revoked(operator, monkeypatch):
    hosts = []

    def stop_before_listening(host, port):
        hosts.append(host)
        raise KeyboardInterrupt

    monkeypatch.setattr("catalog.cli.serve._listen", stop_before_listening)
    Command(**OIDC)("serve", "--host", "::")
    create(operator, "only", "admin")
    operator("token", "revoke", "only")
    operator("serve", "--host", "0.0.0.0")
    assert hosts == ["::", "0.0.0.0"]


@pytest.fixture
def policy_of(monkeypatch):
    def read(demo=False, **settings):
        for name in Setting.__members__:
            monkeypatch.setenv(name, settings.get(name, ""))
        return read_policy(demo=demo)

    return read


def test_settings_are_read_as_people_write_them(policy_of):
    assert policy_of() == Policy()
    assert policy_of(demo=True, **OIDC) == Policy(is_demo=True)
    assert policy_of(**OIDC).oidc == OidcPolicy("https://id.example/", "catalog")
    policy = policy_of(
        **OIDC,
        CATALOG_CORS_ORIGINS="HTTPS://App.example:443/, http://localhost:3000 http://[::1]:80",
        CATALOG_WITHHOLD_SQL="Yes",
        CATALOG_OIDC_ROLE_CLAIM="groups",
        CATALOG_OIDC_ROLES="data team = Writer, ops=admin,",
        CATALOG_OIDC_DEFAULT_ROLE="READER",
        CATALOG_OIDC_NAME_CLAIM="upn",
    )
    roles = {"data team": Role.WRITER, "ops": Role.ADMIN}
    oidc = OidcPolicy("https://id.example/", "catalog", "groups", roles, Role.READER, "upn")
    assert policy == Policy(oidc, ("https://app.example", "http://localhost:3000", "http://[::1]"), True)
    assert policy_of(**OIDC, CATALOG_OIDC_ROLES='{"CN=ops,OU=it": "admin"}').oidc.roles == {
        "CN=ops,OU=it": Role.ADMIN
    }


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("CATALOG_CORS_ORIGINS", "*"),
        ("CATALOG_CORS_ORIGINS", "https://*.example"),
        ("CATALOG_CORS_ORIGINS", "app.example"),
        ("CATALOG_CORS_ORIGINS", "https://app.example/page"),
        ("CATALOG_CORS_ORIGINS", "https://app.example:port"),
        ("CATALOG_WITHHOLD_SQL", "ture"),
        ("CATALOG_OIDC_ISSUER", "http://id.example"),
        ("CATALOG_OIDC_ISSUER", ""),
        ("CATALOG_OIDC_AUDIENCE", ""),
        ("CATALOG_OIDC_ROLES", "ops"),
        ("CATALOG_OIDC_ROLES", "ops=owner"),
        ("CATALOG_OIDC_ROLES", "ops=reader,ops=admin"),
        ("CATALOG_OIDC_ROLES", "{broken"),
        ("CATALOG_OIDC_DEFAULT_ROLE", "guest"),
    ],
)
def test_a_bad_setting_is_named(policy_of, name, value):
    with pytest.raises(CatalogError, match=name):
        policy_of(**OIDC | {name: value})
