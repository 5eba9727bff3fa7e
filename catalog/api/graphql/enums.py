"""The model's enums, with a description for each value."""

from enum import Enum
from typing import Any

import strawberry

from catalog.model import statements


def described_value(value: object, description: str) -> Any:
    return strawberry.enum_value(value, description=description)


@strawberry.enum(description="The kinds of thing that the catalog holds.")
class EntityKind(Enum):
    DATASET = described_value("DATASET", "A table, file, stream, report or the like.")
    COLUMN = described_value("COLUMN", "A column or field of a dataset.")
    JOB = described_value("JOB", "A task that reads or writes datasets.")
    OWNER = described_value("OWNER", "A team or person.")
    TAG = described_value("TAG", "A tag.")
    GLOSSARY_TERM = described_value("GLOSSARY_TERM", "A term of the business glossary.")


@strawberry.enum(description="What a dataset is.")
class DatasetKind(Enum):
    TABLE = described_value("TABLE", "A table in a database or lakehouse.")
    VIEW = described_value("VIEW", "A view, materialised or not.")
    FILE = described_value("FILE", "A file or a folder of files.")
    STREAM = described_value("STREAM", "A topic or queue.")
    API_OBJECT = described_value("API_OBJECT", "An object of an application, such as a CRM's contacts.")
    SEMANTIC_MODEL = described_value("SEMANTIC_MODEL", "A BI tool's model of other datasets.")
    METRIC = described_value("METRIC", "A defined business measure.")
    REPORT = described_value("REPORT", "A report, sheet or chart.")
    DASHBOARD = described_value("DASHBOARD", "A dashboard.")
    FEATURE_SET = described_value("FEATURE_SET", "Features for machine learning.")
    ML_MODEL = described_value("ML_MODEL", "A trained model.")
    UNKNOWN = described_value("UNKNOWN", "Nothing has said what it is.")


@strawberry.enum(description="Where a dataset is in its life.")
class Status(Enum):
    ACTIVE = described_value("ACTIVE", "It exists.")
    DEPRECATED = described_value("DEPRECATED", "It exists, but should no longer be used.")
    DROPPED = described_value("DROPPED", "It is gone. Its history and its consumers' edges remain.")


@strawberry.enum(description="How much is known about what feeds a dataset.")
class LineageStatus(Enum):
    SOURCE = described_value("SOURCE", "It is a source of record: nothing is expected to feed it.")
    TRACED = described_value("TRACED", "Every column is traced.")
    PARTIAL = described_value("PARTIAL", "Some of its columns or statements are not traced.")
    TABLE_LEVEL = described_value(
        "TABLE_LEVEL", "The datasets that feed it are known, but not their columns."
    )
    UNKNOWN = described_value("UNKNOWN", "Nothing is known to feed it.")


@strawberry.enum(description="How an edge is known.")
class Evidence(Enum):
    DECLARED = described_value("DECLARED", "Someone wrote it down.")
    PARSED = described_value("PARSED", "It was read from code.")
    OBSERVED = described_value("OBSERVED", "A run reported it.")


@strawberry.enum(description="How much weight an assignment has, strongest first.")
class Authority(Enum):
    CURATED = described_value(statements.Authority.CURATED.value, "A person set it in the catalog.")
    INVENTORY = described_value(statements.Authority.INVENTORY.value, "An inventory file declares it.")
    HARVESTED = described_value(statements.Authority.HARVESTED.value, "A tool reported it.")
    INFERRED = described_value(statements.Authority.INFERRED.value, "The catalog worked it out.")


@strawberry.enum(description="How a source column affects its target.")
class EdgeKind(Enum):
    DIRECT = described_value("DIRECT", "The target's value is made from it.")
    INDIRECT = described_value("INDIRECT", "It joins, filters, groups or sorts, but its value does not flow.")


@strawberry.enum(description="How far a run has got.")
class RunState(Enum):
    RUNNING = described_value("RUNNING", "It has started and not ended.")
    COMPLETED = described_value("COMPLETED", "It succeeded.")
    FAILED = described_value("FAILED", "It ended in an error.")
    ABORTED = described_value("ABORTED", "It was stopped.")
    UNKNOWN = described_value(
        "UNKNOWN", "No event gave its state, as with a parent that only its children name."
    )


@strawberry.enum(description="The order of a list of datasets.")
class DatasetOrder(Enum):
    NAME = described_value("NAME", "By name, ignoring case.")
    TRUST_ASC = described_value("TRUST_ASC", "Least trusted first. Cannot be used with `asOf`.")
    TRUST_DESC = described_value("TRUST_DESC", "Most trusted first. Cannot be used with `asOf`.")
    UPDATED_DESC = described_value("UPDATED_DESC", "Most recently changed first.")


@strawberry.enum(description="What happened to a column between two versions of a schema.")
class SchemaChangeKind(Enum):
    ADDED = described_value("ADDED", "It is new.")
    REMOVED = described_value("REMOVED", "It is gone.")
    RETYPED = described_value("RETYPED", "Its type changed.")


@strawberry.enum(description="What an owner is.")
class OwnerKind(Enum):
    PERSON = described_value("PERSON", "One person.")
    TEAM = described_value("TEAM", "A group.")


@strawberry.enum(description="Whether a dataset's data can be relied on.")
class HealthState(Enum):
    HEALTHY = described_value("HEALTHY", "It was observed lately, and nothing is known to be wrong.")
    DEGRADED = described_value(
        "DEGRADED", "It has a warning or an anomaly, is late, or has trouble upstream."
    )
    FAILING = described_value(
        "FAILING", "A run or check failed, it is stale, or something that it reads is gone."
    )
    UNKNOWN = described_value(
        "UNKNOWN", "Nothing is known to be wrong, but nothing observed it in the last 30 days."
    )
