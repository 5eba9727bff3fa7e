import re
from random import Random

import pytest

from catalog.store.search.vocabulary import Vocabulary
from catalog.store.search.words import indexed_words, last_part, name_parts, split


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("rpt.daily_sales", "rpt daily sales"),
        ("HTTPServerLogs", "http server logs"),
        ("userIDs", "user ids"),
        ("ORDERS_2024Q1", "orders 2024 q 1"),
        ("Straße_Größe", "strasse grosse"),
        ("Cafe\u0301 ÉTÉ Łódź İl", "cafe ete lodz il"),
        ("ЗаказыКлиентов", "заказы клиентов"),
        ("ग्राहक_सूची", "ग्राहक सूची"),
        ("\uff33\uff21\uff2c\uff25\uff33顧客", "sales 顧客"),
        ("a' | b:* & !(c) \\ %", "a b c"),
    ],
)
def test_text_is_split_and_folded(text, words):
    assert split(text) == words.split()


def test_a_script_without_spaces_is_indexed_in_pairs():
    assert indexed_words("顧客_注文") == {"顧客", "客注", "注文", "文"}


def test_a_files_type_is_not_its_name():
    assert name_parts("exports/Sales.csv.gz") == [["exports"], ["sales"]]
    assert name_parts(".csv") == [["csv"]]


def test_a_removed_word_is_gone_from_every_lookup():
    vocabulary = Vocabulary()
    vocabulary.update(added=["sale", "sales", "tales", "daily"])
    vocabulary.update(added=["sale"], removed=["sales", "absent"])
    assert vocabulary.near("sales", 1) == ["sale", "tales"]
    assert vocabulary.starting("sal") == ["sale"]
    assert vocabulary.ending("les") == ["tales"]
    assert list(vocabulary.splits("dailysales", 2)) == []


def test_no_character_gives_a_word_that_could_change_a_probe():
    words = indexed_words(" ".join(map(chr, range(0x20000))))
    assert len(words) > 1000
    assert {word for word in words if not word or re.search(r"[\s\x00-/:-`{-\x7f]", word)} == set()


def test_ascii_text_splits_as_any_other_does():
    random = Random(1)
    for _ in range(3000):
        text = "".join(random.choices("aasSAB01_. $", k=random.randint(0, 10)))
        assert [*split(text), "e"] == split(f"{text} é"), text


def test_the_last_part_alone_is_the_last_of_all_parts():
    random = Random(1)
    pieces = ["a", "Bc", ".", "/", "_", "csv", ".CSV", ".gz", ".jsonl", "é", ".t\u017fv", "顧", "1", "\n"]
    for _ in range(3000):
        name = "".join(random.choices(pieces, k=random.randint(0, 6)))
        assert [last_part(name)] == (name_parts(name)[-1:] or [[]]), name
