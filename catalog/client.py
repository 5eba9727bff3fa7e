"""Talk to a running catalog from Python. This module loads nothing of the server."""

import json
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from datetime import UTC, date, datetime
from decimal import Decimal
from itertools import islice
from typing import Any, Self, SupportsIndex
from uuid import UUID

import httpx2

__all__ = ["LineageClient", "LineageClientError"]

_TIMEOUT = httpx2.Timeout(60, connect=10)
_ATTEMPTS = 4
_THROTTLED_ATTEMPTS = 60
_LONGEST_WAIT_SECONDS = 10
_LINKS_PER_POST = 10_000
_LOOPBACK = ("localhost", "127.0.0.1", "::1")


class LineageClientError(Exception):
    """A request failed. `codes` holds each GraphQL error's code; `status` is None if no answer came."""

    def __init__(self, message: str, *, status: int | None = None, codes: tuple[str, ...] = ()) -> None:
        super().__init__(message)
        self.status = status
        self.codes = codes


class LineageClient:
    """A connection to the catalog at `url`. Threads may share one."""

    def __init__(self, url: str, token: str | None = None) -> None:
        base = _server_address(url)
        token = (token or "").strip()
        if not (token.isascii() and token.isprintable()):
            raise LineageClientError("the token holds characters that cannot be sent in a header")
        self._address = str(base.copy_with(userinfo=b"", query=None))
        self._http = httpx2.Client(
            base_url=base,
            headers={"Authorization": f"Bearer {token}"} if token else None,
            # A proxy named in the environment cannot reach this machine's loopback.
            trust_env=base.host not in _LOOPBACK,
        )

    def emit_lineage_event(
        self,
        *,
        source_urn: str,
        destination_urn: str,
        transformation_job: str | None = None,
        operation: str | None = None,
    ) -> None:
        """Record that data has just moved from one dataset, or column, to another."""
        event = {
            "source": source_urn,
            "target": destination_urn,
            "job": transformation_job,
            "operation": operation,
            "timestamp": datetime.now(UTC),
        }
        self._post("/api/lineage/events", _encode({k: v for k, v in event.items() if v is not None}))

    def emit_record_lineage(
        self,
        links: Iterable[tuple[object, object]],
        *,
        source: str,
        target: str,
        job: str | None = None,
        run_id: str | UUID | None = None,
        origin: str | None = None,
    ) -> int:
        """Post pairs of a source key and the target key that it went into. Returns how many were new.

        If some are refused, this raises once all the others are stored.
        """
        shared = {"source": source, "target": target, "job": job, "run_id": run_id, "origin": origin}
        rows = ({"source_key": source_key, "target_key": target_key} for source_key, target_key in links)
        sent = added = refused = 0
        first = ""
        while batch := list(islice(rows, _LINKS_PER_POST)):
            body = json.dumps({**shared, "records": batch}, default=_key_part, ensure_ascii=False)
            answer = self._post("/api/lineage/records", body.encode(errors="surrogatepass"))
            if answer["refused"] and not first:
                first = f"link {sent + answer['refused'][0]['index']}: {answer['refused'][0]['reason']}"
            sent += len(batch)
            added += answer["added"]
            refused += len(answer["refused"])
        if refused:
            raise LineageClientError(f"{refused:,} of {sent:,} links were refused; {first}", status=200)
        return added

    def query(self, text: str, variables: Mapping[str, Any] | None = None) -> dict[str, Any]:
        """Run GraphQL and return its `data`. Any error raises, so an answer is never partial."""
        answer = self._post("/graphql", _encode({"query": text, "variables": dict(variables or {})}))
        if not isinstance(answer.get("data"), dict):
            raise LineageClientError(f"{self._address} did not answer with GraphQL data", status=200)
        data: dict[str, Any] = answer["data"]
        return data

    def pages(self, text: str, variables: Mapping[str, Any] | None = None) -> Iterator[dict[str, Any]]:
        """Yield the `data` of each page.

        One list in the query takes `after: $after` and selects `pageInfo { hasNextPage endCursor }`.
        """
        variables = dict(variables or {})
        while True:
            data = self.query(text, variables)
            found = list(_page_infos(data))
            if not found and _ends_in_null(data):
                yield data
                return
            if len(found) != 1 or not {"hasNextPage", "endCursor"} <= found[0].keys():
                raise LineageClientError("select pageInfo { hasNextPage endCursor } on exactly one list")
            if found[0]["hasNextPage"] and found[0]["endCursor"] == variables.get("after"):
                raise LineageClientError("the same page came twice: give the list `after: $after`")
            yield data
            if not found[0]["hasNextPage"]:
                return
            variables["after"] = found[0]["endCursor"]

    def close(self) -> None:
        self._http.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _send(self, path: str, body: bytes, timeout: httpx2.Timeout) -> httpx2.Response:
        return self._http.post(
            path, content=body, headers={"Content-Type": "application/json"}, timeout=timeout
        )

    def _post(
        self, path: str, body: bytes, timeout: httpx2.Timeout = _TIMEOUT, attempts: int = _ATTEMPTS
    ) -> dict[str, Any]:
        try:
            response = self._retrying(lambda: self._send(path, body, timeout), attempts)
        except httpx2.HTTPError as error:
            cause = str(error) or type(error).__name__
            raise LineageClientError(f"no answer from the catalog at {self._address}: {cause}") from error
        return self._answer(response)

    def _retrying(self, send: Callable[[], httpx2.Response], attempts: int = _ATTEMPTS) -> httpx2.Response:
        """Every write is safe to repeat, so a 503 is tried again. A 429 ran nothing, and gets more tries."""
        left = {503: attempts, 429: _THROTTLED_ATTEMPTS if attempts > 1 else 1}
        attempt = 1
        while left.get((response := send()).status_code, 0) > 1:
            left[response.status_code] -= 1
            asked = response.headers.get("Retry-After", "")
            time.sleep(min(float(asked) if asked.isdecimal() else attempt, _LONGEST_WAIT_SECONDS))
            attempt += 1
        return response

    def _answer(self, response: httpx2.Response) -> dict[str, Any]:
        status = response.status_code
        try:
            answer = response.json() if response.content else {}
        except ValueError:
            answer = None
        if not isinstance(answer, dict):
            raise LineageClientError(
                f"{self._address} answered {status}, and not as a catalog does", status=status
            )
        if errors := [error for error in answer.get("errors") or () if isinstance(error, dict)]:
            codes = ((error.get("extensions") or {}).get("code") for error in errors)
            message = "; ".join(dict.fromkeys(str(error.get("message")) for error in errors))
            raise LineageClientError(message, status=status, codes=tuple(filter(None, codes)))
        if not response.is_success:
            raise LineageClientError(
                str(answer.get("error") or f"{self._address} answered {status}"), status=status
            )
        return answer


def _server_address(url: str) -> httpx2.URL:
    try:
        address = httpx2.URL(url.strip().rstrip("/").removesuffix("/graphql"))
    except httpx2.InvalidURL:
        address = httpx2.URL()
    if address.scheme not in ("http", "https") or not address.host:
        raise LineageClientError("the catalog's URL must look like http://localhost:8000")
    return address


def _encode(value: object) -> bytes:
    return json.dumps(value, default=_iso_time).encode()


def _iso_time(value: object) -> str:
    if isinstance(value, datetime):
        return value.isoformat()
    raise TypeError(f"a {type(value).__name__} cannot be sent as JSON")


def _key_part(value: object) -> str | int:
    """What database drivers and data frames give for a key."""
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, Decimal):
        return int(value) if value == value.to_integral_value() else format(value, "f")
    if isinstance(value, SupportsIndex):
        return int(value)
    if isinstance(value, UUID):
        return str(value)
    raise TypeError(f"a {type(value).__name__} cannot be a record's key: give it as text")


def _page_infos(value: object) -> Iterator[dict[str, Any]]:
    """Those outside any list: one cursor cannot page the lists of many items."""
    if isinstance(value, dict):
        for key, child in value.items():
            yield from [child] if key == "pageInfo" else _page_infos(child)


def _ends_in_null(data: dict[str, Any]) -> bool:
    """Whether the query's subject was not found, so that there is no list to page."""
    return all(value is None for value in data.values())
