"""What has changed since it was last looked at, so that a still lot costs almost nothing."""

from collections.abc import Sequence
from datetime import datetime

import cv2
import numpy as np
from numpy.typing import NDArray

from vision.geometry import Image, Points, corner_weights
from vision.health import between_captions

GRID = 14
"""Probes along each side of a space: about 0.2 m apart across it and 0.4 m along it."""
MARGIN = 0.1
MIN_CHANGED_PROBES = 4
LEAST_CHANGE, MOST_CHANGE = 6, 14
"""Grey levels. A dim picture has less contrast, so less counts as a change."""
STEADY_PX = 0.25
PERHAPS_STEADY, SURELY_STEADY = 0.6, 0.97

Mask = NDArray[np.bool_]


def probes(outlines: Sequence[Points]) -> Points:
    """N × GRID² points spread over each outline and a little beyond it."""
    steps = np.linspace(-MARGIN, 1 + MARGIN, GRID)
    weights = corner_weights(steps, steps[:, None])
    corners = [
        points if len(points) == 4 else cv2.boxPoints(cv2.minAreaRect(points.astype(np.float32)))
        for points in outlines
    ]
    return weights @ np.reshape(corners, (-1, 4, 2))


class MotionGate:
    """Each space is compared with itself as last analysed, so slow changes add up."""

    def __init__(self, points: Points) -> None:
        self._seen: Image | None = None
        self.aim(points)

    def aim(self, points: Points) -> None:
        """Move the probes, as when the camera sways. Each is the mean of four pixels."""
        self._pixels = np.floor(points - 0.5).astype(np.float32) + 0.5

    def changed(self, image: Image) -> Mask:
        if not len(self._pixels):
            return np.zeros(0, bool)
        sampled = cv2.remap(image, self._pixels, None, cv2.INTER_LINEAR)
        self._now = cv2.cvtColor(sampled, cv2.COLOR_BGR2GRAY)
        if self._seen is None:
            self._seen = self._now.copy()
            return np.ones(len(self._now), bool)
        least = min(max(0.12 * cv2.mean(self._now)[0], LEAST_CHANGE), MOST_CHANGE)
        differs = cv2.absdiff(self._now, self._seen) > least
        return np.count_nonzero(differs, axis=1) >= MIN_CHANGED_PROBES

    def accept(self, analysed: Mask) -> None:
        """These spaces were analysed in the picture last given to `changed`."""
        if self._seen is not None:
            self._seen[analysed] = self._now[analysed]


class Steadiness:
    """Whether a thumbnail's strongest edges are still where they were, and as strong.

    Edges in `scenery` are preferred: no car parks there, and they do not repeat every space.
    """

    def __init__(self, grey: Image, clear: Image, scenery: Image, until: datetime) -> None:
        rows, count = between_captions(len(grey)), max(grey.size // 150, 1)
        self._grey, self._clear, self._until = grey, np.zeros_like(clear), until
        self._clear[rows] = clear[rows]
        self._edges = []
        for axis in ((1, 0), (0, 1)):  # apart, or a shift along the kerbs would hide
            slopes = np.abs(cv2.Sobel(grey, cv2.CV_32F, *axis)) * self._clear / 8
            if np.count_nonzero(slopes * scenery > LEAST_CHANGE) >= count:
                slopes *= scenery
            where = np.argpartition(slopes.ravel(), -count)[-count:]
            levels = grey.ravel()[where].astype(np.float32)
            self._edges.append((where, levels, slopes.ravel()[where] * STEADY_PX + 2))

    def holds(self, grey: Image, at: datetime) -> bool:
        if at >= self._until or grey.shape != self._grey.shape:
            return False
        share = min(
            np.mean(np.abs(grey.ravel()[where] - levels) <= slack)
            for where, levels, slack in self._edges
        )
        if share > SURELY_STEADY or share < PERHAPS_STEADY:
            return bool(share > SURELY_STEADY)
        # Either cars changed, or the lines moved by a whole space. The ground's grain tells which.
        (dx, dy), _ = cv2.phaseCorrelate(self._grain(self._grey), self._grain(grey))
        return bool(np.hypot(dx, dy) < STEADY_PX)

    def _grain(self, grey: Image) -> NDArray[np.float32]:
        return cv2.Laplacian(grey, cv2.CV_32F).clip(-20, 20) * self._clear
