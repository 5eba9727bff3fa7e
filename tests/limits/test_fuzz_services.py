"""A service's damaged reply is refused or read, with no traceback and no endless paging."""

import json
import ssl
from functools import partial

import httpx2
import pytest

from catalog.model.records import Sweep
from catalog.sources.services import api
from tests.catalogs.test_glue import LOGIN, no_real_aws  # noqa: F401  The fixture applies here too.
from tests.limits.damage import VALUES, damaged
from tests.limits.fuzzing import no_hang, sent_and_cleaned
from tests.limits.services import SERVICES
from tests.limits.test_fuzz import fuzz
from tests.sources.stand_in import Reply, stand_in, visit

# Times as many requests as a sound reading makes.
ENDLESS = 20


@pytest.fixture(autouse=True)
def quick_clients(monkeypatch):
    monkeypatch.setattr(api, "FIRST_WAIT_SECONDS", 0)
    # Loading the certificates would take most of each round.
    unused = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    monkeypatch.setattr(httpx2, "Client", partial(httpx2.Client, verify=unused, trust_env=False))


def damaged_reply(random, reply):
    content = reply.body if isinstance(reply.body, bytes) else json.dumps(reply.body).encode()
    status = random.choice((400, 401, 403, 404)) if random.random() < 0.05 else reply.status
    is_replaced = random.random() < 0.1 or content == b"null"
    return Reply(status, random.choice(VALUES) if is_replaced else damaged(random, content), reply.headers)


def service_round(random, server, read, sound, length):
    """One reply is damaged, and a few of the others."""
    chosen = random.randrange(length)

    def answer(request):
        if len(server.requests) > ENDLESS * length:
            return Reply(400)
        try:
            reply = sound(request)
        except Exception:  # A stand-in knows only the names and cursors that it gave out.
            return Reply(404)
        reply = reply if isinstance(reply, Reply) else Reply(200, reply)
        is_chosen = len(server.requests) - 1 == chosen or random.random() < 0.3 / length
        return damaged_reply(random, reply) if is_chosen else reply

    server.answer, server.requests = answer, []
    with no_hang():
        found = sent_and_cleaned(read())
    assert len(server.requests) <= ENDLESS * length
    return found


@pytest.mark.parametrize("rounds", [2, pytest.param(100, marks=pytest.mark.slow)])
@pytest.mark.parametrize("name", SERVICES)
def test_replies(name, rounds):
    with SERVICES[name]() as (server, read):
        undamaged = read()
        assert undamaged.said and not undamaged.refused
        one_round = partial(
            service_round, server=server, read=read, sound=server.answer, length=len(server.requests)
        )
        outcomes = {bool(found.refused) for found in fuzz(one_round, rounds)}
    assert rounds < 100 or outcomes == {True, False}


def _listing(contents):
    return f"<ListBucketResult><Contents>{contents}</Contents></ListBucketResult>"


@pytest.mark.parametrize(
    "body",
    [
        _listing("<Key>t/a.csv</Key>"),
        _listing("<Key>t/a.csv</Key><Size>big</Size><LastModified>2026-01-10T00:00:00Z</LastModified>"),
        _listing("<Key>t/a.csv</Key><Size>1</Size><LastModified>0001-01-01T00:00:00+23:00</LastModified>"),
        "<ListBucketResult><CommonPrefixes/></ListBucketResult>",
    ],
)
def test_a_misshapen_s3_listing_is_refused(body):
    with stand_in(lambda _: Reply(200, body.encode())) as server:
        found = visit(f"s3://lake/t?endpoint=http://{server.host}&region=eu-west-1", LOGIN)
    assert "does not have the documented shape" in found.refused[0]
    assert not found.of(Sweep)
