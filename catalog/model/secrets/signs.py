"""The signs of a secret, shared by text, SQL and JSON values."""

import re
from functools import lru_cache

from catalog.model.access import TOKEN_PREFIX

MASK = "***"

KEY_HINTS = ("pass", "pwd", "secret", "token", "credential", "key", "auth", "sig", "cookie", "jaas")
_HINTS = (
    *KEY_HINTS,
    "@",
    "bearer",
    "identified",
    "akia",
    "asia",
    "eyj",
    "gh",
    "github_pat",
    "xox",
    TOKEN_PREFIX,
    "hooks",
    "curl",
    "crypt",
    "sql(",
    "mongodb(",
)
_WORDS = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_SECRET_KEY = re.compile(
    r"(?:password|passwd|passphrase|secret|token|credential|jaas_config|cookie|authorization"
    r"|(?:api|access|private|account|secret|encryption|signing|master|symmetric|license|ssl)_?key)s?(?:_|$)"
    r"|(?:^|_)(?:pwd|pass|auth|sig|signature|auth_user_info)$"
)
# Ends the name of something that describes a secret without being one.
_ABOUT_A_SECRET = re.compile(r"_(?:count|name|type|url|uri|endpoint|path|file|provider|length|ttl|at)$")
NEVER_SECRET = ("", "true", "false", "no")

AWS_KEY_ID = r"\b(?:AKIA|ASIA)[A-Z0-9]{16}\b"
IDENTIFIED_BY = r"\bIDENTIFIED\s++(?:WITH\s++\w++\s++)?(?:BY|AS)\s++(?:(?:PASSWORD|VALUES)\s++)?+"


@lru_cache(maxsize=4096)
def _is_secret_key(key: str) -> bool:
    words = "_".join(_WORDS.findall(key)).lower()
    return bool(_SECRET_KEY.search(words)) and not _ABOUT_A_SECRET.search(words)


def is_secret(key: object) -> bool:
    return isinstance(key, str) and _is_secret_key(key[-200:])


def mask(secret: str) -> str:
    return MASK + "\n" * secret.count("\n")


def may_hold_secret(text: str) -> bool:
    lowered = text.lower()
    return any(hint in lowered for hint in _HINTS)
