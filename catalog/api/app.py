"""The web application: GraphQL, the explorer, the routes for events, and the commands' private routes."""

from collections.abc import AsyncIterator, Collection
from contextlib import asynccontextmanager

from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.middleware.cors import CORSMiddleware
from starlette.types import ASGIApp

from catalog.alerts.webhooks.targets import Targets
from catalog.api import explorer
from catalog.api.access.callers import Callers
from catalog.api.access.gate import Gate
from catalog.api.access.policy import Policy
from catalog.api.access.tokens import Tokens
from catalog.api.bodies import BoundedBodies
from catalog.api.fairness.accounts import Accounts
from catalog.api.fairness.shares import Shares
from catalog.api.fairness.sign_ins import SignIns
from catalog.api.fairness.throttle import Throttle
from catalog.api.graphql import route as graphql
from catalog.api.live import sockets
from catalog.api.live.poller import Poller
from catalog.api.monitoring import request_ids, scrape
from catalog.api.monitoring.metrics import Metrics
from catalog.api.monitoring.observer import Observer
from catalog.api.replies import ERROR_HANDLERS
from catalog.api.rest import alerts, description, events, health, marquez, nodes, private, records
from catalog.ingest.pipeline import Pipeline
from catalog.ingest.rules import NameRules
from catalog.store.database import Database, DatabaseUnavailable
from catalog.store.migrate import migrate
from catalog.store.replicas import Replicated

# Each has ROUTES, and the ROLES that they need.
_PARTS = (
    graphql,
    sockets,
    nodes,
    description,
    health,
    scrape,
    events,
    alerts,
    records,
    private,
    marquez,
    explorer,
)
ROLES = {endpoint: role for part in _PARTS for endpoint, role in part.ROLES.items()}


class _App(Starlette):
    def build_middleware_stack(self) -> ASGIApp:
        """These go outside Starlette's own error handling, so that a 500 has their headers too."""
        return Observer(self._with_cors(super().build_middleware_stack()), self.state.metrics)

    def _with_cors(self, app: ASGIApp) -> ASGIApp:
        origins = self.state.policy.cors_origins
        if not origins:
            return app
        return CORSMiddleware(
            app,
            allow_origins=origins,
            allow_methods=("GET", "POST"),
            allow_headers=("*",),
            allow_private_network=True,
            expose_headers=("Retry-After", "WWW-Authenticate", request_ids.HEADER),
        )


def create_app(
    database_url: str,
    rules: NameRules | None = None,
    policy: Policy | None = None,
    masking_functions: Collection[str] = (),
    targets: Targets | None = None,
    delivers: bool = False,
    replica_url: str | None = None,
    is_migrated: bool = False,
) -> Starlette:
    """One that `delivers` keeps posting alerts to webhooks for as long as it runs.

    One whose database `is_migrated` starts during an outage too, as a worker that replaces another must.
    """

    @asynccontextmanager
    async def lifespan(app: Starlette) -> AsyncIterator[None]:
        try:
            await migrate(database_url)
        except DatabaseUnavailable:
            if not is_migrated:
                raise
        async with (
            Replicated.open(database_url) as database,
            database.preferring(replica_url),
            # Tokens, probes and metrics have connections of their own, which slow queries cannot hold up.
            Database.open(database_url) as spare_database,
            Pipeline.open(database, rules, masking_functions, targets) as pipeline,
            Poller.open(database) as poller,
        ):
            app.state.database = database
            app.state.poller = poller
            app.state.tokens = Tokens(spare_database)
            app.state.spare_database = spare_database
            app.state.pipeline = pipeline
            if delivers:
                pipeline.courier.start()
            async with app.state.metrics.watching(app.state):
                yield

    policy = policy or Policy()
    callers = Callers(policy)
    app = _App(
        routes=[route for part in _PARTS for route in part.ROUTES],
        middleware=[
            Middleware(Gate, callers=callers, roles=ROLES),
            Middleware(Throttle, writing_paths={route.path for route in (*events.ROUTES, *records.ROUTES)}),
            Middleware(
                BoundedBodies,
                limits=graphql.BODY_LIMITS | events.BODY_LIMITS | private.BODY_LIMITS | records.BODY_LIMITS,
            ),
        ],
        exception_handlers=ERROR_HANDLERS,
        lifespan=lifespan,
    )
    app.state.policy = policy
    app.state.callers = callers
    app.state.accounts = Accounts(policy.rate_limit)
    app.state.sign_ins = SignIns(is_limited=policy.rate_limit > 0)
    app.state.shares = Shares()
    app.state.metrics = Metrics()
    return app
