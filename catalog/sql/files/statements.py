"""COPY, UNLOAD and their kin, as the plain statements that have the same lineage."""

from collections.abc import Sequence
from typing import NamedTuple

from catalog.sql.commands import Opaque, name_start
from catalog.sql.files import loads
from catalog.sql.files.options import is_on, option, option_at, strings_at
from catalog.sql.files.readers import CLICKHOUSE_STORES, clickhouse_store, with_stand_ins
from catalog.sql.files.stand_ins import COMPUTED, StandIns
from catalog.sql.lexer import Kind, Word, lex
from catalog.sql.limits import MAX_NESTING, MAX_TOKENS
from catalog.sql.words import (
    Words,
    after_brackets,
    after_name,
    find,
    key_at,
    keys_at,
    nesting,
    phrase,
    unquoted,
)

_MANIFEST = "This file is a manifest: the files that it lists are unknown."
_PROGRAM = "Rows go to a program here, so where they end up is unknown."
_QUERY_STARTS = frozenset({"SELECT", "WITH", "FROM", "VALUES"})


class Plain(NamedTuple):
    words: Words
    caveat: str | None = None
    is_location: bool = False  # an external table's rows, as if they were inserted from its location


def plain_statements(words: Words, files: StandIns) -> list[Plain]:
    """Raises Opaque where a file cannot be named."""
    if len(words) > MAX_TOKENS or nesting(words) > MAX_NESTING:
        return [Plain(words)]  # for the parser to shorten or refuse
    return [each._replace(words=with_stand_ins(each.words, files)) for each in _rewritten(words, files)]


def _rewritten(words: Words, files: StandIns) -> Sequence[Plain]:
    first, second = words[0].key, key_at(words, 1)
    if words[0].text.lower().startswith(("\\copy ", "\\copy(")):
        inner = [word for word in lex(words[0].text[1:], "postgres", words[0].line) if word.key != ";"]
        return [_copy(files.templates.marked(inner), files)]
    if first == "COPY" or (first, second) == ("BULK", "INSERT"):
        return [_copy(words, files)]
    if first == "UNLOAD" and second == "(":
        return [Plain(_unload(words, files))]
    if (first, second) == ("EXPORT", "DATA"):
        query = find(words, {"AS"})
        urls = list(map(files.url, strings_at(words, option_at(words[:query], "URI"))))
        return [Plain(_into(files.word(urls, words[0].line), words[query + 1 :]))]
    if first == "LOAD" and second in ("DATA", "XML"):
        return list(map(Plain, loads.load_data(words, files)))
    if first in ("CREATE", "ALTER"):
        return _definition(words, files)
    if first in ("INSERT", "FROM", "WITH", "SELECT", "TABLE", "("):
        return [Plain(_with_file_targets(words, files))]
    return [Plain(words)]


def _into(target: Word, query: Words) -> Words:
    if key_at(query, 0) == "(" and after_brackets(query, 0) == len(query):
        query = query[1:-1]
    if not query:
        raise Opaque("This statement does not parse.")
    if query[0].key != "SELECT":
        query = [*phrase("SELECT * FROM (", target.line), *query, *phrase(") AS unloaded", target.line)]
    return [*phrase("INSERT INTO", target.line), target, query[0]._replace(glued=False), *query[1:]]


def _rows_at(words: Words, at: int) -> tuple[Words, int]:
    """A bracketed query, or a table and its column list, as a query."""
    if key_at(words, at) == "(":
        end = after_brackets(words, at)
        return words[at + 1 : end - 1], end
    table, columns, end = loads.target_at(words, at)
    line = words[0].line
    chosen = [word._replace(glued=False) for word in columns[1:-1]] or phrase("*", line)
    return [*phrase("SELECT", line), *chosen, *phrase("FROM", line), *table], end


def _copy(words: Words, files: StandIns) -> Plain:
    at = 1 + (key_at(words, 1) in ("INTO", "INSERT", "BINARY"))
    if at >= len(words) or keys_at(words, 1, "FROM", "DATABASE") or keys_at(words, 1, "FILES", "INTO"):
        return Plain(words)
    if words[at].kind is Kind.STRING or words[at].text[0] == "@" or key_at(words, at + 1) == ":":
        url, end = files.location(words, at)  # Snowflake's COPY INTO a location
        query, end = _rows_at(words, find(words, {"FROM"}, end) + 1)
        return Plain(_into(files.word([url], words[0].line), query))
    query, end = _rows_at(words, at)
    if key_at(words, end) != "TO":
        is_manifest = find(words, {"MANIFEST"}, end) < len(words)
        return Plain(loads.copy_from(words, at, files), _MANIFEST if is_manifest else None)
    if query and key_at(words, end + 1) in ("STDOUT", "PSTDOUT", "PROGRAM"):
        return Plain(query, _PROGRAM if words[end + 1].key == "PROGRAM" else None)
    return Plain(_into(_destination(words, end + 1, files), query))


def _destination(words: Words, at: int, files: StandIns) -> Word:
    url, end = files.location(words, at)
    # Partition columns are in the folders' names, and not among a file's fields.
    is_partitioned = is_on(words[end:], "PARTITION", "PARTITION_BY", "PARTITIONED_BY")
    return files.word([url], words[0].line, has_order=not is_partitioned)


def _unload(words: Words, files: StandIns) -> Words:
    query, end = _rows_at(words, 1)
    if query and query[0].kind is Kind.STRING:
        if any(word.kind is not Kind.STRING for word in query):
            raise Opaque("The query of this UNLOAD is computed, so it is not traced.")
        text = "".join(map(unquoted, query)).replace("\\'", "'")
        query = files.templates.marked(
            [word for word in lex(text, files.dialect, query[0].line) if word.key != ";"]
        )
    return _into(_destination(words, end + 1, files), query)


def _definition(words: Words, files: StandIns) -> Sequence[Plain]:
    kind = find(words, {"STAGE", "SOURCE", "PIPE", "DIRECTORY", "TABLE", "VIEW", "AS", "SCHEMA", "DATABASE"})
    key = key_at(words, kind)
    if key == "PIPE" and key_at(words, body := find(words, {"AS"}, kind) + 1) == "COPY":
        return [_copy(words[body:], files)]
    if key in ("STAGE", "DIRECTORY") or keys_at(words, kind - 1, "DATA", "SOURCE"):
        start = name_start(words, kind)
        end = after_name(words, start)
        url = option(words[end:], "AS" if key == "DIRECTORY" else "URL", "LOCATION")
        if url or words[0].key == "CREATE":
            files.define_stage("".join(word.text for word in words[start:end]), url)
        return []
    if words[0].key == "ALTER":
        return [Plain(words)]
    definition, insert = loads.external_table(words, files)
    return [Plain(definition), *([Plain(insert, is_location=True)] if insert else [])]


def _with_file_targets(words: Words, files: StandIns) -> Words:
    at = find(words, {"OUTFILE", "DUMPFILE", "INFILE", "DIRECTORY", "FUNCTION"})
    key, before = key_at(words, at), key_at(words, at - 1)
    if (before, key) == ("FROM", "INFILE") and words[0].key == "INSERT":
        return loads.from_infile(words, at, files)
    if before == "INTO" and key in ("OUTFILE", "DUMPFILE"):
        url, end = files.location(words, at + 1 + (key_at(words, at + 1) == "S3"))
        return _into(
            files.word([url], words[0].line), [*words[: at - 1], *words[find(words, {"FROM"}, end) :]]
        )
    if key == "FUNCTION" and before in ("INTO", "TABLE") and key_at(words, at + 2) == "(":
        end = after_brackets(words, at + 2)
        is_store = CLICKHOUSE_STORES.fullmatch(words[at + 1].key)
        target = clickhouse_store(words[at + 1], words[at + 3 : end - 1], files) if is_store else None
        start = find(words, _QUERY_STARTS, end)
        return _into(target, words[start:]) if target and key_at(words, end) != "(" else words
    return _with_directories(words, files) if key else words


def _with_directories(words: Words, files: StandIns) -> Words:
    """Hive's INSERT OVERWRITE DIRECTORY, of which a multi-table INSERT may have several."""
    kept: list[Word] = []
    done = 0
    for at, word in enumerate(words):
        is_local = key_at(words, at - 1) == "LOCAL"
        if word.key != "DIRECTORY" or key_at(words, at - 1 - is_local) != "OVERWRITE" or at < done:
            continue
        end = find(words, {"SELECT", "FROM", "VALUES", "TABLE"}, at)
        cte = at + find(words[at:end], {"WITH"})
        end = cte if key_at(words, cte + 1) != "SERDEPROPERTIES" else end
        paths = strings_at(words, at + 1) or strings_at(words[at:end], option_at(words[at:end], "PATH"))
        if not paths:
            raise Opaque(COMPUTED)
        target = files.word([files.url(paths[0], local=is_local)], word.line)
        kept += [*words[done : at - is_local], *phrase("TABLE", word.line), target]
        done = end
    return [*kept, *words[done:]]
