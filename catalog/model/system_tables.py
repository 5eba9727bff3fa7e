"""The tables in which a database describes itself."""

import re

# Every client reads the database's account of itself, all the time.
SYSTEM_TABLE = re.compile(
    r"(?:^|\.)(?:information_schema|pg_catalog|performance_schema|sys|snowflake\.account_usage)\."
    r"|^(?:system|mysql)\.|(?:^|\.)(?:pg|stl|stv|svl|svv)_\w+$",
    re.IGNORECASE,
)
