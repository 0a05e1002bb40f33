"""Readings as they are stored, and how several of one space become one."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from vision.readings import MEASURES, Reading, Room, State

NO_ROOM = Room(0, 0, 0)
SEVERITY = {State.GREEN: 0, State.YELLOW: 1, State.ORANGE: 2, State.RED: 3}
VERDICTS = ("state", "occupied", "holds_centre", "in_doubt")
JITTER = 0.025  # of a share, or in metres

Vote = dict[str, Any]


def to_vote(reading: Reading) -> Vote:
    room = reading.room
    return {
        "state": reading.state.value,
        "occupied": reading.occupied,
        "holds_centre": reading.holds_centre,
        "in_doubt": reading.in_doubt,
        **{name: getattr(reading, name) for name in MEASURES},
        "room": room and [room.length_m, room.width_m, room.motorcycle_width_m],
    }


def from_vote(vote: Vote) -> Reading:
    room = vote["room"] and Room(*vote["room"])
    return Reading(**{**vote, "state": State(vote["state"]), "room": room})


def alike(old: Vote | None, new: Vote | None) -> bool:
    """Whether a new vote only repeats the old one, give or take the detector's jitter."""
    if old == new or old is None or new is None:
        return old == new
    if any(old.get(name) != new[name] for name in VERDICTS):
        return False
    before, after = ([*(v[name] or 0 for name in MEASURES), *v["room"]] for v in (old, new))
    return all(abs(a - b) <= JITTER for a, b in zip(before, after, strict=True))


def smallest(rooms: Iterable[Room | None]) -> Room:
    known = [room or NO_ROOM for room in rooms]
    return Room(
        min(room.length_m for room in known),
        min(room.width_m for room in known),
        min(room.motorcycle_width_m for room in known),
    )


def fuse(readings: list[Reading]) -> Reading:
    """Where sensors disagree, the one that sees the space most taken is believed."""
    if not readings:
        return Reading()
    if len(readings) == 1 and readings[0].room:
        return readings[0]
    worst = max(readings, key=lambda r: (bool(r.occupied), SEVERITY[r.state], r.occupancy or -1))
    return replace(
        worst,
        holds_centre=any(reading.holds_centre for reading in readings),
        in_doubt=any(reading.in_doubt for reading in readings),
        room=smallest(reading.room for reading in readings),
    )
