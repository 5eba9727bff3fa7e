"""Facets that describe a dataset or job: documentation, properties, code, owners and tags."""

from collections.abc import Iterable

from catalog.model.names import DatasetName, JobName
from catalog.model.namespaces import normalise_namespace, platform_of
from catalog.model.secrets import MASK
from catalog.model.statements import Annotation, DatasetKind, Entry, Topic
from catalog.sources.openlineage.parts import Part

_KINDS = {kind.value: kind for kind in DatasetKind if kind is not DatasetKind.UNKNOWN} | {
    "TOPIC": DatasetKind.STREAM,
    "MODEL": DatasetKind.ML_MODEL,
}
# For each facet, the property that each of its fields becomes.
_DATASET_PROPERTIES = {
    "storage": {"storageLayer": "storageLayer", "fileFormat": "fileFormat"},
    "catalog": {"name": "catalog", "type": "catalogType", "framework": "catalogFramework"},
    "datasetType": {"subType": "subType"},
}
_JOB_PROPERTIES = {
    "jobType": {"integration": "integration", "jobType": "jobType", "processingType": "processingType"},
    "sourceCode": {"language": "language"},
    "sourceCodeLocation": {key: key for key in ("repoUrl", "path", "branch", "tag", "version")},
}
_DESCRIBE_A_DATASET = frozenset((*_DATASET_PROPERTIES, "documentation", "dataSource", "hierarchy"))


class Facts:
    """Collects one annotation from a set of facets."""

    def __init__(self, facets: Part) -> None:
        self._facets = facets
        self._entries: dict[Entry, None] = {}
        self._covers: set[Topic] = set()

    def annotation(self) -> Annotation | None:
        if not self._entries and not self._covers:
            return None
        entries = sorted(self._entries, key=lambda e: (e.topic, e.column or "", e.key, e.value or ""))
        return Annotation(tuple(entries), tuple(sorted(self._covers)))

    def facet(self, name: str, topic: Topic) -> Part:
        """A deleted facet ends what was said on its topic."""
        facet = self._facets.part(name)
        if facet.is_deleted:
            self.cover(topic)
            return Part({}, facet.path, facet.warnings)
        return facet

    def cover(self, topic: Topic) -> None:
        self._covers.add(topic)

    def add(self, entry: Entry) -> None:
        self._entries[entry] = None

    def add_value(self, topic: Topic, value: str | None, key: str = "") -> None:
        if value is not None:
            self.add(Entry(topic, key, value))

    def add_description(self) -> None:
        self.add_value(Topic.DESCRIPTION, self.facet("documentation", Topic.DESCRIPTION).text("description"))

    def add_properties(self, by_facet: dict[str, dict[str, str]]) -> None:
        for name, properties in by_facet.items():
            if self._facets.has(name):
                facet = self.facet(name, Topic.PROPERTY)
                for key, property_name in properties.items():
                    self.add_value(Topic.PROPERTY, facet.text(key), property_name)

    def add_dependencies(self, upstream: Iterable[JobName]) -> None:
        for job in upstream:
            self.add(Entry(Topic.DEPENDS_ON, job.urn))

    def add_owners(self) -> None:
        facet = self.facet("ownership", Topic.OWNER)
        warned, is_masked = len(facet.warnings), False
        for owner in facet.parts("owners"):
            name = owner.name("name")
            is_masked |= name == MASK
            if name and name != MASK:
                self.add(Entry(Topic.OWNER, name, owner.text("type")))
        # A list that could not be read in full is no reason to end anyone's ownership.
        if facet.has("owners") and len(facet.warnings) == warned and not is_masked:
            self.cover(Topic.OWNER)

    def add_tags(self, *, has_columns: bool) -> None:
        facet = self.facet("tags", Topic.TAG)
        warned = len(facet.warnings)
        for tag in facet.parts("tags"):
            key, value = tag.name("key"), tag.text("value")
            said = (value or "true").lower()
            if key and said not in ("false", "no"):
                value = None if said in ("true", key.lower()) else value
                self.add(Entry(Topic.TAG, key, value, tag.text("field") if has_columns else None))
        if facet.has("tags") and len(facet.warnings) == warned:
            self.cover(Topic.TAG)


def dataset_description(dataset: DatasetName, facets: Part) -> Annotation | None:
    """What is true of the dataset whichever job reports it."""
    if not facets.has_any(_DESCRIBE_A_DATASET):
        return None
    facts = Facts(facets)
    facts.add_description()
    facts.add_properties(_DATASET_PROPERTIES)
    facts.add_value(Topic.KIND, _kind(dataset, facts.facet("datasetType", Topic.KIND)))
    uri = facts.facet("dataSource", Topic.PROPERTY).text("uri")
    if uri != dataset.namespace:
        facts.add_value(Topic.PROPERTY, uri, "dataSource")
    levels = facts.facet("hierarchy", Topic.PROPERTY).parts("hierarchy")
    hierarchy = " / ".join(name for level in levels if (name := level.name("name")))
    facts.add_value(Topic.PROPERTY, hierarchy or None, "hierarchy")
    return facts.annotation()


def _kind(dataset: DatasetName, facet: Part) -> DatasetKind | None:
    kind = _KINDS.get(facet.word("datasetType") or "")
    # Debezium calls a topic a table, after the table whose changes it carries.
    if kind is DatasetKind.TABLE and platform_of(normalise_namespace(dataset.namespace)).holds == "topics":
        return DatasetKind.STREAM
    return kind


def dataset_labels(facets: Part) -> Annotation | None:
    """Owners and tags, which each job lists for itself."""
    if not facets.has("ownership") and not facets.has("tags"):
        return None
    facts = Facts(facets)
    facts.add_owners()
    facts.add_tags(has_columns=True)
    return facts.annotation()


def job_facts(facets: Part) -> Facts:
    facts = Facts(facets)
    if not facets:
        return facts
    facts.add_description()
    facts.add_properties(_JOB_PROPERTIES)
    facts.add_owners()
    facts.add_tags(has_columns=False)
    facts.add_value(Topic.URL, facts.facet("sourceCodeLocation", Topic.URL).text("url"))
    return facts
