"""The `columnLineage` and `lineage` facets."""

import pytest

from catalog.model.names import DatasetName, JobName
from catalog.model.statements import ColumnFlow, Entry, JobDatasets, Lineage, Topic
from catalog.sources.openlineage import read_event
from tests.openlineage_events import (
    DB,
    column_lineage,
    dataset,
    dataset_event,
    field_of,
    landed,
    run_event,
    statements,
)

A, B, C, D = (DatasetName(DB, name) for name in "abcd")


def output_of(facet, inputs=("a",)):
    return landed(run_event(inputs, [dataset("b", columnLineage=facet)])).events[0].report.outputs[0]


def entry(name, **more):
    return {"type": "DATASET", "namespace": DB, "name": name, **more}


def job(name, **more):
    return {"type": "JOB", "namespace": "etl", "name": name, **more}


def explicit(*entries, inputs=(), outputs=()):
    return run_event(inputs, outputs, job_facets={"lineage": {"entries": list(entries)}})


@pytest.mark.parametrize(
    ("old_form", "expected"),
    [
        ({}, (None, None, None)),
        ({"transformationType": "", "transformationDescription": ""}, (None, None, None)),
        ({"transformationType": "IDENTITY"}, ("IDENTITY", None, False)),
        (
            {"transformationType": "MASKED", "transformationDescription": "md5"},
            ("TRANSFORMATION", "md5", True),
        ),
    ],
)
def test_the_old_forms(old_form, expected):
    facet = {"fields": {"y": {"inputFields": [field_of("a", "x")], **old_form}}}
    assert output_of(facet).flows == (ColumnFlow(A, "x", "y", True, *expected),)


def test_repeated_indirect_columns_read_like_the_dataset_list():
    key, test = field_of("a", "k", "INDIRECT JOIN"), field_of("a", "c", "INDIRECT CONDITIONAL")
    both = field_of("a", "k", "INDIRECT GROUP_BY", "DIRECT IDENTITY", "INDIRECT JOIN")
    repeated = column_lineage(k=[both], y=[key, test])
    listed = column_lineage(k=[field_of("a", "k", "DIRECT IDENTITY")], y=[test]) | {"dataset": [key]}
    assert output_of(repeated).flows == output_of(listed).flows
    assert output_of(listed).flows == (
        ColumnFlow(A, "c", "y", False, "CONDITIONAL"),
        ColumnFlow(A, "k", None, False, "JOIN"),
        ColumnFlow(A, "k", "k", True, "IDENTITY"),
    )


def test_direct_wins_within_one_pair_of_columns():
    facet = column_lineage(
        y=[field_of("a", "x", "INDIRECT CONDITIONAL"), field_of("a", "x", "DIRECT IDENTITY")]
    )
    assert output_of(facet).flows == (ColumnFlow(A, "x", "y", True, "IDENTITY"),)


@pytest.mark.parametrize(
    ("said", "masking"), [((True, True), True), ((True, False), False), ((True, None), None), ((None,), None)]
)
def test_a_column_is_masked_only_if_every_way_through_is(said, masking):
    steps = [{"type": "DIRECT", "masking": each} for each in said]
    assert output_of(column_lineage(y=[field_of("a", "x", *steps)])).flows[0].masking is masking


@pytest.mark.parametrize(
    "facet", [{}, {"fields": {}, "dataset": []}, column_lineage(y=[]), {"_deleted": True}]
)
def test_empty_column_lineage_says_nothing(facet):
    output = output_of(facet)
    assert (output.flows, output.constants) == (None, ())


def test_damaged_column_lineage_lands_in_part_and_says_so():
    facet = column_lineage(y=[field_of("a", "x"), {"namespace": DB, "name": "a"}])
    record, notice = read_event(run_event(["a"], [dataset("b", columnLineage=facet)]), "here")
    report = record.events[0].report
    assert report.outputs[0].flows == (ColumnFlow(A, "x", "y"),)
    assert report.problems == ("part of the column lineage of b could not be read",)
    assert notice.message.startswith(
        "outputs[0].facets.columnLineage.fields.y.inputFields[1].field is missing"
    )


def test_another_spelling_or_a_symlink_of_an_input_is_no_stranger():
    path = dataset("/w/c", "file", symlinks={"identifiers": [{"namespace": DB, "name": "c"}]})
    inputs = [dataset('"A"', "postgresql://db"), path]
    assert len(output_of(column_lineage(y=[field_of("a", "x"), field_of("c", "x")]), inputs).flows) == 2


def test_explicit_lineage_lists_each_outputs_sources_and_adds_what_it_names():
    event = explicit(
        entry("b", inputs=[entry("a")]), entry("d", inputs=[entry("c")]), inputs="a", outputs="be"
    )
    report = landed(event).events[0].report
    assert [each.name for each in report.inputs] == [A, C]
    assert {each.name.name: each.sources for each in report.outputs} == {"b": (A,), "d": (C,), "e": ()}


def test_explicit_fields_outrank_column_lineage():
    fields = {
        "y": {"inputs": [entry("a", field="x", transformations=[{"type": "DIRECT", "masking": True}])]},
        "loaded_at": {"inputs": []},
        "total": {"inputs": [{"type": "JOB"}]},
        "unsure": {"inputs": [entry("a")]},
    }
    old = dataset("b", columnLineage=column_lineage(y=[field_of("c", "z")]))
    event = explicit(entry("b", inputs=[entry("a", field="k")], fields=fields), inputs="ac", outputs=[old])
    [output] = landed(event).events[0].report.outputs
    assert output.flows == (ColumnFlow(A, "k", None, False), ColumnFlow(A, "x", "y", masking=True))
    assert (output.sources, output.constants) == ((A,), ("loaded_at", "total"))


def test_column_lineage_fills_in_only_for_the_listed_sources():
    old = dataset("b", columnLineage=column_lineage(y=[field_of("a", "x"), field_of("c", "x")]))
    event = explicit(entry("b", inputs=[entry("a")]), inputs="ac", outputs=[old])
    assert landed(event).events[0].report.outputs[0].flows == (ColumnFlow(A, "x", "y"),)


def test_jobs_in_explicit_lineage():
    record = landed(
        explicit(
            {"type": "JOB", "inputs": [job("first"), entry("a")]},
            job("last", inputs=[{"type": "JOB"}, entry("c")]),
            entry("d", inputs=[job("writer")]),
        )
    )
    [own], (last, reads) = (statements(record, JobName("etl", name)) for name in ("load", "last"))
    assert own.entries == (Entry(Topic.DEPENDS_ON, "urn:job:etl:first"),)
    assert (last.entries, reads) == ((Entry(Topic.DEPENDS_ON, "urn:job:etl:load"),), JobDatasets(inputs=(C,)))
    assert statements(record, JobName("etl", "writer")) == [JobDatasets(outputs=(D,))]
    assert [each.name for each in record.events[0].report.inputs] == [A]


def test_a_damaged_lineage_facet_says_so():
    record, _ = read_event(explicit(entry("b", inputs=[{"name": "a"}])), "here")
    assert record.events[0].report.problems == ("part of the lineage facet could not be read",)


@pytest.mark.parametrize(
    ("facet", "expected"),
    [
        ({"inputs": [entry("a")]}, [Lineage((A,))]),
        ({"inputs": []}, [Lineage()]),
        ({"_deleted": True}, [Lineage()]),
        ({}, []),
    ],
)
def test_a_datasets_own_lineage_facet(facet, expected):
    assert statements(landed(dataset_event("b", lineage=facet)), B)[1:] == expected
