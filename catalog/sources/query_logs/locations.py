"""The strings that say which file a statement reads or writes, and how its columns are laid out."""

import re

from catalog.sources.query_logs.brackets import Bracket, words
from catalog.sources.query_logs.tokens import Tokens

_VERBS = words("COPY UNLOAD LOAD EXPORT IMPORT BULK")
_BEFORE_A_FILE = words("INFILE OUTFILE DUMPFILE INPATH DIRECTORY BULK")
_OPTIONS = words("URI URIS URL LOCATION EXTERNAL_LOCATION PATH FILENAME")
_FUNCTION = re.compile(r"READ_\w+|\w+_SCAN|S3|GCS|HDFS|FILE|URL")
_BEFORE_A_FUNCTION = words("FROM JOIN FUNCTION STREAM")
_FILE = re.compile(r"/|\.\w{2,8}$|^@")
_FORMAT = re.compile(r"(?i)auto(?: ignorecase)?|avro|csv\w*|delta|json\w*|newline_delimited_json|orc|parquet")
_CLICKHOUSE_COLUMNS = re.compile(r"\w+ (?:U?Int\d|Float\d|String|Date|Nullable\()[\w(), ]*")


def is_location(tokens: Tokens, at: int, bracket: Bracket, verb: str) -> bool:
    before, outer = tokens.key(at - 1), bracket.outer
    if verb in _VERBS and outer is None and before in ("FROM", "TO", "INTO") and not bracket.has_select:
        return True
    if before in _BEFORE_A_FILE:
        return True
    holder, start = (outer, bracket.start) if outer and tokens.key(bracket.start) == "[" else (bracket, at)
    if _reads_files(tokens, holder):
        return not holder.items and _names_file(tokens, at)
    if before in ("FROM", "JOIN", ",") and holder.clause in ("FROM", "ON"):
        # Not the FROM of TRIM, of SUBSTRING or of IS DISTINCT FROM.
        is_query = holder.has_select or holder.outer is None or tokens.key(holder.start + 1) == "FROM"
        is_table = tokens.key(at - 2) != "DISTINCT" and (before != "," or tokens.dialect == "duckdb")
        return is_query and is_table and holder is bracket and _names_file(tokens, at)
    option = tokens.key(start - 1 - (tokens.key(start - 1) in ("=", "(")))
    return option in _OPTIONS and _lists_options(holder, verb) and _names_file(tokens, at)


def is_file_format(tokens: Tokens, at: int, bracket: Bracket, verb: str) -> bool:
    if _reads_files(tokens, bracket):
        content = tokens.content(at)
        return bool(_FORMAT.fullmatch(content) or _CLICKHOUSE_COLUMNS.fullmatch(content))
    is_named = not {"FORMAT", "JSON", "AVRO", "TYPE"}.isdisjoint((tokens.key(at - 1), tokens.key(at - 2)))
    may_be_option = bracket.head == "OPENROWSET" or _lists_options(bracket, verb)
    return is_named and may_be_option and _FORMAT.fullmatch(tokens.content(at)) is not None


def _reads_files(tokens: Tokens, bracket: Bracket) -> bool:
    before = tokens.key(bracket.start - 2)
    is_listed = before == "," and bracket.outer is not None and bracket.outer.clause == "FROM"
    is_table = before in _BEFORE_A_FUNCTION or is_listed or tokens.key(bracket.start - 3) == "ENGINE"
    return is_table and _FUNCTION.fullmatch(bracket.head) is not None


def _lists_options(bracket: Bracket, verb: str) -> bool:
    if bracket.in_query or bracket.head == "CHECK":
        return False
    return verb in _VERBS or verb == "CREATE" or bracket.head == "OPTIONS"


def _names_file(tokens: Tokens, at: int) -> bool:
    return _FILE.search(tokens.content(at)) is not None
