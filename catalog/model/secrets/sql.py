"""Secrets in SQL. Only literals and comments change, so names and expressions stay whole."""

import re

from catalog.model.secrets.calls import Brackets
from catalog.model.secrets.signs import (
    IDENTIFIED_BY,
    MASK,
    NEVER_SECRET,
    is_secret,
    mask,
    may_hold_secret,
)
from catalog.model.secrets.text import redact_name, redact_text


def _tokens(string: str) -> re.Pattern[str]:
    return re.compile(
        rf"""(?P<setting>(?:\A|;)(?>\s|--[^\n]*+)*+SET\s++(?P<key>[\w.:-]++)\s*+=\s*+)(?P<value>[^\s;'"]++)
        |(?P<comment>--[^\n]*+|/\*(?>[^*]|\*(?!/))*+|^\#[ ][^\n]*+)
        |(?P<string>{string})|(?P<quoted>"(?>[^"]|"")*+"|`[^`]*+`)|(?P<unclosed>')
        |(?P<login>{IDENTIFIED_BY})(?P<password>{string}|"[^"]*+"|[^\s;'"]++)
        |(?P<dollar>\b(?:PASSWORD|SECRET_STRING)\s*+=?\s*+\$\$)(?P<body>(?>[^$]|\$(?!\$))*+)
        |(?P<open>(?:\b(?P<head>\w++)\s*+=?\s*+)?\()|(?P<close>\))""",
        re.IGNORECASE | re.VERBOSE | re.MULTILINE | re.DOTALL,
    )


# Dialects disagree on whether a backslash escapes a quote. The reading that closes every string wins.
_READINGS = (
    _tokens(r"'\\'(?=[\s,;)|]|\Z)|'(?>[^'\\]|\\.|'')*+'"),
    _tokens(r"'(?>[^']|'')*+'"),
)
_KEY_BEFORE = re.compile(
    r"""(?<![\w.-])([\w.-]++)["'`]?(?:\s*+(?:=>|:=|=|:(?!:))\s*+|\s++(?>(?i:AS)\s++)?+)[NE]?\Z"""
)
_COMMENT = re.compile(r"--.*")
_DYNAMIC_SQL = re.compile(r"(?i)\s*+(?:SELECT|INSERT|UPDATE|DELETE|MERGE|WITH|CREATE|ALTER|COPY)\s")
# Words before a bracket that lists options.
_OPTIONS = re.compile(r"options|with|\w*properties")


def redact_sql(sql: str) -> str:
    """The result parses as before, to the same lineage, and has as many lines.

    >>> redact_sql("CREATE USER app PASSWORD 'hunter2'; SELECT password FROM users")
    "CREATE USER app PASSWORD '***'; SELECT password FROM users"
    """
    if not may_hold_secret(sql):
        return sql
    escaping, standard = _READINGS
    if "\\'" in sql and any(token["unclosed"] for token in escaping.finditer(sql)):
        escaping = standard
    return escaping.sub(_Redactor(), sql)


class _Redactor:
    """Replaces one token at a time, remembering the brackets that it is in."""

    def __init__(self) -> None:
        self.open = [Brackets()]
        self.done = 0

    def __call__(self, token: re.Match[str]) -> str:
        before, self.done = token.string[self.done : token.start()], token.end()
        self.open[-1].argument += before.count(",")
        match token.lastgroup:
            case "open":
                self.open.append(self.open[-1].inner((token["head"] or "")[:40].lower()))
            case "close" if len(self.open) > 1:
                self.open.pop()
            case "comment":
                return _redact_comment(token[0])
            case "string" | "quoted":
                return token[0][0] + self._literal(token, before) + token[0][0]
            case "value":
                value = f"'{MASK}'" if is_secret(token["key"]) else redact_name(token["value"])
                return _COMMENT.sub(lambda found: _redact_comment(found[0]), token["setting"]) + value
            case "password":
                quote = "'" if token["password"].startswith("'") else '"'
                return f"{token['login']}{quote}{mask(token['password'])}{quote}"
            case "body":
                return token["dollar"] + mask(token["body"])
        return token[0]

    def _literal(self, token: re.Match[str], before: str) -> str:
        content, brackets = token[0][1:-1], self.open[-1]
        # Outside a list of options, double quotes hold a name.
        if token["quoted"] and not _OPTIONS.fullmatch(brackets.head):
            return redact_name(content)
        is_hidden = brackets.takes_as_secret(content, before) or _follows_secret_key(token)
        if is_hidden and content.lower() not in NEVER_SECRET:
            return mask(content)
        if token["string"] and _DYNAMIC_SQL.match(content) and "\\" not in content:
            return redact_sql(content.replace("''", "'")).replace("'", "''")
        return redact_text(content)


def _follows_secret_key(token: re.Match[str]) -> bool:
    key = _KEY_BEFORE.search(token.string[max(0, token.start() - 120) : token.start()])
    return key is not None and is_secret(key[1])


def _redact_comment(comment: str) -> str:
    """The opening mark is kept apart, or `--password` would read as a command's flag."""
    return comment[:2] + redact_text(comment[2:])
