"""Descriptions, columns, owners, tags and terms."""

from catalog.model.names import LabelKind, external_id
from catalog.model.statements import DatasetKind, OwnerKind, Topic
from catalog.sources.catalogs import Import
from catalog.sources.datahub import aspects
from catalog.sources.datahub.entities import Entities
from catalog.sources.datahub.naming import Names
from catalog.sources.datahub.urns import column_of, field_of, parse, type_of
from catalog.sources.draft import Described
from catalog.sources.notes import Notes

KINDS = {
    "dataset": None,
    "chart": DatasetKind.REPORT,
    "dashboard": DatasetKind.DASHBOARD,
    "mlModel": DatasetKind.ML_MODEL,
    "mlFeatureTable": DatasetKind.FEATURE_SET,
}
_SUBTYPES = {
    "table": DatasetKind.TABLE,
    "view": DatasetKind.VIEW,
    "materialized view": DatasetKind.VIEW,
    "topic": DatasetKind.STREAM,
    "explore": DatasetKind.SEMANTIC_MODEL,
    "semantic model": DatasetKind.SEMANTIC_MODEL,
    "embedded data source": DatasetKind.SEMANTIC_MODEL,
    "published data source": DatasetKind.SEMANTIC_MODEL,
}
_ROLES = {"DATAOWNER": "data owner", "NONE": None}


def _ends_with(name: str, title: str) -> bool:
    """
    >>> _ends_with("shop.s.orders", "Orders"), _ends_with("6cbbface-9f3a", "Face")
    (True, False)
    """
    return f".{name.lower()}".endswith((f".{title.lower()}", f"/{title.lower()}"))


class Describer:
    def __init__(self, entities: Entities, names: Names, into: Import) -> None:
        self._entities, self._names, self._into = entities, names, into

    def dataset(self, urn: str) -> Described:
        """Its URN is one more name, so that files which know it differently still meet."""
        described = self._into.dataset(self._names.dataset(urn), KINDS[parse(urn).kind])
        described.aliases.add(external_id("datahub", urn))
        if path := self._names.in_glue(urn):
            described.aliases |= path.spellings - {path.name}
        return described

    def describe(self, urn: str) -> None:
        kind, parts = parse(urn)
        if kind in KINDS:
            self._dataset(urn)
        elif kind in ("dataFlow", "dataJob"):
            notes = self._into.notes(self._names.job(urn))
            self._common(urn, notes)
            if kind == "dataJob":
                self._into.notes(self._names.job(parts[0]))
                notes.set(Topic.PARENT, self._names.job(parts[0]).urn)
        elif kind == "tag":
            self._text(urn, self._into.label(LabelKind.TAG, self._names.tag(urn)))
        elif kind in ("glossaryTerm", "glossaryNode"):
            self._term(urn)
        elif kind == "schemaField":
            self._field(urn)

    def _dataset(self, urn: str) -> None:
        described = self.dataset(urn)
        self._common(urn, described.notes)
        # DataHub shows the SQL of every dbt model as a view's.
        has_view = self._entities.aspects(urn, aspects.View) and parse(urn).parts[0] != "dbt"
        if has_view or self._names.materialization(urn) in ("view", "materialized_view"):
            described.notes.set(Topic.KIND, DatasetKind.VIEW)
        for aspect in self._entities.get(urn, ()):
            match aspect:
                case aspects.SubTypes(type_names) if parse(urn).kind == "dataset":
                    for name in type_names:
                        described.notes.set(Topic.KIND, _SUBTYPES.get(name.lower()))
                case aspects.Schema(fields, edited):
                    for field in fields:
                        self._column(described, field, is_listed=True)
                    for field in edited:
                        self._column(described, field, is_listed=False)
                case aspects.InputFields(inputs):
                    for shown in filter(None, (each.schema_field for each in inputs)):
                        self._column(described, shown, is_listed=True)
                case aspects.Siblings(siblings):
                    others = (
                        self.dataset(each).name for each in siblings if not self._names.is_removed(each)
                    )
                    described.aliases.update(name for name in others if name.id != described.name.id)
                case aspects.Consumer():
                    if parse(urn).kind == "mlFeatureTable":
                        for feature in (*aspect.ml_primary_keys, *aspect.ml_features):
                            name = parse(feature).parts[-1]
                            types = (
                                each.data_type for each in self._entities.aspects(feature, aspects.Consumer)
                            )
                            described.add_column(name, next(types, None))
                            self._text(feature, described.notes, name)

    def _column(self, described: Described, field: aspects.Field, *, is_listed: bool) -> None:
        name = column_of(field.field_path)
        key = described.name.column_key
        if name and is_listed:
            is_nested = "." in name and key(name.rpartition(".")[0]) in described.columns
            described.add_column(name, type_of(field.field_path, field.native_data_type), nested=is_nested)
        # An edit outlives its column.
        if name and (key(name) in described.columns or not described.columns):
            name = described.columns[key(name)].name if described.columns else name
            described.notes.set(Topic.DESCRIPTION, field.description, name)
            self._labels([field.global_tags], [field.glossary_terms], described.notes, name)

    def _field(self, urn: str) -> None:
        holder, column = field_of(urn)
        tags, terms = self._entities.aspects(urn, aspects.Tags), self._entities.aspects(urn, aspects.Terms)
        is_kept = not (self._names.is_removed(holder) or self._names.is_ephemeral(holder))
        is_noted = tags or terms or self._entities.aspects(urn, aspects.Documentation)
        if column and is_noted and parse(holder).kind in KINDS and is_kept:
            notes = self.dataset(holder).notes
            self._labels(tags, terms, notes, column)
            if not any(
                field.description and column_of(field.field_path) == column
                for schema in self._entities.aspects(holder, aspects.Schema)
                for field in (*schema.fields, *schema.editable_schema_field_info)
            ):
                self._text(urn, notes, column)

    def _labels(
        self, tags: list[aspects.Tags], terms: list[aspects.Terms], notes: Notes, column: str = ""
    ) -> None:
        for urn in (each.tag for aspect in tags for each in aspect.tags):
            if not self._names.is_removed(urn):
                notes.label(Topic.TAG, self._names.tag(urn), column=column)
        for urn in (each.urn for aspect in terms for each in aspect.terms):
            if not self._names.is_removed(urn):
                notes.label(Topic.TERM, self._names.term(urn), column=column)

    def _text(self, urn: str, notes: Notes, column: str = "") -> None:
        # DataHub copies these from other entities, so an entity's own text wins.
        for copied in self._entities.aspects(urn, aspects.Documentation):
            for each in copied.documentations:
                notes.set(Topic.DESCRIPTION, each.documentation, column)
        for aspect in self._entities.aspects(urn, aspects.Properties):
            notes.set(Topic.DESCRIPTION, aspect.description or aspect.definition, column)

    def _common(self, urn: str, notes: Notes) -> None:
        of = self._entities.aspects
        self._text(urn, notes)
        self._labels(of(urn, aspects.Tags), of(urn, aspects.Terms), notes)
        for aspect in self._entities.get(urn, ()):
            match aspect:
                case aspects.Properties():
                    title = aspect.title or aspect.name
                    is_table = parse(urn).kind == "dataset" and parse(urn).parts[0] == "dbt"
                    if title and not is_table and not _ends_with(parse(urn).parts[1], title):
                        notes.set(Topic.DISPLAY_NAME, title)
                    notes.set(Topic.URL, aspect.external_url or aspect.chart_url or aspect.dashboard_url)
                    notes.properties(aspect.custom_properties)
                case aspects.Ownership(owners):
                    for owner in owners:
                        self._owner(owner, notes)
                case aspects.Deprecation(True, note):
                    notes.set(Topic.DEPRECATED, "true")
                    notes.set(Topic.DEPRECATION_NOTE, note)
                case aspects.Domains(domains):
                    notes.properties({"domain": ", ".join(map(self._names.title, domains))})
                case aspects.Links(links):
                    notes.properties({f"link: {link.description or link.url}": link.url for link in links})

    def _owner(self, owner: aspects.Owner, notes: Notes) -> None:
        name = self._names.owner(owner.owner)
        role = _ROLES.get(owner.type, owner.type.lower().replace("_", " "))
        if owner.type_urn and "__system__" not in owner.type_urn:
            role = self._names.title(owner.type_urn)
        notes.label(Topic.OWNER, name, role)
        about = self._into.label(LabelKind.OWNER, name)
        about.set(Topic.OWNER_KIND, OwnerKind.TEAM if ":corpGroup:" in owner.owner else OwnerKind.PERSON)
        for aspect in self._entities.aspects(owner.owner, aspects.Properties):
            about.set(Topic.DISPLAY_NAME, aspect.display_name)
            about.set(Topic.EMAIL, aspect.email)
            if aspect.slack:
                about.label(Topic.CONTACT, "slack", aspect.slack)

    def _term(self, urn: str) -> None:
        notes = self._into.label(LabelKind.TERM, self._names.term(urn))
        self._text(urn, notes)
        if (parent := self._names.parent(urn)) and not self._names.is_removed(parent):
            self._into.label(LabelKind.TERM, self._names.term(parent))
            notes.set(Topic.PARENT, self._names.term(parent))
        for aspect in self._entities.aspects(urn, aspects.RelatedTerms):
            for other in (*aspect.is_related_terms, *aspect.has_related_terms, *aspect.related_terms):
                if not self._names.is_removed(other):
                    notes.label(Topic.RELATED, self._names.term(other))
