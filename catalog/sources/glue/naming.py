"""The names that tools give to one table of a Data Catalog."""

import re
from typing import NamedTuple, Self

from catalog.model.names import DatasetName
from catalog.sources.glue.shapes import Target

_ARN = re.compile(r"arn:aws:glue:([a-z0-9-]+):(\d{12}):table/([^/]+)/(.+)")


class TablePath(NamedTuple):
    region: str
    account: str
    database: str
    table: str

    @classmethod
    def from_arn(cls, arn: str) -> Self | None:
        found = _ARN.fullmatch(arn)
        return cls(*found.groups()) if found else None

    @property
    def namespace(self) -> str:
        return f"arn:aws:glue:{self.region}:{self.account}"

    @property
    def name(self) -> DatasetName:
        return DatasetName(self.namespace, f"table/{self.database}/{self.table}")

    @property
    def spellings(self) -> set[DatasetName]:
        """OpenLineage's; that of SQL and dbt; and that of OpenLineage's earlier Spark integration."""
        dotted, earlier = f"{self.database}.{self.table}", self.namespace.removeprefix("arn:")
        return {self.name, DatasetName(self.namespace, dotted), DatasetName(earlier, dotted)}

    @property
    def in_athena(self) -> DatasetName:
        namespace = f"awsathena://athena.{self.region}.amazonaws.com"
        return DatasetName(namespace, f"awsdatacatalog.{self.database}.{self.table}")

    def following(self, link: Target) -> Self:
        region, account = link.region or self.region, link.catalog_id or self.account
        return type(self)(region, account, link.database_name, link.name or self.table)
