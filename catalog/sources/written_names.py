"""The names of datasets and jobs, as a person writes them in a record."""

from collections.abc import Mapping

from catalog.model.errors import InvalidRecord
from catalog.model.names import DatasetName, JobName, Place, parse_dataset_urn, parse_job_urn
from catalog.model.namespaces import DEFAULT_NAMESPACE, normalise_namespace
from catalog.sources.fields import Fields, Keys, as_text, quoted
from catalog.sources.urls import split_url

_NAME_KEYS = Keys(name="dataset table", urn="", namespace="")


def within(where: Place, namespace: str | None) -> Place:
    """The place of a record that may name its own namespace: another one has other databases."""
    if namespace is None or normalise_namespace(namespace) == normalise_namespace(where.namespace):
        return where
    return Place(normalise_namespace(namespace))


def dataset_name(value: object, where: Place, field: str, namespace: str | None = None) -> DatasetName:
    """From a URN, a URL, a name, or `{namespace, name}`. `namespace` is the record's own."""
    if isinstance(value, Mapping):
        fields = Fields(value, _NAME_KEYS, lambda _: None)
        namespace, value = fields.text("namespace"), fields.text("urn") or fields.text("name")
    text = as_text(value, field)
    if urn := parse_dataset_urn(text):
        return urn
    if text.lower().startswith(("urn:column:", "urn:job:")):
        raise InvalidRecord(f"{field}: {quoted(text)} does not name a dataset")
    url = split_url(text)
    if url and (namespace is None or normalise_namespace(namespace) == url.namespace):
        return url
    return within(where, namespace).qualify(tuple(text.split(".")))


def job_name(value: object, namespace: str | None = None) -> JobName:
    if isinstance(value, Mapping):
        fields = Fields(value, _NAME_KEYS, lambda _: None)
        namespace, value = fields.text("namespace") or namespace, fields.text("urn") or fields.text("name")
    if value is None:
        raise InvalidRecord("job is missing")
    text = as_text(value, "job")
    return parse_job_urn(text) or JobName(namespace or DEFAULT_NAMESPACE, text)
