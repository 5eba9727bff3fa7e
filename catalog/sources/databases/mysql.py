"""MySQL and MariaDB, which hide from a user whatever that user has no privilege on."""

import os
import re
from collections.abc import Iterator
from datetime import UTC, datetime

import sqlalchemy as sa

from catalog.model.namespaces import normalise_namespace
from catalog.sources.databases import contents as limits
from catalog.sources.databases.address import ScanError
from catalog.sources.databases.backend import Backend, fetch
from catalog.sources.databases.contents import Column, Contents, Form, Group, Name, Routine, Table
from catalog.sources.quoting import in_quotes

_DRIVERS = ("mysqldb", "mysqlconnector", "mariadbconnector", "pyodbc")
_SHOWN_BY = {Group.TABLES: "SELECT", Group.ROUTINES: "EXECUTE", Group.TRIGGERS: "TRIGGER"}
_GRANT = re.compile(r"(GRANT|REVOKE) ([A-Z_, ]+) ON (\*|`(?:[^`]|``)+`)\.(\*|`proc`) ")

_TABLES = """
SELECT table_name, table_rows, unix_timestamp(update_time), create_options
FROM information_schema.tables WHERE table_schema = database()
"""
_COLUMNS = """
SELECT table_name, column_name, column_type, column_comment
FROM information_schema.columns WHERE table_schema = database() ORDER BY ordinal_position
"""
_VIEWS = "SELECT table_name, view_definition FROM information_schema.views WHERE table_schema = database()"
_ROUTINES = """
SELECT routine_name, lower(routine_type), routine_comment, routine_definition
FROM information_schema.routines
WHERE routine_schema = database() AND routine_type IN ('PROCEDURE', 'FUNCTION')
ORDER BY 1, 2
"""
_PARAMETERS = """
SELECT specific_name, lower(routine_type), parameter_mode, parameter_name, dtd_identifier
FROM information_schema.parameters WHERE specific_schema = database() ORDER BY ordinal_position
"""
_TRIGGERS = """
SELECT trigger_name, action_timing, event_manipulation, event_object_table, action_statement
FROM information_schema.triggers WHERE trigger_schema = database() ORDER BY 1
"""


class MySQL(Backend):
    def engine(self) -> sa.Engine:
        address = self.address
        if not address.database:
            raise ScanError("name a database in the URL")
        driver = address.driver if address.driver in _DRIVERS else "pymysql"
        url = sa.make_url(address.url(f"mysql+{driver}", address.parameters))
        if url.password is None and "MYSQL_PWD" in os.environ:
            url = url.set(password=os.environ["MYSQL_PWD"])
        # The read time-out also bounds the wait for the server's greeting; `begin` lengthens it.
        defaults = {"connect_timeout": str(limits.CONNECT_SECONDS)}
        if driver == "pymysql":
            defaults["read_timeout"] = address.parameters.get("connect_timeout", defaults["connect_timeout"])
        url = url.update_query_dict({} if driver == "pyodbc" else defaults | address.parameters)
        return sa.create_engine(url, poolclass=sa.NullPool)

    def how_to_install(self, error: Exception) -> str:
        if self.address.driver in _DRIVERS:
            return super().how_to_install(error)
        return "reading MySQL or MariaDB needs a driver: pip install '.[mysql]'"

    def begin(self, connection: sa.Connection, seconds: float) -> None:
        driver = connection.connection.driver_connection
        if hasattr(driver, "_read_timeout"):
            driver._read_timeout = seconds + limits.LOCK_SECONDS  # type: ignore[union-attr]
        is_mariadb = getattr(connection.dialect, "is_mariadb", False)
        limit = (
            f"max_statement_time = {seconds}" if is_mariadb else f"max_execution_time = {seconds * 1000:.0f}"
        )
        connection.exec_driver_sql(f"SET SESSION {limit}, lock_wait_timeout = {limits.LOCK_SECONDS}")
        connection.exec_driver_sql("START TRANSACTION READ ONLY")

    def empty_contents(self) -> Contents:
        """OpenLineage's naming has no MariaDB, and one server must not have two names."""
        namespace = normalise_namespace(f"mysql://{self.address.hosts or 'localhost'}")
        return Contents(namespace, self.address.database, "mysql", False)

    def schemas(self, inspector: sa.Inspector) -> list[str]:
        return [self.address.database]

    def complete(self, connection: sa.Connection, inspector: sa.Inspector, contents: Contents) -> None:
        tables = {table.name.name: table for table in contents.tables}
        contents.fully_listed = self._fully_listed(connection)
        self._correct_columns(connection, tables, sees_all=Group.TABLES in contents.fully_listed)
        for name, rows, changed_at, options in fetch(connection, _TABLES):
            if (table := tables.get(name)) and not table.form.is_view:
                table.estimate = rows
                table.estimated_at = datetime.fromtimestamp(float(changed_at), UTC) if changed_at else None
                table.form = Form.PARTITIONED if "partitioned" in (options or "") else table.form
        for name, definition in fetch(connection, _VIEWS):
            if view := tables.get(name):
                view.definition = definition or None
                if not definition:
                    view.problem = "its definition was not read: this user lacks SHOW VIEW"
        contents.routines = [*self._routines(connection), *self._triggers(connection)]
        if hidden := [group for group in Group if group not in contents.fully_listed]:
            contents.warnings.append(
                f"this user may not see all of its {' or '.join(hidden)}, so none of those is marked as "
                f"dropped; grant {', '.join(_SHOWN_BY[group] for group in hidden)} on the whole database"
            )

    def _correct_columns(
        self, connection: sa.Connection, tables: dict[str, Table], *, sees_all: bool
    ) -> None:
        """The inspector parses SHOW CREATE, and so misreads odd names and newer types."""
        columns: dict[str, list[Column]] = {}
        for name, *column in fetch(connection, _COLUMNS):
            columns.setdefault(name, []).append(Column(*column))
        for name, table in tables.items():
            # A grant on some columns hides the others.
            if name in columns and (table.columns is not None or (table.problem and sees_all)):
                table.columns = columns[name]

    def _routines(self, connection: sa.Connection) -> Iterator[Routine]:
        parameters: dict[tuple[str, str], list[str]] = {}
        returns = {}
        for name, kind, mode, parameter, data_type in fetch(connection, _PARAMETERS):
            if parameter is None:
                returns[name, kind] = f" RETURNS {data_type}"
            else:
                lead = f"{mode} " if kind == "procedure" else ""
                parameters.setdefault((name, kind), []).append(f"{lead}{_quoted(parameter)} {data_type}")
        schema = self.address.database
        for name, kind, comment, body in fetch(connection, _ROUTINES):
            routine = Routine(Name(schema, name), kind, kind, comment, search_path=(schema,))
            listed = ", ".join(parameters.get((name, kind), ()))
            header = f"CREATE {kind.upper()} {_quoted(name)}({listed}){returns.get((name, kind), '')}"
            routine.definition = f"{header}\n{body}" if body else None
            routine.problem = None if body else "this user may not see its definition"
            yield routine

    def _triggers(self, connection: sa.Connection) -> Iterator[Routine]:
        schema = self.address.database
        for name, timing, event, table, body in fetch(connection, _TRIGGERS):
            trigger = Routine(Name(schema, name), "trigger", search_path=(schema,), table=Name(schema, table))
            header = f"CREATE TRIGGER {_quoted(name)} {timing} {event} ON {_quoted(table)} FOR EACH ROW"
            trigger.definition = f"{header}\n{body}" if body else None
            trigger.problem = None if body else "this user may not see its definition"
            yield trigger

    def _fully_listed(self, connection: sa.Connection) -> set[Group]:
        held: set[str] = set()
        revoked: set[str] = set()
        for (line,) in fetch(connection, "SHOW GRANTS"):
            if not (grant := _GRANT.match(line)):
                continue
            privileges = set(grant[2].replace("ALL PRIVILEGES", "SELECT, EXECUTE, TRIGGER").split(", "))
            if "SELECT" in privileges and grant[3] in ("*", "`mysql`"):
                held.add("EXECUTE")  # it shows routines just as well
            if grant[4] == "*" and _covers(grant[3], self.address.database):
                (held if grant[1] == "GRANT" else revoked).update(privileges)
        return {group for group, privilege in _SHOWN_BY.items() if privilege in held - revoked}


def _covers(granted: str, database: str) -> bool:
    """A grant names its database as LIKE does."""
    wildcards = {"%": ".*", "_": "."}
    pieces = re.findall(r"\\?.", granted[1:-1].replace("``", "`"), re.DOTALL)
    pattern = "".join(wildcards.get(piece) or re.escape(piece[-1]) for piece in pieces)
    return granted == "*" or re.fullmatch(pattern, database) is not None


def _quoted(name: str) -> str:
    return in_quotes(name, "`")
