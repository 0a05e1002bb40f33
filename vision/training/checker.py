"""The checker's network, and the finder's right and wrong guesses that it learns from."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import shapely
from numpy.random import Generator
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from vision.geometry import Image, project
from vision.render.camera import photograph, random_conditions, random_view
from vision.render.canvas import pick
from vision.render.scene import Library, random_scene
from vision.training import outliner
from vision.training.photos import Photo
from vision.training.samples import photo_of
from vision.vehicles import CLASSES, Detector
from vision.vehicles.finder import Finder, level
from vision.vehicles.outliner import FINEST_PX_PER_M, PATCH, SURE, patches

_EAGER = 0.27
"""Boxes with lower scores are mostly mistakes too plain to learn from."""
_POOL = 20_000
_USES = 4
_LOOKS = 5
_SIDE_M = 28
_RARE_COPIES = 3
"""Of a vehicle that is no car, and of a mistake that the finder was fairly sure of."""
_SURE_KEPT = 0.2
"""The checker is never asked about those, but they show what a vehicle looks like."""


def new_network(tracer: outliner.Network) -> outliner.Network:
    """It starts from the trained outliner, which has already learnt what a vehicle's parts are."""
    tracer.head = nn.Conv2d(tracer.head.in_channels, 1, 1)
    return tracer


def loss(logits: Tensor, truth: Tensor) -> Tensor:
    return functional.binary_cross_entropy_with_logits(logits.flatten(), truth)


def samples(
    rng: Generator, library: Library, sets: Sequence[Sequence[Photo]], finder: Path
) -> Iterator[tuple[NDArray, ...]]:
    # The public labels leave some cars out, so no real photo can vouch for bare ground.
    library = replace(library, textures=())
    find = Finder(finder, _EAGER)
    pool: list[tuple[Image, bool]] = []
    while True:
        photos = [_rendered(rng, library, empty) for empty in (True, True, False, False)] * _LOOKS
        photos += [pick(rng, group) for group in sets] * 2
        fresh = [guess for photo in photos for guess in _guesses(rng, photo, find)]
        if not fresh:  # After a very short run, the finder is sure of nothing.
            find.threshold /= 2
        pool = pool[-_POOL:] + fresh
        for _ in range(len(fresh) * _USES):
            patch, vehicle = pick(rng, pool)
            down, across = rng.choice([-1, 1], 2)
            yield patch[::down, ::across].copy(), np.array(vehicle, np.float32)


def _rendered(rng: Generator, library: Library, empty: bool) -> Photo:
    size_m, heavy = (_SIDE_M, _SIDE_M), rng.choice([0, 4])
    scene = random_scene(rng, size_m, rng.uniform(9, 22), library, empty=empty, heavy=heavy)
    return photo_of(scene)


def _guesses(rng: Generator, photo: Photo, find: Detector) -> Iterator[tuple[Image, bool]]:
    """The patch of each box that plainly is a vehicle, or plainly is none."""
    px_per_m = min(photo.px_per_m * rng.uniform(0.6, 1.1), FINEST_PX_PER_M)
    size = (round(_SIDE_M * px_per_m * rng.uniform(0.5, 0.9)),) * 2
    centre = rng.uniform(0.4, 0.6, 2) * photo.image.shape[1::-1]
    if photo.known is not None and len(photo.outlines):
        centre = rng.choice(photo.outlines).mean(axis=0)
    view = random_view(rng, centre, size, px_per_m / photo.px_per_m, tilt=0.6)
    image = photograph(photo.image, view, size, border=0)
    image = random_conditions(image, rng) if rng.random() < 0.8 else image
    found = find(image, np.exp(rng.normal(0, 0.12)) / px_per_m)
    if not len(found):
        return
    bodies = shapely.polygons(project(view, photo.outlines))[:, None]
    boxes = shapely.polygons(found.outlines)
    shares = shapely.area(bodies & boxes) / shapely.area(boxes)
    raw = patches(image, found.outlines)
    alone, together = (stack.reshape(-1, *PATCH[::-1], 3) for stack in (raw, level(raw)))
    for index, (score, share) in enumerate(zip(found.scores, shares.T, strict=True)):
        vehicle = share.max(initial=0) > 0.6
        if vehicle and photo.classes[share.argmax()] > CLASSES.index("car"):
            copies = _RARE_COPIES
        elif vehicle:
            copies = int(score < SURE or rng.random() < _SURE_KEPT)
        elif share.max(initial=0) < 0.1 and photo.known is None:
            copies = _RARE_COPIES if score > 0.45 else 1
        else:
            continue
        # How far a patch is stretched depends on what else the finder has boxed.
        for _ in range(copies):
            yield level(alone[index]) if rng.random() < 0.4 else together[index].copy(), vehicle
