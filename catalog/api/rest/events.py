"""The routes that take OpenLineage events and single-edge events."""

from functools import partial

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from catalog.api.access.gate import Roles
from catalog.api.bodies import MIB
from catalog.api.replies import error_reply, json_reply
from catalog.api.rest.intake import Intake, Outcome
from catalog.model.access import Role
from catalog.model.names import Place
from catalog.model.times import now
from catalog.sources.edge_events import read_edge_event
from catalog.sources.openlineage import read_event


async def lineage(request: Request) -> Response:
    intake = await Intake.of(request, read_event)
    if intake.is_array:
        await intake.refuse("this route takes one event; post an array to /api/v1/lineage/batch")
    return _single_reply(await intake.one())


async def lineage_batch(request: Request) -> Response:
    intake = await Intake.of(request, read_event)
    return _batch_reply(await intake.many())


async def edge_events(request: Request) -> Response:
    intake = await Intake.of(request, partial(read_edge_event, origin=None, where=Place(), at=now()))
    return _batch_reply(await intake.many()) if intake.is_array else _single_reply(await intake.one())


def _single_reply(outcome: Outcome) -> Response:
    if outcome.refusals:
        return error_reply(400, outcome.refusals[0])
    return json_reply({"status": "success", "warnings": [message for _, message in outcome.warnings]})


def _batch_reply(outcome: Outcome) -> Response:
    """The shape is that of OpenLineage's OpenAPI description, with `warnings` added."""
    failed = len(outcome.refusals)
    return json_reply(
        {
            "status": "partial_success" if failed else "success",
            "summary": {
                "received": outcome.received,
                "successful": outcome.received - failed,
                "failed": failed,
                "retriable": 0,
                "non_retriable": failed,
            },
            "failed_events": [
                {"index": index, "reason": reason, "retriable": False}
                for index, reason in sorted(outcome.refusals.items())
            ],
            "warnings": [{"index": index, "message": message} for index, message in outcome.warnings],
        }
    )


ROUTES = [
    Route("/api/v1/lineage", lineage, methods=["POST"]),
    Route("/api/v1/lineage/batch", lineage_batch, methods=["POST"]),
    Route("/api/lineage/events", edge_events, methods=["POST"]),
]
ROLES: Roles = {lineage: Role.WRITER, lineage_batch: Role.WRITER, edge_events: Role.WRITER}
BODY_LIMITS = {route.path: 32 * MIB for route in ROUTES}
