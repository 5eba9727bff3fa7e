"""From a request's headers to who is calling."""

from typing import TYPE_CHECKING

from starlette.datastructures import Headers
from starlette.types import Scope

from catalog.api.access.loopback import why_not_local
from catalog.api.access.policy import OidcPolicy, Policy
from catalog.api.access.tokens import Tokens
from catalog.model.access import TOKEN_PREFIX, Authentication, Caller, Forbidden, Role, Unauthenticated
from catalog.model.errors import CatalogError

if TYPE_CHECKING:
    from catalog.api.access.oidc import Oidc

FIRST_TOKEN_COMMAND = "catalog token create NAME --role admin"
_LOCAL = Caller("local", Role.ADMIN, Authentication.NONE)


class Callers:
    def __init__(self, policy: Policy) -> None:
        self._cors_origins = policy.cors_origins
        self._oidc = _load_oidc(policy.oidc) if policy.oidc else None

    async def are_authenticated(self, tokens: Tokens) -> bool:
        return self._oidc is not None or await tokens.ever_made()

    async def admit_stranger(self, tokens: Tokens, scope: Scope, headers: Headers) -> None:
        """For a route that needs no token."""
        reason = why_not_local(scope, headers, self._cors_origins)
        if reason and not await self.are_authenticated(tokens):
            raise _not_local(reason)

    async def identify(self, tokens: Tokens, scope: Scope, headers: Headers) -> Caller:
        if not await self.are_authenticated(tokens):
            if reason := why_not_local(scope, headers, self._cors_origins):
                raise _not_local(reason)
            return _LOCAL
        scheme, _, token = headers.get("authorization", "").partition(" ")
        token = token.strip()
        if scheme.lower() != "bearer" or not token:
            raise Unauthenticated(
                "Send a bearer token in the Authorization header. Commands take it from CATALOG_TOKEN."
            )
        if self._oidc and not token.startswith(TOKEN_PREFIX):
            return await self._oidc.caller(token)
        return await tokens.caller(token)


def _not_local(reason: str) -> Forbidden:
    return Forbidden(f"With no token set up, {reason}. To make one, run: {FIRST_TOKEN_COMMAND}")


def _load_oidc(policy: OidcPolicy) -> "Oidc":
    try:
        import cryptography  # noqa: F401  Without it PyJWT loads, but knows no asymmetric algorithm.

        from catalog.api.access.oidc import Oidc
    except ImportError:
        raise CatalogError(
            "OIDC needs an extra. In a clone of the catalog, run: pip install '.[oidc]'"
        ) from None
    return Oidc(policy)
