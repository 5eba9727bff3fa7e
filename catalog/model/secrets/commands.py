"""Passwords that a program takes under a one-letter flag, or with no flag at all."""

import re

from catalog.model.secrets.signs import COMMAND_HINTS, MASK


def _after(programs: str, flag: str) -> re.Pattern[str]:
    """The search for the flag stops where the program is named again, so no text is read twice."""
    program = rf"(?<![\w.-])(?i:(?:{programs})(?:\.exe)?)(?=[ \t])"
    arguments = rf"(?>(?!{program}|{flag}| && | \| )(?:\\\r?\n|.))*+"
    return re.compile(rf"""({program}{arguments}{flag})(?:(\\?["'])(?>(?!\2).)*+|[^\s"']++)""")


_PASSWORDS = (
    # With a space after it, this -p asks for the password and the next word is a database.
    _after(r"(?:mysql|mariadb)(?:-?(?:admin|check|dump|import|pump|sh))?", r"\s-p(?=\S)"),
    _after("sqlcmd|bcp|osql|sqsh", r"\s-P[ \t]*+"),
    _after(
        "sshpass|beeline|cqlsh|mongo(?:sh|dump|export|import|restore)?|(?:az|docker) login",
        r"\s-p[ \t]*+(?!-)",
    ),
    _after("redis-cli", r"\s-a[ \t]++"),
    _after("sqlplus|sqlldr|expdp|impdp|rman", r"""[\s=]["']?[\w$#]++/"""),
)
_BREAKS_A_WORD = re.compile(r"""[\s"']""")


def _masked(found: re.Match[str]) -> str:
    if found[2]:
        return found[1] + found[2] + MASK
    password = found[0][len(found[1]) :]
    database = password[password.rfind("@") :] if found[1].endswith("/") and "@" in password else ""
    return found[1] + MASK + database


def redact_commands(text: str) -> str:
    lowered = text.lower()
    if any(map(lowered.__contains__, COMMAND_HINTS)):
        for pattern in _PASSWORDS:
            text = pattern.sub(_masked, text)
    return text


def redact_arguments(arguments: list[str]) -> list[str]:
    """A command given as a list, such as ["sqlcmd", "-P", "..."]."""
    words = [_BREAKS_A_WORD.sub("_", argument) for argument in arguments]
    redacted = redact_commands(" ".join(words)).split(" ")
    return [
        given if new == word else new for given, word, new in zip(arguments, words, redacted, strict=True)
    ]
