"""How often a mangled name is still among the first five hits. Run with -s to see the figures."""

from random import Random
from string import ascii_lowercase

from tests.search.helpers import declare

WORDS = """
    account active address ad agent balance basket batch bill booking budget campaign card cart case channel
    charge churn city claim click contact contract cost country coupon credit customer daily date debit
    delivery deposit device discount driver email employee event fee forecast invoice item lead ledger line
    loan log margin member monthly order page partner pay payment plan price product profit quote rate
    refund region return revenue review risk route sale salary score seat session shipment shop state
    status stock store subscription supplier tag tax team ticket trade trip user vendor visit warehouse weekly
""".split()  # noqa: SIM905
COMMON = ["customer", "order", "payment", "product", "daily"]
QUERIES_OF_EACH_KIND = 50
TOP_FIVE = "query ($query: String!) { search(query: $query, first: 5) { nodes { name } } }"


def typo(random, text):
    at = random.choice([at for at, letter in enumerate(text) if letter != " "])
    letter = random.choice(ascii_lowercase.replace(text[at], ""))
    return text[:at] + random.choice(["", letter, letter + text[at]]) + text[at + 1 :]


def swap(random, text):
    at = random.choice([at for at in range(len(text) - 1) if " " not in text[at : at + 2]])
    return text[:at] + text[at + 1] + text[at] + text[at + 2 :]


def generate(random):
    names = {(word,) for word in WORDS}
    while len(names) < 1000:
        words = random.sample(WORDS, random.choice([2, 2, 3]))
        words[0] = random.choice([words[0], random.choice(COMMON)])
        names.add(tuple(dict.fromkeys(words)))
    return {f"{random.choice(['raw', 'stg', 'mart'])}.{'_'.join(words)}": words for words in sorted(names)}


def test_the_right_name_is_in_the_top_five(catalog):
    random = Random(7)
    tables = generate(random)
    columns = ["_".join(random.sample(WORDS, 2)) for _ in range(400)] + WORDS
    declare(catalog, *({"name": name, "columns": ["id", *random.sample(columns, 3)]} for name in tables))
    compound = [name for name, words in tables.items() if len(words) > 1]
    short = [name for name, words in tables.items() if 4 <= len("".join(words)) <= 6]
    common = [name for name, words in tables.items() if words[0] in COMMON]
    kinds = {
        "typo": (0.98, compound, lambda text: typo(random, text)),
        "swap": (0.98, compound, lambda text: swap(random, text)),
        "short": (0.98, short, lambda text: random.choice([typo, swap])(random, text)),
        "common": (0.98, common, lambda text: text),
        "glued": (0.98, compound, lambda text: text.replace(" ", "")),
        "reversed": (0.98, compound, lambda text: " ".join(reversed(text.split()))),
        "two typos": (0.95, compound, lambda text: typo(random, typo(random, text))),
    }
    shortfalls = {}
    for kind, (target, pool, mangle) in kinds.items():
        asked = [
            (name, mangle(" ".join(tables[name]))) for name in random.choices(pool, k=QUERIES_OF_EACH_KIND)
        ]
        misses = [
            (name, query)
            for name, query in asked
            if {"name": name} not in catalog.query(TOP_FIVE, query=query)["search"]["nodes"]
        ]
        print(f"{kind}: {len(asked) - len(misses)} of {len(asked)}", misses)
        if 1 - len(misses) / len(asked) < target:
            shortfalls[kind] = misses
    assert shortfalls == {}
