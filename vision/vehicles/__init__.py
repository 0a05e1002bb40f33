"""Vehicles seen from above, whichever model found them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from vision.errors import BadInput
from vision.geometry import Image, Points

CLASSES = ("car", "van", "motorcycle", "obstacle")
"""`van` covers lorries and buses; an obstacle is a skip, a barrier or a heap of snow."""


@dataclass(frozen=True, eq=False)
class Vehicles:
    outlines: Points
    """N × K × 2 pixels: K points round each vehicle."""
    scores: NDArray[np.float32]
    classes: NDArray[np.intp]
    """Indices into `CLASSES`."""

    def __len__(self) -> int:
        return len(self.scores)


Detector = Callable[[Image, float], Vehicles]
"""Takes a picture and its rough metres per pixel; answers in that picture's pixels."""

DETECTORS = ("default", "slim", "mask-rcnn")
SLIM_FROM_M2 = 6000.0
"""About 200 spaces. Over less ground the full finder, which is a little surer, costs little."""


def load_detector(name: str = "default", ground_m2: float = 0) -> Detector:
    """The detector of that name, loaded once and shared. Over much ground the default is `slim`."""
    if name not in DETECTORS:
        raise BadInput(f"There is no detector called {name!r}: choose {', '.join(DETECTORS)}")
    if name == "mask-rcnn":
        from vision.vehicles import mask_rcnn

        return mask_rcnn.load()
    slim = name == "slim" or ground_m2 >= SLIM_FROM_M2
    return _finder("slim-finder.onnx" if slim else "finder.onnx")


@cache
def _finder(model: str) -> Detector:
    # Imported here so that the types above cost no ONNX Runtime.
    from vision.runtime import WEIGHTS
    from vision.vehicles.finder import EAGER, Finder
    from vision.vehicles.outliner import Outliner

    finder = Finder(WEIGHTS / model, EAGER)
    return Outliner(WEIGHTS / "outliner.onnx", WEIGHTS / "checker.onnx", finder)
