"""Our names for DataHub's entities."""

import re
from collections import Counter, defaultdict
from contextlib import suppress

from catalog.model.errors import InvalidRecord
from catalog.model.names import DatasetName, JobName
from catalog.sources.datahub.aspects import Instance, Lineage, Properties, Siblings, Status
from catalog.sources.datahub.entities import Entities
from catalog.sources.datahub.urns import parse
from catalog.sources.fields import quoted
from catalog.sources.glue.naming import TablePath
from catalog.sources.options import Options
from catalog.sources.platform_names import hostless, named_in, platform_named

_DBT_TABLES = ("model", "seed", "snapshot", "source")
_DBT_ID = re.compile(r"(?:^|\.)((?:exposure|semantic_model|metric|saved_query)\.(\w+)\.[^.]+)$")
_GLOSSARY = ("glossaryTerm", "glossaryNode")


class Names:
    def __init__(self, entities: Entities, options: Options) -> None:
        self._entities, self._options = entities, options
        self._instances: dict[str, set[str]] = defaultdict(set)
        # The table that each dbt node stands for.
        self._tables: dict[str, str] = {}
        self._names: dict[str, DatasetName] = {}
        datasets = [urn for urn in entities if parse(urn).kind == "dataset"]
        for urn in datasets:
            if instance := self._own_instance(urn):
                self._instances[parse(urn).parts[0]].add(instance)
        for urn in datasets:
            # A bad URN is reported when its entity is described.
            with suppress(InvalidRecord):
                self._pair(urn)
        glossary = (urn for urn in entities if parse(urn).kind in _GLOSSARY and not self.is_removed(urn))
        self._terms = Counter(self.title(urn).lower() for urn in glossary)

    def is_removed(self, urn: str) -> bool:
        return any(status.removed for status in self._entities.aspects(urn, Status))

    def is_ephemeral(self, urn: str) -> bool:
        return self.materialization(urn) == "ephemeral"

    def materialization(self, urn: str) -> str | None:
        return self._property(urn, "materialization") if parse(urn).parts[0] == "dbt" else None

    def dataset(self, urn: str) -> DatasetName:
        if urn not in self._names:
            self._names[urn] = self._dataset(urn)
        return self._names[urn]

    def in_glue(self, urn: str) -> TablePath | None:
        """DataHub's Glue source keeps the table's ARN, which has the region and account that a URN lacks."""
        aspects = self._entities.aspects(self._tables.get(urn, urn), Properties)
        return next(filter(None, (TablePath.from_arn(each.qualified_name or "") for each in aspects)), None)

    def job(self, urn: str) -> JobName:
        kind, parts = parse(urn)
        if kind == "dataJob" and parse(parts[0]).kind == "dataFlow":
            flow = self.job(parts[0])
            return JobName(flow.namespace, f"{flow.name}.{parts[1]}")
        if kind != "dataFlow":
            raise InvalidRecord(f"{quoted(urn)} is not a job")
        orchestrator, name, cluster = parts
        return JobName(
            orchestrator if cluster.upper() == "PROD" else f"{orchestrator}:{cluster.lower()}", name
        )

    def title(self, urn: str) -> str:
        """What DataHub's pages make is known by a random id, and has its name in an aspect."""
        names = (each.name for each in self._entities.aspects(urn, Properties))
        return next(filter(None, names), parse(urn).parts[-1]).strip()

    def tag(self, urn: str) -> str:
        # DataHub puts this before dbt's own tags.
        return self.title(urn).removeprefix("dbt:") or self.title(urn)

    def term(self, urn: str) -> str:
        """Terms of one name are told apart by their groups."""
        path, seen = [self.title(urn)], {urn}
        while self._terms[path[0].lower()] > 1 and (parent := self.parent(urn)) and parent not in seen:
            path.insert(0, self.title(parent))
            seen.add(urn := parent)
        return ".".join(path)

    def parent(self, urn: str) -> str | None:
        return next(
            filter(None, (each.parent_node for each in self._entities.aspects(urn, Properties))), None
        )

    def owner(self, urn: str) -> str:
        kind, (name, *_) = parse(urn)
        if kind != "corpGroup":
            return name
        titles = (each.display_name for each in self._entities.aspects(urn, Properties))
        name = next(filter(None, titles), name)
        return f"{name} (group)" if f"urn:li:corpuser:{name}" in self._entities else name

    def _dataset(self, urn: str) -> DatasetName:
        kind, parts = parse(urn)
        is_table = self._property(urn, "node_type") in _DBT_TABLES
        if kind in ("dataset", "dashboard") and parts[0] == "dbt" and not is_table:
            node = _DBT_ID.search(parts[1])
            if node and urn not in self._tables:
                return DatasetName(f"dbt://{node[2]}", node[1])
        if kind in ("chart", "dashboard"):
            name = parts[1] if parts[1].startswith(kind) and "." in parts[1] else f"{kind}.{parts[1]}"
            return named_in(hostless(platform_named(parts[0]), self._options), name)
        if kind == "mlFeatureTable":
            return named_in(hostless(platform_named(parts[0]), self._options), parts[1])
        if kind not in ("dataset", "mlModel"):
            raise InvalidRecord(f"{quoted(urn)} is not a dataset")
        if path := self.in_glue(urn):
            return path.name
        platform, label, name = self._located(urn)
        # The names of projects and buckets are the same everywhere.
        is_global = platform in ("bigquery", "s3", "gs")
        return named_in(hostless(platform, self._options, None if is_global else label), name)

    def _located(self, urn: str) -> tuple[str, str | None, str]:
        """The platform, what sets this place apart from its others, and the name there."""
        urn = self._tables.get(urn, urn)
        platform, _, environment = parse(urn).parts
        instance, name = self._split(urn)
        if platform == "dbt" and self._property(urn, "node_type") in _DBT_TABLES:
            adapter = self._property(urn, "manifest_adapter")
            platform, instance = (adapter, None) if adapter else (platform, instance)
            if len(self._instances.get(platform, ())) == 1 and adapter:
                (instance,) = self._instances[platform]
        label = ".".join(filter(None, (instance, None if environment.upper() == "PROD" else environment)))
        return platform_named(platform), label or None, name

    def _split(self, urn: str) -> tuple[str | None, str]:
        """A URN starts its name with its platform instance, and does not say so."""
        platform, name, _ = parse(urn).parts
        own = self._own_instance(urn)
        for instance in [own] if own else sorted(self._instances.get(platform, ()), key=len, reverse=True):
            if name.lower().startswith(f"{instance.lower()}."):
                return instance, name[len(instance) + 1 :]
        return None, name

    def _own_instance(self, urn: str) -> str | None:
        for aspect in self._entities.aspects(urn, Instance):
            return aspect.instance and aspect.instance.partition(",")[2].removesuffix(")")
        return None

    def _pair(self, urn: str) -> None:
        """Ties a dbt node to its table."""
        siblings = [other for each in self._entities.aspects(urn, Siblings) for other in each.siblings]
        upstream = [up.dataset for each in self._entities.aspects(urn, Lineage) for up in each.upstreams]
        others = [other for other in (*siblings, *upstream) if parse(other).kind == "dataset"]
        for other in others:
            node, table = (urn, other) if parse(urn).parts[0] == "dbt" else (other, urn)
            if parse(node).parts[0] != "dbt" or parse(table).parts[0] == "dbt" or self.is_ephemeral(node):
                continue
            # A source is fed by its table, and a model feeds its own.
            is_source = self._property(node, "node_type") in ("source", None)
            own, whole = self._split(node)[1].lower(), parse(table).parts[1]
            is_copy = (node != urn or is_source) and f".{whole.lower()}".endswith(f".{own}")
            if is_copy and len(whole) > len(own) and self._property(node, "node_type"):
                self._instances[parse(table).parts[0]].add(whole[: -len(own) - 1])
            if is_copy or other in siblings:
                self._tables.setdefault(node, table)

    def _property(self, urn: str, key: str) -> str | None:
        values = (each.custom_properties.get(key) for each in self._entities.aspects(urn, Properties))
        return next((value for value in values if isinstance(value, str)), None)
