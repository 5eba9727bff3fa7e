"""A site in, items out: one document for each workbook and each published data source."""

from collections.abc import Iterator
from urllib.parse import quote

from catalog.model.names import LabelKind, LabelName, external_id
from catalog.model.records import Item, Notice
from catalog.model.statements import OwnerKind, Topic
from catalog.sources.databases.contents import Name
from catalog.sources.databases.selection import Selection
from catalog.sources.draft import Draft
from catalog.sources.services.visit import Visit
from catalog.sources.tableau import metadata
from catalog.sources.tableau.drawing import draw
from catalog.sources.tableau.layers import Layer
from catalog.sources.tableau.metadata import Site, present
from catalog.sources.tableau.publishing import Location
from catalog.sources.tableau.session import signed_in, site_of
from catalog.sources.tableau.site_layers import SiteLayers

_WARNINGS_SHOWN = 10


def read(visit: Visit) -> Iterator[Item]:
    visit.parameters()
    site_of(visit)
    with signed_in(visit) as session:
        site = Site(session)
    for warning in list(session.warnings)[:_WARNINGS_SHOWN]:
        yield Notice(visit.label, f"the server's answer is partial, so nothing is removed: {warning}")
    yield from _Reading(visit, site, is_partial=bool(session.warnings)).items()


class _Reading:
    def __init__(self, visit: Visit, site: Site, *, is_partial: bool) -> None:
        self._visit, self._site, self._is_partial = visit, site, is_partial
        self._published = {
            key: location.name
            for key, source in site.published.items()
            if (location := self._location("datasources", source))
        }

    def items(self) -> Iterator[Item]:
        visit, site = self._visit, self._site
        selection = Selection(visit.options.include, visit.options.exclude)
        for group, listed in (("datasources", site.published), ("workbooks", site.workbooks)):
            read = set()
            for owned in listed.values():
                if location := self._location(group, owned):
                    read.add(owned.luid)
                    if selection("", Name(owned.project_name or "", owned.name or "")):
                        yield from self._document(location, owned)
            # What only one of the two APIs lists is still there: the Metadata API's index can lag.
            there = {owned.luid or "" for owned in listed.values()} | site.contents[group].keys()
            if unread := there - read:
                why = "this user may not see them, or Tableau has not indexed them yet"
                yield Notice(visit.label, f"{len(unread):,} of the {group} were not read: {why}")
            if not self._is_partial:
                yield visit.sweep(group, there)
        yield from selection.warnings(visit.label)

    def _location(self, group: str, owned: metadata.Owned) -> Location | None:
        content = self._site.contents[group].get(owned.luid or "")
        if content is None or not content.content_url:
            return None
        return Location(self._visit.address.hosts, site_of(self._visit), group, content.content_url)

    def _document(self, location: Location, owned: metadata.Owned) -> Iterator[Item]:
        visit, place = self._visit, f"{self._visit.label}, {location.name.name}"
        found = SiteLayers(self._site, location.name, owned, self._published)
        if isinstance(owned, metadata.Source):
            found.read_published(owned)
        else:
            found.read_workbook(owned)
        draft = Draft(visit.document(location.group, owned.luid or ""))
        draft.whole = found.whole and not self._is_partial
        yield from draw(draft, found.layers, place)
        for layer, given in found.layers.items():
            self._describe(draft, layer, given, owned)
            if self._is_partial:
                draft.feed(layer.name).hide_sources("the server's last answer was partial")
        yield draft.harvest(place, visit.options)

    def _describe(
        self, draft: Draft, layer: Layer, given: metadata.Source | metadata.View | None, owned: metadata.Owned
    ) -> None:
        """A workbook is no dataset, so its owner, tags and description go to what it holds."""
        described, is_view = draft.about(layer.name), isinstance(given, metadata.View)
        notes, is_workbook = described.notes, not isinstance(owned, metadata.Source)
        notes.properties({"tableau.project": owned.project_name})
        if is_workbook:
            notes.properties({"tableau.workbook": owned.name, "tableau.workbook_luid": owned.luid})
        if owned.owner and (owner := owned.owner.username or owned.owner.email):
            notes.label(Topic.OWNER, owner)
            person = draft.notes(LabelName(LabelKind.OWNER, owner.strip()))
            person.set(Topic.EMAIL, owned.owner.email)
            person.set(Topic.OWNER_KIND, OwnerKind.PERSON)
        if given is None:
            return
        if given.luid:
            described.aliases.add(external_id(layer.name.namespace, given.luid))
        content = self._site.contents["workbooks" if is_workbook else "datasources"][owned.luid or ""]
        notes.set(Topic.URL, content.webpage_url)
        if isinstance(given, metadata.View) and given.path:
            site = site_of(self._visit)
            within = f"/site/{quote(site)}" if site else ""
            notes.set(Topic.URL, f"{self._visit.server}/#{within}/views/{quote(given.path, safe='/%')}")
        if is_view or given is owned:
            notes.set(Topic.DESCRIPTION, owned.description)
            for tag in (*present(owned.tags), *present(given.tags)):
                notes.label(Topic.TAG, tag.name or "")
