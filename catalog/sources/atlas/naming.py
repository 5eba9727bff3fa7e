"""Which entities are datasets and columns, and what other tools call them."""

import re

from catalog.model.names import DatasetName, is_path, normalise
from catalog.model.platforms import PLATFORMS
from catalog.model.statements import DatasetKind
from catalog.sources.atlas.entities import Entities, Entity
from catalog.sources.options import Options
from catalog.sources.platform_names import hostless, platform_named
from catalog.sources.stitching import namespace_at
from catalog.sources.urls import split_url

_IN_HIVE = ("hive_table", "spark_table")
_PATHS = ("fs_path", "hdfs_path", "aws_s3_", "adls_gen2_", "gcp_storage_", "ozone_")
_KNOWN = (*_IN_HIVE, *_PATHS, "rdbms_table", "kafka_topic", "hbase_table", "trino_table")
# Atlas counts these as data sets, though they hold or describe tables.
_NOT_DATA = re.compile(r".*_(?:db|instance|index|foreign_key|column|column_family|bucket|account)|avro_.*")
_CLUSTER = re.compile(r"@[^@/]*$")


def _without_cluster(entity: Entity) -> str:
    return _CLUSTER.sub("", entity.qualified_name)


def _cluster(entity: Entity) -> str:
    return entity.qualified_name[len(_without_cluster(entity)) + 1 :]


def _platform(entity: Entity) -> str | None:
    """Of those that Atlas places in a cluster, and not at a host."""
    return "hive" if entity.type_name in _IN_HIVE else "kafka" if entity.type_name == "kafka_topic" else None


def kind_of(entity: Entity, name: DatasetName) -> DatasetKind | None:
    words = f"{entity.type_name} {entity.text('tableType', 'table_type', 'type')}".lower()
    if is_path(name):
        return DatasetKind.FILE
    kinds = (("view", DatasetKind.VIEW), ("topic", DatasetKind.STREAM), ("table", DatasetKind.TABLE))
    return next((kind for word, kind in kinds if word in words), None)


class Naming:
    def __init__(self, entities: Entities, options: Options) -> None:
        self._entities, self._options = entities, options
        self._data_types = entities.subtypes("DataSet")
        self._columns: dict[str | None, dict[str | None, Entity]] = {}
        self._tables: dict[str | None, Entity] = {}
        self.clusters: dict[str, set[str]] = {"hive": set(), "kafka": set()}
        for entity in entities:
            for column in entities.follow(entity, "columns", "partitionKeys"):
                if not _NOT_DATA.fullmatch(entity.type_name):
                    self._own(entity, column)
        for entity in entities:
            if entity.type_name.endswith("_column") and (table := entities.first(entity, "table")):
                self._own(table, entity)
            for each in (entity, *entities.follow(entity, "inputs", "outputs")):
                if (platform := _platform(each)) and (cluster := _cluster(each)):
                    self.clusters[platform].add(cluster)

    def _own(self, table: Entity, column: Entity) -> None:
        if column.guid:
            self._columns.setdefault(table.guid, {}).setdefault(column.guid, column)
            self._tables.setdefault(column.guid, table)

    def is_column(self, entity: Entity) -> bool:
        return entity.guid in self._tables or entity.type_name.endswith("_column")

    def is_dataset(self, entity: Entity) -> bool:
        if self.is_column(entity) or _NOT_DATA.fullmatch(entity.type_name):
            return False
        is_known = entity.type_name.startswith(_KNOWN) or entity.type_name in self._data_types
        return is_known or entity.guid in self._columns

    def columns(self, table: Entity) -> list[Entity]:
        """In order. Partition keys come last, and have positions of their own."""
        keys = {each.guid for each in self._entities.follow(table, "partitionKeys")}

        def order(column: Entity) -> tuple[bool, int]:
            position = (column.attributes or {}).get("position")
            return column.guid in keys, position if isinstance(position, int) else 0

        return sorted(self._columns.get(table.guid, {}).values(), key=order)

    def table_of(self, column: Entity) -> Entity | None:
        if column.guid in self._tables:
            return self._tables[column.guid]
        table = _without_cluster(column).rpartition(".")[0]
        if column.type_name != "hive_column" or table.count(".") != 1:
            return None
        return Entity("hive_table", attributes={"qualifiedName": f"{table}@{_cluster(column)}"})

    def column(self, column: Entity) -> str:
        return column.text("name") or _without_cluster(column).rpartition(".")[2]

    def dataset(self, entity: Entity) -> DatasetName | None:
        """None where Atlas gave no name."""
        is_here = entity.guid in self._entities.by_guid
        own = entity.qualified_name or (entity.text("name") if is_here else None)
        if not own:
            return None
        return normalise(self._elsewhere(entity) or DatasetName("atlas", f"{entity.type_name}/{own}"))

    def _elsewhere(self, entity: Entity) -> DatasetName | None:
        name = _without_cluster(entity)
        if entity.type_name == "rdbms_table":
            return self._in_database(entity)
        if entity.type_name.startswith(_PATHS):
            path = entity.text("path") or name
            local = "hdfs" if entity.type_name == "hdfs_path" else "file"
            found = split_url(path) or split_url(name)
            return found or (DatasetName(local, path) if path.startswith("/") else None)
        platform = _platform(entity)
        if platform == "kafka" and (topic := entity.text("topic") or name):
            return DatasetName(self._namespace(platform, entity), topic)
        if platform == "hive" and name.count(".") == 1:
            return DatasetName(self._namespace(platform, entity), name)
        return None

    def _namespace(self, platform: str, entity: Entity) -> str:
        is_one_of_several = len(self.clusters[platform]) > 1
        return hostless(platform, self._options, _cluster(entity) if is_one_of_several else None)

    def _in_database(self, table: Entity) -> DatasetName | None:
        database = self._entities.first(table, "db")
        server = self._entities.first(database, "instance")
        if not (database and server and database.text("name") and table.text("name")):
            return None
        platform = platform_named(server.text("rdbms_type"))
        if platform not in PLATFORMS:
            return None
        namespace = namespace_at(platform, server.text("hostname"), server.text("port").lstrip("0"))
        parts, qualified = [database.text("name"), table.text("name")], _without_cluster(table).split(".")
        # The model has no schemas, so one is known only where the qualified name spells it.
        has_schema = len(qualified) == PLATFORMS[platform].depth == 3 and qualified[::2] == parts
        return DatasetName(namespace, ".".join(qualified if has_schema else parts))
