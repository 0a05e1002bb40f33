"""Arrays of segments (… × 2 × 2) and of candidate spaces (… × 4 × 2).

A space's corners go round it so that 0 → 1 and 3 → 2 are its side lines, pointing the same way.
"""

from dataclasses import dataclass, field

import cv2
import numpy as np
import shapely
from numpy.typing import NDArray

from vision.geometry import Image, Points, corner_weights, cross, unit


@dataclass(frozen=True, eq=False)
class Found:
    """Candidate spaces, each with a score from 0 to 1."""

    quads: Points = field(default_factory=lambda: np.empty((0, 4, 2)))
    scores: Points = field(default_factory=lambda: np.empty(0))

    def __len__(self) -> int:
        return len(self.scores)

    def __getitem__(self, which: NDArray) -> "Found":
        return Found(self.quads[which], self.scores[which])

    def __add__(self, other: "Found") -> "Found":
        return Found(np.vstack([self.quads, other.quads]), np.append(self.scores, other.scores))

    def moved(self, by: Points) -> "Found":
        return Found(self.quads + by, self.scores)


def dot(a: Points, b: Points) -> Points:
    return a[..., 0] * b[..., 0] + a[..., 1] * b[..., 1]


def lengths(segments: Points) -> Points:
    return np.linalg.norm(segments[..., 1, :] - segments[..., 0, :], axis=-1)


def sides(quads: Points) -> Points:
    """N × 2 × 2 × 2: both side lines of each space."""
    return quads[:, [[0, 1], [3, 2]]]


def between(first: Points, second: Points) -> Points:
    """The spaces that lie between two arrays of side lines."""
    return np.concatenate([first, second[..., ::-1, :]], axis=-2)


def widths(quads: Points) -> Points:
    a, b, c, d = np.moveaxis(quads, -2, 0)
    return np.abs(cross(unit(b - a + c - d), c + d - a - b)) / 2


def shapes(quads: Points) -> NDArray:
    """As polygons that stay valid even where a poor candidate is twisted."""
    return shapely.convex_hull(shapely.polygons(quads))


def overlaps(first: Points, second: Points) -> tuple[NDArray, NDArray, Points]:
    """The pairs that meet, and the share of the smaller one that they have in common."""
    a, b = shapes(first), shapes(second)
    i, j = shapely.STRtree(b).query(a)
    smaller = np.minimum(shapely.area(a[i]), shapely.area(b[j]))
    return i, j, shapely.area(shapely.intersection(a[i], b[j])) / np.maximum(smaller, 1e-9)


def distinct(found: Found, most: float = 0.35) -> Found:
    """Drop each candidate that shares more than `most` with a better one."""
    found = found[np.argsort(-found.scores, kind="stable")]
    keep = np.ones(len(found), bool)
    i, j, share = overlaps(found.quads, found.quads)
    clash = (i < j) & (share > most)
    for better, worse in zip(i[clash], j[clash], strict=True):
        keep[worse] &= not keep[better]
    return found[keep]


def sample(image: Image, quads: Points, along: Points, across: Points) -> Points:
    """N × along × across pixel values, at shares of each quadrilateral's length and width."""
    u, v = (axis.ravel() for axis in np.meshgrid(along, across, indexing="ij"))
    blend = corner_weights(u, v)
    grid = (blend @ (quads - 0.5)).astype(np.float32)
    values = cv2.remap(image, grid, None, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)
    return values.astype(np.float32).reshape(len(quads), len(along), len(across), *image.shape[2:])
