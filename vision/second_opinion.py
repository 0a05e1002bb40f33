"""The finder can miss a vehicle that the frame cuts, or that it sees from the side.

The classifier may not, so it is asked about those spaces. It never frees one.
"""

import numpy as np
from numpy.typing import NDArray

from vision.classifiers import classify, load_classifier
from vision.classifiers.fitting import verdict
from vision.geometry import Image, Points
from vision.layout import Layout
from vision.readings import Reading, Room, State

CUT_BELOW = 0.85
SURE = 0.95
_TAKEN = Reading(State.RED, True, True, 1.0, None, 0.0, 0.0, Room(0, 0, 0))


def second_opinion(
    image: Image,
    quads: Points,
    layout: Layout,
    readings: dict[str, Reading],
    asked: NDArray[np.bool_],
    slanted: bool,
) -> dict[str, Reading]:
    """The spaces that it is sure are taken and, in a `slanted` view, as unknown those it doubts."""
    doubtful = np.flatnonzero(asked & (slanted | (layout.shown < CUT_BELOW)))
    suspects = [index for index in doubtful if _seems_vacant(readings[layout.ids[index]], slanted)]
    chances = classify(load_classifier(), image, quads[suspects])
    return {
        layout.ids[index]: _TAKEN if chance > SURE else Reading()
        for index, chance in zip(suspects, chances.tolist(), strict=True)
        if chance > SURE or (slanted and verdict(chance) is not False)
    }


def _seems_vacant(reading: Reading, slanted: bool) -> bool:
    """At a slant a vehicle leans out of its space, and may seem only to reach into it."""
    return not reading.occupied if slanted else reading.state in (State.GREEN, State.UNKNOWN)
