"""A request that never ends is given up. The deadlines are shortened, and no test measures time."""

import asyncio
import socket
from contextlib import ExitStack, suppress

import httpx2
import pytest
from starlette.datastructures import Headers
from starlette.exceptions import HTTPException

from catalog.api import bodies
from catalog.api.fairness import protocol
from tests.limits.test_fairness import SLOW, begin, blocked, locked
from tests.postgres import wait_until

POST = b"POST %b HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n%b\r\n\r\n"


def until_closed(url, *pieces):
    """All that the server sends before it closes the connection."""
    answer = b""
    with socket.create_connection(("127.0.0.1", httpx2.URL(url).port), timeout=30) as connection:
        with suppress(ConnectionError):
            for piece in pieces:
                connection.sendall(piece)
        with suppress(ConnectionError):
            while chunk := connection.recv(65536):
                answer += chunk
    return answer


def test_requests_that_never_end(server_url, database_url, monkeypatch):
    filler = [b"x" * protocol.MAX_HEADERS_BYTES] * 8
    assert until_closed(server_url, b"GET /health HTTP/1.1\r\nX: ", *filler).startswith(b"HTTP/1.1 431")
    endless_trailer = POST % (b"/graphql", b"Transfer-Encoding: chunked") + b"0\r\nX: "
    assert until_closed(server_url, endless_trailer, *filler) == b""
    long = {"X": "x" * (protocol.MAX_HEADERS_BYTES - 1000)}
    with httpx2.Client(base_url=server_url, trust_env=False, headers=long) as http:
        assert [http.get("/health").status_code for _ in range(3)] == [200] * 3

    monkeypatch.setattr(bodies, "LAG_SECONDS", 0.05)
    for path in b"/graphql", b"/api/v1/lineage", b"/api/lineage/records", b"/internal/v1/items":
        answer = until_closed(server_url, POST % (path, b"Content-Length: 9") + b"{")
        assert answer.startswith(b"HTTP/1.1 408") and b"connection: close" in answer
    monkeypatch.setattr(bodies, "LAG_SECONDS", 60)

    monkeypatch.setattr(protocol, "HEADERS_SECONDS", 0.3)
    with ExitStack() as stack:
        with locked(database_url, "jobs"):
            being_served = stack.enter_context(begin(server_url, "/graphql", SLOW))
            wait_until(lambda: blocked(database_url))
            assert until_closed(server_url, b"GET /health HTTP/1.1\r\nHo") == b""
        assert being_served.getresponse().read() == b'{"data":{"jobs":{"totalCount":0}}}'
        # The start of another request stops uvicorn's own timer.
        being_served.sock.sendall(b"GET /hea")
        assert being_served.sock.recv(1) == b""


def test_a_body_is_given_up_once_it_lags_too_far(monkeypatch):
    now = 0.0
    monkeypatch.setattr(bodies, "monotonic", lambda: now)

    async def take(*chunks):
        """Each is the seconds before it, and its size in seconds at the least rate."""
        left = list(chunks)

        async def receive():
            nonlocal now
            await asyncio.sleep(0)
            pause, worth = left.pop(0)
            now += pause
            content = b"x" * (worth * bodies.LEAST_BYTES_A_SECOND)
            return {"type": "http.request", "body": content, "more_body": bool(left)}

        body = bodies._Body(receive, Headers(), 32 * bodies.MIB)
        while left:
            await body()
        return body.received // bodies.LEAST_BYTES_A_SECOND

    assert asyncio.run(take(*[(50, 50)] * 20)) == 1000
    with pytest.raises(HTTPException, match="408: the body fell 60 seconds behind"):
        asyncio.run(take((0, 1000), *[(50, 10)] * 3))
