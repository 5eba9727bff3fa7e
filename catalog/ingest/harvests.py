"""Documents that are read whole: date what changed in them, and withdraw what they no longer say."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import cast

from catalog.ingest.pending import Write
from catalog.ingest.sighting import Sightings, scope_id_of
from catalog.model.fold.listing import WITHDRAWALS, fold_listing, is_sharp_loss
from catalog.model.ids import digest
from catalog.model.names import DocumentName
from catalog.model.records import Harvest, Notice, Sweep
from catalog.model.statements import (
    Evidence,
    Existence,
    Listing,
    Presence,
    Removal,
    Said,
    Speaker,
    Sql,
    Statement,
)
from catalog.model.times import TICK
from catalog.store.writes.names import documents_under
from catalog.store.writes.sightings import (
    Scope,
    SightingRow,
    latest_sightings,
    load_scopes,
    load_sightings,
    parse_speaker,
)
from catalog.store.writes.statements import load_statements

_HOW_TO_FORCE = "nothing was removed; if that is intended, ingest it again with --allow-removals"


async def take_in_harvests(
    write: Write, sightings: Sightings, harvests: Sequence[Harvest]
) -> set[DocumentName]:
    """Returns the documents that said something new."""
    changed = set()
    everything = [(harvest, said) for harvest in harvests for said in (*harvest.said, _listing_of(harvest))]
    latest = await latest_sightings(write.connection, {scope_id_of(said) for _, said in everything})
    compiled = await _compiled_before(write, [said for _, said in everything], latest)
    for harvest, said in everything:
        if scope_id_of(said) in compiled:
            continue
        newest = latest.get(scope_id_of(said))
        at = _time_of(said, harvest, newest, write.arrived_at)
        if at is not None:
            sightings.add(said, at, stated_at=said.at or harvest.at)
            changed.add(harvest.document)
            if newest and at < newest.at and not harvest.at_is_given:
                write.notices[harvest.document] = Notice(harvest.place, _filed_as_history(at, newest.at))
        elif newest and isinstance(said.statement, Sql):
            sightings.revive(newest)
    return changed


async def _compiled_before(
    write: Write, all_said: Sequence[Said], latest: Mapping[int, SightingRow]
) -> set[int]:
    """The scopes whose template is not compiled this time, and has not changed."""
    templates = {
        scope_id: sql.compiled_from
        for said in all_said
        if isinstance(sql := said.statement, Sql) and sql.compiled_from is not None and not sql.text
        if (scope_id := scope_id_of(said)) in latest
    }
    if not templates:
        return set()
    held = await load_statements(write.connection, {latest[each].statement_id for each in templates})
    return {
        scope_id
        for scope_id, template in templates.items()
        if cast(Sql, held[latest[scope_id].statement_id]).compiled_from == template
    }


def _filed_as_history(at: datetime, newest: datetime) -> str:
    return (
        f"it is dated {at:%Y-%m-%d %H:%M}, before the version of {newest:%Y-%m-%d %H:%M} "
        "that the catalog holds, so it is kept as history; give --at to make it the present one"
    )


def _listing_of(harvest: Harvest) -> Said:
    if not harvest.complete:
        removal = Removal.NEVER
    else:
        removal = Removal.ALWAYS if harvest.allow_removals else Removal.UNLESS_SHARP
    members = sorted({(scope_id_of(said), said.subject.id) for said in harvest.said})
    return _about(harvest.document, Listing(tuple(members), removal))


def _about(document: DocumentName, listing: Listing) -> Said:
    return Said(document, Speaker(document.origin, file=document.path), listing, replaces=True)


def _time_of(
    said: Said, harvest: Harvest, latest: SightingRow | None, arrived_at: datetime
) -> datetime | None:
    """None where it adds nothing."""
    stated = said.at or harvest.at
    given = harvest.at if harvest.at_is_given else None
    if latest is None:
        return stated or arrived_at
    if given and said.at is None:
        return given
    if (latest.statement_id, latest.replaces) == (digest(said.statement), said.replaces):
        return stated if stated and stated != latest.stated_at and stated > latest.at else None
    # A file can be edited without its `last_seen` or commit time moving on. The edit must still win,
    # unless it is dated before the date of the version that it would replace.
    if stated and (stated > latest.at or (latest.stated_at is not None and stated < latest.stated_at)):
        return stated
    return given or max(arrived_at, latest.at + TICK)


async def withdraw_unlisted(write: Write, harvests: Sequence[Harvest]) -> list[Notice]:
    """Call this once the harvests' sightings are saved."""
    if not harvests:
        return []
    heard = await load_sightings(write.connection, [harvest.document.id for harvest in harvests], ["listing"])
    folded = [(harvest, fold_listing(heard.by_subject[harvest.document.id])) for harvest in harvests]
    scopes = await load_scopes(
        write.connection, {each for _, listing in folded for each, _ in listing.withdrawn}
    )
    sightings = Sightings(write)
    notices = []
    for harvest, listing in folded:
        sightings.supersede([harvest.document.id])
        for scope_id, at in listing.withdrawn:
            if withdrawal := _withdrawal(scopes[scope_id]):
                sightings.add_to_scope(scope_id, withdrawal, at, harvest.document.id)
        if listing.held_back:
            notices.append(Notice(harvest.place, _why_nothing_was_removed(harvest, listing.held_back)))
    await sightings.save()
    return notices


def _withdrawal(scope: Scope) -> Statement | None:
    """A scan observes its database, so a table that it no longer finds is gone, whoever else names it."""
    speaker = parse_speaker(scope.speaker) if scope.aspect == "presence" else None
    if speaker and speaker.evidence is Evidence.OBSERVED and speaker.file:
        # A name that the rules rewrote may stand for other tables too.
        is_own_name = scope.spelling[1].lower().endswith(speaker.file.rpartition("/")[2].lower())
        if is_own_name:
            return Presence(Existence.DROPPED)
    return WITHDRAWALS.get(scope.aspect)


def _why_nothing_was_removed(harvest: Harvest, missing: int) -> str:
    if not harvest.complete:
        return "part of it could not be read, so what it no longer lists was not removed"
    if not harvest.said:
        return f"it is now empty, so {_HOW_TO_FORCE}"
    return f"it lost {missing} entries, over half of what it had, so {_HOW_TO_FORCE}"


async def vanished_files(write: Write, sweep: Sweep) -> tuple[list[Harvest], list[Notice]]:
    """An empty harvest for each file that the folder no longer holds."""
    # A folder may share its origin with a scan or a dbt project.
    kind = DocumentName("", sweep.prefix).kind
    found = await documents_under(write.connection, sweep.origin, sweep.prefix)
    documents = [document for document in found if document.kind == kind]
    scope_ids = {document: scope_id_of(_about(document, Listing())) for document in documents}
    latest = await latest_sightings(write.connection, scope_ids.values())
    listings = await load_statements(write.connection, {row.statement_id for row in latest.values()})
    withdrawn = Listing(removal=Removal.ALWAYS)
    live = [
        document
        for document, scope_id in scope_ids.items()
        if scope_id in latest
        and (sweep.among is None or document.path in sweep.among)
        and cast(Listing, listings[latest[scope_id].statement_id]) != withdrawn
        and not (sweep.at and sweep.at < latest[scope_id].at)
    ]
    present = set(sweep.paths)
    gone = [document for document in live if document.path not in present]
    if not sweep.allow_removals and is_sharp_loss(len(live), len(gone), len(present)):
        held = f"{len(live)} {'tables, views and routines' if kind == 'scanned' else 'files'}"
        return [], [Notice(sweep.place, f"{len(gone)} of its {held} are gone, so {_HOW_TO_FORCE}")]
    emptied = []
    for each in gone:
        deleted = sweep.deleted_at.get(each.path)
        # A deletion from before the file was last read is not the one that removed it.
        at = sweep.at or (deleted if deleted and deleted > latest[scope_ids[each]].at else None)
        emptied.append(Harvest(each.path, each, at=at, at_is_given=sweep.at is not None, allow_removals=True))
    return emptied, []
