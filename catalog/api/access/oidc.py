"""Checks an OIDC provider's bearer tokens. This module needs the `oidc` extra."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any

import jwt

from catalog.api.access.policy import OidcPolicy
from catalog.api.access.provider import ALGORITHMS, Key, Provider
from catalog.model.access import Authentication, Caller, Forbidden, Role, Unauthenticated, is_caller_name

LEEWAY_SECONDS = 30
_SPACE_SEPARATED_CLAIMS = ("scope", "scp")
# The library's own messages may quote the token.
_FAULTS: dict[type[Exception], str] = {
    jwt.ExpiredSignatureError: "has expired",
    jwt.ImmatureSignatureError: "is not valid yet",
    jwt.InvalidAudienceError: "is for another audience",
    jwt.InvalidIssuerError: "is from another issuer",
    jwt.MissingRequiredClaimError: "lacks one of the claims exp, iss and aud",
}


class Oidc:
    def __init__(self, policy: OidcPolicy) -> None:
        self._policy = policy
        self._provider = Provider(policy.issuer)

    async def caller(self, token: str) -> Caller:
        try:
            header = jwt.get_unverified_header(token)
            if header.get("alg") not in ALGORITHMS:
                raise Unauthenticated("The token is not signed with an asymmetric algorithm.")
            claims = self._verified(token, header, await self._provider.keys())
            claims = claims or self._verified(token, header, await self._provider.rotated_keys())
        except jwt.PyJWTError as error:
            raise Unauthenticated(f"The token {_FAULTS.get(type(error), 'is malformed')}.") from None
        if not claims:
            raise Unauthenticated("The token is not signed by a key of the identity provider.")
        return Caller(self._name(claims), self._role(claims), Authentication.OIDC)

    def _verified(self, token: str, header: dict[str, Any], keys: Iterable[Key]) -> dict[str, Any] | None:
        for key in keys:
            if header.get("kid") in (None, key.id) and key.algorithm in (None, header["alg"]):
                # The last two mean that the key is of another kind than the algorithm.
                with suppress(jwt.InvalidSignatureError, jwt.InvalidKeyError, TypeError):
                    return jwt.decode(
                        token,
                        key.public_key,
                        algorithms=[header["alg"]],
                        issuer=self._provider.issuer,
                        audience=self._policy.audience,
                        leeway=LEEWAY_SECONDS,
                        options={"require": ["exp", "iss", "aud"], "enforce_minimum_key_length": True},
                    )
        return None

    def _name(self, claims: dict[str, Any]) -> str:
        claim = self._policy.name_claim
        # Anyone can type another's address into a profile.
        is_unverified = claim == "email" and claims.get("email_verified") in (False, "false")
        for name in (None if is_unverified else _claim(claims, claim), claims.get("sub")):
            if isinstance(name, str) and is_caller_name(name.strip()):
                return name.strip()
        raise Unauthenticated(f"The token has no usable name in its {claim} or sub claim.")

    def _role(self, claims: dict[str, Any]) -> Role:
        policy = self._policy
        given = _claim(claims, policy.role_claim)
        if isinstance(given, str):
            given = given.split() if policy.role_claim in _SPACE_SEPARATED_CLAIMS else [given]
        values = [each for each in given if isinstance(each, str)] if isinstance(given, list | dict) else []
        role = max(
            (policy.roles[each] for each in values if each in policy.roles), default=policy.default_role
        )
        if role is None:
            raise Forbidden(f"Nothing in the token's {policy.role_claim} claim gives a role in the catalog.")
        return role


def _claim(claims: object, path: str) -> object:
    """A dot steps into an object, unless it is part of a name, as in `https://example.com/roles`."""
    if not isinstance(claims, dict):
        return None
    if path in claims:
        return claims[path]
    outer = max((name for name in claims if path.startswith(f"{name}.")), key=len, default=None)
    return None if outer is None else _claim(claims[outer], path[len(outer) + 1 :])
