"""What an operator has measured about one camera."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import cv2
import numpy as np

from vision.errors import BadInput
from vision.geometry import Points, norms
from vision.values import parse_list, parse_number, parse_object, parse_point, parse_points

Size = tuple[int, int]


@dataclass(frozen=True, eq=False)
class Calibration:
    distance_pixels: Points | None = None
    """Two points that lie `distance_m` apart."""
    distance_m: float | None = None
    ground_pixels: Points | None = None
    """Four or more points whose places are `ground_m`."""
    ground_m: Points | None = None
    camera_height_m: float | None = None
    nadir: Points | None = None
    """The pixel straight beneath the camera."""
    lens: float = 0.0
    """k of the division model, in radii of half the diagonal. A wide lens has a negative one."""

    def moved(self, move: Callable[[Points], Points]) -> "Calibration":
        distance, ground, nadir = (
            None if pixels is None else move(pixels)
            for pixels in (self.distance_pixels, self.ground_pixels, self.nadir)
        )
        return replace(self, distance_pixels=distance, ground_pixels=ground, nadir=nadir)

    def homography(self, size: Size) -> Points | None:
        """From straightened pixels to metres, when something was measured."""
        if self.ground_pixels is not None and self.ground_m is not None:
            return _fit_homography(straighten(self.ground_pixels, self.lens, size), self.ground_m)
        if self.distance_pixels is not None and self.distance_m is not None:
            start, end = straighten(self.distance_pixels, self.lens, size)
            return uniform_scale(self.distance_m / float(norms(end - start)))
        return None


def uniform_scale(metres_per_pixel: float) -> Points:
    return np.diag([metres_per_pixel, metres_per_pixel, 1.0])


def straighten(pixels: Points, lens: float, size: Size) -> Points:
    """Where the pixels would be without the lens's distortion."""
    if not lens:
        return pixels
    centre = np.divide(size, 2)
    radii = norms(pixels - centre)[..., None] / norms(centre)
    return centre + (pixels - centre) / np.maximum(1 + lens * radii**2, 0.1)


def distort(pixels: Points, lens: float, size: Size) -> Points:
    if not lens:
        return pixels
    centre = np.divide(size, 2)
    radii = norms(pixels - centre)[..., None] / norms(centre)
    return centre + (pixels - centre) * 2 / (1 + np.sqrt(np.maximum(1 - 4 * lens * radii**2, 0)))


def parse_calibration(value: object) -> Calibration:
    given = parse_object(value, "The calibration")
    found: dict = {"lens": parse_number(given.get("lens", 0), "The lens", -0.6, 0.3)}
    if "distance" in given:
        distance = parse_object(given["distance"], "The known distance")
        ends = parse_points(distance.get("points"), "The known distance", least=2, most=2)
        if norms(ends[1] - ends[0]) < 2:
            raise BadInput("The two ends of the known distance are at the same place.")
        found["distance_pixels"] = ends
        found["distance_m"] = parse_number(distance.get("metres"), "The known distance", 0.1, 5000)
    if given.get("ground_points", []) != []:
        listed = parse_list(given["ground_points"], "ground_points", 100)
        pairs = [parse_object(pair, "A ground point") for pair in listed]
        for field, key in (("ground_pixels", "pixel"), ("ground_m", "ground")):
            found[field] = parse_points([p.get(key) for p in pairs], "ground_points", least=4)
    if "camera_height_m" in given:
        height = parse_number(given["camera_height_m"], "camera_height_m", 2, 2000)
        found["camera_height_m"] = height
    if "nadir" in given:
        found["nadir"] = parse_point(given["nadir"], "The nadir")
    return Calibration(**found)


def calibration_document(calibration: Calibration) -> dict:
    document: dict = {}
    if calibration.distance_pixels is not None:
        ends = calibration.distance_pixels.tolist()
        document["distance"] = {"points": ends, "metres": calibration.distance_m}
    if calibration.ground_pixels is not None and calibration.ground_m is not None:
        pairs = zip(calibration.ground_pixels.tolist(), calibration.ground_m.tolist(), strict=True)
        document["ground_points"] = [{"pixel": pixel, "ground": place} for pixel, place in pairs]
    if calibration.camera_height_m is not None:
        document["camera_height_m"] = calibration.camera_height_m
    if calibration.nadir is not None:
        document["nadir"] = calibration.nadir.tolist()
    if calibration.lens:
        document["lens"] = calibration.lens
    return document


def _fit_homography(pixels: Points, places: Points) -> Points:
    # OpenCV fits in single precision, which survey coordinates would overflow.
    middle = places.mean(axis=0)
    homography = None
    if _spread_out(pixels) and _spread_out(places):
        homography = cv2.findHomography(pixels, places - middle)[0]
    if homography is None:
        raise BadInput("The ground points lie on a line. Choose four that enclose an area.")
    depths = pixels @ homography[2, :2] + homography[2, 2]
    if (depths * depths[0] <= 0).any():
        raise BadInput("The ground points do not match their pixels: two may be swapped.")
    shift = np.array([[1, 0, middle[0]], [0, 1, middle[1]], [0, 0, 1]])
    return shift @ homography / depths.mean()


def _spread_out(points: Points) -> bool:
    """Whichever point is left out, the others are not on one line."""
    for index in range(len(points)):
        others = np.delete(points, index, axis=0)
        longer, shorter = np.linalg.svd(others - others.mean(axis=0), compute_uv=False)
        if shorter <= 0.005 * longer:
            return False
    return True
