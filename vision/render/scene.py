"""Random lots, worn and cluttered and full of traffic, to train and test on."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache

import cv2
import numpy as np
import shapely
from numpy.random import Generator

from vision.geometry import Image, Points
from vision.render import clutter, ground
from vision.render.canvas import Canvas, direction, pick, placed
from vision.render.layout import Layout, random_layout
from vision.render.lot import Lot
from vision.render.markings import draw_markings, random_paint
from vision.render.vehicles import (
    Sun,
    Vehicle,
    outlines,
    parked,
    random_heavy,
    random_vehicle,
    sprite_of,
)
from vision.vehicles import CLASSES

_TRAFFIC = (0.85, 0.08, 0.035, 0.035)
_LOOKS = 2000
"""Few enough to keep every sprite."""


@dataclass(frozen=True, eq=False)
class Library:
    """Pieces of real photos to mix in with what is drawn."""

    cutouts: Sequence[Vehicle] = ()
    """Vehicles that have a `sprite`."""
    floors: Sequence[Image] = ()
    """Empty spaces, squared up and standing upright."""
    textures: Sequence[Image] = ()
    """Square stretches of bare ground."""


@dataclass(frozen=True, eq=False)
class Scene:
    image: Image
    px_per_m: float
    layout: Layout
    vehicles: tuple[Vehicle, ...]

    @property
    def space_outlines(self) -> Points:
        """In pixels. Some run off the picture, or lie wholly outside it."""
        return self.layout.spaces() * self.px_per_m

    @property
    def vehicle_outlines(self) -> Points:
        return outlines(self.vehicles) * self.px_per_m


def random_scene(
    rng: Generator,
    size_m: tuple[float, float] = (48, 48),
    px_per_m: float = 12.0,
    library: Library | None = None,
    layout: Layout | None = None,
    empty: bool = False,
    heavy: int = 0,
) -> Scene:
    """Rows lie level: `camera.random_view` turns and tilts them. An `empty` one has only decoys.

    Up to `heavy` lorries and buses stand over its spaces.
    """
    library, layout = library or Library(), layout or random_layout(rng, size_m)
    lot = random_lot(rng, layout, px_per_m, library)
    if empty or rng.random() < 0.6:
        clutter.plant_decoys(lot.ground, layout, lot.sun, rng)
    vehicles = [] if empty else _heavy_traffic(rng, layout, heavy) + _traffic(rng, layout, library)
    vehicles = _without_collisions(vehicles)
    canvas = lot.canvas(vehicles)
    clutter.scatter_overhead(canvas, layout, lot.sun, rng)
    if rng.random() < 0.4:
        clutter.cast_far_shadows(canvas, rng)
    return Scene(canvas.image(), px_per_m, layout, tuple(vehicles))


def random_lot(rng: Generator, layout: Layout, px_per_m: float, library: Library) -> Lot:
    """An empty lot of any surface, paint, age and light."""
    canvas = Canvas.blank(layout.size_m, px_per_m)
    x, y = direction(rng.uniform(0, 7)) * rng.uniform(0.2, 1.2) ** 2
    if rng.random() < 0.55:
        sun = Sun((x, y), rng.uniform(0.4, 0.85), rng.uniform(0.03, 0.1))
    else:
        sun = Sun((x, y), rng.uniform(0.05, 0.4), rng.uniform(0.1, 0.35))
    ground.lay_random_surface(canvas, layout, rng)
    if library.textures and rng.random() < 0.3:
        _lay_texture(canvas, pick(rng, library.textures), rng)
    if library.floors and rng.random() < 0.4:
        for space in layout.spaces():
            if rng.random() < 0.5:
                _lay_floor(canvas, space, pick(rng, library.floors))
    draw_markings(canvas, layout, random_paint(rng), rng)
    ground.weather(canvas, layout, rng)
    soil = [(66, 126, 92), (70, 120, 135), (55, 70, 90), (165, 170, 172)][rng.integers(4)]
    ground.plant_islands(canvas, layout, rng, tuple(np.multiply(soil, rng.uniform(0.6, 1.25))))
    if rng.random() < 0.6:
        clutter.plant_shrubs(canvas, layout, sun, rng, rng.uniform(2.5, 12))
    clutter.scatter_on_ground(canvas, layout, sun, rng)
    return Lot(layout, canvas, sun)


def _lay_texture(canvas: Canvas, texture: Image, rng: Generator) -> None:
    zoom = rng.uniform(10, 22) * canvas.px_per_m / len(texture)
    warp = cv2.getRotationMatrix2D((0, 0), rng.uniform(0, 360), zoom)
    size = canvas.pixels.shape[1::-1]
    canvas.pixels[:] = cv2.warpAffine(texture, warp, size, borderMode=cv2.BORDER_REFLECT)


def _lay_floor(canvas: Canvas, space: Points, floor: Image) -> None:
    """Gives a space the stains and symbols of a real one, in the shade of its own surface."""
    window = canvas.window(space)
    if window is None:
        return
    under = canvas.pixels[window]
    corners = space[[0, 1, 3]] * canvas.px_per_m - (window[1].start, window[0].start)
    source = np.array([[0, 0], [1, 0], [0, 1]]) * floor.shape[1::-1]
    warp = cv2.getAffineTransform(source.astype(np.float32), corners.astype(np.float32))
    gain = (floor / (np.median(floor, axis=(0, 1)) + 1)).astype(np.float32)
    under *= cv2.warpAffine(gain, warp, under.shape[1::-1], borderValue=(1, 1, 1))


def _traffic(rng: Generator, layout: Layout, library: Library) -> list[Vehicle]:
    full, careless = rng.uniform(0, 1.05), rng.choice([0.03, 0.1, 0.35])
    real = rng.choice([0, 0.6, 1], p=[0.2, 0.4, 0.4]) if library.cutouts else 0
    slanted = rng.random() < 0.3

    def arrival() -> Vehicle:
        kind = CLASSES[rng.choice(len(CLASSES), p=_TRAFFIC)]
        if kind == "car" and rng.random() < real:
            vehicle = pick(rng, library.cutouts)
        else:
            look = int(rng.integers(_LOOKS if kind == "car" else _LOOKS // 6))
            vehicle = _drawn(look, kind, slanted and kind in ("car", "van") and look % 2 == 1)
        length, width = rng.normal((1.02, 1), 0.04) * (vehicle.length_m, vehicle.width_m)
        return replace(vehicle, length_m=length, width_m=width)

    wanted = []
    for space in layout.spaces():
        if rng.random() < full:
            spread = (0.7, 0.6, 0.15) if rng.random() < careless else (0.12, 0.22, 0.022)
            aside, along, turn = rng.normal(0, spread)
            wanted.append(parked(arrival(), space, aside, along, turn + np.pi * rng.integers(2)))
    for start, end in layout.aisles:
        for share in rng.random(rng.integers(0, 4)):
            x, y = start + (end - start) * share + rng.normal(0, 0.9, 2)
            heading = rng.normal(0, rng.choice([0.05, 1])) + np.pi * rng.integers(2)
            wanted.append(replace(arrival(), centre=(x, y), heading=heading))
    return wanted


def _heavy_traffic(rng: Generator, layout: Layout, count: int) -> list[Vehicle]:
    """Along the spaces or across them, and often side by side."""
    fleet: list[Vehicle] = []
    for space in rng.permutation(layout.spaces())[:count] if count else ():
        vehicle = random_heavy(int(rng.integers(_LOOKS)))
        if fleet and rng.random() < 0.4:
            heading = fleet[-1].heading
            x, y = placed((rng.normal(0, 1), rng.uniform(2.7, 3.6)), fleet[-1].centre, heading)
            fleet.append(replace(vehicle, centre=(x, y), heading=heading + rng.normal(0, 0.02)))
        else:
            turn = np.pi / 2 * rng.integers(4) + rng.normal(0, 0.05)
            fleet.append(parked(vehicle, space, rng.normal(0, 0.5), rng.normal(0, 1.5), turn))
    return fleet


def _without_collisions(vehicles: list[Vehicle]) -> list[Vehicle]:
    bodies = shapely.polygons(outlines(vehicles))
    dropped: set[int] = set()
    for first, second in shapely.STRtree(bodies).query(bodies, "dwithin", 0.05).T:
        if first < second and first not in dropped:
            dropped.add(second)
    return [vehicle for index, vehicle in enumerate(vehicles) if index not in dropped]


@cache
def _drawn(look: int, kind: str, slanted: bool) -> Vehicle:
    x, y = direction(look) * (0.4, 0.22) * (look % 7 + 1) / 7 * slanted
    vehicle = replace(random_vehicle(look, kind), lean=(x, y))
    return replace(vehicle, sprite=sprite_of(vehicle, 16))
