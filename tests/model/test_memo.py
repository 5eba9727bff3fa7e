from catalog.model.memo import Memo


def test_it_keeps_what_is_used_and_no_more_than_its_limit():
    memo = Memo(100_000)
    memo.put("used", 1, 1000)
    memo.put("huge", 2, 50_000)
    assert memo.get("huge") is None
    for number in range(1000):
        memo.put(number, "value", 1000)
        assert memo.get("used") == 1
    assert memo.get(999) == "value"
    assert sum(memo.get(number) is not None for number in range(1000)) <= 100
