import pytest

from catalog.insight.causes.code_effect import Effect, effect_on
from catalog.insight.causes.rhythm import rhythm_of
from tests.fold.inputs import day

SQL = """CREATE VIEW v AS WITH o AS (SELECT id, net * 2 AS gross, note FROM orders WHERE paid)
    SELECT o.id, o.gross + 1 AS total, o.note FROM o JOIN people p ON p.id = o.id;
    CREATE VIEW other AS SELECT a FROM t"""


@pytest.mark.parametrize(
    ("old", "new", "columns", "rows"),
    [
        ("SELECT o.id,", "select /* key */ O.id ,\n", [], False),
        ("JOIN people p ON p.id", "INNER JOIN people AS who ON who.id", [], False),
        ("SELECT a FROM t", "SELECT a FROM t WHERE a > 0", [], False),
        ("o.note FROM", "upper(o.note) AS note FROM", ["note"], False),
        ("net * 2", "net * 3", ["gross", "total"], False),
        ("SELECT id,", "SELECT -id AS id,", ["id"], True),
        ("WHERE paid", "WHERE NOT paid", [], True),
        ("JOIN people", "LEFT JOIN people", [], True),
    ],
)
def test_what_an_edit_does(old, new, columns, rows):
    assert old in SQL
    assert effect_on("v", SQL, SQL.replace(old, new)) == Effect(frozenset(columns), rows)


MODEL = """{{ config(materialized='incremental') }}
select id, net * 2 as gross, note from {{ ref('orders') }} o join {{ source("crm", "people") }} p using (id)
where paid {% if is_incremental() %} and at > (select max(at) from {{ this }}) {% endif %}"""


@pytest.mark.parametrize(
    ("old", "new", "effect"),
    [
        ("net * 2", "net * 3", Effect(frozenset({"gross"}))),
        ("note from", "note, p.city from", Effect(frozenset({"city"}))),
        ("'orders'", "'refunds'", Effect(rows=True)),
        ("at >", "at >=", Effect(rows=True)),
        ("'incremental'", "'table'", None),
        ("net * 2", "{{ doubled('net') }}", None),
        ("paid {% if is_incremental() %} and", "{% if is_incremental() %} paid and", None),
    ],
)
def test_what_an_edit_to_a_dbt_model_does(old, new, effect):
    assert old in MODEL
    found = effect_on("sales", MODEL, MODEL.replace(old, new))
    assert (found if found.understood else None) == effect


def test_python():
    assert effect_on("v", "df = read('a')\n", '"""Reads."""\n# why\ndf = read(\n  "a"\n)\n') == Effect()
    edited = effect_on("v", "import x\ndf['tax'] = 1", "import x\ndf['tax'] = 2")
    assert "tax" in edited.columns
    assert not edited.understood


@pytest.mark.parametrize(
    ("days", "due"),
    [
        (range(5, 17), 17),
        ([5, 6, 7, 8, 9, 12, 13, 14, 15, 16], 19),
        ([2, 5, 7, 9, 12, 14, 16], 19),
        ([2, 9, 16], 23),
        (range(1, 18, 2), 19),
    ],
)
def test_when_the_next_run_is_due(days, due):
    starts = [day(number, 2) for number in days]
    assert rhythm_of(starts).due_after(starts[-1]) == day(due, 2)


def test_a_job_that_runs_when_it_likes_has_no_rhythm():
    assert rhythm_of([day(1), day(1, 5), day(4, 9), day(5, 20), day(13), day(13, 2), day(22)]) is None


def test_edits_that_the_parsed_select_list_hides():
    swapped = effect_on("t", "INSERT INTO t SELECT a, b, c FROM s", "INSERT INTO t SELECT b, a, c FROM s")
    assert swapped == Effect(frozenset("ab"))
    model = "SELECT a FROM s {% if is_incremental() %} WHERE a > 0 {% endif %}"
    assert effect_on("t", model, model.replace("if is", "if not is")).rows
