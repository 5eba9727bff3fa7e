"""Which tags mark personal data."""

from catalog.model.names import LabelKind, LabelName

PERSONAL_TAG = "pii"
# What a personal tag becomes past a masking edge. It flows on, but is not personal.
MASKED_TAG = "masked_pii"
# The catalog gives these itself, so no statement need name them.
OWN_TAGS = (LabelName(LabelKind.TAG, PERSONAL_TAG), LabelName(LabelKind.TAG, MASKED_TAG))

PERSONAL_NAMES = (PERSONAL_TAG, "phi", "sensitive", "personal_data")
PERSONAL_PREFIXES = ("pii.", "pii:", "pii_")


def is_personal_tag(name: str) -> bool:
    """
    >>> [is_personal_tag(name) for name in ("PII", "pii.email", "phi", "masked_pii", "piillow")]
    [True, True, True, False, False]
    """
    lowered = name.strip().lower()
    return lowered in PERSONAL_NAMES or lowered.startswith(PERSONAL_PREFIXES)
