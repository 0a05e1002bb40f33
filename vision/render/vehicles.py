"""Vehicles on the ground: their truth, their shadows, and how drivers leave them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np
from numpy.random import Generator

from vision.geometry import Image, Points, rectangles
from vision.render.bodies import draw_body
from vision.render.canvas import Canvas, direction, oval, placed
from vision.render.sprite import MARGIN

COLOURS = {
    "white": (240, 240, 238),
    "silver": (190, 186, 182),
    "grey": (112, 106, 102),
    "black": (32, 29, 28),
    "navy": (92, 50, 28),
    "blue": (178, 104, 36),
    "red": (42, 36, 188),
    "wine": (44, 30, 108),
    "green": (70, 92, 44),
    "sand": (150, 178, 194),
    "orange": (36, 124, 232),
    "yellow": (52, 200, 238),
}
_POPULARITY = np.array([22, 14, 13, 22, 7, 5, 7, 3, 2, 3, 1, 1]) / 100
_VAN_M, _LORRY_M = ((4.8, 1.9), (6.0, 2.1)), ((6.6, 2.2), (11.0, 2.55))
_HEAP_M, _BARRIER_M = ((2.4, 1.5), (4.6, 2.2)), ((1.8, 0.4), (3.0, 0.6))
_HEIGHTS_M = {"car": 1.3, "van": 2.1, "motorcycle": 0.8, "obstacle": 1.0}


@dataclass(frozen=True, eq=False)
class Vehicle:
    centre: tuple[float, float]
    length_m: float = 4.5
    width_m: float = 1.8
    heading: float = 0.0
    """Where its nose points."""
    colour: tuple[float, ...] = COLOURS["silver"]
    kind: str = "car"
    """One of `vision.vehicles.CLASSES`."""
    look: int = 0
    """Seeds the details: the body's style, the glass, the roof."""
    lean: tuple[float, float] = (0.0, 0.0)
    """How far a slanted view moves the roof, in metres forwards and to the right."""
    sprite: Image | None = None
    """A cut-out of a real vehicle to show instead, laid out as in `sprite`."""
    heavy: bool = False
    """Even if it is as short as a van, it is drawn as a lorry or a trailer."""


@dataclass(frozen=True)
class Sun:
    shadow: tuple[float, float] = (0.26, 0.32)
    """Where the shadow of a point one metre up falls."""
    darkness: float = 0.42
    soft_m: float = 0.09


def outlines(vehicles: Sequence[Vehicle]) -> Points:
    """The true N × 4 × 2 rectangles round the bodies, in metres."""
    table = np.array([(*v.centre, v.length_m, v.width_m, v.heading) for v in vehicles], float)
    table = table.reshape(-1, 5)
    return rectangles(table[:, :2], table[:, 2], table[:, 3], table[:, 4])


def silhouette(vehicle: Vehicle) -> Points:
    """The true contour of the body in metres, without mirrors. It touches `outlines` all round."""
    opacity = cv2.resize(sprite_of(vehicle, 12)[..., 3], (400, 200))[20:-20, 40:-40]
    contours, _ = cv2.findContours(
        (opacity > 127).astype(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE
    )
    points = cv2.approxPolyDP(max(contours, key=cv2.contourArea), 0.7, True)[:, 0]
    unit = (points - points.min(axis=0)) / np.ptp(points, axis=0) - 0.5
    return placed(unit * (vehicle.length_m, vehicle.width_m), vehicle.centre, vehicle.heading)


def random_vehicle(look: int, kind: str = "car") -> Vehicle:
    """A vehicle at the origin, of a size and colour that `look` picks as they occur in traffic."""
    rng = np.random.default_rng(look)
    colour = np.array(list(COLOURS.values())[rng.choice(len(COLOURS), p=_POPULARITY)], float)
    if kind == "car":
        length = float(np.clip(rng.normal(4.4, 0.32), 3.3, 4.9))
        width = 1.8 + (length - 4.45) * 0.16 + rng.normal(0, 0.045)
    elif kind == "van":
        least, most = _LORRY_M if rng.random() < 0.25 else _VAN_M
        length, width = rng.uniform(least, most)
        colour = np.array(COLOURS["white"], float) if rng.random() < 0.55 else colour
    elif kind == "motorcycle":
        length, width = rng.uniform((1.8, 0.65), (2.3, 0.9))
    else:
        least, most = _BARRIER_M if rng.random() < 0.25 else _HEAP_M
        length, width = rng.uniform(least, most)
        colour = np.array(COLOURS[rng.choice(["yellow", "orange", "blue", "green", "red"])], float)
    colour = np.clip(colour * rng.normal(1, 0.06) + rng.normal(0, 2.5, 3), 8, 252)
    return Vehicle((0, 0), float(length), float(width), 0, tuple(colour), kind, look)


def random_heavy(look: int) -> Vehicle:
    """A lorry, a bus or a trailer: from a caravan up to the longest on the road."""
    length, width = np.random.default_rng([look, 1]).random(2) ** (1.3, 1) * (15, 0.4) + (4, 2.2)
    van = random_vehicle(look, "van")
    return replace(van, length_m=float(length), width_m=float(width), heavy=True)


def parked(
    vehicle: Vehicle, space: Points, aside_m: float = 0, along_m: float = 0, turn: float = 0
) -> Vehicle:
    """The vehicle in a space, nose in, and moved from its middle by the given amounts."""
    side, back = space[0] - space[3], space[1] - space[0]
    x, y = side if np.linalg.norm(side) > np.linalg.norm(back) else back
    heading = float(np.arctan2(y, x))
    x, y = placed([along_m, aside_m], space.mean(axis=0), heading)
    return replace(vehicle, centre=(x, y), heading=heading + turn)


def fill_spaces(rng: Generator, spaces: Points, share: float = 0.6) -> list[Vehicle]:
    """Drawn cars, well parked, in about `share` of the spaces."""
    return [
        parked(
            random_vehicle(int(rng.integers(2**31))),
            space,
            aside_m=rng.uniform(-0.12, 0.12),
            along_m=rng.uniform(-0.05, 0.05),
            turn=rng.uniform(-0.02, 0.02) + np.pi * (rng.random() < 0.3),
        )
        for space in spaces
        if rng.random() < share
    ]


def draw_vehicles(canvas: Canvas, vehicles: Sequence[Vehicle], sun: Sun) -> None:
    for vehicle in vehicles:
        _cast_shadow(canvas, vehicle, sun)
    for vehicle in vehicles:
        _paste(canvas, vehicle)


def sprite_of(vehicle: Vehicle, px_per_m: float) -> Image:
    if vehicle.sprite is not None:
        return vehicle.sprite
    looks = vehicle.colour, vehicle.look, vehicle.lean
    kind = "heavy" if vehicle.heavy else vehicle.kind
    return draw_body(kind, vehicle.length_m, vehicle.width_m, *looks, 2 * px_per_m)


def _footprint(vehicle: Vehicle, share: float = 1.0) -> Points:
    slim = 0.55 if vehicle.kind == "motorcycle" else 1
    squareness = 2.5 if vehicle.kind == "obstacle" else 6 if vehicle.length_m < 7 else 20
    shape = oval(vehicle.length_m * share, vehicle.width_m * slim, squareness=squareness)
    return placed(shape, vehicle.centre, vehicle.heading)


def _hull(*shapes: Points) -> Points:
    return cv2.convexHull(np.vstack(shapes).astype(np.float32))[:, 0].astype(float)


def _cast_shadow(canvas: Canvas, vehicle: Vehicle, sun: Sun) -> None:
    height_m = _HEIGHTS_M[vehicle.kind] if vehicle.length_m < 7 else 1.2 + vehicle.look % 3
    base, fall = _footprint(vehicle), np.multiply(sun.shadow, height_m)
    roof = _footprint(vehicle, 0.55 if vehicle.kind == "car" else 0.95)
    canvas.fill(
        [_hull(base, base + fall * 0.65, roof + fall)], (14, 7, 4), sun.darkness, sun.soft_m
    )
    canvas.fill([base], 0, min(sun.darkness * 1.3, 0.6), 0.13)


def _paste(canvas: Canvas, vehicle: Vehicle) -> None:
    size = np.array([vehicle.length_m, vehicle.width_m])
    reach = outlines([vehicle])[0]
    window = canvas.window(reach, 0.25)
    if window is None:
        return
    if any(vehicle.lean):  # The view is slanted, so a flank and its wheels show.
        down = placed(vehicle.lean, (0, 0), vehicle.heading) * -1.2
        belt = _footprint(vehicle)
        canvas.fill([_hull(belt, belt + down)], np.multiply(vehicle.colour, 0.45))
        axles = direction(vehicle.heading) * vehicle.length_m * 0.3
        tyres = placed(
            oval(0.65, vehicle.width_m, squareness=8), vehicle.centre + down, vehicle.heading
        )
        canvas.fill([tyres - axles, tyres + axles], 22)
    fine = 2 * canvas.px_per_m
    sprite = sprite_of(vehicle, canvas.px_per_m)
    rows, columns = window
    under = canvas.pixels[window]
    height, width = under.shape[:2]
    # Three of the sprite's corners fix the warp; OpenCV counts from the middles of pixels.
    unit = np.array([[0, 0], [1, 0], [0, 1]])
    corners = placed((unit - 0.5) * size * (1 + 2 * MARGIN), vehicle.centre, vehicle.heading)
    source = unit * sprite.shape[1::-1] - 0.5
    target = corners * fine - (2 * columns.start, 2 * rows.start) - 0.5
    warp = cv2.getAffineTransform(source.astype(np.float32), target.astype(np.float32))
    large = cv2.warpAffine(sprite, warp, (2 * width, 2 * height))
    layer = cv2.resize(large, (width, height), interpolation=cv2.INTER_AREA).astype(np.float32)
    under[:] = under * (1 - layer[..., 3:] / 255) + layer[..., :3]
