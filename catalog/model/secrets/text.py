"""Secrets in free text, URLs and connection strings."""

import re

from catalog.model.access import TOKEN_SHAPE
from catalog.model.secrets.commands import redact_commands
from catalog.model.secrets.signs import (
    ALGORITHM,
    AWS_KEY_ID,
    CIPHER,
    IDENTIFIED_BY,
    KEY_HINTS,
    MASK,
    NEVER_SECRET,
    is_secret,
    mask,
    may_hold_secret,
)

_URL = re.compile(r"""://(?>(?!://)[^\s"'<>`])++""")
_WHOLE_URL = re.compile(r"://(?>(?!://).)++", re.DOTALL)
_PASSWORD_START = re.compile(r"://[^/?;:\[]*+:(?!\d*+[/?;,])")
_MASKED_LOGIN = re.compile(rf"(?<=://)(?:[^/:]*+:)?{re.escape(MASK)}@")
_PARAMETERS = re.compile(r"[?;]|$")
_PARAMETER = re.compile(r"(?<=[?&;:])([\w.-]++)=(?:\{[^{}]*+\}|[^&;]*+)")
_ORACLE_LOGIN = re.compile(r"(?i)(oracle:(?:thin|oci):\w{1,128}+/)[^\s@]{1,128}+(?=@)")
_COMMAND_LOGIN = re.compile(r"""(\s(?:-u|--user)[ =]["']?[\w.@-]++:)[^\s"']++""")
_TOKEN = re.compile(
    r"(?<=[Bb]earer )(?=[A-Za-z]*+[\d._~+/=-][\w.~+/=-]|[A-Za-z]{20})[\w.~+/=-]{6,}+"
    rf"|{AWS_KEY_ID}|\b(?:gh[pousr]_|github_pat_|xox[abprs]-)[\w-]{{20,}}+|{TOKEN_SHAPE.pattern}"
    r"|(?<![\w.-])eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]*+|(?<=hooks\.slack\.com/services/)[\w/]++"
    r"|(?<=PRIVATE KEY-----)(?>[A-Za-z0-9+/=\s\\]|-(?!-))++"
)
_HINTED_KEY = re.compile(
    rf"(?i)(?<![\w./-])(?=[\w.-]*?(?:{'|'.join(KEY_HINTS)}))([\w.-]++)"
    r"""(\\*+["']{0,2}+)([ \t]*+(?:=>|:=|=(?!=)|:)[ \t]*+|[ \t]++)"""
)
_QUOTED = re.compile(
    r"""(\\++")(?>[^\\\n]|\\++(?!"))*+|(")(?>[^"\\\n]|\\.)*+|('')(?=\w)[^'\n]*+|(')(?>[^'\\\n]|\\.|'')*+"""
)
_BARE = re.compile(r"""\{[^{}\n"']*+\}|(?:(?:Basic|Bearer|Token) )?[^\s&;"'(\[{][^\s&;"']*+""")
_STRING = re.compile(r"""'[^'\n]*+'|"[^"\n]*+["]""")
_ARGUMENTS = rf"""{_STRING.pattern}|[^()'"]++"""
_CIPHER_CALL = re.compile(rf"(?i)\b(?:{CIPHER}|hmac\.new)\((?>{_ARGUMENTS}|\((?>{_ARGUMENTS})*+\))*+")
_IDENTIFIED = re.compile(rf"""(?i)({IDENTIFIED_BY})('[^'\n]*+'|"[^"\n]*+")""")


def redact_text(text: str) -> str:
    """
    >>> redact_text("cannot reach postgres://app:hunter2@db/shop?sslpassword=x1")
    'cannot reach postgres://app:***@db/shop?sslpassword=***'
    """
    if not may_hold_secret(text):
        return text
    text = _COMMAND_LOGIN.sub(rf"\1{MASK}", _redact_logins(text, _URL))
    text = _IDENTIFIED.sub(lambda found: f"{found[1]}{found[2][0]}{MASK}{found[2][0]}", text)
    text = _TOKEN.sub(lambda found: mask(found[0]), text)
    text = redact_commands(text)
    if "(" in text:
        text = _CIPHER_CALL.sub(lambda call: _STRING.sub(_mask_argument, call[0]), text)
    pieces, done = [], 0
    for key in _HINTED_KEY.finditer(text):
        if key.start() >= done and is_secret(key[1]) and (span := _value_after(key)):
            pieces += [text[done : span[0]], MASK]
            done = span[1]
    return "".join(pieces) + text[done:]


def _mask_argument(string: re.Match[str]) -> str:
    quote, content = string[0][0], string[0][1:-1]
    is_kept = not content or ALGORITHM.fullmatch(content)
    return string[0] if is_kept else quote + MASK + quote


def _value_after(key: re.Match[str]) -> tuple[int, int] | None:
    """Where the value of a secret-like key is, unless the words around it read as prose or code."""
    name, quote, separator = key.groups()
    if quoted := _QUOTED.match(key.string, key.end()):
        start = quoted.end(quoted.lastindex or 0)
        return (start, quoted.end()) if start < quoted.end() else None
    if separator.isspace():
        assigned = name.startswith("--") and not quote
    else:
        spaced = separator.endswith(" ") and name.lower() not in ("token", "pass")
        assigned = separator == "=" or spaced or bool(quote)
    bare = _BARE.match(key.string, key.end()) if assigned else None
    if bare is None or bare[0].lower() in NEVER_SECRET:
        return None
    # `a.token = b.token` compares two columns.
    is_column = "." in bare[0] and bare[0].rstrip(",)").endswith("." + name.rpartition(".")[2])
    return None if is_column else bare.span()


def _redact_logins(text: str, url: re.Pattern[str]) -> str:
    if "@" not in text:
        return text
    return url.sub(_redact_login, _ORACLE_LOGIN.sub(rf"\1{MASK}", text))


def _redact_login(url: re.Match[str]) -> str:
    address = url[0]
    first_at = address.find("@")
    if first_at < 0:
        return address
    # Web servers take a token as the user. Elsewhere it is a user's name or an Azure container.
    is_web = url.string.endswith(("http", "https"), 0, url.start())
    password = _PASSWORD_START.match(address)
    # A password may hold @ and /, so it runs to the last @ before the parameters.
    if password and (after := address.find("@", password.end())) >= 0:
        parameters = _PARAMETERS.search(address, after)
        end = address.rfind("@", 0, parameters.start() if parameters else None)
        return ("://" if is_web else password[0]) + MASK + address[end:]
    if is_web and not re.search(r"[/?]", address[3:first_at]):
        return f"://{MASK}{address[first_at:]}"
    return address


def redact_name(name: str) -> str:
    """Only a URL's login and parameters are touched, so that different names stay different."""
    name = _redact_logins(name, _WHOLE_URL)
    if "=" not in name:
        return name
    return _PARAMETER.sub(lambda found: f"{found[1]}={MASK}" if is_secret(found[1]) else found[0], name)


def without_login(namespace: str) -> str:
    """A job is the same job whoever's login its namespace carried."""
    return _MASKED_LOGIN.sub("", redact_name(namespace)) if "@" in namespace else namespace
