import json
from dataclasses import replace
from datetime import timedelta

import cv2
import numpy as np
import pytest

from tests.drives import (
    INWARD,
    PX_PER_M,
    START,
    ZONE,
    arrivals,
    drive,
    film,
    random_errors_m,
    road_map,
)
from vision import replay
from vision.entrance import Gate
from vision.maps import SpaceMap
from vision.render.vehicles import Vehicle, random_vehicle
from vision.vehicles import load_detector

CAR, SMALL = Vehicle((0, 0), 4.7, 1.85), Vehicle((0, 0), 3.7, 1.65)


def lengths(found):
    return pytest.approx([arrival.length_m for arrival in found], abs=0.15)


@pytest.mark.parametrize("camera_height_m", [None, 8])
def test_vehicles_are_counted_once_and_measured(camera_height_m):
    found = list(random_errors_m(36, camera_height_m))
    assert [len(events) for events in found] == [1] * 36
    assert ((np.abs(found)[:, 0] <= (0.15, 0.1)).sum(axis=0) >= 33).all()


@pytest.mark.parametrize("fps", [2, 8])
def test_two_cars_of_one_colour_nose_to_tail_are_two(fps):
    found = arrivals(film([drive(CAR), drive(SMALL, behind_m=5.2)], 9, fps))
    assert lengths(found) == [4.7, 3.7]
    assert found[0].key != found[1].key


def test_a_leaving_car_gives_nothing_even_as_it_passes_one_that_arrives():
    assert lengths(arrivals(film([drive(CAR, -3, y=3), drive(SMALL, y=5.6)], 8))) == [3.7]


def test_a_car_that_arrives_where_one_has_just_left_is_counted():
    assert lengths(arrivals(film([drive(CAR, -4), drive(SMALL, 4, behind_m=22)], 11))) == [3.7]


def test_a_car_that_waits_at_a_barrier_and_rolls_back_is_one_arrival_made_while_it_waits():
    def waits(seconds):
        return drive(CAR)(np.interp(seconds, [0, 3, 12, 13, 14, 18], [0, 3, 3, 2.6, 2.6, 7]))

    frames = list(film([waits], 18, fps=3))
    assert lengths(arrivals(frames[:18])) == [4.7]
    assert len(arrivals(frames)) == 1


def test_a_parked_car_a_person_and_a_trolley_give_nothing():
    frames = list(film([lambda _: drive(CAR, y=2.2)(3.5)], 10))
    for number, (image, _) in enumerate(frames):
        x = 12 * number
        cv2.ellipse(image, (x, 250), (7, 11), 0, 0, 360, (40, 40, 170), -1)
        cv2.circle(image, (x, 250), 5, (30, 40, 60), -1)
        cv2.rectangle(image, (x + 14, 239), (x + 54, 261), (200, 200, 200), -1)
    assert arrivals(frames) == []


def test_a_motorcycle_is_an_arrival():
    [arrival] = arrivals(film([drive(random_vehicle(1, "motorcycle"))], 6))
    assert arrival.length_m < 2.6


def test_a_car_that_is_never_wholly_seen_or_has_no_scale_is_large():
    [cut] = arrivals(film([drive(SMALL, y=1.05)], 7))
    [unscaled] = arrivals(
        ((cv2.resize(image, None, fx=0.5, fy=0.5), at) for image, at in film([drive(SMALL)], 7)),
        SpaceMap((320, 180), ()),
        ZONE / 2,
    )
    for arrival in (cut, unscaled):
        assert (arrival.length_m, arrival.width_m, arrival.measured) == (5.4, 2.0, False)


def test_a_privacy_mask_does_not_shorten_a_car():
    mask = np.array([[0, 0], [7, 0], [7, 9], [0, 9]]) * PX_PER_M
    frames = [(cv2.fillPoly(image, [mask], 0), at) for image, at in film([drive(CAR)], 7)]
    assert lengths(arrivals(frames, replace(road_map(), privacy_masks=(mask,)))) == [4.7]


def test_memory_passes_through_json_and_repeated_or_resized_frames_change_nothing():
    found, memory = [], "[]"
    for image, at in film([drive(CAR)], 10, fps=3):
        for _ in range(2):
            gate = Gate(road_map(), ZONE, INWARD, load_detector())
            gate.memory = json.loads(memory)
            found += gate.look(cv2.resize(image, None, fx=1.5, fy=1.5), at)
            memory = json.dumps(gate.memory)
    assert lengths(found) == [4.7]
    assert memory == "[]"


@pytest.mark.parametrize("every_s", [0.08, 0.4])
@pytest.mark.parametrize(("inward", "times_s"), [((0, -1), [6.5, 17]), ((0, 1), [16.5, 26.5])])
def test_in_real_video_two_cars_come_each_way(data, inward, times_s, every_s):
    zone = [(60, 60), (700, 60), (700, 370), (60, 370)]
    gate = Gate(SpaceMap((768, 432), (), 0.0135), zone, inward, load_detector())
    found = []
    for name, _, image in replay.frames(data / "video" / "cars-pass-in-aisle.mp4", every_s):
        seconds = float(name.split("#t=")[1])
        found += [seconds] * len(gate.look(image, START + timedelta(seconds=seconds)))
    assert found == pytest.approx(times_s, abs=1.5)
