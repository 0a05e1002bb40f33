"""The small picture of one body, nose to the right.

It has four channels, with the colours multiplied by the last. The body fills it exactly, but for a
margin of `MARGIN` times the body's size on every side, where the mirrors go.
"""

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from vision.geometry import Points
from vision.render.canvas import Canvas

MARGIN = 0.125


class Sprite:
    """Paints round the middle of a body, in metres."""

    def __init__(self, length: float, width: float, px_per_m: float) -> None:
        # Whole margins keep the body's edges exactly where the truth says they are.
        margin = np.maximum(np.rint(np.array([length, width]) * px_per_m * MARGIN), 2)
        self.length, self.width = margin / MARGIN / px_per_m
        self.canvas = Canvas.blank((margin / MARGIN + 2 * margin) / px_per_m, px_per_m, 4)

    def fill(self, shapes: list, colour: ArrayLike, opacity: float = 1, soft_m: float = 0) -> None:
        middle = self.canvas.size_m / 2
        self.canvas.fill([shape + middle for shape in shapes], colour, opacity, soft_m)

    def pair(self, shapes: list, colour: ArrayLike, opacity: float = 1, soft_m: float = 0) -> None:
        self.fill([*shapes, *(shape * (1, -1) for shape in shapes)], colour, opacity, soft_m)

    def x(self, share: float) -> float:
        return (share - 0.5) * self.length

    def round_off(self, depth_m: float, darkness: float) -> None:
        """Darkens what has been painted towards its edge, where the panels curve away."""
        solid = (self.canvas.pixels[..., 3] > 127).astype(np.uint8)
        inside = cv2.distanceTransform(solid, cv2.DIST_L2, 3) / self.canvas.px_per_m
        self.canvas.scale_by(1 - darkness * np.exp(-inside / depth_m).astype(np.float32))

    def mottle(self, rng: Generator, cell_m: float | tuple[float, float], amount: float) -> None:
        self.canvas.scale_by(1 + self.canvas.noise(rng, cell_m) * np.float32(amount))


def panel(rear: float, front: float, half: float, bows: tuple[float, float]) -> Points:
    """A panel with bowed ends. Its corners are points 0, 8, 9 and 17."""
    across = np.linspace(-1, 1, 9)
    nose = np.stack([front - bows[1] * across**2, across * half], axis=1)
    tail = np.stack([rear + bows[0] * across**2, -across * half], axis=1)
    return np.vstack([nose, tail])
