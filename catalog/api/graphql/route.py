"""GraphQL over HTTP: a JSON POST, or a GET with the same fields in its query string."""

import msgspec
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import Match, Route
from starlette.types import Scope
from strawberry.schema.exceptions import CannotGetOperationTypeError, InvalidOperationTypeError
from strawberry.types.graphql import OperationType

from catalog.api.access.gate import CALLER, Roles
from catalog.api.bodies import MIB, json_body
from catalog.api.graphql.context import Context
from catalog.api.graphql.errors import format_error
from catalog.api.graphql.schema import schema
from catalog.api.live import sse
from catalog.api.live.streams import Operation
from catalog.api.replies import DATABASE_AWAY, coded_reply, json_reply, unavailable_reply
from catalog.model.access import Forbidden, Role
from catalog.model.errors import CatalogError, LimitExceeded
from catalog.store.database import DatabaseUnavailable
from catalog.store.reads.snapshot import Snapshot

_ALLOWED = {
    "GET": [OperationType.QUERY],
    "HEAD": [OperationType.QUERY],
    "POST": [OperationType.QUERY, OperationType.MUTATION],
}
# A thousand reports with their SQL fit.
BODY_LIMITS = {"/graphql": 8 * MIB}


async def _answer(request: Request) -> Response:
    state, accepted = request.app.state, request.headers.get("accept", "").lower()
    try:
        operation = await _read_operation(request)
        # Some clients offer to take either with every request. They get a stream only for a subscription.
        if sse.MEDIA_TYPE in accepted and "json" not in accepted:
            return sse.event_stream(request, operation, _ALLOWED[request.method])
        async with Snapshot.open(state.database) as snapshot:
            result = await schema.execute(
                operation.query,
                operation.variables,
                Context(snapshot, state.pipeline, request.scope[CALLER], state.policy),
                operation_name=operation.operation_name,
                allowed_operation_types=_ALLOWED[request.method],
            )
    except HTTPException as error:
        code = LimitExceeded.code if error.status_code in (408, 413) else CatalogError.code
        return coded_reply(error.status_code, error.detail, code, error.headers)
    except CannotGetOperationTypeError as error:
        return coded_reply(400, error.as_http_error_reason(), CatalogError.code)
    except InvalidOperationTypeError as error:
        if error.operation_type is OperationType.SUBSCRIPTION:
            if sse.MEDIA_TYPE in accepted:
                return sse.event_stream(request, operation, ())
            advice = f"A subscription needs a WebSocket, or the header Accept: {sse.MEDIA_TYPE}."
            return coded_reply(400, advice, CatalogError.code)
        return coded_reply(400, "Send a query, or POST a mutation.", CatalogError.code)
    except DatabaseUnavailable:
        return unavailable_reply(DATABASE_AWAY)
    errors = [format_error(error) for error in result.errors or ()]
    state.metrics.count_graphql_errors(error["extensions"]["code"] for error in errors)
    if any(error["extensions"]["code"] == DatabaseUnavailable.code for error in errors):
        return unavailable_reply(DATABASE_AWAY)
    if errors and errors[0]["extensions"]["code"] == Forbidden.code:
        return coded_reply(403, errors[0]["message"], Forbidden.code)
    return json_reply({"data": result.data, "errors": errors} if errors else {"data": result.data})


async def _read_operation(request: Request) -> Operation:
    try:
        if request.method == "POST":
            operation = msgspec.json.decode(await json_body(request), type=Operation)
        else:
            variables = msgspec.json.decode(request.query_params.get("variables") or "null")
            operation = msgspec.convert({**request.query_params, "variables": variables}, Operation)
    except (msgspec.MsgspecError, UnicodeError, RecursionError) as error:
        raise HTTPException(
            400, f'Send JSON such as {{"query": "...", "variables": {{}}}}: {error}'
        ) from None
    if not operation.query:
        raise HTTPException(400, "The query is empty.")
    return operation


class _BrowserVisit(Route):
    """A route of its own, so that the gate can let it in: a browser's address bar sends no token."""

    def matches(self, scope: Scope) -> tuple[Match, Scope]:
        match, found = super().matches(scope)
        if match is Match.FULL:
            request = Request(scope)
            if "text/html" in request.headers.get("accept", "") and "query" not in request.query_params:
                return match, found
        return Match.NONE, {}


async def _to_console(request: Request) -> Response:
    # Relative, so that a proxy's prefix is kept.
    return RedirectResponse("./#/console", 302, {"Vary": "Accept"})


ROUTES = [_BrowserVisit("/graphql", _to_console), Route("/graphql", _answer, methods=["GET", "POST"])]
# Each top-level field may need more: see permissions.py.
ROLES: Roles = {_to_console: None, _answer: Role.READER}
