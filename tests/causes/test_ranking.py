from tests.causes.shop import (
    ONSET,
    RAW,
    RENAMED,
    STG_SQL,
    build,
    check,
    load,
    metrics,
    nights,
    ranked,
    run,
    stage,
    why,
)
from tests.fold.inputs import day, dropped


def test_distractors_alone_are_no_cause(catalog):
    def loading(night):
        columns = (
            RAW | ({"tenure": "text"} if night >= 8 else {}) | ({"phone": "int"} if night >= ONSET else {})
        )
        retried = load(night, columns, hour=0, error="boom") if night == ONSET else []
        return [*retried, *load(night, columns, **check("positive", "tenure", False))]

    def staging(night):
        reformatted = "-- tidy\n" + STG_SQL.lower().replace("'xx'", "'XX'").replace(
            ", phone", ", trim(phone) phone"
        )
        return stage(night, {ONSET: reformatted, ONSET + 1: STG_SQL + " AND id > 0"}.get(night, STG_SQL))

    catalog.submit(*nights(loading, staging, build))
    answer = why(catalog)
    assert answer["causes"] == []
    assert answer["gaps"] == [{"reason": "UNKNOWN", "dataset": {"name": "raw_customers"}}]
    assert why(catalog, "nothing") is None


def test_a_changed_filter_comes_with_its_diff(catalog):
    edited = STG_SQL.replace("XX", "US")
    catalog.submit(*nights(load, lambda night: stage(night, STG_SQL if night < ONSET else edited), build))
    [cause] = why(catalog, more="codeVersion { diff }")["causes"]
    assert (cause["kind"], cause["urn"]) == ("CODE_CHANGED", "urn:job:etl:stage")
    assert f"+{edited}" in cause["codeVersion"]["diff"]
    before = why(catalog, asOf=day(ONSET - 1, 12))
    assert (before["symptom"], before["causes"], before["since"]) == (None, [], day(5, 12).isoformat())


def test_a_change_beats_the_failure_that_it_explains(catalog):
    def staging(night):
        return stage(night, error='column "tenure" does not exist' if night >= ONSET else None)

    catalog.submit(*nights(lambda night: load(night, RAW if night < ONSET else RENAMED), staging, build))
    answer = why(catalog, more="run { error }")
    assert ranked(answer) == [("COLUMN_RENAMED", "raw_customers:tenure"), ("RUN_FAILED", "stage")]
    assert answer["causes"][1]["run"] == {"error": 'column "tenure" does not exist'}


def test_the_first_jump_beats_those_after_it(catalog):
    def loading(night):
        is_well = night < ONSET
        return load(night, **metrics(tenure=2 if is_well else 450), **check("not_null", "tenure", is_well))

    catalog.submit(*nights(loading, stage, build))
    assert ranked(why(catalog)) == [
        ("NULL_RATIO_JUMP", "raw_customers:tenure"),
        ("CHECK_FAILED", "raw_customers:tenure"),
    ]


def test_a_short_load(catalog):
    catalog.submit(*nights(lambda night: load(night, **metrics(1000 if night < ONSET else 90)), stage, build))
    assert ranked(why(catalog)) == [("ROW_COUNT_JUMP", "raw_customers")]


def test_a_job_that_stopped(catalog):
    catalog.submit(*nights(lambda night: load(night) if night < ONSET else [], stage, build))
    answer = why(catalog)
    assert ranked(answer) == [("RUN_MISSING", "load")]
    assert answer["causes"][0]["at"] == day(ONSET, 1).isoformat()


def test_another_input(catalog):
    def staging(night):
        source = "raw_customers" if night < ONSET else "crm_customers"
        return stage(night, STG_SQL.replace("raw_customers", source), source)

    catalog.submit(*nights(load, staging, build))
    best = why(catalog, more="addedInputs { name } removedInputs { name }")["causes"][0]
    assert (best["kind"], best["urn"]) == ("INPUTS_CHANGED", "urn:job:etl:stage")
    assert (best["addedInputs"], best["removedInputs"]) == (
        [{"name": "crm_customers"}],
        [{"name": "raw_customers"}],
    )


def test_a_drop(catalog):
    catalog.submit(
        *nights(lambda night: load(night) if night < ONSET else [], stage, build),
        *run("tidy", day(ONSET), [], [dropped("raw_customers")]),
    )
    assert ranked(why(catalog))[0] == ("DATASET_DROPPED", "raw_customers")


def test_too_many_datasets_are_a_gap(catalog, monkeypatch):
    monkeypatch.setattr("catalog.insight.causes.inquiry.MAX_DATASETS", 2)
    catalog.submit(*nights(load, stage, build, first=12))
    assert {"reason": "NOT_EXAMINED", "dataset": {"name": "dim_customers"}} in why(catalog)["gaps"]


def test_a_column_that_is_fed_by_another(catalog):
    def staging(night):
        source = "tenure" if night < ONSET else "id"
        return stage(night, None, flows={"customer_tenure": f"raw_customers.{source}"})

    catalog.submit(*nights(load, staging, build))
    assert ranked(why(catalog)) == [("INPUTS_CHANGED", "stage")]


def test_an_old_rename_with_no_symptom_is_a_gap(catalog):
    catalog.submit(*nights(lambda night: load(night, RAW if night < ONSET else RENAMED), stage, first=11))
    answer = why(catalog, "stg_customers.customer_tenure", asOf=day(31))
    assert answer["causes"] == []
    assert {"SILENT", "MISSING_COLUMN"} <= {gap["reason"] for gap in answer["gaps"]}
    answer = why(catalog, "stg_customers.customer_tenure", since=day(1))
    assert ranked(answer) == [("COLUMN_RENAMED", "raw_customers:tenure")]


def test_a_retry_after_a_healed_jump_is_no_cause(catalog):
    def loading(night):
        retried = load(night, hour=0, error="boom") if night == ONSET + 1 else []
        return [*retried, *load(night, **metrics(tenure=450 if night == 11 else 2))]

    catalog.submit(*nights(loading))
    answer = why(catalog, "raw_customers.tenure", asOf=day(14, 12))
    assert (answer["symptom"]["kind"], answer["causes"]) == ("NULL_RATIO_JUMP", [])
