from dataclasses import replace
from datetime import UTC, datetime, timedelta

import cv2
import numpy as np
import pytest

from tests.films import car, film, lot
from vision.photos import decode_photo, encode_jpeg
from vision.render.camera import darken, grey
from vision.watcher import Watcher

MASK = np.array([[0.0, 0], [130, 0], [130, 430], [0, 430]])


def at(seconds):
    return datetime(2027, 1, 4, tzinfo=UTC) + timedelta(seconds=seconds)


def taken(look):
    assert not look.fault
    return {int(id) for id, reading in look.readings.items() if reading.state != "green"}


def is_blank(look, fault):
    states = {reading.state for reading in look.readings.values()}
    return (look.fault, len(look.readings), states) == (fault, 16, {"unknown"}) and look.detail


@pytest.fixture
def watcher():
    return Watcher(lot().space_map, film())


def test_only_what_changed_is_analysed_and_the_rest_is_carried_over(watcher):
    assert watcher.look(film(2, 12), at(0)).analysed == 16
    assert watcher.look(film(2, 12), at(2)).analysed == 0
    look = watcher.look(film(2, 7), at(4))
    assert 2 <= look.analysed < 12
    assert taken(look) == {2, 7}
    assert len(look.vehicles) == 2
    assert look.readings["6"].room.width_m == pytest.approx(
        Watcher(lot().space_map).look(film(2, 7), at(0)).readings["6"].room.width_m, abs=0.15
    )


def test_a_car_that_creeps_in_is_noticed(watcher):
    empty, parked = film(), film(3)
    for step in range(41):
        look = watcher.look(cv2.addWeighted(empty, 1 - step / 40, parked, step / 40, 0), at(step))
    assert taken(look) == {3}


def test_what_the_gate_misses_is_found_by_the_full_look(watcher, monkeypatch):
    monkeypatch.setattr("vision.motion.MIN_CHANGED_PROBES", 10**6)
    watcher.look(film(), at(0))
    assert taken(watcher.look(film(3), at(59))) == set()
    assert taken(watcher.look(film(3), at(60))) == {3}


def test_watchers_that_share_a_camera_s_frames_are_each_right():
    watchers = [Watcher(lot().space_map, film()) for _ in range(2)]
    rng, cars = np.random.default_rng(1), set()
    for second in range(16):
        cars ^= {int(rng.choice([1, 4, 5, 11]))}
        assert taken(watchers[rng.integers(2)].look(film(*cars), at(second))) == cars


@pytest.mark.parametrize(
    ("fault", "spoil"),
    [
        ("dark", lambda image: image // 40),
        ("blinded", lambda image: image // 60 + 250),
        ("fogged", lambda image: image // 14 + 180),
        ("blurred", lambda image: cv2.stackBlur(image, (41, 41))),
        ("reshaped", lambda image: image[:, :500]),
    ],
)
def test_a_useless_frame_is_unknown_even_behind_a_privacy_mask(fault, spoil):
    watcher = Watcher(replace(lot().space_map, privacy_masks=(MASK,)), film())
    watcher.look(film(2), at(0))
    spoilt = spoil(film(2)).copy()
    spoilt[:, :130] = 0
    assert is_blank(watcher.look(spoilt, at(1)), fault)
    assert taken(watcher.look(film(5), at(2))) == {5}


@pytest.mark.parametrize("level", [3, 255])
def test_spaces_under_tape_or_glare_are_not_free_and_the_others_still_count(watcher, level):
    watcher.look(film(2, 7), at(0))
    covered = film(2, 7)
    covered[:215, :320] = level
    readings = watcher.look(covered, at(1)).readings
    assert [readings[id].state for id in "123678"] == [*["unknown"] * 3, "green", "red", "green"]
    assert taken(watcher.look(film(2, 7), at(2))) == {2, 7}


def test_another_resolution_scales_the_map(watcher):
    before = watcher.look(film(2), at(0))
    look = watcher.look(cv2.resize(film(2, 9), None, fx=2, fy=2), at(1))
    assert taken(look) == {2, 9}
    centres = [np.mean(vehicle["points"], axis=0) for vehicle in look.vehicles]
    assert np.abs(centres - np.mean(before.vehicles[0]["points"], axis=0)).sum(axis=1).min() < 4
    assert watcher.look(cv2.resize(film(2, 9), None, fx=2, fy=2), at(2)).analysed == 0


def test_one_frame_for_ever_is_frozen_but_only_past_the_stale_limit(watcher):
    frame = film(2)
    assert taken(watcher.look(frame, at(0))) == taken(watcher.look(frame, at(60))) == {2}
    assert is_blank(watcher.look(frame, at(61)), "frozen")
    assert taken(watcher.look(film(2), at(62))) == {2}


def test_a_ticking_clock_does_not_hide_a_frozen_picture(watcher):
    stuck = film(2)

    def stamped(second):
        frame = cv2.putText(stuck.copy(), f"{at(second):%X}", (8, 24), 0, 0.6, (255, 255, 255), 2)
        return watcher.look(decode_photo(encode_jpeg(frame)), at(second))

    assert taken(stamped(0)) == taken(stamped(30)) == {2}
    assert is_blank(stamped(61), "frozen")


def test_a_swaying_pole_is_followed(watcher):
    for second, sway in enumerate([(0, 0, 0), (14, -5, 0), (-20, 9, 0.8), (3, 0, -1), (0, 0, 0)]):
        dx, dy, degrees = sway
        assert taken(watcher.look(film(2, 3, 12, dx=dx, dy=dy, degrees=degrees), at(second))) == {
            2,
            3,
            12,
        }


@pytest.mark.parametrize("move", [{"dx": 50}, {"dx": -100}, {"degrees": 15}])
def test_a_turned_camera_is_unknown_until_it_is_turned_back(watcher, move):
    watcher.look(film(2), at(0))
    turned = film(2, 13, **move)
    assert is_blank(watcher.look(turned, at(1)), "moved")
    assert taken(watcher.look(film(2), at(2))) == {2}


def test_a_car_stands_through_dusk_and_infrared(watcher):
    rng = np.random.default_rng(0)
    for minute, gain in enumerate([1, 0.7, 0.5, 0.35]):
        assert taken(watcher.look(darken(film(2, 12), rng, gain, 3), at(60 * minute))) == {2, 12}
    assert taken(watcher.look(darken(grey(film(2, 12)), rng, 0.6, 5), at(300))) == {2, 12}


def test_a_photo_is_aligned_however_far_it_is_off_and_what_left_the_frame_is_unknown():
    watcher = Watcher(lot().space_map, film(), live=False)
    look = watcher.look(film(5, dx=-200), at(0))
    assert {int(id) for id, read in look.readings.items() if read.state == "unknown"} == {1, 16}
    assert taken(look) == {1, 16, 5}
    photo = film(car(4), degrees=8)
    assert taken(watcher.look(photo, at(1))) == taken(watcher.look(photo, at(9999))) == {4}


def test_the_picture_is_masked():
    look = Watcher(replace(lot().space_map, privacy_masks=(MASK,))).look(film(), at(0))
    assert not look.untouched
    assert look.picture[:, :130].max() == 0 < look.picture[:, 140:].min()
