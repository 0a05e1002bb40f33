"""An endless stream of small training pictures for the finder, with their target maps."""

from collections.abc import Iterator, Sequence

import cv2
import numpy as np
import shapely
from numpy.random import Generator
from numpy.typing import NDArray

from vision.geometry import Points, norms, project
from vision.render.camera import photograph, random_conditions, random_view
from vision.render.canvas import box, direction, pick, placed
from vision.render.scene import Library, Scene, random_scene
from vision.training.photos import UNKNOWN_CLASS, Photo
from vision.vehicles import CLASSES
from vision.vehicles.finder import PX_PER_M, STRIDE, TYPICAL_PX, level

SIDE = 128
_CELLS = SIDE // STRIDE
_MIDDLES = (np.arange(_CELLS, dtype=np.float32) + 0.5) * STRIDE
_RENDERED_SHARE = 0.72
_EMPTY_SHARE = 0.25
"""With no car in it, a picture is stretched until its shadows are as black as one."""
_POOL = 40
_MUST_SHOW, _MAY_SHOW = 0.14, 0.05
"""A vehicle that shows between these shares of itself is neither a target nor background."""

Sample = tuple[NDArray, ...]


def samples(
    rng: Generator, library: Library, sets: Sequence[Sequence[Photo]], crops_per_scene: int = 72
) -> Iterator[Sample]:
    """Rendering costs more than training, so each scene stays in a pool for many crops."""
    pool: list[Photo] = []
    while True:
        pool = [*pool[1 - _POOL :], rendered_photo(rng, library)]
        for _ in range(crops_per_scene * len(pool) // _POOL):
            real = sets and rng.random() > _RENDERED_SHARE
            photos = pick(rng, sets) if real else pool
            yield crop(rng, pick(rng, photos))


def rendered_photo(rng: Generator, library: Library) -> Photo:
    empty, heavy = rng.random() < _EMPTY_SHARE, rng.choice([0, 4, 10])
    return photo_of(random_scene(rng, (50, 50), 10, library, empty=empty, heavy=heavy))


def photo_of(scene: Scene) -> Photo:
    classes = np.array([CLASSES.index(vehicle.kind) for vehicle in scene.vehicles], np.intp)
    trust = np.array([0.4 if v.kind == "obstacle" else 1.0 for v in scene.vehicles])
    return Photo(scene.image, scene.px_per_m, scene.vehicle_outlines, classes, trust)


def crop(rng: Generator, photo: Photo) -> Sample:
    """A turned, scaled and weathered piece of a photo, and then its `targets`."""
    size = np.array(photo.image.shape[1::-1])
    centre = rng.uniform(0.22, 0.78, 2) * size
    if photo.known is not None and len(photo.outlines) and rng.random() < 0.75:
        centre = rng.choice(photo.outlines).mean(axis=0) + rng.normal(0, 4 * photo.px_per_m, 2)
    # The scale is guessed from the spaces, so it is often well out.
    jitter = np.exp(np.clip(rng.normal(0, rng.choice([0.1, 0.27])), -0.45, 0.5))
    zoom = PX_PER_M / photo.px_per_m * jitter
    view = random_view(rng, centre, (SIDE, SIDE), zoom, tilt=rng.choice([0.2, 1.2]))
    image = random_conditions(photograph(photo.image, view, (SIDE, SIDE), border=0), rng)
    image = level(image) if rng.random() < 0.8 else image
    # Frames are padded with black on the right and below.
    width, height = SIDE - rng.integers(0, 16, 2)
    image[height:], image[:, width:] = 0, 0
    known = np.ones((_CELLS, _CELLS), np.float32)
    if photo.known is not None:
        mask = photograph(photo.known * 255, view, (SIDE, SIDE), border=0)
        known = (cv2.resize(mask, known.shape) > 127).astype(np.float32)
    edges = shapely.Polygon(project(view, box(0, 0, *size)))
    frame = shapely.box(0, 0, width, height) & edges.convex_hull
    shapely.prepare(frame)
    outlines = project(view, photo.outlines)
    return image, *targets(outlines, photo.classes, photo.trust, frame, known)


def targets(
    outlines: Points, classes: NDArray, trust: NDArray, frame: shapely.Geometry, known: NDArray
) -> Sample:
    """The heat map and where it counts, the shapes and their weights, the classes and theirs."""
    near = (np.abs(outlines.mean(axis=1) - SIDE / 2) < SIDE * 0.8).all(axis=1)
    centres, sizes, angles, shown = _parts_that_show(outlines[near], frame)
    seen = shown > _MAY_SHOW
    if not seen.any():
        blank = np.zeros_like(known)
        return blank, known, np.stack([blank] * 6), blank, blank.astype(np.int64), blank
    centres, sizes, angles, shown = centres[seen], sizes[seen], angles[seen], shown[seen]
    classes, trust = classes[near][seen], trust[near][seen]

    spreads = np.where(trust[:, None] > 0, np.maximum(sizes * (0.13, 0.22), 2.4), 3.6)
    bumps = _bumps(centres, spreads, angles)
    doubtful = shown < np.where(trust > 0, _MUST_SHOW, 0.5)
    ignored = (bumps[doubtful] > 0.02).any(axis=0)
    bumps[doubtful] = 0
    heat, owner = bumps.max(axis=0), bumps.argmax(axis=0)
    known = np.maximum(known * ~ignored, heat > 0.02)
    weight = heat * (heat > 0.12) / (bumps.sum(axis=(1, 2))[owner] + 1e-6)

    table = [*centres.T / STRIDE, *np.log(sizes / TYPICAL_PX).T, *direction(2 * angles)]
    shape = np.array(table, np.float32)[:, owner]
    shape[0] -= _MIDDLES / STRIDE
    shape[1] -= _MIDDLES[:, None] / STRIDE
    shape_weight = weight * (trust * shown).astype(np.float32)[owner]
    kinds = classes[owner].astype(np.int64)
    return heat, known, shape, shape_weight, kinds.clip(0), weight * (kinds != UNKNOWN_CLASS)


def _bumps(centres: Points, spreads: Points, angles: Points) -> NDArray[np.float32]:
    """A turned Gaussian for each vehicle, which is 1 in its nearest cell."""
    table = np.array([*centres.T, *spreads.T, *direction(angles)], np.float32)
    x, y, along, across, cos, sin = table[..., None, None]
    dx, dy = _MIDDLES - x, _MIDDLES[:, None] - y
    far = ((dx * cos + dy * sin) / along) ** 2 + ((dy * cos - dx * sin) / across) ** 2
    return np.exp(-0.5 * np.minimum(far - far.min(axis=(1, 2), keepdims=True), 40))


def _parts_that_show(outlines: Points, frame: shapely.Geometry) -> tuple[Points, ...]:
    """The centre, size and angle of what each vehicle has in the frame, and what share that is."""
    along = (outlines[:, 1] - outlines[:, 0] + outlines[:, 2] - outlines[:, 3]) / 2
    bodies = shapely.polygons(outlines)
    centres, angles, areas = outlines.mean(axis=1), np.arctan2(*along.T[::-1]), shapely.area(bodies)
    sizes = np.stack([norms(along), areas / norms(along)], axis=1)
    shown = shapely.contains(frame, bodies).astype(float)
    for index in np.flatnonzero(shapely.overlaps(frame, bodies)):
        part = frame & bodies[index]
        size = np.ptp(placed(shapely.get_coordinates(part), (0, 0), -angles[index]), axis=0)
        # The centroid, unlike the middle of a rectangle round the part, is always in the frame.
        centres[index] = shapely.get_coordinates(part.centroid)[0]
        sizes[index] = size * np.sqrt(part.area / size.prod())
        shown[index] = part.area / areas[index]
    return centres, sizes, angles, shown
