"""The small grey copy of its photo that a map file carries, and reading later photos by it.

Without one, nothing tells that a camera has turned, or that a photo is of another lot.
"""

import base64
from collections.abc import Callable
from functools import partial

from vision.alignment import inverse, working_copy
from vision.analysis import Analysis, BaseAnalyser
from vision.errors import BadInput
from vision.geometry import Image, project
from vision.maps import SpaceMap
from vision.photos import decode_photo, encode_jpeg
from vision.tracking import AT_REST, Tracker

ELSEWHERE = "The picture does not show the place that its map was drawn on."


def likeness_of(image: Image) -> str:
    return base64.b64encode(encode_jpeg(working_copy(image), 60)).decode()


class MapReader:
    """Analyses pictures by one map, which follows them if it has a likeness."""

    def __init__(
        self, space_map: SpaceMap, likeness: object, make: Callable[[SpaceMap], BaseAnalyser]
    ) -> None:
        self._make, self._unmoved = make, make(space_map)
        self._tracker = None if likeness is None else Tracker(space_map, picture_in(likeness))

    def read(self, image: Image) -> tuple[SpaceMap, Analysis]:
        """The map as it lies on this picture, and what is in its spaces."""
        space_map = self._unmoved.space_map
        pose = AT_REST
        if self._tracker and space_map.has_shape_of((image.shape[1], image.shape[0])):
            pose = self._tracker.locate(image)
        if pose.homography is not None and pose is not AT_REST:
            move = partial(project, inverse(pose.homography))
            moved = space_map.moved(move, space_map.image_size)
            return moved, self._make(moved).analyse(image)
        analysis = self._unmoved.analyse(image)
        if pose.homography is None and not analysis.problem:
            return space_map, self._unmoved.unknown(ELSEWHERE)
        return space_map, analysis


def picture_in(likeness: object) -> Image:
    try:
        return decode_photo(base64.b64decode(likeness))  # type: ignore[arg-type]
    except (BadInput, TypeError, ValueError):
        raise BadInput('Its "likeness" is damaged. Map the photo again, or delete that.') from None
