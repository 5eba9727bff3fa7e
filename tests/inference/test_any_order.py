import random

import pytest

from tests.conftest import Catalog
from tests.fold.inputs import day, derived_rows, dropped, event, inventory, sql_file

TABLES = ("a", "b", "c", "d")
COLUMNS = ("email", "x")


def _inputs(chance):
    made = [inventory({"name": "a", "columns": [{"name": "x", "tags": ["phi"]}]}, at=day(3))]
    for number in range(1, 11):
        source, target = chance.sample(TABLES, 2)
        value = chance.choice(["{}", "{}", "MD5({})", "COUNT({})"]).format(chance.choice(COLUMNS))
        text = f"INSERT INTO {target} ({chance.choice(COLUMNS)}) SELECT {value} FROM {source}"
        made.append(sql_file(text, day(number), path=f"{number % 7}.sql"))
    return [*made, event(day(6, 1), [], [dropped("b")]), event(day(8, 1), [], ["b"])]


@pytest.mark.parametrize("seed", range(2))
def test_one_at_a_time_in_any_order_gives_the_rows_of_all_at_once(new_database, seed):
    chance = random.Random(seed)
    inputs = _inputs(chance)
    with Catalog(new_database()) as together, Catalog(new_database()) as apart:
        together.submit(*inputs)
        for item in chance.sample(inputs, len(inputs)):
            apart.submit(item)
        wanted, found = derived_rows(together), derived_rows(apart)
        assert together.sql("SELECT FROM assignments WHERE inherited_from IS NOT NULL")
        assert (found["assignments"], found["holdings"]) == (wanted["assignments"], wanted["holdings"])
        assert apart.rebuild() == 0
