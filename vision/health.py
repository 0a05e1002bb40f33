"""Whether a picture shows anything at all. A blind camera must not report an empty lot."""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.typing import NDArray

from vision.geometry import Image, Points
from vision.privacy import clear_of

THUMBNAIL_PX = 256
TILES = 8
BEST_TILES = 12
"""The tiles with the strongest edges speak for the picture, since asphalt has none. Their median
is taken, so a burnt-in clock or one lamp in the night is outvoted."""
MIN_SLOPE, MIN_SLOPE_IN_FOG = 8.0, 13.0
"""Grey levels a thumbnail pixel. The dullest of 897 real photos has 30."""
MIN_SHARPNESS = 1.35
"""How many times a blur flattens the edges: about 2 or more when they are crisp, 1 when gone."""


def thumbnail(image: Image, longest_px: int = THUMBNAIL_PX) -> Image:
    """A small grey copy. Each pixel averages four samples, so the cost ignores the megapixels."""
    height, width = image.shape[:2]
    scale = longest_px / max(height, width)
    if scale >= 1:
        return cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)
    size = max(round(width * scale), 1), max(round(height * scale), 1)
    samples = cv2.resize(image, (size[0] * 2, size[1] * 2), interpolation=cv2.INTER_NEAREST)
    return cv2.resize(cv2.cvtColor(samples, cv2.COLOR_BGR2GRAY), size, interpolation=cv2.INTER_AREA)


def between_captions(height: int) -> slice:
    """The rows between the strips where cameras print their name and clock."""
    return slice(height // 10, height - height // 10)


def blindness(image: Image, masks: Sequence[Points] = ()) -> str | None:
    """Why nothing can be seen: "dark", "blinded", "fogged" or "blurred". `None` if it can."""
    grey = thumbnail(image)
    return blindness_of_thumbnail(grey, clear_of(masks, image.shape[1::-1], grey))


def blindness_of_thumbnail(grey: Image, clear: Image) -> str | None:
    if min(grey.shape) < 4 * TILES:
        return None
    slope, sharpness = _edges(grey, clear)
    level = cv2.mean(grey, clear)[0]
    if slope > (MIN_SLOPE_IN_FOG if level > 130 else MIN_SLOPE):
        return "blurred" if sharpness < MIN_SHARPNESS else None
    if not 45 < level < 230:
        return "dark" if level <= 45 else "blinded"
    return "blurred" if slope > 2 and sharpness < MIN_SHARPNESS else "fogged"


def _edges(grey: Image, clear: Image) -> tuple[float, float]:
    """The slope and the sharpness of the best edges, less what the sensor's noise adds."""
    rows = between_captions(len(grey))
    middle, clear = grey[rows].astype(np.float32), clear[rows]
    noise = _noise(middle, clear)
    soft = _steepest(cv2.GaussianBlur(middle, (7, 7), 1.5), clear) - 0.1 * noise
    best = np.argsort(soft)[-BEST_TILES:]
    slopes = _steepest(middle, clear)[best] - 1.2 * noise
    slopes[slopes < noise] = 0  # in strong noise, what is left of its peaks would pass for edges
    flattening = slopes / np.maximum(soft[best], 1e-3)
    return float(np.sort(slopes)[BEST_TILES // 2]), float(np.sort(flattening)[BEST_TILES // 2])


def _noise(grey: NDArray[np.float32], clear: Image) -> float:
    """Its standard deviation, from a filter that edges along either axis do not excite."""
    residue = np.abs(cv2.Sobel(grey, -1, 2, 2)[::4, ::4])[clear[::4, ::4] > 0]
    quartile = len(residue) // 4
    return float(np.partition(residue, quartile)[quartile]) / (6 * 0.319) if quartile else 0


def _steepest(grey: NDArray[np.float32], clear: Image) -> NDArray[np.float32]:
    slope = cv2.magnitude(cv2.Sobel(grey, -1, 1, 0), cv2.Sobel(grey, -1, 0, 1)) * clear
    height, width = (side // TILES for side in slope.shape)
    rows = slope[: height * TILES, : width * TILES].reshape(TILES, height, -1).max(axis=1)
    return rows.reshape(TILES * TILES, width).max(axis=1) / 8
