"""The model's enums, with a description for each value."""

from enum import Enum
from typing import Any

import strawberry

from catalog.model import statements


def _value(value: object, description: str) -> Any:
    return strawberry.enum_value(value, description=description)


@strawberry.enum(description="The kinds of thing that the catalog holds.")
class EntityKind(Enum):
    DATASET = _value("DATASET", "A table, file, stream, report or the like.")
    COLUMN = _value("COLUMN", "A column or field of a dataset.")
    JOB = _value("JOB", "A task that reads or writes datasets.")
    OWNER = _value("OWNER", "A team or person.")
    TAG = _value("TAG", "A tag.")
    GLOSSARY_TERM = _value("GLOSSARY_TERM", "A term of the business glossary.")


@strawberry.enum(description="What a dataset is.")
class DatasetKind(Enum):
    TABLE = _value("TABLE", "A table in a database or lakehouse.")
    VIEW = _value("VIEW", "A view, materialised or not.")
    FILE = _value("FILE", "A file or a folder of files.")
    STREAM = _value("STREAM", "A topic or queue.")
    API_OBJECT = _value("API_OBJECT", "An object of an application, such as a CRM's contacts.")
    SEMANTIC_MODEL = _value("SEMANTIC_MODEL", "A BI tool's model of other datasets.")
    METRIC = _value("METRIC", "A defined business measure.")
    REPORT = _value("REPORT", "A report, sheet or chart.")
    DASHBOARD = _value("DASHBOARD", "A dashboard.")
    FEATURE_SET = _value("FEATURE_SET", "Features for machine learning.")
    ML_MODEL = _value("ML_MODEL", "A trained model.")
    UNKNOWN = _value("UNKNOWN", "Nothing has said what it is.")


@strawberry.enum(description="Where a dataset is in its life.")
class Status(Enum):
    ACTIVE = _value("ACTIVE", "It exists.")
    DEPRECATED = _value("DEPRECATED", "It exists, but should no longer be used.")
    DROPPED = _value("DROPPED", "It is gone. Its history and its consumers' edges remain.")


@strawberry.enum(description="How much is known about what feeds a dataset.")
class LineageStatus(Enum):
    SOURCE = _value("SOURCE", "It is a source of record: nothing is expected to feed it.")
    TRACED = _value("TRACED", "Every column is traced.")
    PARTIAL = _value("PARTIAL", "Some of its columns or statements are not traced.")
    TABLE_LEVEL = _value("TABLE_LEVEL", "The datasets that feed it are known, but not their columns.")
    UNKNOWN = _value("UNKNOWN", "Nothing is known to feed it.")


@strawberry.enum(description="How an edge is known.")
class Evidence(Enum):
    DECLARED = _value("DECLARED", "Someone wrote it down.")
    PARSED = _value("PARSED", "It was read from code.")
    OBSERVED = _value("OBSERVED", "A run reported it.")


@strawberry.enum(description="How much weight an assignment has, strongest first.")
class Authority(Enum):
    CURATED = _value(statements.Authority.CURATED.value, "A person set it in the catalog.")
    INVENTORY = _value(statements.Authority.INVENTORY.value, "An inventory file declares it.")
    HARVESTED = _value(statements.Authority.HARVESTED.value, "A tool reported it.")
    INFERRED = _value(statements.Authority.INFERRED.value, "The catalog worked it out.")


@strawberry.enum(description="How a source column affects its target.")
class EdgeKind(Enum):
    DIRECT = _value("DIRECT", "The target's value is made from it.")
    INDIRECT = _value("INDIRECT", "It joins, filters, groups or sorts, but its value does not flow.")


@strawberry.enum(description="How far a run has got.")
class RunState(Enum):
    RUNNING = _value("RUNNING", "It has started and not ended.")
    COMPLETED = _value("COMPLETED", "It succeeded.")
    FAILED = _value("FAILED", "It ended in an error.")
    ABORTED = _value("ABORTED", "It was stopped.")
    UNKNOWN = _value("UNKNOWN", "No event gave its state, as with a parent that only its children name.")


@strawberry.enum(description="The order of a list of datasets.")
class DatasetOrder(Enum):
    NAME = _value("NAME", "By name, ignoring case.")
    TRUST_ASC = _value("TRUST_ASC", "Least trusted first. Cannot be used with `asOf`.")
    TRUST_DESC = _value("TRUST_DESC", "Most trusted first. Cannot be used with `asOf`.")
    UPDATED_DESC = _value("UPDATED_DESC", "Most recently changed first.")


@strawberry.enum(description="What happened to a column between two versions of a schema.")
class SchemaChangeKind(Enum):
    ADDED = _value("ADDED", "It is new.")
    REMOVED = _value("REMOVED", "It is gone.")
    RETYPED = _value("RETYPED", "Its type changed.")


@strawberry.enum(description="What an owner is.")
class OwnerKind(Enum):
    PERSON = _value("PERSON", "One person.")
    TEAM = _value("TEAM", "A group.")


@strawberry.enum(description="Whether a dataset's data can be relied on.")
class HealthState(Enum):
    HEALTHY = _value("HEALTHY", "It was observed lately, and nothing is known to be wrong.")
    DEGRADED = _value("DEGRADED", "It has a warning or an anomaly, is late, or has trouble upstream.")
    FAILING = _value("FAILING", "A run or check failed, it is stale, or something that it reads is gone.")
    UNKNOWN = _value("UNKNOWN", "Nothing is known to be wrong, but nothing observed it in the last 30 days.")
