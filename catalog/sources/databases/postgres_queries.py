"""What a scan asks of Postgres 11 or later. Every user may read these catalogs, whatever their grants."""

_IS_SYSTEM = "(n.nspname = 'information_schema' OR starts_with(n.nspname, 'pg_'))"


def _of_extension(catalog: str, oid: str) -> str:
    return f"""{oid} IN (
        SELECT objid FROM pg_depend WHERE classid = '{catalog}'::regclass AND deptype = 'e')"""


def _comment(catalog: str, oid: str, column: str = "0") -> str:
    return f"""LEFT JOIN pg_description d
        ON d.classoid = '{catalog}'::regclass AND d.objoid = {oid} AND d.objsubid = {column}"""


def _column_names(table: str, numbers: str) -> str:
    return f"""ARRAY(
        SELECT a.attname::text FROM unnest({numbers}) WITH ORDINALITY listed (number, position)
        JOIN pg_attribute a ON a.attrelid = {table} AND a.attnum = listed.number ORDER BY listed.position)"""


# The server's own path. One set for the scanning user says nothing about the callers of a routine.
SETTINGS = """
SELECT current_database() AS database,
    CASE WHEN source IN ('default', 'configuration file', 'command line') THEN reset_val ELSE boot_val END
        AS search_path
FROM pg_settings WHERE name = 'search_path'
"""

RELATIONS = f"""
SELECT c.oid, n.nspname, c.relname, c.relkind::text, d.description, i.inhparent AS parent,
    {_IS_SYSTEM} OR {_of_extension("pg_class", "c.oid")} AS is_left_out,
    -- Before version 14, a table that was never analysed has 0 rows.
    CASE WHEN c.relkind IN ('r', 'm', 'f') AND c.reltuples >= 0
        AND (c.reltuples > 0 OR s.at IS NOT NULL) THEN c.reltuples::float8 END AS estimate,
    s.at AS estimated_at,
    c.relkind = 'r' AND c.relpages = 0 AND pg_stat_get_live_tuples(c.oid) = 0 AS seems_empty
FROM pg_class c
JOIN pg_namespace n ON n.oid = c.relnamespace
LEFT JOIN pg_inherits i ON c.relispartition AND i.inhrelid = c.oid
{_comment("pg_class", "c.oid")}
CROSS JOIN LATERAL (SELECT greatest(
    pg_stat_get_last_analyze_time(c.oid), pg_stat_get_last_autoanalyze_time(c.oid),
    pg_stat_get_last_vacuum_time(c.oid), pg_stat_get_last_autovacuum_time(c.oid)) AS at) s
WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f') AND c.relpersistence <> 't'
ORDER BY n.nspname, c.relname
"""

COLUMNS = f"""
SELECT a.attrelid, a.attname, format_type(a.atttypid, a.atttypmod), d.description,
    t.typcategory IN ('B', 'D', 'E', 'N', 'S', 'T')
FROM unnest($1::oid[]) wanted (oid)
JOIN pg_attribute a ON a.attrelid = wanted.oid AND a.attnum > 0 AND NOT a.attisdropped
JOIN pg_type t ON t.oid = a.atttypid
{_comment("pg_class", "a.attrelid", "a.attnum")}
ORDER BY a.attrelid, a.attnum
"""

# A unique index is a key too, unless it covers only some rows or an expression.
UNIQUE_KEYS = f"""
SELECT i.indrelid, i.indisprimary, {_column_names("i.indrelid", "(i.indkey::int2[])[0:i.indnkeyatts - 1]")}
FROM pg_index i JOIN unnest($1::oid[]) wanted (oid) ON i.indrelid = wanted.oid
WHERE i.indisunique AND (i.indisvalid OR i.indisprimary) AND i.indpred IS NULL AND i.indexprs IS NULL
"""

FOREIGN_KEYS = f"""
SELECT k.conrelid, {_column_names("k.conrelid", "k.conkey")},
    k.confrelid, {_column_names("k.confrelid", "k.confkey")}
FROM pg_constraint k JOIN unnest($1::oid[]) wanted (oid) ON k.conrelid = wanted.oid
WHERE k.contype = 'f' AND k.conparentid = 0
"""

# A routine with no search path of its own is taken to run under its owner's.
ROUTINES = f"""
SELECT p.oid, n.nspname, p.proname, p.prokind::text, oidvectortypes(p.proargtypes) AS signature,
    d.description, l.lanname, pg_get_userbyid(p.proowner) AS owner,
    p.prorettype IN ('trigger'::regtype, 'event_trigger'::regtype) AS is_for_triggers,
    (SELECT substr(setting, 13) FROM unnest(p.proconfig) setting
        WHERE starts_with(setting, 'search_path=')) AS own_path,
    (SELECT substr(setting, 13) FROM pg_db_role_setting s, unnest(s.setconfig) setting
        WHERE starts_with(setting, 'search_path=') AND s.setrole IN (0, p.proowner)
        AND s.setdatabase IN (0, (SELECT oid FROM pg_database WHERE datname = current_database()))
        ORDER BY s.setrole = 0, s.setdatabase = 0 LIMIT 1) AS usual_path
FROM pg_proc p
JOIN pg_namespace n ON n.oid = p.pronamespace
JOIN pg_language l ON l.oid = p.prolang
{_comment("pg_proc", "p.oid")}
WHERE p.prokind IN ('f', 'p') AND NOT {_IS_SYSTEM} AND NOT {_of_extension("pg_proc", "p.oid")}
ORDER BY n.nspname, p.proname, signature
"""

# Each partition has a copy of its table's triggers. Version 13 added tgparentid.
TRIGGERS = f"""
SELECT t.oid, t.tgname, t.tgrelid, t.tgfoid, t.tgoldtable, t.tgnewtable, d.description
FROM pg_trigger t
{_comment("pg_trigger", "t.oid")}
WHERE NOT t.tgisinternal AND t.tgenabled <> 'D' AND coalesce(to_jsonb(t) ->> 'tgparentid', '0') = '0'
ORDER BY t.tgrelid, t.tgname
"""

PARTITION_KEYS = "SELECT oid, pg_get_partkeydef(oid) FROM unnest($1::oid[]) oid"
VIEW_DEFINITIONS = "SELECT oid, pg_get_viewdef(oid, true) FROM unnest($1::oid[]) oid"
ROUTINE_DEFINITIONS = "SELECT oid, pg_get_functiondef(oid) FROM unnest($1::oid[]) oid"
TRIGGER_DEFINITIONS = "SELECT oid, pg_get_triggerdef(oid) || ';' FROM unnest($1::oid[]) oid"
