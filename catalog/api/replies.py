"""JSON replies. Every error is `{"error": "message"}`."""

from collections.abc import Mapping
from typing import Any

import msgspec
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response

from catalog.api.fairness.accounts import RateLimited
from catalog.api.monitoring.request_ids import where_to_look
from catalog.model.access import Forbidden
from catalog.model.errors import CatalogError
from catalog.model.secrets import redact_text
from catalog.store.database import DatabaseUnavailable

RETRY_AFTER_SECONDS = 5
# As nginx records a caller who left before the answer. Only the log and the metrics see it.
CLIENT_LEFT = 499
# For callers who may not learn where the database is.
DATABASE_AWAY = "The database is unavailable. Try again shortly."


def json_reply(content: object, status: int = 200, headers: Mapping[str, str] | None = None) -> Response:
    return Response(msgspec.json.encode(content), status, headers, media_type="application/json")


def error_reply(status: int, message: str, headers: Mapping[str, str] | None = None) -> Response:
    return json_reply({"error": redact_text(message)}, status, headers)


def coded_reply(status: int, message: str, code: str, headers: Mapping[str, str] | None = None) -> Response:
    """`error` is what every route of the app answers; `errors` is where GraphQL clients look."""
    body = {"error": message, "errors": [{"message": message, "extensions": {"code": code}}]}
    return json_reply(body, status, headers)


def unavailable_reply(message: str) -> Response:
    return coded_reply(503, message, DatabaseUnavailable.code, {"Retry-After": str(RETRY_AFTER_SECONDS)})


def throttled_reply(message: str, error: RateLimited) -> Response:
    return coded_reply(429, message, error.code, {"Retry-After": str(error.retry_after)})


async def _refused(_: Request, error: HTTPException) -> Response:
    return error_reply(error.status_code, error.detail, error.headers)


async def _bad_input(_: Request, error: CatalogError) -> Response:
    return error_reply(400, str(error))


async def _forbidden(_: Request, error: Forbidden) -> Response:
    return coded_reply(403, redact_text(str(error)), error.code)


async def _throttled(_: Request, error: RateLimited) -> Response:
    return throttled_reply(str(error), error)


async def _unavailable(_: Request, error: DatabaseUnavailable) -> Response:
    return error_reply(503, str(error), {"Retry-After": str(RETRY_AFTER_SECONDS)})


async def _disconnected(_: Request, __: ClientDisconnect) -> Response:
    return error_reply(400, "the connection closed before the whole body arrived")


async def _unexpected(_: Request, __: Exception) -> Response:
    return error_reply(500, f"internal error; the server's log has the cause{where_to_look()}")


ERROR_HANDLERS: dict[Any, Any] = {
    HTTPException: _refused,
    DatabaseUnavailable: _unavailable,
    Forbidden: _forbidden,
    RateLimited: _throttled,
    CatalogError: _bad_input,
    ClientDisconnect: _disconnected,
    Exception: _unexpected,
}
