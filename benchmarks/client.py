"""A thin HTTP client: whatever time it takes is added to both sides of a ratio, and flatters it."""

import time
from collections.abc import Iterable
from http.client import HTTPConnection
from typing import Any

import msgspec

# Uvicorn closes a connection that has been idle for five seconds.
_IDLE_SECONDS = 3


class WrongAnswer(Exception):
    pass


def check(is_right: bool, what: str) -> None:
    if not is_right:
        raise WrongAnswer(f"expected {what}")


class Client:
    def __init__(self, port: int) -> None:
        self.port = port
        self._connection = HTTPConnection("127.0.0.1", port, timeout=600)
        self._last_used = 0.0
        self.headers: dict[str, str] = {}
        # Of the last request, from sending it to its last byte.
        self.seconds = 0.0

    def close(self) -> None:
        self._connection.close()

    def get(self, path: str) -> Any:
        return self._ask("GET", path, None, self.headers)

    def post(self, path: str, body: bytes, content_type: str = "application/json") -> Any:
        return self._ask("POST", path, body, self.headers | {"Content-Type": content_type})

    def _ask(self, method: str, path: str, body: bytes | None, headers: dict[str, str]) -> Any:
        if time.perf_counter() - self._last_used > _IDLE_SECONDS:
            self._connection.close()
            self._connection.connect()
        start = time.perf_counter()
        self._connection.request(method, path, body, headers)
        response = self._connection.getresponse()
        answer = response.read()
        self._last_used = time.perf_counter()
        self.seconds = self._last_used - start
        check(response.status == 200, f"status 200 from {path}, not {response.status}: {answer[:300]!r}")
        return msgspec.json.decode(answer)

    def query(self, text: str, /, **variables: object) -> Any:
        """The value of the query's one field."""
        answer = self.post("/graphql", msgspec.json.encode({"query": text, "variables": variables}))
        check("errors" not in answer, f"no errors, not {answer.get('errors')}")
        [value] = answer["data"].values()
        return value

    def timed(self, text: str, /, **variables: object) -> float:
        check(self.query(text, **variables) is not None, f"an answer for {variables}")
        return self.seconds

    def send(self, bodies: Iterable[bytes]) -> None:
        """Each is an event, or an array of them."""
        for body in bodies:
            reply = self.post("/api/v1/lineage/batch" if body.startswith(b"[") else "/api/v1/lineage", body)
            check(reply["status"] == "success" and not reply["warnings"], f"a clean load, not {reply}"[:500])

    def settle(self) -> None:
        self.post("/internal/v1/settle", b"{}")
