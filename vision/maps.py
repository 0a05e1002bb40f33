"""A map: where the spaces are in one camera's picture."""

import math
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np
import shapely

from vision.calibration import Calibration, calibration_document, parse_calibration, straighten
from vision.errors import BadInput
from vision.geometry import Points, norms
from vision.values import (
    parse_list,
    parse_name,
    parse_number,
    parse_object,
    parse_points,
    parse_polygon,
    shown,
)

__all__ = [
    "KINDS",
    "MAX_SPACES",
    "Outline",
    "SpaceMap",
    "map_document",
    "parse_map",
    "parse_points",
    "parse_polygon",
]

KINDS = ("standard", "compact", "large", "accessible", "ev", "motorcycle", "reserved")
STANDARD_SIZE_M = (2.5, 5.0)
MAX_SPACES = 10_000
MAX_MASKS = 200
MAX_HEAPED = 12
MAX_NAME_LENGTH = 40


@dataclass(frozen=True, eq=False)
class Outline:
    """One space in a picture. Its points go round it, in pixels."""

    id: str
    points: Points
    kind: str = "standard"
    zone: str = ""
    open_end: bool = False
    """Where this space ends a row, there is no wall beside it."""
    confidence: float | None = None
    """From 0 to 1 when a mapper found it."""


@dataclass(frozen=True, eq=False)
class SpaceMap:
    image_size: tuple[int, int]
    spaces: tuple[Outline, ...]
    metres_per_pixel: float | None = None
    standard_size_m: tuple[float, float] = STANDARD_SIZE_M
    """The width and length of a standard space, assumed while nothing is measured."""
    privacy_masks: tuple[Points, ...] = ()
    calibration: Calibration = field(default_factory=Calibration)

    def has_shape_of(self, size: tuple[int, int]) -> bool:
        return abs(size[0] * self.image_size[1] / (size[1] * self.image_size[0]) - 1) <= 0.01

    def scale_to(self, size: tuple[int, int]) -> Points:
        """The x and y factors from the map's pixels to those of a picture of the same shape."""
        if not self.has_shape_of(size):
            raise BadInput(
                f"The picture is {size[0]} × {size[1]}, another shape than the "
                f"{self.image_size[0]} × {self.image_size[1]} that its map was drawn on."
            )
        return np.divide(size, self.image_size)

    def scaled_to(self, size: tuple[int, int]) -> "SpaceMap":
        """The same map at another resolution."""
        if tuple(size) == self.image_size:
            return self
        factors = self.scale_to(size)
        return self.moved(lambda points: points * factors, size)

    def moved(self, move: Callable[[Points], Points], size: tuple[int, int]) -> "SpaceMap":
        """The same map on a picture of `size`, to whose pixels `move` leads."""
        middle = np.divide(self.image_size, 2)
        zoom = float(norms(move(middle + np.eye(2)) - move(middle)).mean())
        return replace(
            self,
            image_size=(size[0], size[1]),
            spaces=tuple(replace(space, points=move(space.points)) for space in self.spaces),
            metres_per_pixel=self.metres_per_pixel and self.metres_per_pixel / zoom,
            privacy_masks=tuple(map(move, self.privacy_masks)),
            calibration=self.calibration.moved(move),
        )


def parse_map(document: object) -> SpaceMap:
    given = parse_object(document, "A map")
    for key in ("spaces", "image_size"):
        if key not in given:
            raise BadInput(f'The map has no "{key}".')
    width, height = _pair(given["image_size"], "image_size", 1, 100_000)
    size = round(width), round(height)
    scale = given.get("metres_per_pixel")
    spaces = parse_list(given["spaces"], "The list of spaces", MAX_SPACES)
    masks = parse_list(given.get("privacy_masks", []), "privacy_masks", MAX_MASKS)
    standard = _pair(given.get("standard_size_m", STANDARD_SIZE_M), "standard_size_m", 1, 30)
    space_map = SpaceMap(
        image_size=size,
        spaces=tuple(_outline(space, number) for number, space in enumerate(spaces, 1)),
        metres_per_pixel=None
        if scale is None
        else parse_number(scale, "metres_per_pixel", 1e-4, 2),
        standard_size_m=(min(standard), max(standard)),
        privacy_masks=tuple(
            parse_polygon(mask, f"Privacy mask {number}") for number, mask in enumerate(masks, 1)
        ),
        calibration=parse_calibration(given.get("calibration", {})),
    )
    _check_spaces(space_map)
    return space_map


def map_document(space_map: SpaceMap) -> dict:
    """What `parse_map` reads, without the keys that hold their defaults."""
    optional = {
        "metres_per_pixel": space_map.metres_per_pixel,
        "standard_size_m": space_map.standard_size_m != STANDARD_SIZE_M
        and list(space_map.standard_size_m),
        "calibration": calibration_document(space_map.calibration),
        "privacy_masks": [mask.round(2).tolist() for mask in space_map.privacy_masks],
    }
    return {
        "image_size": [int(side) for side in space_map.image_size],
        **{key: value for key, value in optional.items() if value},
        "spaces": [_outline_document(space) for space in space_map.spaces],
    }


def _pair(value: object, what: str, least: float, most: float) -> tuple[float, float]:
    if not isinstance(value, list | tuple) or len(value) != 2:
        raise BadInput(f"{what} must be two numbers, the width first, not {shown(value)}.")
    first, second = (parse_number(number, f"Each of {what}", least, most) for number in value)
    return first, second


def _outline(value: object, number: int) -> Outline:
    given = parse_object(value, f"Space number {number}")
    name = parse_name(given.get("id", number), f"The id of space number {number}", MAX_NAME_LENGTH)
    if not name:
        raise BadInput(f"Space number {number} has an empty id.")
    what = f'space "{name}"'
    kind = parse_name(given.get("kind", ""), f"The kind of {what}", MAX_NAME_LENGTH).lower()
    if kind and kind not in KINDS:
        raise BadInput(f"The kind of {what} must be one of {', '.join(KINDS)}, not {shown(kind)}.")
    open_end = given.get("open_end", False)
    if open_end not in (True, False):
        raise BadInput(f"open_end of {what} must be true or false, not {shown(open_end)}.")
    confidence = given.get("confidence")
    if confidence is not None:
        confidence = parse_number(confidence, f"The confidence of {what}", 0, 1)
    return Outline(
        id=name,
        points=parse_polygon(given.get("points"), f"The outline of {what}"),
        kind=kind or "standard",
        zone=parse_name(given.get("zone", ""), f"The zone of {what}", MAX_NAME_LENGTH),
        open_end=bool(open_end),
        confidence=confidence,
    )


def _check_spaces(space_map: SpaceMap) -> None:
    size, calibration = space_map.image_size, space_map.calibration
    homography = calibration.homography(size)
    frame = shapely.box(0, 0, *size)
    ids: set[str] = set()
    places: dict[frozenset, str] = {}
    heaps: Counter[tuple] = Counter()
    for space in space_map.spaces:
        if space.id in ids:
            raise BadInput(f'Two spaces have the id "{space.id}".')
        ids.add(space.id)
        twin = places.setdefault(frozenset(map(tuple, space.points.tolist())), space.id)
        if twin != space.id:
            raise BadInput(f'Spaces "{twin}" and "{space.id}" have the same outline.')
        heap = _heap(space.points)
        heaps[heap] += 1
        if heaps[heap] > MAX_HEAPED:
            raise BadInput(f'Space "{space.id}" lies on top of {MAX_HEAPED} others.')
        inside = (space.points > 0).all() and (space.points < size).all()
        if not inside and not frame.intersects(shapely.polygons(space.points)):
            raise BadInput(
                f'The outline of space "{space.id}" lies outside the {size[0]} × {size[1]} photo.'
            )
        if homography is not None and calibration.ground_pixels is not None:
            points = straighten(space.points, calibration.lens, size)
            if (points @ homography[2, :2] + homography[2, 2] < 0.02).any():
                raise BadInput(f'The ground points put space "{space.id}" past the horizon.')


def _heap(points: Points) -> tuple[int, int, int]:
    """The same for outlines of about one size in about one place."""
    xs, ys = points.T.tolist()
    power = math.frexp(max(max(xs) - min(xs), max(ys) - min(ys)))[1]
    return power, int(sum(xs) / len(xs) * 4 // 2**power), int(sum(ys) / len(ys) * 4 // 2**power)


def _outline_document(space: Outline) -> dict:
    document: dict = {"id": space.id, "points": space.points.astype(float).round(2).tolist()}
    if space.kind != "standard":
        document["kind"] = space.kind
    if space.zone:
        document["zone"] = space.zone
    if space.open_end:
        document["open_end"] = True
    if space.confidence is not None:
        document["confidence"] = round(float(space.confidence), 3)
    return document
