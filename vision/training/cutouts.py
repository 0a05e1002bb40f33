"""Gives real vehicles their shapes, and cuts them out to be pasted into rendered lots.

The public labels are loose upright boxes, or only say that a space is taken. A finder that has
learnt its sizes from drawn vehicles fits each one with a tight, turned rectangle.
"""

from dataclasses import replace

import cv2
import numpy as np
import shapely

from vision.geometry import oriented_boxes, rectangles
from vision.render.canvas import Canvas, oval, to_image
from vision.render.sprite import MARGIN
from vision.render.vehicles import Vehicle
from vision.training.photos import UNKNOWN_CLASS, Photo, PoleView
from vision.vehicles import CLASSES, Detector

_FITTED_TRUST = 0.2
_LABEL_SLACK_M = (0.19, 0.36)
"""How much longer and wider the drone labels are than their cars: medians of training flights."""
_LEAST_DETAIL = 10
"""In grey levels. A flatter cut-out would teach that any dark patch is a car."""
_BODY_PX = np.array([96, 40])


def fit_shapes(photo: Photo, detect: Detector) -> Photo:
    """Swaps each upright box for the detector's rectangle, where the two agree."""
    found = detect(photo.image, 1 / photo.px_per_m).outlines
    if not len(found):
        return photo
    labels, uprights = shapely.polygons(photo.outlines), shapely.envelope(shapely.polygons(found))
    shared = shapely.area(shapely.intersection(labels[:, None], uprights))
    overlap = shared / (shapely.area(labels)[:, None] + shapely.area(uprights) - shared)
    agreed = overlap.max(axis=1) > 0.55
    outlines = np.where(agreed[:, None, None], found[overlap.argmax(axis=1)], photo.outlines)
    # What it finds besides may well be a vehicle that the labels left out.
    known = np.ones(photo.image.shape[:2], np.uint8) if photo.known is None else photo.known.copy()
    for extra in found[overlap.max(axis=0) < 0.15]:
        cv2.fillConvexPoly(known, extra.astype(np.int32), 0)
    return replace(photo, outlines=outlines, trust=agreed * _FITTED_TRUST, known=known)


def place_vehicles(view: PoleView, detect: Detector) -> Photo:
    """Takes the detector's surest vehicle in each taken space. Free spaces become background."""
    vehicles = detect(view.image, 1 / view.px_per_m)
    found = vehicles.outlines
    spaces = shapely.polygons(view.spaces)
    holds = shapely.contains_xy(spaces[view.occupied, None], *found.mean(axis=1).T)
    chosen = np.flatnonzero((holds & (holds.cumsum(axis=1) == 1)).any(axis=0))
    known = np.zeros(view.image.shape[:2], np.uint8)
    for free in shapely.buffer(spaces[~view.occupied], -0.5 * view.px_per_m):
        if not free.is_empty:
            cv2.fillConvexPoly(known, shapely.get_coordinates(free).astype(np.int32), 1)
    for outline in found[chosen]:
        cv2.fillConvexPoly(known, outline.astype(np.int32), 1)
    classes = np.full(len(chosen), UNKNOWN_CLASS)
    trust = (vehicles.scores[chosen] > 0.6) * _FITTED_TRUST / 2
    return Photo(view.image, view.px_per_m, found[chosen], classes, trust, known)


def cut_by_labels(photo: Photo) -> list[Vehicle]:
    """Only a box that happens to lie along its car is slim enough to use."""
    centres, lengths, widths, angles = oriented_boxes(photo.outlines)
    longer, wider = np.multiply(_LABEL_SLACK_M, photo.px_per_m)
    tight = rectangles(centres, lengths - longer, widths - wider, angles)
    return cut_out(replace(photo, outlines=tight, trust=(lengths > 2.1 * widths).astype(float)))


def cut_out(photo: Photo) -> list[Vehicle]:
    """The whole cars in a photo whose shapes are known."""
    size = np.array(photo.image.shape[1::-1])
    inside = ((photo.outlines > 3) & (photo.outlines < size - 3)).all(axis=(1, 2))
    cars = np.isin(photo.classes, (CLASSES.index("car"), UNKNOWN_CLASS))
    vehicles: list[Vehicle] = []
    for outline in photo.outlines[inside & cars & (photo.trust > 0)]:
        length, width = np.linalg.norm(np.diff(outline[:3], axis=0), axis=1)
        if not (2.0 < length / width < 2.95 and 3.3 < length / photo.px_per_m < 5.6):
            continue
        corners = (np.array([[0, 0], [1, 0], [1, 1]]) + MARGIN) * _BODY_PX
        warp = cv2.getAffineTransform(*np.array([outline[:3], corners], np.float32) - 0.5)
        opacity = _opacity(len(vehicles))
        colours = cv2.warpAffine(photo.image, warp, opacity.shape[1::-1], flags=cv2.INTER_CUBIC)
        if colours[12:-12, 24:-24].std(axis=(0, 1)).mean() < _LEAST_DETAIL:
            continue
        sprite = to_image(np.dstack([colours * opacity / 255, opacity]))
        # The photo's scale is only a guess, but the car's proportions are not.
        width_m = 1.8 * (length / width / 2.45) ** 0.25
        vehicles.append(Vehicle((0, 0), width_m * length / width, width_m, sprite=sprite))
    return vehicles


def _opacity(variant: int) -> np.ndarray:
    canvas = Canvas.blank(_BODY_PX * (1 + 2 * MARGIN), 1)
    canvas.fill(
        [oval(*_BODY_PX, squareness=4.5 + variant % 5 / 2, points=64) + canvas.size_m / 2], 255
    )
    return canvas.pixels[..., :1]
