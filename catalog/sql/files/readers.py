"""Files in FROM: quoted paths, stages, and the functions that read them."""

import re
from collections.abc import Iterator

from catalog.sql.dialects import HIVE
from catalog.sql.files.options import is_on, option, option_at, strings_at
from catalog.sql.files.stand_ins import StandIns, names_its_columns
from catalog.sql.lexer import Kind, Word, lex
from catalog.sql.naming import FILE_ENDINGS, FILE_FORMATS
from catalog.sql.words import Words, after_brackets, comma_separated, key_at, keys_at, unquoted

_READERS = re.compile(
    r"READ_(?:CSV|PARQUET|(?:ND)?JSON|AVRO|XLSX|TEXT|BLOB)\w*|(?:PARQUET|DELTA|ICEBERG)_SCAN|(?:READ|CLOUD)_FILES"
)
CLICKHOUSE_STORES = re.compile(r"FILE|(?:S3|GCS|URL|HDFS|ICEBERG|ICEBERGS3|DELTALAKE|HUDI)(?:CLUSTER|QUEUE)?")
_CLICKHOUSE_FORMAT = re.compile(
    r"(?i)(?:csv|tsv|tabsep|json|parquet|avro|arrow|orc|native|rowbin|lineas)[a-z]*"
)
_AFTER_FROM = frozenset(
    {"EXCEPT", "GROUP", "HAVING", "INTERSECT", "LIMIT", "ORDER", "QUALIFY", "RETURNING", "SELECT", "SET"}
    | {"SETTINGS", "UNION", "VALUES", "WHEN", "WHERE", "WINDOW"}
)
_QUERY_VERBS = frozenset({"DELETE", "MERGE", "SELECT", "UPDATE"})
_Found = tuple[Word, int] | None


def with_stand_ins(words: Words, files: StandIns) -> Words:
    kept: list[Word] = []
    done = 0
    by_position = files.dialect == "snowflake" and any(
        word.key == "$" and key_at(words, at + 1) == "2" for at, word in enumerate(words)
    )
    for at in _from_items(words):
        if at >= done and (found := _reader(words, at, files, by_position)):
            kept += [*words[done:at], found[0]]
            done = found[1]
            if done < len(words) and words[done].kind is Kind.WORD:  # the alias of `read_csv('x')t`
                kept.append(words[done]._replace(glued=False))
                done += 1
    return [*kept, *words[done:]] if done else words


def _from_items(words: Words) -> Iterator[int]:
    """Where a table may stand. The FROM of `TRIM(x FROM 'y')` or `IS DISTINCT FROM` is no such place."""
    levels: list[tuple[bool, bool]] = []
    is_query, in_from = True, False
    for at, word in enumerate(words[:-1]):
        key = word.key
        if key in ("(", "["):
            levels.append((is_query, in_from))
            is_query, in_from = key_at(words, at + 1) == "FROM", False
        elif key in (")", "]") and levels:
            is_query, in_from = levels.pop()
        elif key == "JOIN" or (key == "," and in_from) or (key == "USING" and words[0].key in _QUERY_VERBS):
            yield at + 1
        elif key == "FROM" and is_query and key_at(words, at - 1) != "DISTINCT":
            in_from = True
            yield at + 1
        elif key in _AFTER_FROM or key in _QUERY_VERBS:
            is_query, in_from = is_query or key in _QUERY_VERBS, False


def _reader(words: Words, at: int, files: StandIns, by_position: bool) -> _Found:
    word, dialect = words[at], files.dialect
    at += word.key == "STREAM" and key_at(words, at + 2) == "("
    if key_at(words, at + 1) == "(" and words[at].kind is Kind.WORD and word.text[0] != "@":
        return _call(words, at, files)
    text = unquoted(word)
    if text.startswith("@") and (
        dialect == "snowflake" or (not dialect and key_at(words, at + 1) in ("/", "."))
    ):
        url, end = files.location(words, at)
        end = after_brackets(words, end) if key_at(words, end) == "(" else end
        # `$1` alone may be a whole JSON or Parquet record.
        return files.word([url], word.line, has_order=by_position), end
    is_path = "://" in text or text.lower().endswith(FILE_ENDINGS)
    if (word.kind is Kind.STRING and (is_path or "/" in text)) or (
        word.kind is Kind.QUOTED and is_path and dialect == "duckdb"
    ):
        stem = text.rpartition("/")[2].partition(".")[0]
        return files.word([files.url(text)], word.line, alias=stem), at + 1
    if text.lower() in FILE_FORMATS and key_at(words, at + 1) == "." and at + 2 < len(words):
        path = unquoted(words[at + 2])
        if "/" in path or (dialect in HIVE and path.lower().endswith(FILE_ENDINGS)):
            return files.word([files.url(path)], word.line, has_names=names_its_columns(text)), at + 3
    return None


def _call(words: Words, at: int, files: StandIns) -> _Found:
    name, line, end = words[at].key, words[at].line, after_brackets(words, at + 1)
    arguments = words[at + 2 : end - 1]
    if name == "OPENROWSET" and key_at(arguments, 0) == "BULK":
        return _openrowset(words, end, arguments, files)
    if files.dialect in ("clickhouse", "") and CLICKHOUSE_STORES.fullmatch(name):
        found = clickhouse_store(words[at], arguments, files)
        return (found, end) if found else None
    if not _READERS.fullmatch(name) or not (paths := strings_at(arguments, 0)):
        return None
    options = arguments[after_brackets(arguments, 0) :]
    renames = option_at(options, "NAMES", "COLUMN_NAMES", "COLUMNS", "SCHEMA") is not None
    if name.endswith("_FILES"):
        is_csv = (option(options, "FORMAT") or paths[0][-3:]).lower() == "csv" or is_on(options, "CSV")
    else:
        is_csv = "CSV" in name or "XLSX" in name
    has_header = option(options, "HEADER") is None or is_on(options, "HEADER")
    has_names = has_header and not renames if is_csv else not re.search("TEXT|BLOB|OBJECTS", name)
    added = [each.lower() for each in ("FILENAME", "FILE_ROW_NUMBER") if is_on(options, each)]
    has_order = not renames and (is_csv or has_names)
    urls = list(map(files.url, paths))
    return files.word(urls, line, has_names=has_names, has_order=has_order, alias=name, added=added), end


def clickhouse_store(function: Word, arguments: Words, files: StandIns) -> Word | None:
    """`s3(url, [key, secret,] [format, [structure]])` and its kin."""
    parts = list(comma_separated(arguments))[function.key.endswith("CLUSTER") :]
    if not parts or not (paths := strings_at(parts[0], 0)):
        return None
    texts = [unquoted(part[0]) for part in parts[1:] if len(part) == 1]
    at = next((at for at, text in enumerate(texts) if _CLICKHOUSE_FORMAT.fullmatch(text)), len(texts))
    structure = next((text for text in texts[at + 1 : at + 2] if " " in text), "")
    columns = [unquoted(each[0]) for each in comma_separated(lex(structure, "clickhouse")) if each]
    endings = paths[0].rpartition("/")[2].split(".")[1:]
    has_names = any(
        map(names_its_columns, texts[at : at + 1] or [*endings, function.key[:7], function.key[:5]])
    )
    return files.word([files.url(paths[0])], function.line, has_names=has_names, columns=columns)


def _openrowset(words: Words, end: int, arguments: Words, files: StandIns) -> _Found:
    within = option(arguments, "DATA_SOURCE")
    if not (paths := strings_at(arguments, 1)):
        return None
    has_names = names_its_columns(option(arguments, "FORMAT") or paths[0].rpartition(".")[2])
    has_names = has_names or is_on(arguments, "HEADER_ROW")
    columns: list[Words] = []
    if keys_at(words, end, "WITH", "("):
        start, end = end + 2, after_brackets(words, end + 1)
        columns = [column for column in comma_separated(words[start : end - 1]) if column]
    # A path or a number after the type picks another field than the name says.
    picks = any(column[-1].kind is Kind.STRING or column[-1].text.isdecimal() for column in columns)
    word = files.word(
        [files.url(path, within=within) for path in paths],
        arguments[0].line,
        has_names=has_names and not picks,
        has_order=not picks and option_at(arguments, "FORMATFILE", "SINGLE_BLOB", "SINGLE_CLOB") is None,
        columns=[unquoted(column[0]) for column in columns],
    )
    return word, end
