from itertools import islice

import numpy as np

from tests.fixtures.scenes import photo_with, small_lot
from vision.analysis import Analyser
from vision.evaluation.cases import read_cases
from vision.maps import SpaceMap
from vision.photos import decode_photo
from vision.readings import State
from vision.windows import no_vehicles


def test_a_cut_car_that_the_finder_misses_still_takes_its_space():
    spaces = small_lot().space_map.spaces
    bottom = int(np.interp(0.7, [0, 1], np.sort(spaces[-1].points[:, 1])[[0, -1]]))
    image = decode_photo(photo_with("2", "9"))[:bottom]
    space_map = SpaceMap(image.shape[1::-1], spaces, small_lot().space_map.metres_per_pixel)
    readings = Analyser(space_map, lambda *_: no_vehicles()).analyse(image).readings
    # Space 2 is wholly in view, where the finder has the last word.
    assert [name for name, reading in readings.items() if reading.state != State.GREEN] == ["9"]
    assert readings["9"].occupied


def test_an_angled_view_that_is_taken_for_one_from_above_gives_hardly_a_false_free(data):
    taken = []
    for case in islice(read_cases(data / "angled/acpds", split="valid"), 0, None, 3):
        readings = Analyser(case.space_map).analyse(case.image).readings
        taken += [readings[name].occupied for name, truth in case.occupied.items() if truth]
    assert len(taken) > 150 and taken.count(False) <= 0.02 * len(taken)
