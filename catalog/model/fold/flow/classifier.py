"""Tell personal data from a column's name."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

_PEOPLE = (
    "customer, user, employee, person, contact, patient, member, student, applicant, candidate, cardholder, "
    "card holder, account holder, recipient, passenger, guest, driver, buyer, subscriber, spouse"
)
# A name is personal when it ends in one of these, with or without spaces between the words.
_PHRASES = {
    "email": "email, e mail, email address, email addr, mail address",
    "phone": "phone, telephone, mobile, cellphone, tel, fax, msisdn, mobile phone, home phone, work phone, "
    "contact number",
    "name": "first name, last name, middle name, full name, given name, family name, maiden name, surname, "
    "forename, fname, lname, " + ", ".join(f"{person} name" for person in _PEOPLE.split(", ")),
    "national_id": "ssn, social security, national id, national insurance, passport, tax id, taxpayer id, "
    "driver license, drivers license, drivers licence, driving licence",
    "date_of_birth": "date of birth, birth date, birth dt, birthday, dob",
    "ip_address": "ip, ip address, ip addr, ipv4, ipv6, ipv4 address, ipv6 address, remote addr",
    "address": "address, addr, street, street address, home address, postal code, post code, zip code, zip",
    "payment_card": "credit card, debit card, card number, card no, card num, cc number, cvv",
    "bank_account": "iban, bank account",
}
_CATEGORIES = {
    phrase.replace(" ", ""): (category, phrase)
    for category, phrases in _PHRASES.items()
    for phrase in phrases.split(", ")
}
_LONGEST_PHRASE = 3


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# After the phrase, these still name the value itself.
_TRAILING = _words(
    "number num no nr nbr line raw clean cleaned normalized normalised lower upper value text txt str "
    "primary secondary home work old new original list"
)
# Before the phrase, these make it a flag, a count or a disguise of the value.
_NOT_THE_VALUE = _words(
    "is has have had was can should use uses allow allows accepts send show hide no num count cnt total "
    "pct avg opt opted hash hashed md sha masked encrypted redacted anonymized anonymised "
    "tokenized"
)
_NOT_AFTER = {
    "address": _words("mac wallet contract memory server host web url network token bind base"),
    "ip_address": _words("server host node pod cluster gateway"),
    "name": _words("table file schema db database path class"),
}
_WORD = re.compile(r"[A-Z]+(?![a-z])\d*|[A-Z]?[a-z]+\d*|[^\W_]+")
_NUMBERED = re.compile(r"(?<!ipv)(?<!\d)\d+$")


class Finding(NamedTuple):
    category: str
    reason: str


class Classifier:
    def __init__(
        self,
        patterns: Sequence[tuple[re.Pattern[str], str]] = (),
        never: Sequence[re.Pattern[str]] = (),
        built_in: bool = True,
    ) -> None:
        self._patterns, self._never, self._built_in = patterns, never, built_in

    def classify(self, dataset: str, column: str) -> Finding | None:
        """The operator's patterns are searched for in the column's name, and in `dataset.column`."""

        def matches(pattern: re.Pattern[str]) -> bool:
            return bool(pattern.search(column) or pattern.search(f"{dataset}.{column}"))

        if self._never and any(map(matches, self._never)):
            return None
        for pattern, category in self._patterns:
            if matches(pattern):
                return Finding(category, f"Its name matches the pattern {pattern.pattern}")
        return by_name(column) if self._built_in else None


@lru_cache(maxsize=50_000)
def by_name(column: str) -> Finding | None:
    """
    >>> by_name("customerEmail").category, by_name("email_sent_count")
    ('email', None)
    """
    words = [word for each in _WORD.findall(column) if (word := _NUMBERED.sub("", each.lower()))]
    while words:
        for length in range(min(_LONGEST_PHRASE, len(words)), 0, -1):
            if known := _known("".join(words[-length:])):
                category, phrase = known
                before = words[:-length]
                if not _NOT_THE_VALUE.isdisjoint(before):
                    return None
                if before and before[-1] in _NOT_AFTER.get(category, ()):
                    return None
                return Finding(category, f"Its name has the words '{phrase}'")
        if words.pop() not in _TRAILING:
            break
    return None


def _known(letters: str) -> tuple[str, str] | None:
    """`phonenumber` is known as `phone number` is."""
    return _CATEGORIES.get(letters) or _CATEGORIES.get(letters.removesuffix("number"))
