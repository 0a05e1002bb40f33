"""Applies the rules to a lot's stored states, in a fixed number of queries.

All writes happen with the lot's row locked. Staleness, the debounce and the end of an override
depend on no job: `lot.due_at` says when the next one falls due, and whoever comes first after that,
reader or writer, applies it with the time at which it really happened.
"""

import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from parking import rows
from parking.models import Lot, Sensor, Space, SpaceEvent, SpaceState, Stay
from parking.signals import clock_set_back, states_changed, time_passed
from parking.state import rules
from parking.state.votes import Vote, alike, to_vote
from vision.readings import Reading, State

CLOCKS_DIFFER = timedelta(seconds=30)
"""At most, between the machines of one installation."""
CLOCK_FIELDS = ("version", "plan_version", "as_of", "due_at")
_MAP_IS_LIVE = "SELECT 1 FROM parking_camera WHERE sensor_ptr_id = %s AND revision_id = %s"
_TOLD = """
    SELECT space_id, key, votes, pending_since IS NULL AND stay_doubted_at IS NULL
    FROM parking_outline JOIN parking_spacestate USING (space_id) WHERE sensor_id = %s
"""


@contextmanager
def locked(lot_id: int, now: datetime | None = None) -> Iterator[Lot]:
    """A transaction that has the lot to itself, brought up to `now`. Do not nest it."""
    with transaction.atomic():
        lot = rows.first(Lot, "id = %s", lot_id, lock=True)
        if lot is None:
            raise Lot.DoesNotExist
        before = [getattr(lot, name) for name in CLOCK_FIELDS]
        now = now or timezone.now()
        if _is_ahead(lot):
            _set_back(lot, now := timezone.now())
        if lot.due_at and lot.due_at <= now:
            _catch_up(lot, now)
        yield lot
        if before != [getattr(lot, name) for name in CLOCK_FIELDS]:
            rows.update(
                Lot, "id = %s", lot_id, **{name: getattr(lot, name) for name in CLOCK_FIELDS}
            )


def current(lot: Lot) -> Lot:
    """The lot, with its states true as of now. It costs nothing unless something has fallen due."""
    if (lot.due_at is None or lot.due_at > timezone.now()) and not _is_ahead(lot):
        return lot
    with locked(lot.pk) as caught_up:
        return caught_up


def record(
    sensor: Sensor,
    readings: Mapping[str, Reading],
    at: datetime,
    *,
    still: bool = False,
    fault: str = "",
    detail: str = "",
    revision_id: int | None = None,
) -> bool:
    """Take one look of a sensor, keyed by its outlines; a space that it leaves out is unknown.

    A `still` is an uploaded photo, which shows at once. Returns False for a look that is older
    than one already taken, or that was made with a map (`revision_id`) that is no longer live.
    """
    with locked(sensor.lot_id, at) as lot:
        stored = rows.first(Sensor, "id = %s", sensor.pk)
        if revision_id and not rows.fetch(_MAP_IS_LIVE, sensor.pk, revision_id):
            return False
        if stored is None or (stored.seen_at and at < stored.seen_at):
            return False
        sensor = stored
        at_once = still or sensor.seen_at is None or at - sensor.seen_at > rules.DEBOUNCE
        lot.wake_at(_refresh(sensor, at, still, fault, detail))
        lot.as_of = max(at, lot.as_of or at)

        batch = _Batch(lot)
        voter = str(sensor.pk)
        said = {
            space_id: readings.get(key)
            for space_id, key, votes, settled in rows.fetch(_TOLD, sensor.pk)
            if not (settled and _repeats(json.loads(votes).get(voter), readings.get(key)))
        }
        for state in _with_spaces(rows.among(SpaceState, said)):
            reading = said[state.pk]
            vote = None
            if reading and reading.state is not State.UNKNOWN:
                vote = to_vote(rules.completed(reading, state.space))
            unsettled = state.pending_since or state.stay_doubted_at
            if not unsettled and alike(state.votes.get(voter), vote):
                continue
            rules.cast(state, voter, vote, at)
            batch.advance(state, at, at_once)
            batch.add_stay(rules.follow_stay(state, at))
        batch.save(at)
    return True


def set_override(space: Space, override: str, until: datetime | None, note: str = "") -> None:
    """Mark a space free, taken or closed until a time; an empty `override` lifts it."""
    with locked(space.lot_id) as lot:
        now = timezone.now()
        batch = _Batch(lot)
        for state in _states(Q(space=space)):
            state.override, state.override_until, state.override_note = override, until, note
            batch.advance(state, now, at_once=True)
        batch.save(now)


def adjust(lot: Lot, sensor: Sensor, fields: Mapping[str, object]) -> None:
    """Change a sensor's settings. A new stale limit holds at once. The lot must be locked."""
    for name, value in fields.items():
        setattr(sensor, name, value)
    sensor.save(update_fields=list(fields))  # only these: workers write others of the same row
    stored = lot.sensors.get(pk=sensor.pk)
    if "stale_after_s" in fields and stored.seen_at and stored.fresh_until:
        sensor.fresh_until = max(stored.seen_at + stored.trust, timezone.now())
        sensor.save(update_fields=["fresh_until"])
        lot.wake_at(sensor.fresh_until)


def forget(lot: Lot, sensor: Sensor, space_ids: Iterable[int]) -> None:
    """Drop what a sensor said of spaces that it has redrawn or lost, and retire those that no
    sensor sees any more. The lot must be locked."""
    now = timezone.now()
    wanted = set(space_ids)
    unseen = lot.spaces.filter(retired_at=None, outlines=None)
    retired = set(unseen.values_list("pk", flat=True))
    batch = _Batch(lot)
    for state in _states(Q(lot=lot)):
        if state.space_id in retired:
            state.votes, state.override, state.override_until = {}, "", None
            batch.add_stay(rules.end_stay(state, now))
        if state.space_id in wanted or state.space_id in retired:
            state.votes.pop(str(sensor.pk), None)
            batch.advance(state, now, at_once=True)
    batch.save(now)
    SpaceState.objects.filter(space__in=unseen).delete()
    unseen.update(retired_at=now)


def _states(condition: Q) -> QuerySet[SpaceState]:
    return SpaceState.objects.filter(condition).select_related("space").defer("space__shape")


def _with_spaces(states: list[SpaceState]) -> list[SpaceState]:
    spaces = {s.pk: s for s in rows.among(Space, [state.pk for state in states], defer="shape")}
    for state in states:
        state.space = spaces[state.pk]
    return states


def _repeats(vote: Vote | None, reading: Reading | None) -> bool:
    """The usual case, told without loading the space: a measured reading like the last one."""
    return reading is not None and reading.room is not None and alike(vote, to_vote(reading))


def _refresh(sensor: Sensor, at: datetime, still: bool, fault: str, detail: str) -> datetime:
    """Note that the sensor spoke, and return when it will go stale."""
    if still:
        sensor.gaps_s = []
    elif sensor.seen_at and at > sensor.seen_at:
        sensor.gaps_s = [*sensor.gaps_s[-4:], round((at - sensor.seen_at).total_seconds(), 2)]
    rows.update(
        Sensor,
        "id = %s",
        sensor.pk,
        gaps_s=sensor.gaps_s,
        seen_at=at,
        fresh_until=at + sensor.trust,
        fault=fault,
        fault_detail=detail[:300],
    )
    return at + sensor.trust


def _is_ahead(lot: Lot) -> bool:
    return lot.as_of is not None and lot.as_of > timezone.now() + CLOCKS_DIFFER


def _set_back(lot: Lot, now: datetime) -> None:
    """The clock has gone back, so nothing tells how old a reading is: they go stale now."""
    lot.sensors.filter(seen_at__gt=now).update(seen_at=now)
    lot.sensors.exclude(fresh_until=None).update(fresh_until=now)
    lot.states.filter(stay_doubted_at__gt=now).update(stay_doubted_at=None)
    lot.states.filter(stay_since__gt=now).update(stay_since=now)
    lot.as_of = lot.due_at = now
    clock_set_back.send(None, lot=lot, now=now)


def _catch_up(lot: Lot, now: datetime) -> None:
    lot.due_at = None
    stale_at: dict[str, datetime] = {}
    for pk, until in lot.sensors.exclude(fresh_until=None).values_list("pk", "fresh_until"):
        if until and until <= now:
            stale_at[str(pk)] = until
        elif until:
            lot.wake_at(until)
    if stale_at:
        lot.sensors.filter(fresh_until__lte=now).update(fresh_until=None)

    due = "lot_id = %s AND (%s OR pending_since <= %s OR override_until <= %s)"
    states = rows.select(SpaceState, due, lot.pk, bool(stale_at), now - rules.DEBOUNCE, now)
    batch = _Batch(lot)
    for state in _with_spaces(states):
        _replay(state, stale_at, now, batch)
    batch.save(now)
    for column in ("pending_since", "override_until"):
        soonest = f"lot_id = %s AND {column} IS NOT NULL ORDER BY {column} LIMIT 1"
        if (next_up := rows.first(SpaceState, soonest, lot.pk)) and (at := rules.due_at(next_up)):
            lot.wake_at(at)
    time_passed.send(None, lot=lot, now=now)


def _replay(
    state: SpaceState, stale_at: Mapping[str, datetime], now: datetime, batch: "_Batch"
) -> None:
    """Apply in order everything that fell due for one space."""
    while True:
        moments = [rules.due_at(state), *(stale_at.get(voter) for voter in state.votes)]
        at = min(filter(None, moments), default=None)
        if at is None:
            return None
        if at > now:
            return batch.lot.wake_at(at)
        state.votes = {k: vote for k, vote in state.votes.items() if stale_at.get(k) != at}
        if state.override_until == at:
            state.override, state.override_until, state.override_note = "", None, ""
        batch.advance(state, at, at_once=True)


class _Batch:
    """Changes to a lot's states, gathered so that they are written together."""

    def __init__(self, lot: Lot) -> None:
        self.lot = lot
        self.states: dict[int, SpaceState] = {}
        self.events: list[SpaceEvent] = []
        self.stays: list[Stay] = []

    def advance(self, state: SpaceState, at: datetime, at_once: bool) -> None:
        self.states[state.pk] = state
        if event := rules.advance(state, at, at_once):
            self.events.append(event)

    def add_stay(self, stay: Stay | None) -> None:
        if stay:
            self.stays.append(stay)

    def save(self, at: datetime) -> None:
        if not self.states:
            return
        self.lot.version += 1
        states = list(self.states.values())
        for state in states:
            state.version = self.lot.version
            if due := rules.due_at(state):
                self.lot.wake_at(due)
        for changed in (states, self.events, self.stays):
            rows.put(changed)
        states_changed.send(None, lot=self.lot, states=states, at=at)
