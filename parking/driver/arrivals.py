"""Whose vehicle has just parked. Nothing reads plates, so size and timing have to tell."""

from datetime import datetime, timedelta

from parking import rows
from parking.driver import holds
from parking.models import Lot, SpaceState
from parking.models.holds import Hold
from parking.state.rules import evidence
from vision.fit import fits
from vision.readings import Room, State

FASTEST_M_PER_S = 10
OUTLINE_SHARE = 0.95
"""How much of its rectangle a vehicle's rounded outline covers."""
SIZE_TOLERANCE = 0.3
SAID_EARLY = timedelta(seconds=15)
"""A driver may say where they parked this long before a camera sees it."""
_OPEN = "lot_id = %s AND outcome = %s ORDER BY id"


def follow(lot: Lot, states: list[SpaceState]) -> None:
    """End the holds whose drivers have parked, and send on those who have lost their space."""
    settled = [state for state in states if state.pending_since is None]
    waiting = rows.select(Hold, _OPEN, lot.pk, Hold.Outcome.OPEN.value) if settled else []
    if not waiting:
        return
    held = {hold.space_id: hold for hold in waiting}
    # A driver who has arrived in the right space must not be taken for one who parked elsewhere.
    for state in sorted(settled, key=lambda state: state.pk not in held):
        began = _arrived_at(state)
        drivers = [hold for hold in waiting if began and _could_be(hold, state, began)]
        if began and drivers and _is_new(lot, state, began):
            driver = min(drivers, key=lambda hold: hold.space_id != state.pk)
            holds.park(lot, driver, state.pk, began)
            waiting.remove(driver)
    for state in settled:
        if (hold := held.get(state.pk)) in waiting and _is_lost(hold, state):
            holds.send_on(lot, hold)


def _arrived_at(state: SpaceState) -> datetime | None:
    return (state.stay_since or state.stay_doubted_at) if state.holds_centre else None


def _could_be(hold: Hold, state: SpaceState, began: datetime) -> bool:
    soonest = hold.created_at + timedelta(seconds=(hold.drive_m or 0) / FASTEST_M_PER_S)
    if began <= (soonest if state.pk == hold.space_id else hold.created_at):
        return False
    if hold.size_assumed or state.coverage is None or state.state != State.RED:
        return True
    space = state.space
    expected = min(hold.length_m, space.length_m) * hold.width_m * OUTLINE_SHARE
    return abs(state.coverage * space.length_m * space.width_m / expected - 1) < SIZE_TOLERANCE


def _is_new(lot: Lot, state: SpaceState, began: datetime) -> bool:
    """Neither put down to a driver already, nor merely seen by a camera that has come back."""
    if Hold.objects.filter(lot=lot, parked_in=state.pk, ended_at__gte=began - SAID_EARLY).exists():
        return False
    before = state.space.events.filter(at__lt=began).order_by("at", "id").last()
    is_own = Hold.objects.filter(space=state.pk, ended_at=None)
    return (before is not None and before.state != State.UNKNOWN) or is_own.exists()


def _is_lost(hold: Hold, state: SpaceState) -> bool:
    """A space that is out of sight or in doubt for a moment stays held."""
    if state.state == State.UNKNOWN and not state.override:
        return not state.space.outlines.exists()
    if evidence(state).in_doubt and not (state.occupied or state.override):
        return False
    room = Room(state.room_length_m, state.room_width_m, state.room_motorcycle_width_m)
    return not fits(hold.vehicle, room) or (state.holds_centre and not hold.vehicle.is_motorcycle)
