"""How one space moves from state to state. Nothing here touches the database."""

from dataclasses import replace
from datetime import datetime, timedelta

from parking.models import Space, SpaceEvent, SpaceState, Stay
from parking.state.votes import NO_ROOM, Vote, from_vote, fuse, smallest
from vision.fit import TYPICAL, fits
from vision.readings import MEASURES, Reading, Room, State

DEBOUNCE = timedelta(seconds=5)


def completed(reading: Reading, space: Space) -> Reading:
    """A sensor that only says yes or no means a wholly free space, or one with a vehicle in it."""
    if reading.room is not None:
        return reading
    if reading.occupancy is not None:
        return replace(reading, room=NO_ROOM)
    if reading.state is State.GREEN:
        return replace(reading, occupied=False, room=Room(**space.empty_room))
    return replace(reading, occupied=True, holds_centre=True, room=NO_ROOM)


def evidence(state: SpaceState) -> Reading:
    """What the operator or, failing that, the fresh sensors say of the space."""
    if state.override == SpaceState.Override.FREE:
        return completed(Reading(State.GREEN), state.space)
    if state.override == SpaceState.Override.TAKEN:
        return completed(Reading(State.RED), state.space)
    return sensed(state)


def sensed(state: SpaceState) -> Reading:
    return fuse([from_vote(vote) for vote in state.votes.values()])


def cast(state: SpaceState, voter: str, vote: Vote | None, at: datetime) -> None:
    """A vehicle that backs out changes its space twice, and the second change must hold too."""
    leaving = state.pending_since and state.occupied and sensed(state).occupied
    state.votes.pop(voter, None)
    if vote:
        state.votes[voter] = vote
    if leaving and not sensed(state).occupied:
        state.pending_since = at


def advance(state: SpaceState, at: datetime, at_once: bool) -> SpaceEvent | None:
    """Bring what is shown and offered into line with the evidence."""
    _doubt_stay(state, at)
    seen = evidence(state)
    typical = TYPICAL[state.space.kind]
    room = seen.room or NO_ROOM
    blocked = (
        seen.state is not State.UNKNOWN
        and not seen.holds_centre
        and not fits(typical, room)
        and fits(typical, Room(**state.space.empty_room))
    )
    event = None
    if (seen.state, seen.occupied, blocked) != (state.state, state.occupied, state.blocked):
        state.pending_since = state.pending_since or at
        unknown = State.UNKNOWN in (seen.state, state.state)
        if at_once or unknown or at - state.pending_since >= DEBOUNCE:
            state.state, state.occupied, state.blocked = seen.state.value, seen.occupied, blocked
            state.pending_since = None
            # An edge node's backlog can arrive after the gap was recorded; history stays in order.
            state.since = max(at, state.since or at)
            event = SpaceEvent(
                lot_id=state.lot_id,
                space_id=state.space_id,
                at=state.since,
                state=state.state,
                occupied=state.occupied,
                blocked=blocked,
            )
    else:
        state.pending_since = None

    if state.pending_since:
        # Room shrinks on the first frame, and grows only once the change has held.
        held = Room(state.room_length_m, state.room_width_m, state.room_motorcycle_width_m)
        room = smallest([room, held])
    else:
        state.holds_centre = seen.holds_centre
        for name in MEASURES:
            setattr(state, name, getattr(seen, name))
    if seen.in_doubt or state.override == SpaceState.Override.CLOSED:
        room = NO_ROOM
    state.room_length_m, state.room_width_m = room.length_m, room.width_m
    state.room_motorcycle_width_m = room.motorcycle_width_m
    state.free = not seen.holds_centre and fits(typical, room)
    return event


def _doubt_stay(state: SpaceState, at: datetime) -> None:
    """Not only a reading casts doubt: so does the loss of the one sensor that saw a vehicle."""
    seen = sensed(state)
    if seen.state is not State.UNKNOWN:
        agrees = seen.holds_centre == (state.stay_since is not None)
        state.stay_doubted_at = None if agrees else state.stay_doubted_at or at
    elif state.stay_since is None and state.pending_since:
        state.stay_doubted_at = None  # a glimpse that never showed dates no stay


def follow_stay(state: SpaceState, at: datetime) -> Stay | None:
    """After `advance`. A stay begins or ends on the second reading in a row, dated from the first.

    Overrides have no say in it.
    """
    seen, first = sensed(state), state.stay_doubted_at
    if seen.state is State.UNKNOWN or first is None or at <= first or state.pending_since:
        return None
    state.stay_doubted_at = None
    if seen.holds_centre:
        state.stay_since = first
        return None
    return end_stay(state, first)


def end_stay(state: SpaceState, at: datetime) -> Stay | None:
    began, state.stay_since = state.stay_since, None
    if began is None:
        return None
    return Stay(lot_id=state.lot_id, space_id=state.space_id, started_at=began, ended_at=at)


def due_at(state: SpaceState) -> datetime | None:
    """When time alone next changes this space, staleness aside."""
    shows_at = state.pending_since and state.pending_since + DEBOUNCE
    return min(filter(None, [shows_at, state.override_until]), default=None)
