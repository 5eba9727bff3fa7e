"""A small nightly pipeline, raw_customers -> stg_customers -> dim_customers, in which things go wrong."""

from catalog.sources.openlineage import read_event
from tests.fold.inputs import dataset, day

RAW = {"id": "int", "tenure": "int", "phone": "text", "country": "text"}
RENAMED = {"id": "int", "tenure_days": "int", "phone": "text", "country": "text"}
STG = {"id": "int", "customer_tenure": "int", "phone": "text"}
STG_SQL = "SELECT id, tenure AS customer_tenure, phone FROM raw_customers WHERE country <> 'XX'"
DIM_SQL = "SELECT id, customer_tenure, phone FROM stg_customers"
SUBJECT = "dim_customers.customer_tenure"
OLD_COLUMN = "urn:column:default:raw_customers:tenure"
# The first bad night, and the last night.
ONSET, LAST = 13, 14


def run(job, at, inputs, outputs, sql=None, error=None):
    return read_event(
        {
            "eventType": "FAIL" if error else "COMPLETE",
            "eventTime": at.isoformat(),
            "job": {"namespace": "etl", "name": job, "facets": {"sql": {"query": sql}} if sql else {}},
            "run": {"runId": f"{job}-{at}", "facets": {"errorMessage": {"message": error}} if error else {}},
            "inputs": [dataset(each) if isinstance(each, str) else each for each in inputs],
            "outputs": [dataset(each) if isinstance(each, str) else each for each in outputs],
        },
        "event",
    )


def metrics(rows=1000, **nulls):
    columns = {name: {"nullCount": count} for name, count in nulls.items()}
    return {"dataQualityMetrics": {"rowCount": rows, "columnMetrics": columns}}


def check(name, column, passed):
    return {
        "dataQualityAssertions": {"assertions": [{"assertion": name, "column": column, "success": passed}]}
    }


def load(night, columns=RAW, hour=1, error=None, **facets):
    output = dataset("raw_customers", columns=columns, **facets)
    return run("load", day(night, hour), [], [output], error=error)


def stage(night, sql=STG_SQL, source="raw_customers", flows=None, error=None):
    output = dataset("stg_customers", columns=STG, flows=flows)
    return run("stage", day(night, 2), [source], [output], sql, error)


def build(night, sql=DIM_SQL, flows=None):
    nulls = metrics(customer_tenure=450 if night >= ONSET else 2)
    output = dataset("dim_customers", columns=STG, flows=flows, **nulls)
    return run("build", day(night, 3), ["stg_customers"], [output], sql)


def nights(*steps, first=5):
    return [item for night in range(first, LAST + 1) for step in steps for item in step(night)]


def why(catalog, ref=SUBJECT, more="", **times):
    text = f"""query ($ref: String!, $since: DateTime, $asOf: DateTime) {{
      rootCause(ref: $ref, since: $since, asOf: $asOf) {{
        symptom {{ kind at }} since causes {{ kind urn at {more} }} gaps {{ reason dataset {{ name }} }}
    }} }}"""
    return catalog.query(text, ref=ref, **{name: at.isoformat() for name, at in times.items()})["rootCause"]


def ranked(answer):
    return [(cause["kind"], cause["urn"].split(":", 3)[3]) for cause in answer["causes"]]
