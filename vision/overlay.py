"""Maps and readings drawn on their photo."""

from collections.abc import Iterable

import cv2
import numpy as np

from vision.analysis import Analysis
from vision.geometry import Image, Points, signed_areas
from vision.maps import Outline, SpaceMap
from vision.privacy import masked
from vision.readings import Reading, State

Colour = tuple[int, int, int]

COLOURS: dict[State, Colour] = {
    State.GREEN: (94, 197, 34),
    State.YELLOW: (21, 204, 250),
    State.ORANGE: (22, 115, 249),
    State.RED: (68, 68, 239),
    State.UNKNOWN: (175, 163, 156),
}
_MAPPED, _DOUBTFUL, _WHITE = (248, 189, 56), COLOURS[State.ORANGE], (255, 255, 255)
_SUBPIXEL_BITS = 4


def draw_map(image: Image, space_map: SpaceMap) -> Image:
    """Each space with its id. Those that the mapper doubts are orange, with a question mark."""
    from vision.mapping import DOUBTFUL

    canvas, spaces = _canvas(image, space_map)
    doubted = [space.confidence is not None and space.confidence < DOUBTFUL for space in spaces]
    _paint(canvas, spaces, [_DOUBTFUL if doubt else _MAPPED for doubt in doubted])
    for space, doubt in zip(spaces, doubted, strict=True):
        _label(canvas, space.points, [space.id + "?" * doubt])
    return canvas


def draw_analysis(image: Image, space_map: SpaceMap, analysis: Analysis) -> Image:
    """Each space in its colour, with its id and occupancy, and the outline of each vehicle."""
    canvas, spaces = _canvas(image, space_map)
    readings = [analysis.readings.get(space.id, Reading()) for space in spaces]
    _paint(canvas, spaces, [COLOURS[reading.state] for reading in readings])
    _stroke(canvas, analysis.vehicles.outlines, _WHITE)
    for space, reading in zip(spaces, readings, strict=True):
        _label(canvas, space.points, [space.id, _amount(reading)])
    return canvas


def _amount(reading: Reading) -> str:
    if reading.occupancy is not None:
        return f"{reading.occupancy:.0%}"
    return {None: "?", True: "taken", False: "free"}[reading.occupied]


def _canvas(image: Image, space_map: SpaceMap) -> tuple[Image, tuple[Outline, ...]]:
    """A copy of the photo with its privacy masks blacked out, and the spaces in its pixels."""
    space_map = space_map.scaled_to((image.shape[1], image.shape[0]))
    return masked(image, space_map.privacy_masks).copy(), space_map.spaces


def _paint(canvas: Image, spaces: tuple[Outline, ...], colours: list[Colour]) -> None:
    tinted = canvas.copy()
    for space, colour in zip(spaces, colours, strict=True):
        cv2.fillPoly(tinted, [_fixed_point(space.points)], colour, shift=_SUBPIXEL_BITS)
    cv2.addWeighted(tinted, 0.3, canvas, 0.7, 0, dst=canvas)
    for space, colour in zip(spaces, colours, strict=True):
        # Drawn a little inside, so that neighbours do not paint over each other's edge.
        centre = space.points.mean(axis=0)
        _stroke(canvas, [centre + 0.96 * (space.points - centre)], colour)


def _stroke(canvas: Image, outlines: Iterable[Points], colour: Colour) -> None:
    thickness = max(1, round(max(canvas.shape) / 1100))
    lines = [_fixed_point(points) for points in outlines]
    cv2.polylines(canvas, lines, True, colour, thickness, cv2.LINE_AA, _SUBPIXEL_BITS)


def _label(canvas: Image, points: Points, lines: list[str]) -> None:
    size = float(np.clip(np.sqrt(abs(signed_areas(points))) / 170, 0.28, 2.5))
    shown = points.clip(0, canvas.shape[1::-1])
    if not np.ptp(shown, axis=0).all():
        return  # it lies outside the picture
    x, y = shown.mean(axis=0)
    font, weight = cv2.FONT_HERSHEY_SIMPLEX, max(1, round(1.5 * size))
    for number, line in enumerate(lines):
        (width, height), _ = cv2.getTextSize(line, font, size, weight)
        left = round(x - width / 2)
        base = round(y + height / 2 + (number - (len(lines) - 1) / 2) * (height + 4))
        behind = canvas[
            max(base - height - 2, 0) : max(base + 2, 0),
            max(left - 2, 0) : max(left + width + 2, 0),
        ]
        behind //= 3
        cv2.putText(canvas, line, (left, base), font, size, _WHITE, weight, cv2.LINE_AA)


def _fixed_point(points: Points) -> np.ndarray:
    return np.round((points - 0.5) * 2**_SUBPIXEL_BITS).astype(np.int32)
