"""How a command reaches the catalog: over HTTP, or through the same app in its own process."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from typing import IO, TYPE_CHECKING, Any

import httpx2
import msgspec

from catalog.cli.settings import Setting
from catalog.client import LineageClient, LineageClientError
from catalog.model.access import Role
from catalog.model.errors import CatalogError
from catalog.model.exports import MEDIA_TYPE, Selection
from catalog.model.hosts import Hostless
from catalog.model.ingests import IngestEntry
from catalog.model.messages import Message
from catalog.model.names import DocumentName
from catalog.model.records import Receipt

if TYPE_CHECKING:
    from starlette.applications import Starlette

JSON = {"Content-Type": "application/json"}
# Writes take as long as their input is large.
_PATIENT = httpx2.Timeout(None, connect=10)
# A consumer runs unattended, so it must notice a server that has gone silent.
_BOUNDED = httpx2.Timeout(240, connect=10)
# The log may be written after Ctrl-C, or after the server stopped answering.
_BRIEF = httpx2.Timeout(10)
_IF_AWAY = "\nCheck that `catalog serve` runs there, or unset CATALOG_URL to open the database directly."


class Connection(LineageClient):
    """The client, plus the private routes."""

    def submit(self, encoded_items: Sequence[bytes]) -> Receipt:
        return _receipt(self._post("/internal/v1/items", b"[%b]" % b",".join(encoded_items), _PATIENT))

    def deliver(self, messages: Sequence[Message]) -> Receipt:
        """One try: the caller does the waiting, so that a signal can end it."""
        body = msgspec.json.encode(messages)
        return _receipt(self._post("/internal/v1/messages", body, _BOUNDED, attempts=1))

    def settle(self, sql_scopes: dict[int, str]) -> Receipt:
        return _receipt(self._post("/internal/v1/settle", msgspec.json.encode(sql_scopes), _PATIENT))

    def log_ingest(self, entry: IngestEntry) -> None:
        self._post("/internal/v1/ingests", msgspec.json.encode(entry), _BRIEF)

    def position(self, id_: int) -> str | None:
        return self._post("/internal/v1/positions", msgspec.json.encode([id_])).get(str(id_))

    def hostless(self, namespaces: Collection[str]) -> list[Hostless]:
        answer = self._post("/internal/v1/hostless", msgspec.json.encode(sorted(namespaces)))
        return msgspec.convert(answer["groups"], list[Hostless])

    def defining_files(self, namespace: str, starts: Collection[str]) -> list[tuple[DocumentName, list[str]]]:
        answer = self._post("/internal/v1/definers", msgspec.json.encode([namespace, sorted(starts)]))
        return [(DocumentName(origin, path), names) for origin, path, names in answer["files"]]

    def rebuild(self) -> int:
        return int(self._post("/internal/v1/rebuild", b"{}", _PATIENT)["changed"])

    def prune(
        self, before: datetime | None, runs_before: datetime | None, *, dry_run: bool
    ) -> tuple[int, int]:
        """How many events, and how many runs."""
        body = msgspec.json.encode({"before": before, "runs_before": runs_before, "dry_run": dry_run})
        answer = self._post("/internal/v1/prune", body, _PATIENT)
        return int(answer["events"]), int(answer["runs"])

    def export(self, selection: Selection, into: IO[bytes]) -> None:
        try:
            body = msgspec.json.encode(selection)
            response = self._retrying(lambda: self._download("/internal/v1/export", body, into))
        except httpx2.HTTPError as error:
            cause = str(error) or type(error).__name__
            raise LineageClientError(
                f"no whole answer from the catalog at {self._address}: {cause}"
            ) from error
        if response.headers.get("Content-Type") != MEDIA_TYPE:
            self._answer(response)
            raise LineageClientError(f"{self._address} did not answer with an export")

    def _download(self, path: str, body: bytes, into: IO[bytes]) -> httpx2.Response:
        """The body of a success goes to the file, and that of a failure stays in the response."""
        with self._http.stream("POST", path, content=body, headers=JSON, timeout=_PATIENT) as response:
            if response.headers.get("Content-Type") == MEDIA_TYPE:
                into.writelines(response.iter_bytes())
            else:
                response.read()
            return response


def _receipt(answer: dict[str, Any]) -> Receipt:
    return msgspec.convert(answer, Receipt, str_keys=True)


@contextmanager
def connect(app: "Starlette | None" = None, role: Role = Role.ADMIN) -> Iterator[Connection]:
    """To `app` if it is given, else to what the settings name. A server goes by the token, not by `role`."""
    url = None if app else Setting.CATALOG_URL.get()
    try:
        if url:
            with Connection(url, Setting.CATALOG_TOKEN.get()) as connection:
                yield connection
        else:
            from catalog.cli.local import in_process  # the server is slow to import

            with in_process(app, role) as connection:
                yield connection
    except LineageClientError as error:
        codes = f" [{', '.join(dict.fromkeys(error.codes))}]" if error.codes else ""
        is_away = isinstance(error.__cause__, httpx2.ConnectError)
        raise CatalogError(f"{error}{codes}{_IF_AWAY if is_away else ''}") from error
