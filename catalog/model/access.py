"""Who calls, and what an API token looks like."""

import hashlib
import re
import secrets
from enum import IntEnum, StrEnum
from typing import NamedTuple

from catalog.model.errors import CatalogError

TOKEN_PREFIX = "lct_"
TOKEN_SHAPE = re.compile(rf"{TOKEN_PREFIX}[0-9a-f]{{64}}")
MAX_CALLER_NAME = 200


class Role(IntEnum):
    """Each may do all that the ones before it may."""

    READER = 1
    WRITER = 2
    ADMIN = 3

    @property
    def word(self) -> str:
        return self.name.lower()


ROLES_BY_WORD = {role.word: role for role in Role}


class Authentication(StrEnum):
    TOKEN = "TOKEN"
    OIDC = "OIDC"
    PROCESS = "PROCESS"
    NONE = "NONE"


class Unauthenticated(CatalogError):
    code = "UNAUTHENTICATED"


class Forbidden(CatalogError):
    code = "FORBIDDEN"


class ProviderUnavailable(CatalogError):
    code = "UNAVAILABLE"


class Caller(NamedTuple):
    name: str
    role: Role
    authentication: Authentication

    def require(self, role: Role, what: str) -> None:
        if self.role < role:
            raise Forbidden(f"{what} needs the {role.word} role, and {self.name} is a {self.role.word}.")


def is_caller_name(name: str) -> bool:
    return 0 < len(name) <= MAX_CALLER_NAME and name.isprintable()


def new_token() -> str:
    return TOKEN_PREFIX + secrets.token_hex(32)


def token_hash(token: str) -> str:
    """256 random bits cannot be guessed, so a slow or salted hash would add nothing."""
    return hashlib.sha256(token.encode()).hexdigest()
