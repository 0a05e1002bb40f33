"""Plane geometry shared by everything else.

Pixels belong to the upright photo: x runs right, y runs down, and (0, 0) is the top left corner
of the first pixel. Metres on the ground keep the same handedness. Angles are radians from +x
towards +y.
"""

import numpy as np
from numpy.typing import NDArray

Image = NDArray[np.uint8]
"""Height × width × 3, in OpenCV's blue, green, red order."""

Points = NDArray[np.float64]
"""Any shape that ends in 2: (x, y)."""


def rectangles(centres: Points, lengths: Points, widths: Points, angles: Points) -> Points:
    """The N × 4 corners, clockwise on screen, of rectangles whose lengths lie along `angles`."""
    cos, sin = np.cos(angles), np.sin(angles)
    along = np.stack([cos, sin], axis=-1) * lengths[:, None] / 2
    across = np.stack([-sin, cos], axis=-1) * widths[:, None] / 2
    corners = np.stack([-along - across, along - across, along + across, across - along], axis=1)
    return centres[:, None] + corners


def oriented_boxes(outlines: Points) -> tuple[Points, Points, Points, Points]:
    """The centres, lengths, widths and angles of the smallest rectangles round N × K points."""
    edges = np.roll(outlines, -1, axis=1) - outlines
    angles = np.arctan2(edges[..., 1], edges[..., 0])
    cos, sin = np.cos(angles), np.sin(angles)
    axes = np.stack([np.hstack([cos, -sin]), np.hstack([sin, cos])], axis=1)
    # Each point's place along and across each edge. The first axis is the quick one to reduce.
    places = np.empty((outlines.shape[1], len(outlines), axes.shape[2]))
    np.matmul(outlines, axes, out=places.transpose(1, 0, 2))
    low, high = (
        along + 1j * across
        for along, across in (np.hsplit(ends, 2) for ends in (places.min(0), places.max(0)))
    )
    sizes = high - low
    best = np.arange(len(outlines)), (sizes.real * sizes.imag).argmin(axis=1)
    size, angle = sizes[best], angles[best]
    centre = (low + high)[best] / 2 * np.exp(1j * angle)
    return (
        np.stack([centre.real, centre.imag], axis=-1),
        np.maximum(size.real, size.imag),
        np.minimum(size.real, size.imag),
        np.where(size.real < size.imag, angle + np.pi / 2, angle),
    )


def cross(first: Points, second: Points) -> Points:
    return first[..., 0] * second[..., 1] - first[..., 1] * second[..., 0]


def norms(vectors: Points) -> Points:
    return np.hypot(vectors[..., 0], vectors[..., 1])


def unit(vectors: Points) -> Points:
    return vectors / np.maximum(norms(vectors), 1e-12)[..., None]


def quarter_turn(vectors: Points) -> Points:
    """Turned from +x towards +y."""
    return vectors[..., ::-1] * (-1.0, 1.0)


def signed_areas(outlines: Points) -> Points:
    """Positive where the points go clockwise on screen."""
    return cross(outlines, np.roll(outlines, -1, axis=-2)).sum(axis=-1) / 2


def project(homography: Points, points: Points) -> Points:
    """What lies past the horizon lands very far away, on the side where it was lost."""
    mapped = points @ homography[:, :2].T + homography[:, 2]
    return mapped[..., :2] / np.maximum(mapped[..., 2:], 1e-6)


def corner_weights(u: Points, v: Points) -> Points:
    """K × 4. Times a quad, the points at shares `u` of its first edge and `v` of its last."""
    weights = [(1 - u) * (1 - v), u * (1 - v), u * v, (1 - u) * v]
    return np.stack(weights, axis=-1).reshape(-1, 4)
