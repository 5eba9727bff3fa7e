"""Text to words, for finding where statements start and end.

sqlglot's tokenizer fails a whole text for one bad quote, knows no templates, and folds everything after
some keywords into one token. This one never fails; sqlglot then reads each statement on its own.
"""

import re
from enum import Enum, auto
from functools import cache
from typing import NamedTuple

from catalog.sql.dialects import HIVE, MYSQL, POSTGRES, TSQL


class Kind(Enum):
    WORD = auto()
    QUOTED = auto()
    STRING = auto()
    SYMBOL = auto()
    TEMPLATE = auto()  # {{ x }}, ${x}, %(x)s
    TAG = auto()  # {% if x %}
    BATCH_END = auto()  # GO, a lone /, or MySQL's custom delimiter
    BROKEN = auto()  # a quote or comment that never closes


class Word(NamedTuple):
    kind: Kind
    text: str
    key: str  # a symbol, or a word in upper case; empty for whatever cannot be a keyword
    line: int
    glued: bool  # no space before it


TEMPLATE = r"\{\{[^{}]*(?:\{[^{}]*\}[^{}]*)*\}\}|\$\{[^{}]*\}|\$\(\w+\)|%\(\w+\)[sd]|\{[A-Za-z_][\w.]*\}"
# As in '{{ var('x') }}', where the inner quotes do not end the string.
TEMPLATE_CALL = r"\{\{ *[\w.]++ *[(\[|][^{}\n]*\}\}"
_BACKSLASHES = MYSQL | HIVE | {"bigquery", "clickhouse", "redshift", "snowflake"}
NESTED_COMMENTS = POSTGRES | TSQL | {"clickhouse", "databricks", "duckdb", "spark"}
_COMMENT_MARK = re.compile(r"/\*|\*/")
_BATCH_END = re.compile(r"(?:GO(?:[ \t]+\d+)?[ \t;]*(?:--.*)?|/[ \t]*)\r?$", re.IGNORECASE | re.MULTILINE)
_DELIMITER = re.compile(r"DELIMITER[ \t]+([^\s'\"]+)[ \t\r]*$", re.IGNORECASE | re.MULTILINE)
_CLIENT_COMMAND = re.compile(r"\\[a-z].*")
_SQLPLUS_COMMAND = re.compile(
    r"(?:PROMPT|REM|SPOOL|WHENEVER|DEFINE|SHOW ERRORS"
    r"|SET +(?:SERVEROUTPUT|ECHO|DEFINE|FEEDBACK|VERIFY|TIMING))\b(?! *:=).*",
    re.IGNORECASE,
)
_SQLCMD_COMMAND = re.compile(r":(?:SETVAR|CONNECT|ON +ERROR|OUT|ERROR|(R))[ \t]+[\w\"$./\\].*", re.IGNORECASE)
_CLOSERS = {"[": "]", "(": ")", "{": "}", "<": ">"}


@cache
def _pattern(dialect: str) -> re.Pattern[str]:
    skipped = [r"\s+", r"--[^\r\n]*", r"\{#[^{}]*#\}"]
    openers = ["[eE]?'", '"', "`", r"/\*"]
    if dialect in MYSQL | {"bigquery", "clickhouse"}:
        skipped.append("#.*")
    if dialect in MYSQL:
        skipped.append(r"/\*!\d*|\*/")  # mysqldump puts whole views in versioned comments
    elif dialect not in TSQL | {"oracle"}:
        openers.append(r"\$(?:[^\W\d]\w*)?\$")
    if dialect == "snowflake":
        skipped.append("(?<!:)//.*")
    if dialect in TSQL | {"sqlite"}:
        openers.append(r"\[")
    if dialect == "bigquery":
        openers[:0] = ["'''", '"""']
    if dialect in HIVE:
        openers.append("[rR]['\"]")
    if dialect == "oracle":
        openers.insert(0, r"[nN]?[qQ]'\S")
    word = r"[@#]*\w[\w#]*" if dialect in TSQL | {"oracle", "redshift"} else r"@*\w+"
    return re.compile(
        rf"(?P<skip>{'|'.join(skipped)})|(?P<TEMPLATE>{TEMPLATE})|(?P<TAG>\{{%[^{{}}]*%\}})"
        rf"|(?P<open>{'|'.join(openers)})|(?P<WORD>{word}(?:\$\w+)*)|(?P<SYMBOL>:=|::|.)"
    )


@cache
def _rest_of_quote(closer: str, backslashes: bool) -> re.Pattern[str]:
    mark, first = re.escape(closer), re.escape(closer[0])
    plain = rf"{TEMPLATE_CALL}|\{{|" + (rf"[^{first}{{\\]++|\\." if backslashes else rf"[^{first}{{]++")
    own = f"{mark}{mark}" if len(closer) == 1 else f"(?!{mark}){first}"
    return re.compile(rf"(?>{plain}|{own})*+{mark}", re.DOTALL)


def lex(sql: str, dialect: str, line: int = 1) -> list[Word]:
    return _Lexer(sql, dialect, line).run()


class _Lexer:
    def __init__(self, sql: str, dialect: str, line: int) -> None:
        self.sql = sql
        self.dialect = dialect
        self.line = line
        self.at = 0
        self.words: list[Word] = []
        self.glued = False
        self.starts_line = True
        self.delimiter = ""
        self.unclosed: set[str] = set()

    def run(self) -> list[Word]:
        pattern = _pattern(self.dialect)
        while match := pattern.match(self.sql, self.at):
            if self.delimiter and self.sql.startswith(self.delimiter, self.at):
                self._add(Kind.BATCH_END, self.at + len(self.delimiter))
            elif match.lastgroup == "skip":
                self._skip(match.end())
            elif match.lastgroup == "open":
                self._enclosed(match.group())
            elif not (self.starts_line and self._client_line()):
                self._add(Kind[str(match.lastgroup)], match.end())
                if match.group() == ";":
                    self._skip_copy_data()
        return self.words

    def _skip(self, end: int) -> None:
        lines = self.sql.count("\n", self.at, end)
        self.line += lines
        self.starts_line = self.starts_line or lines > 0
        self.at, self.glued = end, False

    def _add(self, kind: Kind, end: int) -> None:
        text = self.sql[self.at : end]
        key = ""
        if kind is Kind.BATCH_END:
            key = ";"
        elif kind is Kind.SYMBOL or (kind is Kind.WORD and not (self.glued and self.words[-1].key == ".")):
            key = text.upper()
        self.words.append(Word(kind, text, key, self.line, self.glued))
        self.line += text.count("\n")
        self.at, self.glued, self.starts_line = end, True, False

    def _client_line(self) -> bool:
        """Take a line meant for the client program (sqlcmd, SQL*Plus, mysql, psql), if one starts here."""
        between = not self.words or self.words[-1].key == ";"
        if match := _BATCH_END.match(self.sql, self.at):
            if not between and (match.group()[0] == "/" or self.dialect not in TSQL):
                return False
            self._add(Kind.BATCH_END, match.end())
        elif self.dialect in TSQL and (match := _SQLCMD_COMMAND.match(self.sql, self.at)):
            if match[1]:  # it runs another file, so it stands as a statement that cannot be read
                self._add(Kind.BATCH_END, self.at)
                self._add(Kind.SYMBOL, match.end())
                self._add(Kind.BATCH_END, match.end())
            self._skip(match.end())
        elif not between:
            return False
        elif match := _DELIMITER.match(self.sql, self.at):
            self.delimiter = "" if match[1] == ";" else match[1]
            self._skip(match.end())
        elif match := _CLIENT_COMMAND.match(self.sql, self.at):
            if match.group().startswith(("\\copy", "\\i", "\\gexec")):  # these may move data
                self._add(Kind.SYMBOL, match.end())
                self._add(Kind.BATCH_END, match.end())
            self._skip(match.end())
        elif self.dialect == "oracle" and (match := _SQLPLUS_COMMAND.match(self.sql, self.at)):
            self._skip(match.end())
        return match is not None

    def _skip_copy_data(self) -> None:
        if [word.key for word in self.words[-3:-1]] == ["FROM", "STDIN"] and "STDIN" not in self.unclosed:
            if end := self._after("\n\\.", self.at):
                self._skip(end)
            else:
                self.unclosed.add("STDIN")

    def _enclosed(self, opener: str) -> None:
        start = self.at + len(opener)
        # Remembering a failed search keeps a text full of open quotes linear.
        end = None if opener[0] in self.unclosed else self._end_of(opener, start)
        if end is None:
            self.unclosed.add(opener[0])
            self._add(Kind.BROKEN, len(self.sql) if opener == "/*" else start)
        elif opener == "/*":
            self._skip(end)
        else:
            quotes_text = opener == '"' and self.dialect in MYSQL | HIVE | {"bigquery"}
            self._add(Kind.QUOTED if opener in ('"', "`", "[") and not quotes_text else Kind.STRING, end)

    def _end_of(self, opener: str, start: int) -> int | None:
        if opener == "/*":
            return self._end_of_comment(start)
        if opener[0] in "nNqQ":
            return self._after(_CLOSERS.get(opener[-1], opener[-1]) + "'", start)
        if opener[0] == "$":
            return self._after(opener, start)
        if opener[0] in "rR":
            return self._after(opener[1], start)
        backslashes = opener[0] in "eE" or (self.dialect in _BACKSLASHES and opener != "`")
        match = _rest_of_quote(_CLOSERS.get(opener, opener.lstrip("eE")), backslashes).match(self.sql, start)
        return match.end() if match else None

    def _after(self, closer: str, start: int) -> int | None:
        found = self.sql.find(closer, start)
        return None if found < 0 else found + len(closer)

    def _end_of_comment(self, start: int) -> int | None:
        if self.dialect not in NESTED_COMMENTS:
            return self._after("*/", start)
        depth = 1
        for mark in _COMMENT_MARK.finditer(self.sql, start):
            depth += 1 if mark.group() == "/*" else -1
            if depth == 0:
                return mark.end()
        return None
