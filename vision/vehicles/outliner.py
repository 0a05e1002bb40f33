"""Traces each vehicle that the finder has boxed, from a closer look at it.

The finder sees a car under 30 pixels long, which is enough to place it but not to measure it. Here
each one is turned level and enlarged to fill a patch, and a tiny network says how far its body
reaches along each of `RAYS`. At the finder's scale a shadow also looks like a black car, so a
second one checks the patches of those that the finder was not sure of.
"""

from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from vision.geometry import Image, Points
from vision.runtime import open_session
from vision.vehicles import CLASSES, Detector, Vehicles
from vision.vehicles.finder import level

PATCH = (80, 40)
VIEW = np.array([1.3, 1.55])
"""How many of the box's lengths and widths a patch takes in."""
FINEST_PX_PER_M = 26.0

SURE = 0.8
_LEAST_DETAIL = 2.0
"""In grey levels. Held-out real cars have 6 or more, and about 3 when hazy and soft at once."""
_LEAST_LOG_ODDS = -2.5
"""A lost vehicle frees its space, so the two networks must be far surer than not."""

_QUARTER = np.array([[1, 0.3], [1, 0.68], [1, 0.94], [0.85, 1], [0.45, 1]])
RAYS = np.vstack([_QUARTER, _QUARTER[::-1] * (-1, 1), -_QUARTER, _QUARTER[::-1] * (1, -1)])
"""From the middle of a box that runs from -1 to 1, to its edge. Most go towards its corners."""


class Outliner:
    """A `Detector` that gives contours in place of the rectangles of another."""

    def __init__(self, model: Path, checker: Path, find: Detector) -> None:
        self.session, self.checker, self.find = open_session(model), open_session(checker), find

    def __call__(self, image: Image, metres_per_pixel: float) -> Vehicles:
        shrunk = 1
        while 0 < metres_per_pixel * shrunk < 1 / FINEST_PX_PER_M and min(image.shape[:2]) > 1:
            height, width = image.shape[0] // 2, image.shape[1] // 2
            image = np.asarray(cv2.resize(image[: 2 * height, : 2 * width], (width, height)))
            shrunk *= 2
        found = self.find(image, metres_per_pixel * shrunk)
        if not len(found):
            return replace(found, outlines=np.empty((0, len(RAYS), 2)))
        raw = patches(image, found.outlines)
        raw, feed = (stack.reshape(-1, *PATCH[::-1], 3) for stack in (raw, level(raw)))
        (maps,) = self.session.run(None, {"images": feed})
        outlines = contours(found.outlines, maps[:, :, 0, 0]) * shrunk
        keep = found.scores >= SURE
        if len(doubts := np.flatnonzero(~keep)):
            # The roof of a van or the floor of a skip may be flat. A car has glass.
            cars = found.classes[doubts] == CLASSES.index("car")
            flat = cars & _flat(raw[doubts], feed[doubts])
            keep[doubts] = ~flat & self._checked(feed[doubts], found.scores[doubts])
        return Vehicles(outlines[keep], found.scores[keep], found.classes[keep])

    def _checked(self, feed: Image, scores: NDArray[np.float32]) -> NDArray[np.bool_]:
        """The finder has seen the surroundings too, so its log odds count twice."""
        (checks,) = self.checker.run(None, {"images": feed})
        return checks.ravel() + 2 * np.log(scores / (1 - scores)) > _LEAST_LOG_ODDS


def _flat(raw: Image, levelled: Image) -> NDArray[np.bool_]:
    """Which patches have nothing in their middles: shadows, puddles and paint of a car's size."""
    width, height = PATCH[0] // 4, PATCH[1] // 4
    grey = cv2.cvtColor(levelled.reshape(-1, PATCH[0], 3), cv2.COLOR_BGR2GRAY)
    coarse = cv2.resize(grey, (width, len(grey) // 4), interpolation=cv2.INTER_AREA)
    detail = coarse.reshape(-1, height, width)[:, 3:7, 5:15].std(axis=(1, 2))
    # Past the sensor's range anything is flat.
    brightness = raw[:, PATCH[1] // 2, PATCH[0] // 2].mean(axis=1)
    return (detail < _LEAST_DETAIL) & (brightness > 15) & (brightness < 245)


def half_axes(boxes: Points) -> Points:
    """… × 2 × 2: from the middle of each box to the middle of its end, and of its side."""
    return np.diff(boxes[..., :3, :], axis=-2) / 2


def patches(image: Image, boxes: Points) -> Image:
    """One for each box, stacked into one tall picture."""
    steps = (half_axes(boxes) * (2 * VIEW / PATCH)[:, None]).swapaxes(1, 2)
    firsts = boxes.mean(axis=1) - 0.5 - steps @ (np.subtract(PATCH, 1) / 2)
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    warps = np.dstack([steps, firsts])
    stack = np.empty((len(boxes), *PATCH[::-1], 3), np.uint8)
    for warp, patch in zip(warps, stack, strict=True):
        cv2.warpAffine(image, warp, PATCH, patch, flags)
    return stack.reshape(-1, PATCH[0], 3)


def contours(boxes: Points, reaches: NDArray) -> Points:
    """A reach of 0 ends its ray on the box."""
    lengths = np.clip(1 + reaches, 0.3, 1.5)[..., None]
    return boxes.mean(axis=1, keepdims=True) + (RAYS * lengths) @ half_axes(boxes)
