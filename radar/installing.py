"""Adding a radar, aiming it, calibrating it, and choosing the spaces that it watches."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from itertools import count, islice
from typing import Any

import numpy as np
import shapely
from django.db import transaction

from parking import state
from parking.models import Lot, Outline, Space, SpaceState
from radar.dsp import Samples, calibration
from radar.models import Memory, Radar
from radar.sight import spaces_in_view
from vision import maps
from vision.errors import BadInput
from vision.fit import empty_rooms
from vision.geometry import Points

MOST_SPACES = 200
CHANGE_THE_PICTURE = {"profile", "x_m", "y_m", "height_m", "heading_deg", "calibration"}
PX_PER_M = 20


@dataclass(frozen=True)
class Row:
    """Spaces side by side, measured on the ground from the foot of the radar's pole."""

    count: int
    ahead_m: float
    """To the middle of the row's near edge."""
    right_m: float = 0
    width_m: float = 2.5
    """Of each space, along the row."""
    depth_m: float = 5
    turn_deg: float = 0
    """Clockwise, from square to the radar."""
    prefix: str = "R"

    def corners(self) -> Points:
        """In the row's own metres, from the middle of its near edge."""
        lefts = (np.arange(self.count) - self.count / 2) * self.width_m
        one = np.array([(0, 0), (1, 0), (1, 1), (0, 1)]) * (self.width_m, self.depth_m)
        return one + np.outer(lefts, (1, 0))[:, None]

    def on_plan(self, radar: Radar) -> Points:
        turned = self.corners() @ (1, 1j) * np.exp(-1j * np.radians(self.turn_deg))
        local = np.stack([turned.real + self.right_m, turned.imag + self.ahead_m], axis=-1)
        return radar.mount.on_plan(local).round(3)


@transaction.atomic
def add_radar(lot: Lot, **fields: Any) -> Radar:
    radar = Radar.objects.create(lot=lot, **fields)
    with _afresh(radar) as locked:
        _watch(locked, radar, spaces_in_view(radar))
    return radar


def change(radar: Radar, **fields: Any) -> None:
    """Whatever changes its picture also ends its commissioning, and its labels go."""
    changed = {name: value for name, value in fields.items() if value != getattr(radar, name)}
    if "profile" in changed:
        changed["calibration"] = None
    if not changed.keys() & CHANGE_THE_PICTURE:
        with state.locked(radar.lot_id) as lot:
            return state.adjust(lot, radar, changed)
    with _afresh(radar) as lot:
        state.adjust(lot, radar, changed | {"checked": None, "layer": None})
        radar.labels.all().delete()
        radar.captures.all().delete()
        if changed.keys() & CHANGE_THE_PICTURE - {"calibration"}:
            others = Outline.objects.filter(space__lot=lot).exclude(sensor=radar)
            # Its own rows stay, though out of view, or a slip of the hand would retire them.
            own = lot.spaces.filter(outlines__sensor=radar).exclude(outlines__in=others)
            _watch(lot, radar, {*spaces_in_view(radar), *own})
    return None


def calibrate(radar: Radar, frame: Samples, range_m: float | None, azimuth_deg: float = 0) -> None:
    change(radar, calibration=calibration.calibrate(radar.array, frame, range_m, azimuth_deg))


def watch(radar: Radar, space_ids: Collection[int]) -> None:
    """A space that no sensor watches any more is retired; its history stays."""
    with _afresh(radar) as lot:
        spaces = {space.pk: space for space in lot.spaces.filter(retired_at=None)}
        if missing := set(space_ids) - spaces.keys():
            raise BadInput(f"This lot has no space with the id {min(missing)}.")
        before = dict(radar.outlines.values_list("space", "points"))
        _watch(lot, radar, {spaces[pk] for pk in space_ids}, before)


def add_row(radar: Radar, row: Row) -> list[Space]:
    """New spaces on the plan, for where no camera looks."""
    shapes = row.on_plan(radar)
    if unseen := int((~radar.mount.sees(shapes, radar.array)).sum()):
        raise BadInput(f"{unseen} of these {row.count} spaces would be out of the radar's view.")
    with _afresh(radar) as lot:
        live = list(lot.spaces.filter(retired_at=None))
        inside = shapely.buffer(shapely.union_all(shapely.polygons(shapes)), -0.3)
        if under := [
            space.label for space in live if inside.intersects(shapely.polygons(space.shape))
        ]:
            raise BadInput(f'The row would lie on top of space "{under[0]}".')
        used = {space.label for space in live}
        unused = (label for n in count(1) if (label := f"{row.prefix}{n}") not in used)
        spaces = _new_spaces(lot, row, list(islice(unused, row.count)), shapes)
        before = dict(radar.outlines.values_list("space", "points"))
        _watch(lot, radar, [*(space for space in live if space.pk in before), *spaces], before)
    return spaces


def remove_radar(radar: Radar) -> None:
    with _afresh(radar) as lot:
        _watch(lot, radar, [])
        radar.delete()


@contextmanager
def _afresh(radar: Radar) -> Iterator[Lot]:
    """The lot, locked, with all that the radar had learned and said forgotten."""
    with state.locked(radar.lot_id) as lot:
        Memory(radar=radar).save()
        state.forget(lot, radar, radar.outlines.values_list("space", flat=True))
        yield lot


def _watch(
    lot: Lot, radar: Radar, spaces: Collection[Space], kept: dict[int, list] | None = None
) -> None:
    if len(spaces) > MOST_SPACES:
        raise BadInput(f"A radar watches at most {MOST_SPACES} spaces, not {len(spaces)}.")
    radar.outlines.all().delete()
    Outline.objects.bulk_create(
        Outline(sensor=radar, space=s, key=str(s.pk), points=(kept or {}).get(s.pk, s.shape))
        for s in spaces
    )
    state.forget(lot, radar, ())
    lot.replan()


def _new_spaces(lot: Lot, row: Row, labels: list[str], shapes: Points) -> list[Space]:
    """Their room is worked out as a camera's would be, from a map of the row alone."""
    pixels = (row.corners() - row.corners().min(axis=(0, 1))) * PX_PER_M
    width, height = pixels.max(axis=(0, 1)).astype(int) + 1
    outlines = tuple(map(maps.Outline, labels, pixels))
    rooms = empty_rooms(maps.SpaceMap((width, height), outlines, 1 / PX_PER_M))
    width_m, length_m = sorted((row.width_m, row.depth_m))
    spaces = Space.objects.bulk_create(
        Space(
            lot=lot,
            label=label,
            shape=shape.tolist(),
            length_m=length_m,
            width_m=width_m,
            empty_room=asdict(rooms[label]),
        )
        for label, shape in zip(labels, shapes, strict=True)
    )
    SpaceState.objects.bulk_create(SpaceState(space=space, lot=lot) for space in spaces)
    return spaces
