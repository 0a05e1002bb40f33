import json
from dataclasses import replace

import cv2
import numpy as np
import pytest

from tests.vision.lots import lot, row
from vision.angled import AngledAnalyser
from vision.evaluation.cases import read_cases
from vision.maps import Outline, SpaceMap, parse_map
from vision.photos import read_photo
from vision.readings import State
from vision.render import camera
from vision.slant import suggest_view


@pytest.fixture
def frame(data):
    return next(read_cases(data / "angled/pklot", split="PUCPR"))


def wrong(case, image=None, space_map=None):
    analysis = AngledAnalyser(space_map or case.space_map).analyse(
        case.image if image is None else image
    )
    return {
        name for name, read in analysis.readings.items() if read.occupied != case.occupied[name]
    }


def test_spaces_are_green_or_red_with_no_measures(frame):
    analysis = AngledAnalyser(frame.space_map).analyse(frame.image)
    document = json.loads(json.dumps(analysis.document()))
    assert document["vehicles"] == []
    for space in document["spaces"]:
        assert space["state"] == ("red" if space["occupied"] else "green")
        assert space["occupancy"] is space["coverage"] is space["free_width_m"] is None
        assert 0.5 <= space["confidence"] <= 1
    assert all(read.room.width_m > 1.8 for read in analysis.readings.values() if not read.occupied)
    assert len(wrong(frame)) <= 1


@pytest.mark.parametrize(
    "spoil",
    [
        camera.grey,
        lambda image: camera.haze(image, 0.3),
        lambda image: camera.darken(image, np.random.default_rng(0), 0.25),
        lambda image: cv2.resize(image, (640, 360), interpolation=cv2.INTER_AREA),
        lambda image: cv2.resize(image, (3840, 2160)),
    ],
    ids=["infrared", "haze", "dusk", "small", "4k"],
)
def test_weather_and_resolution_change_little(frame, spoil):
    assert len(wrong(frame, spoil(frame.image))) <= 2


def test_the_order_and_number_of_corners_change_nothing(frame):
    def redrawn(space):
        points = np.roll(space.points, 1, axis=0)[::-1]
        return replace(space, points=np.insert(points, 1, points[:2].mean(axis=0), axis=0))

    space_map = replace(frame.space_map, spaces=tuple(map(redrawn, frame.space_map.spaces)))
    assert wrong(frame, space_map=space_map) == wrong(frame)


def test_only_some_spaces_are_read(frame):
    analyser = AngledAnalyser(frame.space_map)
    whole = analyser.analyse(frame.image).readings
    assert analyser.analyse(frame.image, {"7", "70"}).readings == {n: whole[n] for n in ("7", "70")}
    assert analyser.analyse(frame.image, ()).readings == {}


@pytest.mark.parametrize("level", [0, 128, 200, 255])
def test_a_blind_frame_is_unknown(frame, level):
    analysis = AngledAnalyser(frame.space_map).analyse(np.full_like(frame.image, level))
    assert analysis.problem
    assert {read.state for read in analysis.readings.values()} == {State.UNKNOWN}


def test_far_rows_that_fog_hides_are_unknown_and_near_ones_are_read(frame):
    clear = np.interp(np.arange(720), [330, 400], [0.01, 0.5])[:, None, None]
    foggy = frame.image * clear + 205 * (1 - clear)
    foggy += np.random.default_rng(0).normal(0, 2, foggy.shape)
    readings = AngledAnalyser(frame.space_map).analyse(foggy.clip(0, 255).astype("u1")).readings
    far = [s.id for s in frame.space_map.spaces if s.points[:, 1].max() < 325]
    near = [s.id for s in frame.space_map.spaces if s.points[:, 1].min() > 400]
    assert far and {readings[name].state for name in far} == {State.UNKNOWN}
    assert near and sum(readings[name].occupied != frame.occupied[name] for name in near) <= 1


def test_a_space_that_is_masked_or_barely_in_the_frame_is_unknown(frame):
    first, *others = frame.space_map.spaces
    sliver = Outline("sliver", np.array([(1278.0, 300), (1318, 300), (1318, 350), (1278, 350)]))
    space_map = replace(
        frame.space_map, spaces=(first, *others, sliver), privacy_masks=(first.points,)
    )
    readings = AngledAnalyser(space_map).analyse(frame.image).readings
    assert {name for name, read in readings.items() if read.occupied is None} == {"1", "sliver"}


def test_a_patch_of_hazy_road_is_read_but_a_blank_one_is_not(data):
    patch = read_photo(min(data.glob("angled/hazy/patches/train/free/*.jpg")))
    whole = Outline("1", np.array([(0.0, 0), (224, 0), (224, 224), (0, 224)]))
    analyser = AngledAnalyser(SpaceMap((224, 224), (whole,)))
    assert analyser.analyse(patch).readings["1"].state == State.GREEN
    assert analyser.analyse(np.full_like(patch, 190)).readings["1"].state == State.UNKNOWN


def test_the_view_is_suggested_by_the_shapes_of_the_spaces(data):
    def suggestions(name, **wanted):
        records = json.loads((data / name / "labels.json").read_bytes())["images"]
        chosen = [record for record in records if wanted.items() <= record.items()]
        sized = (
            {**r, "image_size": read_photo(data / name / r["file"]).shape[1::-1]}
            for r in chosen[::3]
        )
        return {suggest_view(parse_map(record)) for record in sized} - {None}

    assert suggestions("overhead/stalls", view="overhead") == {"overhead"}
    assert suggestions("angled/acpds", split="test") == {"angled"}
    assert suggestions("angled/cnr-ext") == {"angled"}
    assert suggest_view(lot(row(8, slant=1.5) + row(8, y=14))) == "overhead"
    assert suggest_view(lot(row(3))) is None
