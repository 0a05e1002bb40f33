"""Where a picture lies on the reference picture that its map was drawn on.

Cars come and go and the light changes, so pictures are compared by the direction of their edges,
tile by tile, and the tiles vote. A lot repeats every space, so each rough guess is refined and the
one that explains most of the whole picture wins, never simply the nearest.

A homography here takes pixels of the picture to pixels of the reference.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
from numpy.typing import NDArray

from vision.geometry import Image, Points, project
from vision.health import thumbnail
from vision.privacy import clear_of

Homography = NDArray[np.float64]
Edges = NDArray[np.float32]
"""Height × width × 2: each edge's doubled angle as a vector, which light on dark does not flip."""

WORKING_PX = 480
TILE_PX, REACH_PX = 36, 9
AGREEMENT_PX = 1.2
MIN_VOTES, MIN_SHARE = 10, 0.3
CONVINCING = 0.65
"""With this share of the tiles' votes, the costlier kinds of guess are not tried."""
SWEEP_DEGREES = range(-21, 22, 3)


@dataclass(frozen=True)
class _Match:
    homography: Homography
    votes: int
    share: float
    score: float


class Reference:
    """A picture to align others to. `fixed` polygons move with the camera, so they get no vote."""

    def __init__(self, picture: Image, fixed: Sequence[Points] = ()) -> None:
        self.size = picture.shape[1], picture.shape[0]
        self._grey = working_copy(picture)
        self._fixed = fixed

    def locate(self, image: Image) -> Homography | None:
        """`None` if the two pictures cannot be shown to be of one place."""
        grey = working_copy(image)
        wanted = _edges(self._grey, clear_of(self._fixed, self.size, self._grey))
        found = _edges(grey, clear_of(self._fixed, self.size, grey))
        matches: list[_Match] = []
        for guesses in (_shifts(found, wanted), self._turns(grey), _sweep(found, wanted)):
            matches += [_refined(found, wanted, guess) for guess in guesses]
            best = max(matches, key=lambda match: match.score)
            if best.share >= CONVINCING and best.votes >= 2 * MIN_VOTES:
                break
        if best.votes < MIN_VOTES or best.share < MIN_SHARE:
            return None
        to_working = _resizing(image.shape[1::-1], grey.shape[::-1])
        return _resizing(self._grey.shape[::-1], self.size) @ best.homography @ to_working

    @cached_property
    def _landmarks(self) -> tuple[Points, NDArray[np.uint8]]:
        return _landmarks(self._grey)

    def _turns(self, grey: Image) -> Iterator[Homography]:
        """Guesses from matched landmarks: the strongest consensus, then its rivals."""
        (points, looks), (targets, target_looks) = _landmarks(grey), self._landmarks
        if min(len(points), len(targets)) < MIN_VOTES:
            return
        pairs = cv2.BFMatcher().knnMatch(
            looks.astype(np.float32), target_looks.astype(np.float32), k=2
        )
        distinct = [first for first, second in pairs if first.distance < 0.85 * second.distance]
        points = points[[pair.queryIdx for pair in distinct]]
        targets = targets[[pair.trainIdx for pair in distinct]]
        for fit in (_perspective, _similarity, _similarity):
            guess, agree = fit(points, targets, 3.0)
            if guess is not None and _plausible(guess, grey.shape[::-1]):
                yield guess
                points, targets = points[~agree], targets[~agree]


def inverse(homography: Homography) -> Homography:
    return np.linalg.inv(homography).astype(np.float64)


def warped(
    image: NDArray, homography: Homography, size: tuple[int, int], border: int = cv2.BORDER_CONSTANT
) -> NDArray:
    """The picture as the reference's camera would have taken it."""
    half = _translation(0.5, 0.5)  # OpenCV counts from the first pixel's centre
    return cv2.warpPerspective(
        image, np.linalg.inv(half) @ homography @ half, size, borderMode=border
    )


def working_copy(image: Image) -> Image:
    grey = thumbnail(image, 2 * WORKING_PX)
    scale = WORKING_PX / max(grey.shape)
    size = max(round(grey.shape[1] * scale), 1), max(round(grey.shape[0] * scale), 1)
    return cv2.resize(grey, size, interpolation=cv2.INTER_AREA)


def _edges(grey: Image, clear: Image) -> Edges:
    soft = cv2.GaussianBlur(grey.astype(np.float32), (5, 5), 0.8)
    dx, dy = cv2.Sobel(soft, -1, 1, 0), cv2.Sobel(soft, -1, 0, 1)
    energy = dx * dx + dy * dy
    # Faint and strong edges count alike, or the cars would outvote the ground.
    weight = clear / (energy + cv2.blur(energy, (15, 15)) * 0.5 + 4)
    margin = len(grey) // 14  # a burnt-in clock stays put when the camera turns
    weight[:margin] = weight[len(grey) - margin :] = 0
    return cv2.merge([(dx * dx - dy * dy) * weight, 2 * dx * dy * weight])


def _shifts(found: Edges, wanted: Edges) -> Iterator[Homography]:
    """No shift at all, and the best one if that lies elsewhere."""
    yield np.eye(3)
    _, shift = _best_shift(found, wanted, np.eye(3))
    if np.abs(shift[:2, 2]).max() > 2:
        yield shift


def _sweep(found: Edges, wanted: Edges) -> Iterator[Homography]:
    """The best of many turns. It needs no landmarks, of which identical spaces have none."""
    centre = found.shape[1] / 2, found.shape[0] / 2
    turns = (np.vstack([cv2.getRotationMatrix2D(centre, a, 1), [0, 0, 1]]) for a in SWEEP_DEGREES)
    yield max((_best_shift(found, wanted, turn) for turn in turns), key=lambda pair: pair[0])[1]


def _best_shift(found: Edges, wanted: Edges, turn: Homography) -> tuple[float, Homography]:
    """By phase correlation, whose whitening mutes whatever repeats."""
    height, width = wanted.shape[:2]
    spectrum = cv2.dft(_laid_on(wanted, found, turn))
    cross = cv2.mulSpectrums(cv2.dft(wanted), spectrum, 0, conjB=True)
    cross /= np.sqrt(cv2.magnitude(*cv2.split(cross)) + 1e-6)[..., None]
    _, peak, _, (x, y) = cv2.minMaxLoc(cv2.idft(cross)[..., 0])
    x, y = (x + width // 2) % width - width // 2, (y + height // 2) % height - height // 2
    return peak, _translation(x, y) @ turn


def _laid_on(wanted: Edges, found: Edges, homography: Homography) -> Edges:
    """The edges moved, and their directions turned with them."""
    angle = 2 * np.arctan2(homography[1, 0] - homography[0, 1], homography[0, 0] + homography[1, 1])
    turn = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
    return cv2.transform(warped(found, homography, (wanted.shape[1], wanted.shape[0])), turn)


def _refined(found: Edges, wanted: Edges, guess: Homography) -> _Match:
    points, targets = _tile_matches(_laid_on(wanted, found, guess), wanted)
    correction, agree = _similarity(points, targets, AGREEMENT_PX)
    if correction is None:
        return _Match(guess, 0, 0, 0)
    # Perspective is only trusted when it wins many more votes: it runs wild far from them.
    tilt, agree_with_tilt = _perspective(points, targets, AGREEMENT_PX)
    if tilt is not None and agree_with_tilt.sum() > max(1.2 * agree.sum(), 2 * MIN_VOTES):
        correction, agree = tilt, agree_with_tilt
    homography = correction @ guess
    score = float(np.vdot(_laid_on(wanted, found, homography), wanted))
    return _Match(homography, int(agree.sum()), float(agree.mean()), score)


def _tile_matches(found: Edges, wanted: Edges) -> tuple[Points, Points]:
    """For each tile of the reference, where it fits best nearby; and where it came from."""
    points, targets = [], []
    height, width = wanted.shape[:2]
    for y in range(REACH_PX, height - TILE_PX - REACH_PX + 1, TILE_PX):
        for x in range(REACH_PX, width - TILE_PX - REACH_PX + 1, TILE_PX):
            around = found[
                y - REACH_PX : y + TILE_PX + REACH_PX, x - REACH_PX : x + TILE_PX + REACH_PX
            ]
            fit = cv2.matchTemplate(around, wanted[y : y + TILE_PX, x : x + TILE_PX], cv2.TM_CCORR)
            _, peak, _, (i, j) = cv2.minMaxLoc(fit)
            if peak > 1 and 0 < i < 2 * REACH_PX and 0 < j < 2 * REACH_PX:
                dx, dy = _summit(*fit[j, i - 1 : i + 2]), _summit(*fit[j - 1 : j + 2, i])
                targets.append((x, y))
                points.append((x + i + dx - REACH_PX, y + j + dy - REACH_PX))
    return np.array(points) + TILE_PX / 2, np.array(targets) + TILE_PX / 2


def _summit(before: float, peak: float, after: float) -> float:
    """How far off the middle sample the parabola through three samples peaks."""
    return (after - before) / (2 * (2 * peak - before - after) + 1e-6)


def _landmarks(grey: Image) -> tuple[Points, NDArray[np.uint8]]:
    keypoints, looks = cv2.SIFT.create(1200).detectAndCompute(cv2.equalizeHist(grey), None)
    points = np.array([keypoint.pt for keypoint in keypoints])
    return points, np.array(looks if keypoints else [], np.uint8)


def _similarity(
    points: Points, targets: Points, within: float
) -> tuple[Homography | None, NDArray]:
    if len(points) >= 4:
        fit, agree = cv2.estimateAffinePartial2D(points, targets, ransacReprojThreshold=within)
        if fit is not None:
            return np.vstack([fit, [0, 0, 1]]), agree.ravel() > 0
    return None, np.zeros(len(points), bool)


def _perspective(
    points: Points, targets: Points, within: float
) -> tuple[Homography | None, NDArray]:
    if len(points) >= MIN_VOTES:
        fit, agree = cv2.findHomography(points, targets, cv2.USAC_DEFAULT, within, maxIters=1000)
        if fit is not None:
            return fit, agree.ravel() > 0
    return None, np.zeros(len(points), bool)


def _plausible(homography: Homography, size: Sequence[int]) -> bool:
    """A camera can do this: no mirror, no fold, and a zoom of at most three times."""
    corners = np.array([[0, 0], [1, 0], [1, 1], [0, 1]]) * size
    outline = project(homography, corners).astype(np.float32)
    if not np.isfinite(outline).all() or not cv2.isContourConvex(outline):
        return False
    return 1 / 9 < cv2.contourArea(outline, oriented=True) / (size[0] * size[1]) < 9


def _translation(x: float, y: float) -> Homography:
    return np.array([[1.0, 0, x], [0, 1, y], [0, 0, 1]])


def _resizing(old: Sequence[int], new: Sequence[int]) -> Homography:
    return np.diag([new[0] / old[0], new[1] / old[1], 1.0])
