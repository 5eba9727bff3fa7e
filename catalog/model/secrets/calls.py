"""SQL functions that take a secret by position, with no key to name it."""

import re
from dataclasses import dataclass

from catalog.model.secrets.signs import ALGORITHM, AWS_KEY_ID, CIPHER

_CIPHER = re.compile(CIPHER)
_AWS_KEY_ID = re.compile(AWS_KEY_ID)
# ClickHouse's table functions and engines. A login follows a store's URL, and a format follows the login.
_STORE = re.compile(
    r"(?:s3|gcs|oss|cosn|iceberg|deltalake|hudi|azure)(?:s3|azure|blobstorage)?(?:cluster|queue)?"
)
_FORMAT = re.compile(
    r"(?i)auto|nosign|orc|native|values|(?:csv|tsv|tabseparated|json|parquet|avro|arrow|rowbinary|lineas)[a-z]*"
)
_DATABASE = re.compile(r"(?:materialized)?(?:mysql|postgresql)|mongodb|redis|remote(?:secure)?")
# Which of these is the password depends on whether a table is named, and how.
_LOGIN_ARGUMENTS = (3, 4)


@dataclass
class Brackets:
    """What has been seen since a bracket opened. `head` is the word before it, in lower case."""

    head: str = ""
    # Inside a later argument of a cipher, as in hmac(email, decode('...', 'hex')).
    in_key: bool = False
    argument: int = 0
    login_from: int | None = None
    follows_key_id: bool = False

    def inner(self, head: str) -> "Brackets":
        return Brackets(head, self.in_key or bool(self.argument and _CIPHER.fullmatch(self.head)))

    def takes_as_secret(self, text: str, before: str) -> bool:
        """Call this for each string in turn. `before` is the SQL since the last token."""
        follows_key_id, self.follows_key_id = self.follows_key_id, bool(_AWS_KEY_ID.fullmatch(text))
        if self.in_key or _CIPHER.fullmatch(self.head):
            return not ALGORITHM.fullmatch(text)
        if _STORE.fullmatch(self.head):
            return self._is_store_login(text)
        if _DATABASE.fullmatch(self.head):
            return self.argument in _LOGIN_ARGUMENTS
        if self.head == "openrowset":
            return ";" in before
        return follows_key_id or self.head == "credentials"

    def _is_store_login(self, text: str) -> bool:
        if self.login_from is None:
            if "://" in text:  # Azure's container and path come before the login
                self.login_from = self.argument + (3 if "azure" in self.head else 1)
            return False
        if self.argument < self.login_from:
            return False
        if _FORMAT.fullmatch(text):
            self.head = ""
        return bool(self.head)
