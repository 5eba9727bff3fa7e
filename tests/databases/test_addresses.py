import socket

import pytest

from catalog.sources.databases.address import address_of
from catalog.sources.databases.contents import Name
from catalog.sources.databases.selection import Selection
from tests.cli.running import Command


@pytest.mark.parametrize(
    ("url", "password", "label"),
    [
        ("postgresql://app:hunter2@db/shop", "hunter2", "postgresql://db/shop"),
        ("postgres://app:h@n/t#e?r:2@db:6432/shop?sslmode=require", "h@n/t#e?r:2", "postgres://db:6432/shop"),
        ("postgresql+psycopg://app:h%40x@[::1]:5432/my%20shop", "h@x", "postgresql://[::1]:5432/my shop"),
        ("postgresql://app:12345@db/shop?application_name=a@b", "12345", "postgresql://db/shop"),
        ("postgresql://db:5432/shop?user=me@corp&password=hunter2", None, "postgresql://db:5432/shop"),
        ("postgresql://me@corp:hunter2@db/shop", "hunter2", "postgresql://db/shop"),
        ("jdbc:mariadb://app@db/shop", None, "mariadb://db/shop"),
    ],
)
def test_a_url_is_shown_without_its_login(url, password, label):
    address = address_of(url)
    assert (address.password, address.label) == (password, label)
    assert "hunter2" not in repr(address) + address.without_secrets("it said hunter2" * ("hunter2" in url))


@pytest.mark.parametrize("scheme", ["postgresql", "mysql"])
@pytest.mark.parametrize(("listens", "message"), [(False, "listening|refused"), (True, "in time|timed out")])
def test_a_server_that_is_absent_or_silent_gives_one_line(scheme, listens, message):
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        if listens:
            ours.listen()
        place = f"127.0.0.1:{ours.getsockname()[1]}/shop"
        url = f"{scheme}://app:hunter2@{place}?connect_timeout=1"
        result = Command()("ingest", url, "--dry-run", status=1)
    progress, refusal = result.stderr.splitlines()
    assert progress == f"Scanning {scheme}://{place}"
    assert refusal.startswith(f"refused: {scheme}://{place}: cannot connect: ")
    assert any(each in refusal for each in message.split("|"))
    assert "hunter2" not in result.output


def test_a_wrong_database_or_parameter_is_refused(postgres):
    url = postgres.url("postgres")
    for wrong, message in (
        (url.replace("/postgres?", "/nope?"), 'database "nope" does not exist'),
        (f"{url}&sslmode=maybe", "sslmode"),
        (f"{url}&colour=red", 'unrecognized configuration parameter "colour"'),
    ):
        assert message in Command()("ingest", wrong, "--dry-run", status=1).stderr


@pytest.mark.parametrize(
    ("pattern", "matched"),
    [
        ("orders", {"sales.Orders", "public.orders"}),
        ("sales", {"sales.Orders", "sales.a.b[1]"}),
        ("SALES.o*", {"sales.Orders"}),
        ("shop.*.orders", {"sales.Orders", "public.orders"}),
        ("other.*.orders", set()),
        ("shop*", set()),
        ("sales.a.b[1]", {"sales.a.b[1]"}),
    ],
)
def test_patterns(pattern, matched):
    names = [Name("sales", "Orders"), Name("public", "orders"), Name("sales", "a.b[1]")]
    assert {str(name) for name in names if Selection([pattern], [])("shop", name)} == matched
    assert {str(name) for name in names if not Selection([], [pattern])("shop", name)} == matched
