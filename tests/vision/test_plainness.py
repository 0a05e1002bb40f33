"""Things that hide a row of a real photo, whose cars the finder then cannot see."""

import cv2
import numpy as np
import pytest

from vision.analysis import Analyser
from vision.evaluation.cases import read_cases


def leaf(image):
    noise = np.random.default_rng(0).normal(0, 1.5, image.shape)
    return np.add((30, 55, 40), noise).astype(np.uint8)


def fog(image):
    return (image * 0.01 + 200).astype(np.uint8)


def drop_of_water(image):
    return cv2.GaussianBlur(image, (0, 0), image.shape[1] / 30)


@pytest.fixture(scope="module")
def case(data):
    return next(c for c in read_cases(data / "overhead/stalls") if c.name.endswith("18.jpg"))


def states_below(case, image, share):
    readings = Analyser(case.space_map).analyse(image).readings
    spaces = [s for s in case.space_map.spaces if s.points[:, 1].min() > share * len(image)]
    assert len(spaces) >= 5
    return {readings[space.id].state for space in spaces}


@pytest.mark.parametrize("hide", [leaf, fog, drop_of_water])
def test_a_hidden_row_is_unknown(case, hide):
    image = case.image.copy()
    image[len(image) // 2 :] = hide(image)[len(image) // 2 :]
    assert states_below(case, image, 0.6) - {"red"} == {"unknown"}
