"""The web application: GraphQL, the routes that take events, and the commands' private routes."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from starlette.applications import Starlette
from starlette.middleware import Middleware

from catalog.api.bodies import BoundedBodies
from catalog.api.graphql.route import BODY_LIMITS, graphql_route
from catalog.api.loopback import LoopbackOnly
from catalog.api.replies import ERROR_HANDLERS
from catalog.api.rest import events, health, private
from catalog.ingest.pipeline import Pipeline
from catalog.ingest.rules import NameRules
from catalog.store.database import Database
from catalog.store.migrate import migrate


def create_app(database_url: str, rules: NameRules | None = None) -> Starlette:
    @asynccontextmanager
    async def lifespan(app: Starlette) -> AsyncIterator[None]:
        await migrate(database_url)
        async with (
            Database.open(database_url) as database,
            Pipeline.open(database, rules) as pipeline,
        ):
            app.state.database = database
            app.state.pipeline = pipeline
            yield

    return Starlette(
        routes=[graphql_route(), *health.ROUTES, *events.ROUTES, *private.ROUTES],
        middleware=[
            Middleware(LoopbackOnly),
            Middleware(BoundedBodies, limits=BODY_LIMITS | events.BODY_LIMITS | private.BODY_LIMITS),
        ],
        exception_handlers=ERROR_HANDLERS,
        lifespan=lifespan,
    )
