"""What SQLAlchemy's inspector leaves to each kind of database. This one assumes nothing of it."""

from typing import Any

import sqlalchemy as sa

from catalog.model.namespaces import normalise_namespace, platform_of
from catalog.sources.databases.address import Address, ScanError
from catalog.sources.databases.contents import Contents, Group

_SYSTEM_SCHEMAS = frozenset(
    {"information_schema", "performance_schema", "pg_catalog", "pg_internal", "sys", "system"}
)


class Backend:
    def __init__(self, address: Address, *, trusts_listing: bool) -> None:
        self.address = address
        self._trusts_listing = trusts_listing
        self._folds_to_upper_case = False

    def engine(self) -> sa.Engine:
        scheme = "+".join(filter(None, (self.address.scheme, self.address.driver)))
        url = sa.make_url(self.address.url(scheme, self.address.parameters))
        if url.get_dialect().is_async:
            raise ScanError(f"{self.address.driver} is an asyncio driver; name an ordinary one")
        engine = sa.create_engine(url, poolclass=sa.NullPool)
        self._folds_to_upper_case = engine.dialect.requires_name_normalize
        return engine

    def how_to_install(self, error: Exception) -> str:
        if isinstance(error, ImportError):
            return f"its driver is not installed: Python has no module {error.name}"
        return f"install the SQLAlchemy dialect and driver for {self.address.scheme}:// URLs"

    def reason(self, error: Exception) -> str:
        """SQLAlchemy adds the statement and a link to what the driver said."""
        cause = getattr(error, "orig", None) or error
        has_code = len(cause.args) == 2 and isinstance(cause.args[0], int)
        return self.address.without_secrets(str(cause.args[1] if has_code else cause) or type(cause).__name__)

    def begin(self, connection: sa.Connection, seconds: float) -> None:
        """Make the next transaction read-only and limit its statements, where there is a known way to."""

    def spelled(self, name: str) -> str:
        """The inspector gives upper-case names in lower case, and those must not be quoted."""
        return sa.quoted_name(name, None) if self._folds_to_upper_case and type(name) is str else name

    def empty_contents(self) -> Contents:
        address = self.address
        # Snowflake's and Trino's URLs go on to a schema.
        database = address.database.partition("/")[0] or address.parameters.get("service_name", "")
        namespace = normalise_namespace(f"{address.platform}://{address.hosts}")
        if address.platform == "bigquery":
            namespace, database = "bigquery", address.hosts
        platform = platform_of(namespace)
        if platform.depth == 3 and platform.holds == "tables" and not database:
            raise ScanError("name a database in the URL")
        return Contents(namespace, database, platform.dialect, platform.depth == 3 and bool(database))

    def schemas(self, inspector: sa.Inspector) -> list[str]:
        names = inspector.get_schema_names()
        return [self.spelled(name) for name in names if name.lower() not in _SYSTEM_SCHEMAS]

    def complete(self, connection: sa.Connection, inspector: sa.Inspector, contents: Contents) -> None:
        """Add the definitions, and whatever else the inspector has no bulk call for."""
        for table in contents.tables:
            table.name = table.name._replace(name=self.spelled(table.name.name))
            if table.form.is_view and table.columns is not None:
                try:
                    table.definition = inspector.get_view_definition(table.name.name, table.name.schema)
                    table.problem = None if table.definition else "this user may not see its definition"
                except (sa.exc.SQLAlchemyError, NotImplementedError) as error:
                    table.problem = f"its definition was not read: {self.reason(error)}"
        if self._trusts_listing:
            # A table that is hidden from this user looks the same as one that was dropped.
            contents.fully_listed = set(Group)


def fetch(connection: sa.Connection, sql: str) -> list[Any]:
    return list(connection.execute(sa.text(sql)))
