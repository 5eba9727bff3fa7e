"""Secrets in SQL. Only literals and comments change, so names and expressions stay whole."""

import re
from dataclasses import dataclass

from catalog.model.secrets.signs import (
    AWS_KEY_ID,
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
        rf"""(?P<setting>(?:\A|;)(?:\s|--[^\n]*+)*+SET\s++(?P<key>[\w.:-]++)\s*+=\s*+)(?P<value>[^\s;'"]++)
        |(?P<comment>--[^\n]*+|/\*(?:[^*]|\*(?!/))*+|^\#[ ][^\n]*+)
        |(?P<string>{string})|(?P<quoted>"(?:[^"]|"")*+"|`[^`]*+`)|(?P<unclosed>')
        |(?P<login>{IDENTIFIED_BY})(?P<password>{string}|"[^"]*+"|[^\s;'"]++)
        |(?P<dollar>\b(?:PASSWORD|SECRET_STRING)\s*+=?\s*+\$\$)(?P<body>(?:[^$]|\$(?!\$))*+)
        |(?P<open>(?:\b(?P<head>\w++)\s*+=?\s*+)?\()|(?P<close>\))""",
        re.IGNORECASE | re.VERBOSE | re.MULTILINE | re.DOTALL,
    )


# Dialects disagree on whether a backslash escapes a quote. The reading that closes every string wins.
_READINGS = (
    _tokens(r"'\\'(?=[\s,;)|]|\Z)|'(?:[^'\\]|\\.|'')*+'"),
    _tokens(r"'(?:[^']|'')*+'"),
)
_KEY_BEFORE = re.compile(r"""(?<![\w.-])([\w.-]++)["'`]?(?:\s*+(?:=>|:=|=)\s*+|\s++)[NE]?\Z""")
_COMMENT = re.compile(r"--.*")
_DYNAMIC_SQL = re.compile(r"(?i)\s*+(?:SELECT|INSERT|UPDATE|DELETE|MERGE|WITH|CREATE|ALTER|COPY)\s")
_AWS_KEY_ID = re.compile(AWS_KEY_ID)

# Words before a bracket: one that lists options, one whose every string is secret, and ClickHouse's
# table functions, whose fifth string is a password.
_OPTIONS = re.compile(r"options|with|\w*properties")
_ALL_SECRET = re.compile(r"credentials|(?:aes_|des_|pgp_sym_|try_)?(?:en|de)crypt(?:_bytea|bypassphrase)?")
_PASSWORD_FIFTH = ("mysql", "postgresql", "mongodb")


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


@dataclass
class _Brackets:
    head: str = ""
    strings: int = 0
    follows_key_id: bool = False


class _Redactor:
    """Replaces one token at a time, remembering the brackets that it is in."""

    def __init__(self) -> None:
        self.open = [_Brackets()]

    def __call__(self, token: re.Match[str]) -> str:
        match token.lastgroup:
            case "open":
                self.open.append(_Brackets((token["head"] or "")[:40].lower()))
            case "close" if len(self.open) > 1:
                self.open.pop()
            case "comment":
                return _redact_comment(token[0])
            case "string" | "quoted":
                return token[0][0] + self._literal(token) + token[0][0]
            case "value":
                value = f"'{MASK}'" if is_secret(token["key"]) else redact_name(token["value"])
                return _COMMENT.sub(lambda found: _redact_comment(found[0]), token["setting"]) + value
            case "password":
                quote = "'" if token["password"].startswith("'") else '"'
                return f"{token['login']}{quote}{mask(token['password'])}{quote}"
            case "body":
                return token["dollar"] + mask(token["body"])
        return token[0]

    def _literal(self, token: re.Match[str]) -> str:
        content, brackets = token[0][1:-1], self.open[-1]
        # Outside a list of options, double quotes hold a name.
        if token["quoted"] and not _OPTIONS.fullmatch(brackets.head):
            return redact_name(content)
        brackets.strings += 1
        hidden = content.lower() not in NEVER_SECRET and _is_secret_value(token, brackets)
        brackets.follows_key_id = bool(_AWS_KEY_ID.fullmatch(content))
        if hidden:
            return mask(content)
        if token["string"] and _DYNAMIC_SQL.match(content) and "\\" not in content:
            return redact_sql(content.replace("''", "'")).replace("'", "''")
        return redact_text(content)


def _is_secret_value(token: re.Match[str], brackets: _Brackets) -> bool:
    if brackets.follows_key_id or _ALL_SECRET.fullmatch(brackets.head):
        return True
    if brackets.head in _PASSWORD_FIFTH and brackets.strings == 5:
        return True
    key = _KEY_BEFORE.search(token.string[max(0, token.start() - 120) : token.start()])
    return key is not None and is_secret(key[1])


def _redact_comment(comment: str) -> str:
    """The opening mark is kept apart, or `--password` would read as a command's flag."""
    return comment[:2] + redact_text(comment[2:])
