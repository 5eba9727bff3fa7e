"""Statements that fill a table from files, each as an INSERT."""

from catalog.sql.commands import Opaque, name_start
from catalog.sql.files.options import is_on, option, option_at, strings_at
from catalog.sql.files.readers import CLICKHOUSE_STORES, clickhouse_store
from catalog.sql.files.stand_ins import StandIns, names_its_columns
from catalog.sql.lexer import Kind, Word
from catalog.sql.words import (
    Words,
    after_brackets,
    after_name,
    comma_separated,
    find,
    key_at,
    phrase,
    unquoted,
)

_OUTSIDE = "Rows come from the client or a program here, so their source is unknown."
_LOCATIONS = ("LOCATION", "EXTERNAL_LOCATION", "URIS", "PATH", "FILENAME")


def _insert(table: Words, columns: Words, source: Word, by_name: bool) -> Words:
    """`columns` is a bracketed list, or empty."""
    line = table[0].line
    names = [column[0] for column in comma_separated(columns[1:-1]) if column]
    listed = [word for name in names for word in (*phrase(",", line), name._replace(glued=False))][1:]
    head = [*phrase("INSERT INTO", source.line), *_spaced(table)]
    if listed:
        head += [*phrase("(", line), *listed, *phrase(")", line)]
    elif by_name:
        head += phrase("BY NAME", line)
    chosen = listed if listed and by_name else phrase("*", line)
    return [*head, *phrase("SELECT", line), *chosen, *phrase("FROM", line), source]


def _spaced(words: Words) -> Words:
    return [words[0]._replace(glued=False), *words[1:]]


def target_at(words: Words, at: int) -> tuple[Words, Words, int]:
    """A table's name, its bracketed column list if it has one, and where they end."""
    name_end = after_name(words, at)
    end = after_brackets(words, name_end) if key_at(words, name_end) == "(" else name_end
    if at >= len(words):
        raise Opaque("This statement does not parse.")
    return words[at:name_end], words[name_end:end], end


def copy_from(words: Words, at: int, files: StandIns) -> Words:
    """COPY t FROM, COPY INTO t FROM and BULK INSERT t FROM. `at` is the table's position."""
    table, columns, end = target_at(words, at)
    start, line = find(words, {"FROM"}, end) + 1, words[0].line
    if key_at(words, start) in ("STDIN", "PSTDIN", "PROGRAM"):
        raise Opaque(_OUTSIDE)
    if key_at(words, start) == "(":  # Databricks matches a transformation's outputs by name
        end = after_brackets(words, start)
        by_name = not columns and option_at(words[end:], "FILEFORMAT") is not None
        head = [*phrase("INSERT INTO", line), *table, *columns, *phrase("BY NAME" * by_name, line)]
        return [*head, *_spaced(words[start + 1 : end - 1])]
    url, end = files.location(words, start)
    urls = [url]
    while key_at(words, end) == ",":
        url, end = files.location(words, end + 1)
        urls.append(url)
    options = words[end:]
    if within := option(options, "DATA_SOURCE"):
        urls = [files.url(path, within=within) for path in strings_at(words, start)]
    by_name = _copies_by_name(options, url, files.dialect)
    # These say which field goes where, or pick some of a folder's files.
    has_map = option_at(options, "FORMATFILE", "JSON", "AVRO", "MANIFEST", "PATTERN", "FILES") is not None
    has_order = not has_map and all(len(column) == 1 for column in comma_separated(columns[1:-1]))
    if option_at(options, "MANIFEST") is not None:
        by_name = False
    return _insert(table, columns, files.word(urls, line, has_names=by_name, has_order=has_order), by_name)


def _copies_by_name(options: Words, url: str, dialect: str) -> bool:
    """Redshift and DuckDB fill a table from Parquet by position."""
    if file_format := option(options, "FILEFORMAT"):
        return names_its_columns(file_format) or is_on(options, "HEADER")
    if dialect == "duckdb":
        return "json" in (option(options, "FORMAT") or url.rpartition("/")[2].partition(".")[2]).lower()
    is_automatic = (option(options, "JSON", "AVRO") or "").lower().startswith("auto")
    has_same_header = (option(options, "HEADER") or "").upper() == "MATCH"
    return is_automatic or has_same_header or is_on(options, "MATCH_BY_COLUMN_NAME")


def load_data(words: Words, files: StandIns) -> list[Words]:
    """MySQL's, Hive's and BigQuery's LOAD DATA."""
    path = find(words, {"INFILE", "INPATH", "S3"})
    if path == len(words):
        return _load_files(words, files)
    is_local = words[path].key == "INFILE" or key_at(words, path - 1) == "LOCAL"
    start = path + 1 + (key_at(words, path + 1) in ("FILE", "PREFIX"))
    url, end = files.location(words, start, local=is_local)
    at = find(words, {"TABLE"}, end) + 1
    table, _, _ = target_at(words, at)
    rest = words[after_name(words, at) :]
    partition = after_brackets(rest, 1) if key_at(rest, 0) == "PARTITION" else 0
    bracket = find(rest, {"("}, partition)
    columns = rest[bracket : after_brackets(rest, bracket)]
    is_computed = any(word.text[0] == "@" for word in columns) or any(
        word.key == "SET" and key_at(rest, place - 1) != "CHARACTER" for place, word in enumerate(rest)
    )
    has_order = not is_computed and not partition and words[1].key == "DATA"
    source = files.word([url], words[0].line, has_names=False, has_order=has_order)
    return [_insert(table, columns if has_order else (), source, by_name=False)]


def _load_files(words: Words, files: StandIns) -> list[Words]:
    is_temporary = key_at(words, 3) in ("TEMP", "TEMPORARY")
    table, columns, end = target_at(words, 3 + 2 * is_temporary)
    options, line = words[find(words, {"FILES"}, end) :], words[0].line
    by_name = names_its_columns(option(options, "FORMAT") or "")
    urls = list(map(files.url, strings_at(options, option_at(options, "URIS"))))
    source = files.word(urls, line, has_names=by_name)
    if is_temporary and not columns:
        return [[*phrase("CREATE TEMP TABLE", line), *table, *phrase("AS SELECT * FROM", line), source]]
    create = [[*phrase("CREATE TEMP TABLE", line), *table, *columns]] if is_temporary else []
    return [*create, _insert(table, columns, source, by_name)]


def from_infile(words: Words, at: int, files: StandIns) -> Words:
    """ClickHouse's INSERT INTO t FROM INFILE. `at` is the position of INFILE."""
    table, columns, _ = target_at(words, 2 + (key_at(words, 2) == "TABLE"))
    url, end = files.location(words, at + 1)
    by_name = names_its_columns(option(words[end:], "FORMAT") or url.rpartition(".")[2])
    return _insert(table, columns, files.word([url], words[0].line, has_names=by_name), by_name)


def external_table(words: Words, files: StandIns) -> tuple[Words, Words | None]:
    """A CREATE with a location and no query: the definition, and the INSERT that the location amounts to."""
    kind = find(words, {"TABLE", "VIEW", "AS"})
    if key_at(words, kind) not in ("TABLE", "VIEW"):
        return words, None
    table, columns, end = target_at(words, name_start(words, kind))
    options, line = words[end:], words[0].line
    has_query = any(
        word.key in ("SELECT", "CLONE") or (word.key == "AS" and key_at(options, at + 1) in ("FROM", "TABLE"))
        for at, word in enumerate(options)
    )
    # Snowflake computes an external table's columns from its records.
    is_computed = any(word.key == "AS" for word in columns)
    found = None if has_query else _storage(options, files, bool(columns), is_computed)
    if found is None:
        return words, None
    if not columns and any(word.key in ("TEMP", "TEMPORARY") for word in words[:kind]):
        return [
            *phrase("CREATE TEMPORARY VIEW", line),
            *table,
            *phrase("AS SELECT * FROM", line),
            found,
        ], None
    stored = files.files_named(found.text)
    insert = _insert(table, (), found, bool(stored and stored.has_names))
    is_described = columns or find(options, {"LIKE"}) < len(options)
    return words if is_described else [*phrase("CREATE TABLE", line), *table], insert


def _storage(options: Words, files: StandIns, has_columns: bool, is_computed: bool) -> Word | None:
    engine = option_at(options, "ENGINE")
    if engine and CLICKHOUSE_STORES.fullmatch(key_at(options, engine)) and options[engine].key != "FILE":
        return clickhouse_store(
            options[engine], options[engine + 2 : after_brackets(options, engine + 1) - 1], files
        )
    places = (
        at + 1 + (key_at(options, at + 1) == "=") for at, word in enumerate(options) if _is_location(word)
    )
    within = option(options, "DATA_SOURCE", "DIRECTORY")
    for at in places:
        urls = [files.url(path, within=within) for path in strings_at(options, at) if path]
        if not urls and at < len(options) and options[at].text[0] == "@":
            urls = [files.location(options, at)[0]]
        if urls:
            has_names = _is_read_by_name(options) or (not has_columns and is_on(options, "HEADER"))
            has_order = not is_computed and option_at(options, "PARTITIONED") is None
            return files.word(
                urls, options[at].line, has_names=has_names and not is_computed, has_order=has_order
            )
    return None


def _is_location(word: Word) -> bool:
    return (unquoted(word).upper() if word.kind is Kind.STRING else word.key) in _LOCATIONS


def _is_read_by_name(options: Words) -> bool:
    """Hive and its kin may match the columns of ORC by position."""
    stored_as = (option(options, "STORED") or "").lower().removesuffix("file")
    formats = (stored_as.replace("orc", ""), option(options, "USING"), option(options, "FORMAT"))
    serde = (option(options, "SERDE") or "").lower()
    return any(names_its_columns(each or "") for each in formats) or "json" in serde or "parquet" in serde
