"""From one camera's picture to a reading of each of its spaces."""

from abc import ABC, abstractmethod
from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np
import shapely
from numpy.typing import NDArray

from vision.errors import BadInput
from vision.geometry import Image, Points, corner_weights, oriented_boxes
from vision.ground import scale_error
from vision.health import blindness
from vision.layout import Layout, grown
from vision.maps import SpaceMap
from vision.occupancy import SHOWN_TO_BE_TAKEN, read_spaces
from vision.plainness import plain_halves
from vision.readings import Reading
from vision.second_opinion import second_opinion
from vision.shapes import quads_of
from vision.slant import suggest_view
from vision.vehicles import CLASSES, Detector, Vehicles, load_detector
from vision.windows import Window, chosen, find_vehicles, no_vehicles, plan_windows, seen_whole

MARGIN_M = 2.5
"""Looked at past a space's ends and sides: enough to find a neighbour that reaches into it."""
BLACK, WHITE = 8, 252

_SAMPLE_WEIGHTS = corner_weights(np.c_[[0.15, 0.38, 0.62, 0.85]], np.array([0.25, 0.5, 0.75]))


@dataclass(frozen=True, eq=False)
class Analysis:
    readings: dict[str, Reading]
    vehicles: Vehicles
    """In and around the spaces, in the pixels of the picture that was analysed."""
    sizes_m: Points
    """The length and width of each vehicle."""
    scale_assumed: bool
    problem: str | None = None
    """Why every space is unknown, when the picture was of no use."""
    wrong_shape: bool = False
    """The problem is that the picture has another shape than the map."""

    def document(self) -> dict:
        vehicles = zip(
            self.vehicles.outlines.astype(float).round(1).tolist(),
            self.sizes_m.round(2).tolist(),
            self.vehicles.classes.tolist(),
            strict=True,
        )
        return {
            **({"problem": self.problem} if self.problem else {}),
            "scale_assumed": self.scale_assumed,
            "vehicles": [
                {"points": points, "length_m": length, "width_m": width, "class": CLASSES[kind]}
                for points, (length, width), kind in vehicles
            ],
            "spaces": [{"id": name, **read.document()} for name, read in self.readings.items()],
        }


class BaseAnalyser(ABC):
    """Keep one for each map: it does beforehand all that does not depend on the picture."""

    def __init__(self, space_map: SpaceMap) -> None:
        self.space_map = space_map
        self.layout = layout = Layout.of(space_map)
        # At a mistyped scale the finder would see no vehicles, and every space would be free.
        error = scale_error(space_map)
        self._scales = layout.metres_per_pixel / error
        corners = layout.ground.to_pixels(grown(layout.frames, MARGIN_M * error))
        corners = corners.clip(0, space_map.image_size)
        self._boxes = np.hstack([corners.min(axis=1), corners.max(axis=1)])
        self._quads = quads_of(space_map)
        self._visible = layout.shown >= SHOWN_TO_BE_TAKEN
        self._samples = layout.ground.to_pixels(_SAMPLE_WEIGHTS @ layout.quads)

    def analyse(self, image: Image, only: Collection[str] | None = None) -> Analysis:
        """Read every space, or `only` some. A picture of no use gives unknown and a `problem`."""
        ids = self.layout.ids
        wanted = None if only is None else set(only)
        names = [name for name in ids if wanted is None or name in wanted]
        try:
            factors = self.space_map.scale_to((image.shape[1], image.shape[0]))
        except BadInput as error:
            return replace(self.unknown(str(error), names), wrong_shape=True)
        if cause := self._blindness(image, factors):
            return self.unknown(f"The picture is {cause}.", names)

        spaces = self._visible
        if wanted is not None:
            spaces = spaces & np.array([name in wanted for name in ids], bool)
        analysis = self._read(image, factors, spaces)
        readings = analysis.readings
        for index in np.flatnonzero(self._blank(image, factors)):
            if not readings[ids[index]].occupied:
                readings[ids[index]] = Reading()
        return replace(analysis, readings={name: readings[name] for name in names})

    def with_neighbours(self, ids: Collection[str]) -> set[str]:
        """Add the spaces whose room changes when a vehicle comes to or leaves one of these."""
        names = self.layout.ids
        next_to = self.layout.neighbours[[i for i, name in enumerate(names) if name in ids]]
        return {*ids, *(names[index] for index in next_to[next_to >= 0])}

    @abstractmethod
    def _read(self, image: Image, factors: Points, spaces: NDArray[np.bool_]) -> Analysis:
        """A reading for every space of the map, of which only those of `spaces` need be true."""

    def _blindness(self, image: Image, factors: Points) -> str | None:
        """A few spaces on wide, plain ground are too small to count in the whole picture."""
        masks = [mask * factors for mask in self.space_map.privacy_masks]
        cause = blindness(image, masks)
        if cause and self._visible.any():
            boxes = self._boxes[self._visible] * np.tile(factors, 2)
            left, top = boxes[:, :2].min(axis=0).astype(int)
            right, bottom = boxes[:, 2:].max(axis=0).astype(int) + 1
            masks = [mask - (left, top) for mask in masks]
            return blindness(image[top:bottom, left:right], masks) and cause
        return cause

    def _blank(self, image: Image, factors: Points) -> NDArray[np.bool_]:
        """Spaces that are all black or all glare, in a picture that is otherwise fine."""
        last = image.shape[1] - 1, image.shape[0] - 1
        x, y = (self._samples * factors).clip(0, last).astype(np.intp).transpose(2, 0, 1)
        levels = image[y, x]
        return (levels.max(axis=(1, 2)) <= BLACK) | (levels.min(axis=(1, 2)) >= WHITE)

    def unknown(self, problem: str, only: Collection[str] | None = None) -> Analysis:
        readings = dict.fromkeys(self.layout.ids if only is None else only, Reading())
        assumed = self.layout.ground.assumed
        return Analysis(readings, no_vehicles(), np.zeros((0, 2)), assumed, problem)


class Analyser(BaseAnalyser):
    """For a view from above: finds the vehicles, and measures how much of each space they take."""

    def __init__(self, space_map: SpaceMap, detector: Detector | str = "default") -> None:
        super().__init__(space_map)
        self._windows = self._plan(self._visible)
        ground_m2 = sum(window.cost for window in self._windows)
        self._detector = detector if callable(detector) else load_detector(detector, ground_m2)
        self._corners = self.layout.ground.to_pixels(self.layout.quads)
        self._slanted = suggest_view(space_map) == "angled"
        self._centres = shapely.STRtree(shapely.points(self.layout.frames.centres))
        self._masks = [shapely.Polygon(mask) for mask in space_map.privacy_masks]

    def _read(self, image: Image, factors: Points, spaces: NDArray[np.bool_]) -> Analysis:
        layout = self.layout
        windows = self._windows if spaces is self._visible else self._plan(spaces)
        vehicles = find_vehicles(image, windows, factors, self._detector)
        outlines = vehicles.outlines / factors
        footprints = layout.ground.footprints(outlines, vehicles.classes)
        obstacles = vehicles.classes == CLASSES.index("obstacle")
        readings = read_spaces(layout, footprints, self._cut(outlines), obstacles)
        readings |= self._hidden(image, factors, readings, spaces)
        quads = self._quads * factors
        readings |= second_opinion(image, quads, layout, readings, spaces, self._slanted)
        told = self._unmasked(outlines) & seen_whole(outlines, windows, self.space_map.image_size)
        sizes_m = self._sizes(footprints[told])
        return Analysis(readings, chosen(vehicles, told), sizes_m, layout.ground.assumed)

    def _hidden(
        self, image: Image, factors: Points, readings: dict[str, Reading], spaces: NDArray[np.bool_]
    ) -> dict[str, Reading]:
        ids = self.layout.ids
        vacant = np.flatnonzero(spaces & np.array([not readings[id].occupied for id in ids], bool))
        plain = plain_halves(image, self._corners[vacant] * factors).sum(axis=1)
        cut = self.layout.runs_off[vacant].any(axis=1)  # its other half may be out of the frame
        return {ids[index]: Reading() for index in vacant[plain > cut]}

    def _plan(self, spaces: NDArray[np.bool_]) -> list[Window]:
        return plan_windows(self._boxes[spaces], self._scales[spaces])

    def _cut(self, outlines: Points) -> NDArray[np.bool_]:
        size = np.array(self.space_map.image_size)
        slack = 0.01 * size.max()
        return ((outlines < slack) | (outlines > size - slack)).any(axis=(1, 2))

    def _unmasked(self, outlines: Points) -> NDArray[np.bool_]:
        public = np.ones(len(outlines), bool)
        for mask in self._masks:
            public &= ~shapely.contains_xy(mask, outlines.mean(axis=1))
        return public

    def _sizes(self, footprints: Points) -> Points:
        centres, lengths, widths, _ = oriented_boxes(footprints)
        sizes = np.stack([lengths, widths], axis=-1)
        if self.layout.ground.assumed and len(sizes):
            # One assumed scale does not hold across a tilted view; the nearest space's does.
            nearest = self._centres.nearest(shapely.points(centres))
            scales = self.layout.metres_per_pixel[nearest] / self.layout.ground.metres_per_pixel
            sizes *= scales[:, None]
        return sizes
