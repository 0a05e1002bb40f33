"""Spaces in which nothing can be made out.

The finder sees no vehicle behind a leaf on the lens or in thick fog. Ground that really is in
sight has paint, stains or a neighbour's edge on it.
"""

import cv2
import numpy as np
from numpy.typing import NDArray

from vision.geometry import Image, Points, corner_weights

LEAST_DETAIL = 2.5
"""In grey levels. Held-out real spaces have 10 or more, and 4 or more when dark, hazy or soft."""

_BANDS, _POOLED, _ACROSS = 6, 3, 44
_U = np.linspace(-0.1, 1.1, _BANDS * _POOLED)[:, None]
_V = np.linspace(-0.25, 1.25, _ACROSS)
_WEIGHTS = corner_weights(_U, _V)


def plain_halves(image: Image, quads: Points) -> NDArray[np.bool_]:
    """N × 2: which halves show no ridge, lines included. A quad's first edge is a side line."""
    if not len(quads):
        return np.zeros((0, 2), bool)
    places = np.matmul(_WEIGHTS, quads - 0.5, dtype=np.float32)
    colours = cv2.remap(image, places, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    grey = cv2.cvtColor(colours, cv2.COLOR_BGR2GRAY).reshape(-1, _ACROSS)
    # Pooling along the lines quietens the sensor's noise.
    size = _ACROSS, len(grey) // _POOLED
    bands = cv2.resize(grey.astype(np.float32), size, interpolation=cv2.INTER_AREA)
    ridges = np.abs(bands[:, 2:-2] - (bands[:, :-4] + bands[:, 4:]) / 2)
    return ridges.reshape(len(quads), 2, -1).max(axis=2) < LEAST_DETAIL
