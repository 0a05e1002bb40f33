"""The vehicle finder, full or slim: a small int8 network on ONNX Runtime.

The network sees the picture at `PX_PER_M` and answers for each cell of `STRIDE` pixels with the
channels below. A vehicle that the frame cuts is described by the part that shows.
"""

from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from vision.errors import BadInput
from vision.geometry import Image, rectangles
from vision.runtime import open_session
from vision.vehicles import CLASSES, Vehicles

PX_PER_M = 6.0
STRIDE = 4
THRESHOLD = 0.35
EAGER = 0.2
"""The threshold when a checker follows."""

HEAT = 0
"""The logit of a centre lying here."""
SHAPE = slice(1, 7)
"""The way to the centre in cells, log length and width over `TYPICAL_PX`, cos 2θ and sin 2θ."""
KIND = slice(7, 7 + len(CLASSES))
TYPICAL_PX = np.array([4.5, 1.8]) * PX_PER_M

_MOST_PIXELS = 16e6
"""About 670 m square, at which the network needs some 600 MB."""
_CLASS_PRIORS = np.array([[0], [0], [-2], [-2]])
"""The last two are learnt from drawings alone, and a car taken for an obstacle has no stay."""
_AROUND = np.mgrid[-1:2, -1:2].reshape(2, -1)


class Finder:
    """A `Detector` that gives rectangles. Any thread may call it."""

    def __init__(self, model: Path, threshold: float = THRESHOLD) -> None:
        self.session, self.threshold = open_session(model), threshold

    def __call__(self, image: Image, metres_per_pixel: float) -> Vehicles:
        small = level(at_scale(image, metres_per_pixel, PX_PER_M))
        height, width = small.shape[:2]
        padded = cv2.copyMakeBorder(small, 0, -height % 16, 0, -width % 16, cv2.BORDER_CONSTANT)
        (maps,) = self.session.run(None, {"images": np.asarray(padded)[None]})
        found = decode(maps[0], self.threshold)
        factors = np.divide(image.shape[1::-1], (width, height))
        return Vehicles(found.outlines * factors, found.scores, found.classes)


def at_scale(image: Image, metres_per_pixel: float, px_per_m: float) -> Image:
    size = np.array(image.shape[1::-1])
    wanted = np.maximum(np.rint(size * metres_per_pixel * px_per_m), 1)
    if not (metres_per_pixel > 0 and wanted.prod() <= _MOST_PIXELS):
        across = size.max() * metres_per_pixel
        raise BadInput(f"At this scale the picture is {across:,.0f} m across: check the scale")
    width, height = wanted.astype(int)
    return resize(image, width, height)


def add_alpha(image: Image) -> Image:
    """For a network that ignores the fourth channel, which makes its first layer quicker."""
    return np.asarray(cv2.cvtColor(image, cv2.COLOR_BGR2BGRA))


def level(image: Image) -> Image:
    """Stretches a dark or hazy picture over the whole range, which 8-bit arithmetic needs."""
    counts = cv2.calcHist([np.ascontiguousarray(image[::2, ::2, 1])], [0], None, [256], [0, 256])
    share = np.cumsum(counts) / counts.sum()
    low, high = np.searchsorted(share, (0.002, 0.998))
    gain = np.clip(235 / max(high - low, 1), 1, 4)
    if gain == 1:
        return image
    table = (np.arange(256) - (low + high) / 2) * gain + 127.5
    return np.asarray(cv2.LUT(image, table.clip(0, 255).astype(np.uint8)))


def decode(maps: NDArray[np.float32], threshold: float) -> Vehicles:
    """Reads one vehicle off each peak of the heat map, as the mean of the cells round it."""
    logits = maps[HEAT]
    peaks = logits >= cv2.dilate(logits, np.ones((3, 3), np.uint8))
    rows, columns = np.nonzero(peaks & (logits > np.log(threshold / (1 - threshold))))
    order = np.argsort(-logits[rows, columns], kind="stable")
    rows = np.clip(rows[order, None] + _AROUND[0], 0, logits.shape[0] - 1)
    columns = np.clip(columns[order, None] + _AROUND[1], 0, logits.shape[1] - 1)
    cells = maps[:, rows, columns].astype(float)
    heat = 0.5 + 0.5 * np.tanh(cells[HEAT] / 2)
    cells[SHAPE][:2] += np.stack([columns, rows]) + 0.5
    mean = (cells * heat**2).sum(axis=2) / (heat**2).sum(axis=1)
    x, y, length, width, cos, sin = mean[SHAPE]
    centres, angles = np.stack([x, y], axis=1) * STRIDE, np.arctan2(sin, cos) / 2
    lengths, widths = np.exp([length, width]) * TYPICAL_PX[:, None]
    keep = _distinct(centres, lengths, widths, angles)
    return Vehicles(
        rectangles(centres, lengths, widths, angles)[keep],
        heat.max(axis=1)[keep].astype(np.float32),
        (mean[KIND] + _CLASS_PRIORS).argmax(axis=0)[keep],
    )


def _distinct(centres: NDArray, lengths: NDArray, widths: NDArray, angles: NDArray) -> NDArray:
    """False for a rectangle whose centre lies in an earlier, and so surer, one."""
    x, y = centres.T.astype(np.float32)
    near = np.abs(x - x[:, None]) + np.abs(y - y[:, None]) < lengths[:, None]
    surer, other = np.nonzero(np.triu(near, 1))
    dx, dy = (centres[other] - centres[surer]).T
    cos, sin = np.cos(angles[surer]), np.sin(angles[surer])
    inside = np.abs(dx * cos + dy * sin) < lengths[surer] / 2
    inside &= np.abs(dy * cos - dx * sin) < widths[surer] / 2
    return np.bincount(other[inside], minlength=len(centres)) == 0


def resize(image: Image, width: int, height: int) -> Image:
    """OpenCV averages areas quickly only by whole factors, so halve first and then interpolate."""
    while image.shape[1] >= 2 * width and image.shape[0] >= 2 * height:
        image = np.asarray(cv2.resize(image, (image.shape[1] // 2, image.shape[0] // 2)))
    return np.asarray(cv2.resize(image, (width, height)))
