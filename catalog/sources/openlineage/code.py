"""A job's code, from its `sql` or `sourceCode` facet, with the commit that `sourceCodeLocation` gives."""

import re

from catalog.model.statements import Code, Commit
from catalog.sources.git import remote_name
from catalog.sources.openlineage.parts import Part

_SHA = re.compile(r"[0-9a-f]{7,64}")
_TEXTS = {"sql": "query", "sourceCode": "sourceCode"}


def read_code(facets: Part) -> Code | None:
    """A deleted facet gives empty code."""
    given = [(facets.part(name), key) for name, key in _TEXTS.items() if facets.has(name)]
    for facet, key in given:
        if not facet.is_deleted and (text := facet.text(key)):
            return Code(text, _commit(facets.facet("sourceCodeLocation")))
    return Code() if any(facet.is_deleted for facet, _ in given) else None


def _commit(location: Part) -> Commit | None:
    version, repository = location.text("version"), location.text("repoUrl")
    if version is None or not _SHA.fullmatch(version):
        return None
    return Commit(version, repository and remote_name(repository), location.text("path"))
