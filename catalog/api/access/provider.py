"""An OIDC provider's signing keys: found by discovery, kept for a while, and read again when they rotate."""

import asyncio
import logging
from contextlib import suppress
from time import monotonic
from typing import Any, NamedTuple, TypeVar
from urllib.parse import urlsplit

import httpx2
import jwt
import msgspec

from catalog.api.access.loopback import is_loopback
from catalog.model.access import ProviderUnavailable
from catalog.model.secrets import redact_text

# Never a shared secret, which anyone could take from the published key, and never "none".
ALGORITHMS = ("RS256", "RS384", "RS512", "PS256", "PS384", "PS512", "ES256", "ES384", "ES512", "EdDSA")
FRESH_SECONDS = 300
# While the provider is down, the keys that it last gave serve this long.
STALE_SECONDS = 3600
RETRY_SECONDS = 10
TIMEOUT_SECONDS = 5
MAX_BYTES = 1024 * 1024

T = TypeVar("T")
log = logging.getLogger(__name__)


class Key(NamedTuple):
    id: str | None
    # None where the provider leaves it open.
    algorithm: str | None
    public_key: Any


class _Discovery(msgspec.Struct):
    issuer: str
    jwks_uri: str


class _KeySet(msgspec.Struct):
    keys: list[dict[str, Any]]


class Provider:
    def __init__(self, issuer: str) -> None:
        # As the provider spells it, once it has been asked.
        self.issuer = issuer
        self._keys: list[Key] = []
        self._read_at = self._next_try = float("-inf")
        self._is_down = False
        self._reading = asyncio.Lock()

    async def keys(self) -> list[Key]:
        age = monotonic() - self._read_at
        if age > STALE_SECONDS or (age > FRESH_SECONDS and not self._reading.locked()):
            async with self._reading:
                if monotonic() - self._read_at > FRESH_SECONDS and monotonic() >= self._next_try:
                    await self._read()
        return self._usable(monotonic() - self._read_at <= STALE_SECONDS)

    async def rotated_keys(self) -> list[Key]:
        """For a token that no known key signed. Anyone can send one, so the provider is seldom asked."""
        async with self._reading:
            if monotonic() >= self._next_try:
                await self._read()
                self._next_try = monotonic() + RETRY_SECONDS
        return self._usable(not self._is_down)

    def _usable(self, is_usable: bool) -> list[Key]:
        if not is_usable:
            raise ProviderUnavailable("The identity provider is unavailable. Try again shortly.")
        return self._keys

    async def _read(self) -> None:
        try:
            async with asyncio.timeout(TIMEOUT_SECONDS):
                self.issuer, self._keys = await _discover(self.issuer)
        except (httpx2.HTTPError, httpx2.InvalidURL, OSError, ValueError, msgspec.MsgspecError) as error:
            cause = redact_text(str(error)) or type(error).__name__
            log.warning("cannot read the keys of the OIDC provider %s: %s", self.issuer, cause)
            self._is_down, self._next_try = True, monotonic() + RETRY_SECONDS
        else:
            self._is_down, self._read_at = False, monotonic()


async def _discover(issuer: str) -> tuple[str, list[Key]]:
    is_local = is_loopback(urlsplit(issuer).hostname or "")
    # A proxy named in the environment cannot reach this machine's loopback.
    async with httpx2.AsyncClient(trust_env=not is_local) as http:
        found = await _get(http, f"{issuer.rstrip('/')}/.well-known/openid-configuration", _Discovery)
        if found.issuer.rstrip("/") != issuer.rstrip("/"):
            raise ValueError(f"it calls itself {found.issuer!r}")
        address = urlsplit(found.jwks_uri)
        if address.scheme != "https" and not (is_local and is_loopback(address.hostname or "")):
            raise ValueError("its jwks_uri is not https")
        published = await _get(http, found.jwks_uri, _KeySet)
    if keys := [key for key in map(_signing_key, published.keys) if key]:
        return found.issuer, keys
    raise ValueError("it publishes no asymmetric signing key")


async def _get(http: httpx2.AsyncClient, url: str, shape: type[T]) -> T:
    body = bytearray()
    async with http.stream("GET", url) as response:
        if not response.is_success:
            raise ValueError(f"{url} answered {response.status_code}")
        async for chunk in response.aiter_bytes():
            body += chunk
            if len(body) > MAX_BYTES:
                raise ValueError(f"{url} answered with more than {MAX_BYTES:,} bytes")
    return msgspec.json.decode(body, type=shape)


def _signing_key(published: dict[str, Any]) -> Key | None:
    """One key of an unknown kind does not spoil the others."""
    with suppress(jwt.PyJWTError, KeyError, TypeError):
        key = jwt.PyJWK(published)
        if key.algorithm_name in ALGORITHMS and key.public_key_use in (None, "sig"):
            return Key(key.key_id, published.get("alg"), key.key)
    return None
