"""Removes credentials from JSON values, free text and SQL, and leaves names and lineage whole.

Every pattern is anchored or possessive, so the time taken is linear in the length of the text.
"""

import re
from functools import lru_cache
from typing import Any

MASK = "***"
# Anything nested deeper than this is masked whole.
MAX_DEPTH = 200

_KEY_HINTS = ("pass", "pwd", "secret", "token", "credential", "key", "auth", "sig", "cookie", "jaas")
_HINTS = (*_KEY_HINTS, "@", "bearer", "identified", "akia", "asia", "eyj", "gh", "github_pat", "xox", "hooks")
_WORDS = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_SECRET_KEY = re.compile(
    r"(?:password|passwd|passphrase|secret|token|credential|jaas_config|cookie|authorization"
    r"|(?:api|access|private|account|secret|encryption|signing|master|symmetric|license|ssl)_?key)s?(?:_|$)"
    r"|(?:^|_)(?:pwd|pass|auth|sig|signature|auth_user_info)$"
)
# Ends the name of something that describes a secret without being one.
_ABOUT_A_SECRET = re.compile(r"_(?:count|name|type|url|uri|endpoint|path|file|provider|length|ttl|at)$")
_NEVER_SECRET = ("", "true", "false", "no")

_URL = re.compile(r"""://(?:(?!://)[^\s"'<>`])++""")
_WHOLE_URL = re.compile(r"://(?:(?!://).)++", re.DOTALL)
_PASSWORD_START = re.compile(r"://[^/?;:\[]*+:(?!\d*+[/?;,])")
_MASKED_LOGIN = re.compile(rf"(?<=://)(?:[^/:]*+:)?{re.escape(MASK)}@")
_PARAMETERS = re.compile(r"[?;]|$")
_PARAMETER = re.compile(r"(?<=[?&;:])([\w.-]++)=(?:\{[^{}]*+\}|[^&;]*+)")
_ORACLE_LOGIN = re.compile(r"(?i)(oracle:(?:thin|oci):\w{1,128}+/)[^\s@]{1,128}+(?=@)")
_TOKEN = re.compile(
    r"(?<=[Bb]earer )(?=[A-Za-z]*+[\d._~+/=-][\w.~+/=-]|[A-Za-z]{20})[\w.~+/=-]{6,}+"
    r"|\b(?:AKIA|ASIA)[A-Z0-9]{16}\b|\b(?:gh[pousr]_|github_pat_|xox[abprs]-)[\w-]{20,}+"
    r"|(?<![\w.-])eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]*+|(?<=hooks\.slack\.com/services/)[\w/]++"
    r"|(?<=PRIVATE KEY-----)(?:[A-Za-z0-9+/=\s\\]|-(?!-))++"
)
_HINTED_KEY = re.compile(
    rf"(?i)(?<![\w./-])(?=[\w.-]*?(?:{'|'.join(_KEY_HINTS)}))([\w.-]++)"
    r"""(\\*+["']{0,2}+)([ \t]*+(?:=>|:=|=(?!=)|:)[ \t]*+|[ \t]++)"""
)
_QUOTED = re.compile(
    r"""(\\++")(?:[^\\\n]|\\++(?!"))*+|(")(?:[^"\\\n]|\\.)*+|('')(?=\w)[^'\n]*+|(')(?:[^'\\\n]|\\.|'')*+"""
)
_BARE = re.compile(r"""\{[^{}\n"']*+\}|(?:(?:Basic|Bearer|Token) )?[^\s&;"'(\[{][^\s&;"']*+""")
_IDENTIFIED_BY = r"\bIDENTIFIED\s++(?:WITH\s++\w++\s++)?(?:BY|AS)\s++(?:(?:PASSWORD|VALUES)\s++)?+"
_IDENTIFIED = re.compile(rf"""(?i)({_IDENTIFIED_BY})('[^'\n]*+'|"[^"\n]*+")""")
_SETTING = re.compile(r"([\w.-]++)=")

_ENVIRONMENT = re.compile(r"(?i)env(?:ironment|iron)?[_.-]?(?:var(?:iable)?s|properties)?")
_SQL_KEY = re.compile(r"(?i)(?:.*_)?(?:sql|query)")
_NAME_KEYS = frozenset(("name", "namespace", "field", "column"))
# The keys of these objects are column names.
_BY_COLUMN = frozenset(("fields", "columns", "columnMetrics"))


@lru_cache(maxsize=4096)
def _is_secret_key(key: str) -> bool:
    words = "_".join(_WORDS.findall(key)).lower()
    return bool(_SECRET_KEY.search(words)) and not _ABOUT_A_SECRET.search(words)


def _is_secret(key: object) -> bool:
    return isinstance(key, str) and _is_secret_key(key[-200:])


def _mask(secret: str) -> str:
    return MASK + "\n" * secret.count("\n")


def _may_hold_secret(text: str) -> bool:
    lowered = text.lower()
    return any(hint in lowered for hint in _HINTS)


# Free text


def redact_text(text: str) -> str:
    """
    >>> redact_text("cannot reach postgres://app:hunter2@db/shop?sslpassword=x1")
    'cannot reach postgres://app:***@db/shop?sslpassword=***'
    """
    return _redact_text(text, in_sql=False) if _may_hold_secret(text) else text


def _redact_text(text: str, *, in_sql: bool) -> str:
    text = _redact_logins(text, _URL)
    text = _IDENTIFIED.sub(lambda found: f"{found[1]}{found[2][0]}{MASK}{found[2][0]}", text)
    text = _TOKEN.sub(lambda found: _mask(found[0]), text)
    pieces, done = [], 0
    for key in _HINTED_KEY.finditer(text):
        if key.start() >= done and _is_secret(key[1]) and (span := _value_after(key, in_sql)):
            pieces += [text[done : span[0]], MASK]
            done = span[1]
    return "".join(pieces) + text[done:]


def _value_after(key: re.Match[str], in_sql: bool) -> tuple[int, int] | None:
    """Where the value of a secret-like key is, unless the words around it read as prose or code."""
    name, quote, separator = key.groups()
    if quoted := _QUOTED.match(key.string, key.end()):
        start = quoted.end(quoted.lastindex or 0)
        return (start, quoted.end()) if start < quoted.end() else None
    if separator.isspace():
        assigned = name.startswith("--") and not quote
    else:
        spaced = separator.endswith(" ") and not in_sql and name.lower() not in ("token", "pass")
        assigned = separator == "=" or spaced or bool(quote)
    bare = _BARE.match(key.string, key.end()) if assigned else None
    return bare.span() if bare and bare[0].lower() not in _NEVER_SECRET else None


def _redact_logins(text: str, url: re.Pattern[str]) -> str:
    if "@" not in text:
        return text
    return url.sub(_redact_login, _ORACLE_LOGIN.sub(rf"\1{MASK}", text))


def _redact_login(url: re.Match[str]) -> str:
    address = url[0]
    first_at = address.find("@")
    if first_at < 0:
        return address
    password = _PASSWORD_START.match(address)
    # A password may hold @ and /, so it runs to the last @ before the parameters.
    if password and (after := address.find("@", password.end())) >= 0:
        parameters = _PARAMETERS.search(address, after)
        end = address.rfind("@", 0, parameters.start() if parameters else None)
        return address[: password.end()] + MASK + address[end:]
    # Git hosts take a token as the user. Elsewhere it is a user's name or an Azure container.
    is_web = url.string.endswith(("http", "https"), 0, url.start())
    if is_web and not re.search(r"[/?]", address[3:first_at]):
        return f"://{MASK}{address[first_at:]}"
    return address


def redact_name(name: str) -> str:
    """Only a URL's login and parameters are touched, so that different names stay different."""
    name = _redact_logins(name, _WHOLE_URL)
    if "=" not in name:
        return name
    return _PARAMETER.sub(lambda found: f"{found[1]}={MASK}" if _is_secret(found[1]) else found[0], name)


def without_login(namespace: str) -> str:
    """A job is the same job whoever's login its namespace carried."""
    return _MASKED_LOGIN.sub("", redact_name(namespace)) if "@" in namespace else namespace


# SQL


def _sql_tokens(string: str) -> re.Pattern[str]:
    return re.compile(
        rf"""(?P<comment>--[^\n]*+|/\*(?:[^*]|\*(?!/))*+|^\#[ ][^\n]*+)
        |(?P<string>{string})|(?P<quoted>"(?:[^"]|"")*+"|`[^`]*+`)|(?P<unclosed>')
        |(?P<setting>(?:\A|;)(?:\s|--[^\n]*+)*+SET\s++(?P<key>[\w.:-]++)\s*+=\s*+)(?P<value>[^\s;'"]++)
        |(?P<login>{_IDENTIFIED_BY})(?P<password>{string}|"[^"]*+"|[^\s;'"]++)
        |(?P<dollar>\b(?:PASSWORD|SECRET_STRING)\s*+=?\s*+\$\$)(?P<body>(?:[^$]|\$(?!\$))*+)
        |(?P<options>\b(?:(?P<credentials>CREDENTIALS)|OPTIONS|\w{{0,5}}PROPERTIES|WITH)\s*+=?\s*+\()
        |(?P<close>\))""",
        re.IGNORECASE | re.VERBOSE | re.MULTILINE | re.DOTALL,
    )


# Dialects disagree on whether a backslash escapes a quote. The reading that closes every string wins.
_SQL_READINGS = (
    _sql_tokens(r"'\\'(?=[\s,;)|]|\Z)|'(?:[^'\\]|\\.|'')*+'"),
    _sql_tokens(r"'(?:[^']|'')*+'"),
)
_KEY_BEFORE = re.compile(r"""(?<![\w.-])([\w.-]++)["'`]?(?:\s*+(?:=>|:=|=)\s*+|\s++)[NE]?\Z""")


def redact_sql(sql: str) -> str:
    """The result parses as before, to the same lineage, and has as many lines.

    >>> redact_sql("CREATE USER app PASSWORD 'hunter2'; SELECT password FROM users")
    "CREATE USER app PASSWORD '***'; SELECT password FROM users"
    """
    if not _may_hold_secret(sql):
        return sql
    escaping, standard = _SQL_READINGS
    if "\\'" in sql and any(token["unclosed"] for token in escaping.finditer(sql)):
        escaping = standard
    return escaping.sub(_SqlRedactor(), sql)


class _SqlRedactor:
    """Replaces one token at a time, remembering whether it is inside a list of options."""

    def __init__(self) -> None:
        self.options: re.Match[str] | None = None

    def __call__(self, token: re.Match[str]) -> str:
        text = token[0]
        match token.lastgroup:
            case "options":
                self.options = token
            case "close":
                self.options = None
            case "comment":
                return _redact_comment(text)
            case "string" | "quoted":
                return self._literal(token)
            case "value" if _is_secret(token["key"]):
                return f"{token['setting']}'{MASK}'"
            case "password":
                quote = "'" if token["password"].startswith("'") else '"'
                return f"{token['login']}{quote}{_mask(token['password'])}{quote}"
            case "body":
                return token["dollar"] + _mask(token["body"])
        return text

    def _literal(self, token: re.Match[str]) -> str:
        quote, content = token[0][0], token[0][1:-1]
        # Outside a list of options, double quotes hold a name.
        if token["quoted"] and not self.options:
            return quote + redact_name(content) + quote
        if content.lower() not in _NEVER_SECRET and self._is_secret_value(token):
            return quote + _mask(content) + quote
        return quote + (_redact_text(content, in_sql=True) if _may_hold_secret(content) else content) + quote

    def _is_secret_value(self, token: re.Match[str]) -> bool:
        if self.options and self.options["credentials"]:
            return True
        key = _KEY_BEFORE.search(token.string[max(0, token.start() - 120) : token.start()])
        return key is not None and _is_secret(key[1])


def _redact_comment(comment: str) -> str:
    """The opening mark is kept apart, or `--password` would read as a command's flag."""
    return comment[:2] + redact_text(comment[2:])


# JSON values


def redact(value: Any) -> Any:
    """A copy of a JSON value without its secrets.

    >>> redact({"db": {"password": "hunter2"}, "fields": [{"name": "password"}]})
    {'db': {'password': '***'}, 'fields': [{'name': 'password'}]}
    """
    return _redact(value, "", 0)


def _redact(value: Any, key: object, depth: int) -> Any:
    if isinstance(value, str):
        return _redact_short(value, key) if len(value) <= 200 else _redact_string(value, key)
    if depth > MAX_DEPTH:
        return MASK
    if isinstance(value, dict):
        return _redact_object(value, key in _BY_COLUMN, depth + 1)
    if isinstance(value, list | tuple):
        return _redact_list(value, key, depth + 1)
    return value


def _redact_object(members: dict[Any, Any], by_column: bool, depth: int) -> dict[Any, Any]:
    result = {}
    for key, value in members.items():
        hides = _hides(key)
        if hides and isinstance(value, hides) and not (by_column and isinstance(value, dict)):
            result[key] = _mask_all(value, depth)
        else:
            result[key] = _redact(value, key, depth)
    if "value" in members and (_is_secret(members.get("name")) or _is_secret(members.get("key"))):
        result["value"] = _mask_all(members["value"], depth)
    return result


@lru_cache(maxsize=4096)
def _hides(key: object) -> tuple[type, ...]:
    """The types of value that are secret under this key."""
    if _is_secret(key):
        return (object,)
    return (dict, list) if isinstance(key, str) and _ENVIRONMENT.fullmatch(key) else ()


def _redact_list(items: list[Any] | tuple[Any, ...], key: object, depth: int) -> list[Any]:
    result, is_argument = [], False
    for item in items:
        if not isinstance(item, str):
            result.append(_redact(item, key, depth))
        elif is_argument:
            result.append(MASK)
        elif (setting := _SETTING.match(item)) and _is_secret(setting[1]):
            result.append(setting[0] + MASK)
        else:
            result.append(_redact(item, key, depth))
        is_argument = isinstance(item, str) and item.startswith("--") and "=" not in item and _is_secret(item)
    return result


def _redact_string(text: str, key: object) -> str:
    if key in _NAME_KEYS:
        return redact_name(text)
    if isinstance(key, str) and _SQL_KEY.fullmatch(key):
        return redact_sql(text)
    # A whole value that is one URL may have any character in its password.
    is_url = "://" in text[:40] and " " not in text.partition("://")[0] and text.count("@") == 1
    return redact_text(redact_name(text) if is_url and " " not in text else text)


# Events repeat the same few hundred strings.
_redact_short = lru_cache(maxsize=16384)(_redact_string)


def _mask_all(value: Any, depth: int) -> Any:
    """Keeps the shape, the names of name-value pairs, and a facet's own `_producer` and `_schemaURL`."""
    if isinstance(value, dict) and depth <= MAX_DEPTH:
        kept = ("_producer", "_schemaURL", *(("name", "key") if "value" in value else ()))
        return {
            key: _redact(item, key, depth + 1) if key in kept else _mask_all(item, depth + 1)
            for key, item in value.items()
        }
    if isinstance(value, list | tuple) and depth <= MAX_DEPTH:
        return [_mask_all(item, depth + 1) for item in value]
    says_nothing = isinstance(value, bool | None) or (
        isinstance(value, str) and value.lower() in _NEVER_SECRET
    )
    return value if says_nothing else MASK
