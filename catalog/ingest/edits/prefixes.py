"""Prefix aliases that a person declares, and takes back."""

from typing import Self

from catalog.ingest.edits.editor import Editor
from catalog.ingest.edits.merges import declarer_of, say_only
from catalog.ingest.leftovers import Suspects, refold_and_tidy
from catalog.model.errors import CatalogError
from catalog.model.fold import rows
from catalog.model.fold.identity import CURATED_PREFIXES, twins
from catalog.model.names import DatasetName, Place
from catalog.model.records import Notice
from catalog.model.statements import CURATOR, PrefixAlias, PrefixAliases, Said
from catalog.sources.inventory.aliases import alias_name, prefix_rules
from catalog.store.reads.merges import PREFIX_SAME_AS
from catalog.store.writes import names


class PrefixMerges:
    """Call `finish` after the last input."""

    def __init__(self, editor: Editor, rules: list[rows.PrefixRule]) -> None:
        self._editor = editor
        self._stored, self._rules = rules, list(rules)

    @classmethod
    async def open(cls, editor: Editor) -> Self:
        return cls(editor, await names.prefix_rules(editor.write.connection))

    async def merge(self, prefix: str, same_as: str) -> None:
        rule = self._read(prefix, same_as)
        if self._like(rule):
            return
        self._rules.append(rule)
        name, other = _starred(rule)
        self._editor.log(name, PREFIX_SAME_AS, None, other.urn)
        known = await names.names_in_namespaces(self._editor.write.connection, [rule.namespace])
        if not any(twins(each, [rule]) for each in known):
            self._editor.edited.notices.append(Notice(prefix, "no name starts with it yet"))

    async def unmerge(self, prefix: str, same_as: str) -> None:
        for rule in self._like(self._read(prefix, same_as)):
            if rule.document_id != CURATED_PREFIXES.id:
                file = await declarer_of(self._editor.write.connection, rule)
                raise CatalogError(
                    f"That prefix alias comes from {file}. Take it out and ingest the file again."
                )
            self._rules.remove(rule)
            name, other = _starred(rule)
            self._editor.log(name, PREFIX_SAME_AS, other.urn, None)

    async def finish(self) -> None:
        if self._rules == self._stored:
            return
        curated = tuple(
            PrefixAlias(DatasetName(*rule[1:3]), DatasetName(*rule[3:]))
            for rule in sorted(self._rules)
            if rule.document_id == CURATED_PREFIXES.id
        )
        said = Said(CURATED_PREFIXES, CURATOR, PrefixAliases(curated), replaces=True)
        await refold_and_tidy(await say_only(self._editor, [said]), Suspects())

    def _read(self, prefix: str, same_as: str) -> rows.PrefixRule:
        written = prefix_rules([alias_name(each, Place()) for each in (prefix, same_as)])
        if not written:
            raise CatalogError("A prefix ends in *, as in default:stg.*. For whole names, use mergeDatasets.")
        (said,) = self._editor.cleaner.all_said(
            [Said(CURATED_PREFIXES, CURATOR, PrefixAliases(tuple(written)))]
        )
        assert isinstance(said.statement, PrefixAliases)
        first, second = said.statement.rules[0].prefix, said.statement.rules[0].same_as
        rule = rows.PrefixRule(
            CURATED_PREFIXES.id, first.namespace, first.name, second.namespace, second.name
        )
        if len(_ends(rule)) == 1:
            raise CatalogError(f"{prefix!r} and {same_as!r} are the same prefix.")
        return rule

    def _like(self, rule: rows.PrefixRule) -> list[rows.PrefixRule]:
        """In any spelling, and either way round."""
        return [each for each in self._rules if _ends(each) == _ends(rule)]


def _starred(rule: rows.PrefixRule) -> tuple[DatasetName, DatasetName]:
    return DatasetName(rule.namespace, f"{rule.prefix}*"), DatasetName(
        rule.other_namespace, f"{rule.other_prefix}*"
    )


def _ends(rule: rows.PrefixRule) -> set[int]:
    return {name.id for name in _starred(rule)}
