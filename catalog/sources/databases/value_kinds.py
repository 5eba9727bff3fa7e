"""Which kind of personal data some values are, going by their form."""

import ipaddress
import re
from collections.abc import Callable, Sequence

# Of the values that are not blank.
LEAST_SHARE = 0.8
# Fewer than this may be a code or a version number that fits by chance.
LEAST_VALUES = 3
_NEVER_BY_CHANCE = ("email", "bank_account")

_EMAIL = re.compile(r"[\w.!#$%&'*+=?^`{|}~-]{1,64}@(?:[\w-]{1,63}\.){1,8}[^\W\d_]{2,24}")
# Such as `logo@2x.png`.
_IMAGE = re.compile(r"@\dx\.(?:png|jpe?g|gif|webp|svg)$", re.IGNORECASE)
# Bare digits could be any id, so a number needs a country code or the grouping of a phone number.
_PHONE = re.compile(
    r"\+[1-9]\d{0,2}[ .-]?(?:\(\d{1,4}\)[ .-]?)?\d(?:[ .-]?\d){5,13}"
    r"|(?:1[ .-])?(?:\([2-9]\d\d\) ?|[2-9]\d\d[ .-])\d{3}[ .-]\d{4}"
    r"|(?:\(0\d{1,4}\) ?|0[1-9]\d{0,3} )\d(?:[ -]?\d){6,8}",
    re.ASCII,
)
_SIGNED_DECIMAL = re.compile(r"\+\d+\.\d{1,8}")
# The card networks' prefixes and lengths. Device serial numbers have a Luhn digit too.
_CARD = re.compile(
    r"4\d{12}(?:\d{3}){0,2}|(?:5[0-8]|2[2-7]|35)\d{14}|3[47]\d{13}|3[0689]\d{12}|6\d{15,18}", re.ASCII
)
_IBAN = re.compile(r"[A-Z]{2}[0-9]{2}[A-Z0-9]{11,30}")
_SSN = re.compile(r"(?!000|666|9)\d{3}([ -])(?!00)\d\d\1(?!0000)\d{4}", re.ASCII)


def _is_email(text: str) -> bool:
    return bool(_EMAIL.fullmatch(text)) and not _IMAGE.search(text)


def _is_phone(text: str) -> bool:
    digits = sum(map(str.isdigit, text))
    return 9 <= digits <= 15 and bool(_PHONE.fullmatch(text)) and not _SIGNED_DECIMAL.fullmatch(text)


def _is_card(text: str) -> bool:
    digits = text.replace(" ", "").replace("-", "")
    if not _CARD.fullmatch(digits):
        return False
    weighted = (int(digit) * (1 + place % 2) for place, digit in enumerate(reversed(digits)))
    return sum(sum(divmod(each, 10)) for each in weighted) % 10 == 0


def _is_iban(text: str) -> bool:
    code = text.replace(" ", "").upper()
    if not _IBAN.fullmatch(code):
        return False
    return int("".join(str(int(sign, 36)) for sign in code[4:] + code[:4])) % 97 == 1


def _is_ip_address(text: str) -> bool:
    """Postgres writes one address as a network of one, as in `10.0.0.1/32`."""
    try:
        return ipaddress.ip_interface(text).network.num_addresses == 1
    except ValueError:
        return False


_KINDS: dict[str, Callable[[str], object]] = {
    "email": _is_email,
    "payment_card": _is_card,
    "bank_account": _is_iban,
    "national_id": _SSN.fullmatch,
    "ip_address": _is_ip_address,
    "phone": _is_phone,
}


def category_of(values: Sequence[str]) -> str | None:
    """
    >>> category_of(["ann@example.org"]), category_of(["1.2.3.4"]), category_of([])
    ('email', None, None)
    """
    for category, fits in _KINDS.items():
        if len(values) >= (1 if category in _NEVER_BY_CHANCE else LEAST_VALUES) and _most_fit(values, fits):
            return category
    return None


def _most_fit(values: Sequence[str], fits: Callable[[str], object]) -> bool:
    misses = 0
    for value in values:
        misses += not fits(value)
        if (len(values) - misses) / len(values) < LEAST_SHARE:
            return False
    return True
