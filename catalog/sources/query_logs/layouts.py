"""Which of a log's columns holds what, and which system wrote it."""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import NamedTuple

from catalog.sources.fields import Keys, plain

# A nested key is known by its path: `metadata.query` is `metadata_query`.
_KEYS = Keys(
    query_text="querytxt statement_text sql_text sqltext sql_fulltext query sql query_sql query_string "
    "sql_query sql_statement statement metadata_query argument text",
    query_start_time_microseconds="query_start_time start_time starttime started_at started "
    "query_start_time_ms query_start executed_at event_time_microseconds event_time creation_time "
    "create_time created time timestamp ts log_time logged_at run_at query_time datetime created_at "
    "end_time endtime date",
    user_name="username user user_email executed_by usename user_host context_user login_name db_user "
    "executed_as run_by user_id userid",
    session_id="session session_info_session_id connection_id connection conn_id conn thread_id pid spid",
    database_name="database db dbname datname current_database catalog catalog_name context_catalog "
    "default_dataset_project_id project_id",
    schema_name="schema current_schema default_schema context_schema default_dataset_dataset_id",
    execution_status="status query_status state query_state metadata_query_state",
    error="error_code error_message error_result error_result_reason error_result_message error_type "
    "exception_code aborted failure_info_error_code",
    truncated="is_truncated query_truncated",
    query_id="statement_id job_id metadata_query_id",
    parent_job_id="",
    statement_type="",
    destination_table="",
    destination_table_project_id="",
    destination_table_dataset_id="",
    destination_table_table_id="",
    command_type="",
    type="",
    is_initial_query="",
    sequence="",
)
_NESTED = frozenset(
    map(plain, ("metadata", "context", "session_info", "destination_table", "default_dataset"))
)
# A dialect's log has all the columns of one of its groups.
_SIGNS = {
    "redshift": ("querytxt", "query_text query_label", "query_text result_cache_hit", "xid starttime text"),
    "snowflake": (
        "query_text warehouse_name",
        "query_text role_name",
        "query_text query_tag",
        "query_text execution_status database_name",
    ),
    "bigquery": ("query user_email job_id", "query user_email creation_time", "query total_bytes_billed"),
    "databricks": ("statement_text executed_by", "statement_text statement_id", "query_start_time_ms"),
    "clickhouse": ("query query_duration_ms", "query current_database", "query is_initial_query"),
    "mysql": ("argument command_type", "argument user_host", "sql_text user_host"),
    "trino": ("query queued_time_ms", "query resource_group_id", "metadata_query context_user"),
    "postgres": ("query usename", "query datname"),
}
# These mark run records, simple events and inventories, which may carry SQL too.
_OF_OTHER_SOURCES = frozenset(
    map(plain, ("job", "job_name", "run_id", "target", "target_urn", "destination", "urn"))
)
_SQL = re.compile(r"(?i)\b(?:select|insert|create|merge|update|delete|copy|use|set|call|with|begin|show)\s")


class Layout(NamedTuple):
    # Each is the keys as written, the preferred first.
    text: tuple[str, ...]
    time: tuple[str, ...]
    user: tuple[str, ...]
    session: tuple[str, ...]
    database: tuple[str, ...]
    schema: tuple[str, ...]
    status: tuple[str, ...]
    error: tuple[str, ...]
    # The rarer columns, by their usual names.
    others: Mapping[str, tuple[str, ...]]
    # Empty where nothing shows it.
    dialect: str
    # The keys of what may hold keys of its own.
    nested: tuple[str, ...]


_MAIN = (
    *("query_text", "query_start_time_microseconds", "user_name", "session_id"),
    *("database_name", "schema_name", "execution_status", "error"),
)


@lru_cache(maxsize=256)
def layout_of(keys: tuple[str, ...]) -> Layout:
    found: dict[str, tuple[str, ...]] = {}
    for written in sorted((key for key in keys if _KEYS.find(key)), key=_KEYS.rank):
        meaning = str(_KEYS.find(written))
        found[meaning] = (*found.get(meaning, ()), written)
    given = set(map(plain, keys))
    dialects = (
        dialect
        for dialect, groups in _SIGNS.items()
        if any(given.issuperset(map(plain, group.split())) for group in groups)
    )
    text, time, user, session, database, schema, status, error = (found.pop(key, ()) for key in _MAIN)
    dialect = next(dialects, "")
    if dialect == "redshift" and len(text) > 1:
        # There, `query` is the statement's number.
        text = tuple(key for key in text if plain(key) != "query")
    nested = tuple(key for key in keys if plain(key) in _NESTED)
    return Layout(text[:1], time, user, session, database, schema, status, error, found, dialect, nested)


def flattened(record: Mapping[str, object], layout: Layout) -> Mapping[str, object]:
    inner = {
        f"{outer}.{key}": value
        for outer in layout.nested
        if isinstance(holder := record[outer], Mapping)
        for key, value in holder.items()
    }
    return {**record, **inner} if inner else record


def has_statements(keys: Iterable[str]) -> bool:
    """The least that `--source queries` asks of a header."""
    keys = tuple(keys)
    layout = layout_of(keys)
    return bool(layout.text) and (bool(layout.time or layout.user) or len(keys) == 1)


def is_log_header(keys: Iterable[str]) -> bool:
    keys = tuple(keys)
    layout, given = layout_of(keys), set(map(plain, keys))
    if not layout.text or not (layout.time or layout.user):
        return False
    if layout.dialect:
        return True
    has_who = bool(layout.user or layout.session)
    return given.isdisjoint(_OF_OTHER_SOURCES) and (bool(layout.time and has_who) or "name" not in given)


def looks_like_sql(text: object) -> bool:
    return isinstance(text, str) and _SQL.search(text) is not None
