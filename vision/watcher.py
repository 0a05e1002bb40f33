"""One camera's frames in, readings out. The server's workers and the edge nodes both use this.

All that a watcher carries over rests on comparing a frame with ones that it analysed itself, so it
stays right when other processes get some of the camera's frames. `repeat` is the one exception.
"""

import zlib
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property
from threading import Lock

import cv2
import numpy as np
import shapely

from vision.alignment import inverse, warped
from vision.analysis import Analyser, BaseAnalyser
from vision.errors import BadInput
from vision.geometry import Image, project
from vision.health import between_captions, blindness_of_thumbnail, thumbnail
from vision.maps import SpaceMap
from vision.motion import MotionGate, Steadiness, probes
from vision.privacy import clear_of, masked
from vision.readings import Reading
from vision.tracking import AT_REST, LARGEST_SHIFT, Pose, Tracker
from vision.vehicles import Detector

FULL_LOOK_EVERY = timedelta(seconds=60)
ALIGN_EVERY = timedelta(minutes=5)
"""Even when nothing suggests that the camera has moved."""
MIN_STILL_IN_FRAME = 0.75

DETAILS = {
    "dark": "The picture is too dark to use. Check the lighting, the night mode and the lens.",
    "blinded": "The picture is washed out. The sun or a lamp may be shining into the lens.",
    "blurred": "The picture is out of focus. Clean the lens, or focus the camera again.",
    "fogged": "The picture shows almost nothing. There may be fog, or something over the lens.",
    "frozen": "The camera keeps sending the very same picture. Restart it.",
    "moved": "The camera no longer points where its map was drawn. Re-align the map.",
}


@dataclass(frozen=True, eq=False)
class Look:
    readings: dict[str, Reading]
    """For every space of the map."""
    vehicles: list[dict]
    """As in `Analysis.document()`, in the map's pixels."""
    _develop: Callable[[], Image]
    fault: str = ""
    """Empty, a key of `DETAILS`, or "reshaped"."""
    detail: str = ""
    analysed: int = 0
    """How many spaces were read anew. The others were carried over."""
    untouched: bool = False
    """`picture` is the frame as it came, so there is no need to encode it again."""

    @cached_property
    def picture(self) -> Image:
        """Masked and, unless there is a fault, aligned to the map; at the frame's resolution."""
        return self._develop()


@dataclass(frozen=True)
class Repeat:
    """The latest frame's fingerprint, and since when every frame has had it."""

    fingerprint: int
    since: datetime


class Watcher:
    """`live=False` is for photos: each is aligned however far it is off, and read in full.

    Processes that share a camera's frames must pass `repeat` between them.
    """

    def __init__(
        self,
        space_map: SpaceMap,
        reference: Image | None = None,
        detector: Detector | str = "default",
        live: bool = True,
        analyser: BaseAnalyser | None = None,
    ) -> None:
        self.space_map, self.live = space_map, live
        self.frozen_after = timedelta(seconds=60)
        self.repeat: Repeat | None = None
        self.tracker = None if reference is None else Tracker(space_map, reference)
        self._analyser = analyser or Analyser(space_map, detector)
        self._ids = np.array([space.id for space in space_map.spaces], object)
        self._probes = probes([space.points for space in space_map.spaces])
        self._centres = shapely.STRtree(shapely.points(self._probes.mean(axis=1)))
        self._gate = MotionGate(self._probes)
        self._steadiness: Steadiness | None = None
        self._size, self._pose = space_map.image_size, AT_REST
        self._out_of_frame: dict[str, Reading] = {}
        self._readings: dict[str, Reading] = {}
        self._vehicles: list[dict] = []
        self._full_look_at: datetime | None = None
        self._lock = Lock()

    def look(self, image: Image, at: datetime) -> Look:
        with self._lock:
            return self._look(image, at)

    def _look(self, image: Image, at: datetime) -> Look:
        size = image.shape[1], image.shape[0]
        try:
            self.space_map.scale_to(size)
        except BadInput as error:
            return self._faulty(image, "reshaped", f"{error} Set the camera back, or map it anew.")
        if size != self._size:
            self._size, self._steadiness, self._full_look_at = size, None, None
            self._settle(self._pose)
        if fault := self._fault(image, at):
            return self._faulty(image, fault, DETAILS[fault])

        pose = self._pose
        picture, analysed = None, 0
        changed = self._gate.changed(image)
        # Past a half, the parts and their neighbours cost more than one look at everything.
        if self._full_look_is_due(at) or 2 * changed.sum() > len(changed):
            changed[:], self._full_look_at = True, at
        if changed.any():
            picture = self._aligned(image, pose)
            ids = self._analyser.with_neighbours(set(self._ids[changed]))
            self._analyse(picture, ids)
            self._gate.accept(np.array([id in ids for id in self._ids]))
            analysed = len(ids)
        return Look(
            self._readings | self._out_of_frame,
            self._vehicles,
            lambda: self._aligned(image, pose) if picture is None else picture,
            analysed=analysed,
            untouched=pose is AT_REST and not self.space_map.privacy_masks,
        )

    def _fault(self, image: Image, at: datetime) -> str:
        grey = thumbnail(image)
        frozen = self._is_frozen(image, at) and self.live
        # While the strongest edges stand as they were, the camera neither moved nor went blind.
        if not (self.live and self._steadiness and self._steadiness.holds(grey, at)):
            self._steadiness = None
            masks, size = self.space_map.privacy_masks, self.space_map.image_size
            clear = clear_of(masks, size, grey)
            # An entrance camera may show only bare road, and has no space to get wrong.
            bare = not self.space_map.spaces
            blindness = blindness_of_thumbnail(grey, clear)
            if blindness and not (bare and blindness == "fogged"):
                return blindness
            self._settle(self.tracker.locate(image) if self.tracker and not bare else AT_REST)
            scenery = clear_of([space.points for space in self.space_map.spaces], size, grey)
            self._steadiness = Steadiness(grey, clear, scenery, at + ALIGN_EVERY)
        if self._pose.homography is None or (self.live and self._pose.shift > LARGEST_SHIFT):
            return "moved"
        return "frozen" if frozen else ""

    def _is_frozen(self, image: Image, at: datetime) -> bool:
        # Sums of rows: a live sensor's noise changes them, and they cost a tenth of a digest.
        rows = image.reshape(len(image), -1)[between_captions(len(image))]
        sums = cv2.reduce(rows, 1, cv2.REDUCE_SUM, dtype=cv2.CV_32S)
        fingerprint = zlib.crc32(sums.data)
        if not self.repeat or self.repeat.fingerprint != fingerprint:
            self.repeat = Repeat(fingerprint, at)
        return at - self.repeat.since > self.frozen_after

    def _full_look_is_due(self, at: datetime) -> bool:
        last = self._full_look_at
        return not self.live or last is None or abs(at - last) >= FULL_LOOK_EVERY

    def _settle(self, pose: Pose) -> None:
        self._pose = pose
        if pose.homography is None:
            return
        points = project(inverse(pose.homography), self._probes)
        self._gate.aim(points * self.space_map.scale_to(self._size))
        before, now = (
            ((p >= 0) & (p <= self.space_map.image_size)).all(axis=-1)
            for p in (self._probes, points)
        )
        gone = (before & now).sum(axis=1) < MIN_STILL_IN_FRAME * before.sum(axis=1)
        self._out_of_frame = dict.fromkeys(self._ids[gone], Reading())

    def _analyse(self, picture: Image, ids: set[str]) -> None:
        analysis = self._analyser.analyse(picture, None if len(ids) == len(self._ids) else ids)
        self._readings = self._readings | analysis.readings
        factors = self.space_map.scale_to(self._size)
        found = analysis.document()["vehicles"]
        if self._size != self.space_map.image_size:
            found = [v | {"points": (v["points"] / factors).round(1).tolist()} for v in found]
        if len(ids) < len(self._ids):
            found = self._nearest(found, ids) + self._nearest(self._vehicles, set(self._ids) - ids)
        self._vehicles = found

    def _nearest(self, vehicles: list[dict], ids: set[str]) -> list[dict]:
        """Those of the vehicles whose nearest space is one of these."""
        if not vehicles:
            return []
        ends = [(v["points"][0], v["points"][len(v["points"]) // 2]) for v in vehicles]
        nearest = self._centres.nearest(shapely.points(np.mean(ends, axis=1)))
        return [v for v, id in zip(vehicles, self._ids[nearest], strict=True) if id in ids]

    def _aligned(self, image: Image, pose: Pose) -> Image:
        size = image.shape[1], image.shape[0]
        factors = np.divide(size, self.space_map.image_size)
        if pose is not AT_REST and pose.homography is not None:
            scale = np.diag([*factors, 1])
            homography = scale @ pose.homography @ np.linalg.inv(scale)
            image = warped(image, homography, size, cv2.BORDER_REPLICATE)
        return masked(image, [mask * factors for mask in self.space_map.privacy_masks])

    def _faulty(self, image: Image, fault: str, detail: str) -> Look:
        self._full_look_at = None
        return Look(
            dict.fromkeys(self._ids, Reading()),
            [],
            lambda: self._aligned(image, AT_REST),
            fault,
            detail,
            untouched=not self.space_map.privacy_masks,
        )
