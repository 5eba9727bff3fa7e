import re
from pathlib import Path

import catalog


def possessive_groups(line):
    """The first three characters of each group that is repeated possessively."""
    opened = []
    for token in re.finditer(r"\\.|\[(?:\\.|[^\]])*\]|\(|\)(?:[*+?]\+)?", line):
        if token[0] == "(":
            opened.append(line[token.start() : token.start() + 3])
        elif token[0].startswith(")") and opened and (start := opened.pop()) and token[0] != ")":
            yield start


def test_possessive_groups_are_atomic():
    """Before Python 3.11.5, `(?:...)*+` keeps what a failed repetition read. Debian 12 has 3.11.2."""
    lines = [
        line for path in Path(catalog.__file__).parent.rglob("*.py") for line in path.read_text().splitlines()
    ]
    found = [(start, line) for line in lines for start in possessive_groups(line)]
    assert len(found) > 20
    assert [line for start, line in found if start != "(?>"] == []
