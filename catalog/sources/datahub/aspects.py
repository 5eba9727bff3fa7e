"""The aspects that are brought over, with the fields that are used."""

from typing import Any

from msgspec import Struct, field


class _Part(Struct, rename="camel"):
    pass


class Properties(_Part):
    """Every aspect that names and describes an entity."""

    name: str | None = None
    qualified_name: str | None = None
    title: str | None = None
    display_name: str | None = None
    description: str | None = None
    definition: str | None = None
    external_url: str | None = None
    chart_url: str | None = None
    dashboard_url: str | None = None
    custom_properties: dict[str, Any] = {}
    email: str | None = None
    slack: str | None = None
    parent_node: str | None = None


class Text(_Part):
    documentation: str


class Documentation(_Part):
    documentations: list[Text] = []


class Edge(_Part):
    destination_urn: str


class Consumer(Properties):
    """A chart, a dashboard or a thing of machine learning."""

    data_type: str | None = None
    inputs: list[str] = []
    charts: list[str] = []
    datasets: list[str] = []
    sources: list[str] = []
    ml_features: list[str] = []
    ml_primary_keys: list[str] = []
    input_edges: list[Edge] = []
    chart_edges: list[Edge] = []
    dataset_edges: list[Edge] = []
    dashboards: list[Edge] = []
    training_jobs: list[str] = []
    downstream_jobs: list[str] = []

    @property
    def upstream(self) -> list[str]:
        edges = (*self.input_edges, *self.chart_edges, *self.dataset_edges, *self.dashboards)
        listed = (*self.inputs, *self.charts, *self.datasets, *self.sources)
        return [*listed, *self.ml_features, *self.ml_primary_keys, *(edge.destination_urn for edge in edges)]


class Tag(_Part):
    tag: str


class Tags(_Part):
    tags: list[Tag] = []


class Term(_Part):
    urn: str


class Terms(_Part):
    terms: list[Term] = []


class RelatedTerms(_Part):
    is_related_terms: list[str] = []
    has_related_terms: list[str] = []
    related_terms: list[str] = []


class Field(_Part):
    field_path: str
    native_data_type: str | None = None
    description: str | None = None
    global_tags: Tags = field(default_factory=Tags)
    glossary_terms: Terms = field(default_factory=Terms)


class Schema(_Part):
    fields: list[Field] = []
    editable_schema_field_info: list[Field] = []


class InputField(_Part):
    schema_field_urn: str | None = None
    schema_field: Field | None = None


class InputFields(_Part):
    fields: list[InputField] = []


class Owner(_Part):
    owner: str
    type: str = "NONE"
    type_urn: str | None = None


class Ownership(_Part):
    owners: list[Owner] = []


class Upstream(_Part):
    dataset: str


class FineGrained(_Part):
    upstreams: list[str] = []
    downstreams: list[str] = []
    transform_operation: str | None = None


class Lineage(_Part):
    upstreams: list[Upstream] = []
    fine_grained_lineages: list[FineGrained] = []


class InputOutput(_Part):
    input_datasets: list[str] = []
    output_datasets: list[str] = []
    input_datajobs: list[str] = []
    input_dataset_edges: list[Edge] = []
    output_dataset_edges: list[Edge] = []
    input_datajob_edges: list[Edge] = []
    fine_grained_lineages: list[FineGrained] = []


class RunInput(_Part):
    inputs: list[str] = []
    input_edges: list[Edge] = []


class TrainingData(_Part):
    training_data: list[Upstream] = []


class Status(_Part):
    removed: bool = False


class Deprecation(_Part):
    deprecated: bool = False
    note: str | None = None


class SubTypes(_Part):
    type_names: list[str] = []


class Instance(_Part):
    instance: str | None = None


class Siblings(_Part):
    siblings: list[str] = []


class Domains(_Part):
    domains: list[str] = []


class Link(_Part):
    url: str
    description: str = ""


class Links(_Part):
    elements: list[Link] = []


class View(_Part):
    materialized: bool = False


# By name in lower case, which is also how a snapshot's class reads. What people edited comes last, and wins.
ASPECTS: dict[str, type[Struct]] = {
    **dict.fromkeys(("datasetproperties", "dataflowinfo", "datajobinfo", "tagproperties"), Properties),
    **dict.fromkeys(("glossaryterminfo", "glossarynodeinfo", "domainproperties"), Properties),
    **dict.fromkeys(("corpuserinfo", "corpgroupinfo", "ownershiptypeinfo"), Properties),
    **dict.fromkeys(("chartinfo", "dashboardinfo", "mlmodelproperties"), Consumer),
    **dict.fromkeys(("mlfeaturetableproperties", "mlfeatureproperties", "mlprimarykeyproperties"), Consumer),
    **dict.fromkeys(("deprecation", "datasetdeprecation"), Deprecation),
    **dict.fromkeys(("trainingdata", "mlmodeltrainingdata"), TrainingData),
    "documentation": Documentation,
    "schemametadata": Schema,
    "inputfields": InputFields,
    "globaltags": Tags,
    "glossaryterms": Terms,
    "glossaryrelatedterms": RelatedTerms,
    "ownership": Ownership,
    "upstreamlineage": Lineage,
    "datajobinputoutput": InputOutput,
    "dataprocessinstanceinput": RunInput,
    "status": Status,
    "subtypes": SubTypes,
    "dataplatforminstance": Instance,
    "siblings": Siblings,
    "domains": Domains,
    "institutionalmemory": Links,
    "viewproperties": View,
    **{
        f"editable{kind}properties": Properties
        for kind in ("dataset", "chart", "dashboard", "dataflow", "datajob", "mlmodel", "mlfeaturetable")
    },
    **dict.fromkeys(("corpusereditableinfo", "corpgroupeditableinfo"), Properties),
    "editableschemametadata": Schema,
}
