"""Find a statement's literals, quoted names and comments in one pass, which is all that most rows need."""

import re
from functools import cache
from operator import itemgetter
from typing import NamedTuple

from catalog.sql.dialects import HIVE, MYSQL, TSQL
from catalog.sql.lexer import NESTED_COMMENTS

DOUBLE_QUOTED_STRINGS = MYSQL | HIVE | {"bigquery"}
BACKSLASHES = DOUBLE_QUOTED_STRINGS | {"clickhouse", "redshift", "snowflake"}
_DEEPEST_COMMENT = 8
_ANY_NUMBER = str.maketrans("123456789", "000000000")
_first = itemgetter(0)


class Parts(NamedTuple):
    # One more than there are literals: each of those stands between two of these.
    code: tuple[str, ...]
    literals: list[str]
    # The first character of each literal, with 0 for any digit.
    kinds: str
    # False where the last literal or comment never ends.
    is_closed: bool


def split_literals(text: str, dialect: str, backslashes: bool) -> Parts:
    found = _pattern(dialect, backslashes).split(text)
    literals = found[1::4]
    kinds = "".join(map(_first, literals)).translate(_ANY_NUMBER)
    return Parts(tuple(found[::4]), literals, kinds, not literals or found[-2] is None)


def _rest(quote: str, backslashes: bool) -> str:
    plain = rf"[^{quote}\\]++|\\." if backslashes else rf"[^{quote}]++"
    return rf"(?>{plain}|{quote}{quote})*+{quote}"


def _rest_of_comment(depth: int) -> str:
    if depth == 1:
        return r"(?>[^*]++|\*(?!/))*+\*/"
    return rf"(?>[^*/]++|\*(?!/)|/(?!\*)|/\*{_rest_of_comment(depth - 1)})*+\*/"


@cache
def _pattern(dialect: str, backslashes: bool) -> re.Pattern[str]:
    """Each branch looks back at a first character that they share, so the engine skips plain code quickly."""
    has_dollars = dialect not in MYSQL | TSQL | HIVE | {"oracle", "bigquery"}
    has_brackets = dialect in TSQL | {"sqlite"}
    branches = []
    if dialect == "bigquery":
        branches += [rf"(?<={q}){q}{q}(?>[^{q}\\]++|\\.|{q}(?!{q}{q}))*+{q}{q}{q}" for q in "'\""]
    if dialect in HIVE:
        branches += [rf"(?<=\b[rR]{q})[^{q}]*+{q}" for q in "'\""]
    if dialect in ("oracle", ""):
        pairs = ["[]", "()", "{}", "<>", *(2 * mark for mark in '!#|~^/@*+%"')]
        ends = [rf"\{pair[0]}.*?\{pair[1]}" for pair in pairs]
        branches.append(rf"(?:(?<=\b[qQ]')|(?<=\b[nN][qQ]'))(?:{'|'.join(ends)})'")
    branches += [
        r"(?<=[0-9])(?<![\w$#@][0-9])(?:(?<=0)[xXbBoO][0-9a-fA-F_]++"
        r"|[0-9_]*+(?:\.[0-9]*+)?(?:[eE][-+]?[0-9]++)?(?i:bd|[lsydf])?)(?!\w)",
        r"(?<=\b[eE]')" + _rest("'", True),
        # An Oracle string with an unusual delimiter is not taken to end at its first quote.
        r"(?<=')" + (r"(?<!\b[qQ]')" if dialect == "oracle" else "") + _rest("'", backslashes),
        r'(?<=")' + _rest('"', backslashes and dialect in DOUBLE_QUOTED_STRINGS),
        r"(?<=`)" + _rest("`", False),
        r"(?<=-)-" + (r"(?!\S)" if dialect in MYSQL else "") + r"[^\n]*+",
        r"(?<=/)\*" + _rest_of_comment(_DEEPEST_COMMENT if dialect in NESTED_COMMENTS | {""} else 1),
        r"(?<=(?<![\w$])\$)(\w*+)\$.*?\$\2\$" if has_dollars else "(?!)()",
    ]
    openers = ["(?<=['\"`])", r"(?<=/)\*"]
    if has_dollars:
        openers.append(r"(?<=(?<![\w$])\$)\w*+\$")
    if has_brackets:
        branches.append(r"(?<=\[)" + _rest(r"\]", False))
    if dialect in TSQL:
        # An amount of money.
        branches.append(r"(?<=(?<![\w$#@])\$)[0-9.]++")
    if dialect in MYSQL | {"bigquery", "clickhouse"}:
        branches.append(r"(?<=#)[^\n]*+")
    if dialect == "snowflake":
        branches += [r"(?<=(?<!:)/)/[^\n]*+", r"""(?<=@)[\w.~%$]++/[^\s;,()'"]*+"""]
    branches.append(rf"(?:{'|'.join(openers)})().*+")
    return re.compile(rf"""([0-9'"`/$#@\[-](?:{"|".join(branches)}))""", re.DOTALL)
