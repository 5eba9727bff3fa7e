import pytest

from catalog.model.errors import InvalidRecord
from catalog.sources.json_values import MAX_KEPT_CHARACTERS, kept_text, loads, split_array


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-32"])
def test_any_unicode_encoding_reads_alike(encoding):
    assert loads('{"name": "Größe 🕷"}'.encode(encoding)) == {"name": "Größe 🕷"}


def test_what_postgres_refuses_is_replaced():
    text = '[NaN, -Infinity, 1e999, {"\\ud800": "a\\udc00"}, "\\ud83d\\udd77", ' + "9" * 5000 + "]"
    assert loads(text) == [None, None, None, {"\ufffd": "a\ufffd"}, "🕷", None]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b'{\n  "a": 1,\n  "b" 2}', "line 3, column 7"),
        (b'{"a": "open', "Unterminated string at line 1, column 7"),
        (b"", "line 1, column 1"),
        (b'{"a": "\xe9"}', "byte 8 is not utf-8"),
        (b"[" * 201 + b"]" * 201, "more than 200 levels"),
        (b'{"a":' * 100_000, "more than 200 levels"),
    ],
    ids=range(6),
)
def test_errors_say_where(data, message):
    with pytest.raises(InvalidRecord, match=message):
        loads(data)


def test_nesting_up_to_the_limit_is_read():
    assert str(loads("[" * 200 + "]" * 200)).count("[") == 200


def test_an_array_splits_into_the_text_of_its_items():
    assert split_array(b' [{"a": [1]}, 2] ') == [b'{"a": [1]}', b"2"]
    assert split_array(b"[NaN, 2]") == [b"null", b"2"]
    with pytest.raises(InvalidRecord, match="expected a JSON array"):
        split_array(b'{"a": 1}')


def test_kept_text_is_short_and_holds_no_secret():
    broken = (
        b'{"password": "hunter2", "vars": [{"name": "ANY", "value": "hunter2"}], "env": {"A": "hunter2"},\0'
    )
    kept = kept_text(broken + b"\xff" * 1_000_000)
    assert kept.startswith('{"password": "***"')
    assert "hunter2" not in kept
    assert "\0" not in kept
    assert len(kept) == MAX_KEPT_CHARACTERS
