import pytest

from catalog.sql.standalone import trace_text

SCHEMA = {"t": ["a", "b", "c"], "u": ["a", "d"]}


@pytest.mark.parametrize(
    ("sql", "expected"),
    [
        ("select a + 1 from t where b > 0 order by c", "t.a t.b t.c"),
        ("select * from u", "u.a u.d"),
        ("select count(*) from t", ""),
        ("select b from t join u using (a)", "t.a t.b u.a"),
        ("select 1 from t where exists (select * from u where d = b)", "t.b u.d"),
        ("select x from (select a as x, b as unused from t) s", "t.a t.b"),
        ("select p, one.q from one, two", "one.q"),
        ("select * from unknown", ""),
        ("update t set a = b where c = 1", "t.b t.c"),
        ("delete from t using u where b = d", "t.b u.d"),
        ("insert into unknown select d from u", "u.d"),
        ("merge into t using u on t.a = u.a when matched then update set b = d", "t.a u.a u.d"),
        ("create temp table w as select b from t; select b from w", "t.b"),
    ],
)
def test_columns_read(sql, expected):
    result = trace_text(sql, "postgres", SCHEMA)
    assert [".".join((*table, column)) for table, column in result.columns_read] == expected.split()
    assert "columns_read" not in result.to_dict()


def test_the_arguments_of_an_unknown_table_function_are_read():
    result = trace_text("select f.v from t, lateral parts(t.b) f", "postgres", SCHEMA)
    assert result.columns_read == ((("t",), "b"),)
