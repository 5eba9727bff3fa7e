"""The signs of a secret, shared by text, SQL and JSON values."""

import re
from functools import lru_cache

from catalog.model.access import TOKEN_PREFIX

MASK = "***"

KEY_HINTS = ("pass", "pw", "secret", "token", "credential", "key", "auth", "sig", "cookie", "jaas")
COMMAND_HINTS = (" -p", "\t-p", "redis-cli", "sqlplus", "sqlldr", "pdp ", "rman ")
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
    "hmac",
    *COMMAND_HINTS,
)
_CALL_HINTS = ("sql", "mongodb", "redis", "remote", "rowset", "://")
_WORDS = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_SECRET_KEY = re.compile(
    r"(?:password|passwd|passphrase|secret|token|credential|jaas_config|keyfile_(?:dict|json)|cookie|authorization"
    r"|(?:api|access|private|account|secret|encryption|signing|master|symmetric|license|ssl|footer)_?key)s?(?:_|$)"
    r"|(?:pwd|(?<!by)(?<!com)(?<!sur)(?<!tres)(?<!over)(?<!under)(?<!multi)pass)$"
    r"|(?:^|_)(?:(?:db)?pw|auth|sig|signature|auth_user_info)$"
)
# Ends the name of something that describes a secret without being one.
_ABOUT_A_SECRET = re.compile(r"_(?:count|name|type|url|uri|endpoint|path|file|provider|length|ttl|at)$")
NEVER_SECRET = ("", "true", "false", "no")

AWS_KEY_ID = r"\b(?:AKIA|ASIA)[A-Z0-9]{16}\b"
# Functions that take a key, in lower case, and the arguments of theirs that are no secret.
CIPHER = r"(?:\w{1,20}_)?(?:hmac\w*|(?:en|de)crypt(?:_\w+|by\w+)?)|crypt"
ALGORITHM = re.compile(r"(?i)md5|sha-?\d{1,3}|aes(?:-\d{3})?(?:-[a-z]{3})?|cbc|ecb|gcm|hex|base64|utf-?8")
IDENTIFIED_BY = r"\bIDENTIFIED\s++(?:WITH\s++\w++\s++)?(?:BY|AS)\s++(?>(?:PASSWORD|VALUES)\s++)?+"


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
    return any(map(lowered.__contains__, _HINTS + _CALL_HINTS if "(" in text else _HINTS))
