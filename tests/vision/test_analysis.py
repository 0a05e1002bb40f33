from dataclasses import replace

import cv2
import numpy as np
import pytest

from tests.vision.lots import SCALE, BlueFinder, car, found, lot, photo, pixels, row
from vision.analysis import Analyser
from vision.health import blindness
from vision.overlay import COLOURS, draw_analysis, draw_map
from vision.windows import LARGEST_LOOK_M2, plan_windows


def states(space_map, cars):
    analysis = Analyser(space_map, BlueFinder()).analyse(photo(cars))
    return [reading.state for reading in analysis.readings.values()]


@pytest.mark.parametrize("scale", [SCALE, None])
@pytest.mark.parametrize("size", [(1200, 800), (2400, 1600), (901, 600)])
def test_any_resolution_of_the_same_shape_gives_the_same_line(size, scale):
    finder = BlueFinder()
    analyser = Analyser(lot(row(3), metres_per_pixel=scale), finder)
    line = analyser.analyse(photo([car(1.9)], size)).document()
    assert [space["state"] for space in line["spaces"]] == ["orange", "yellow", "green"]
    assert line["scale_assumed"] == (scale is None)
    (vehicle,) = line["vehicles"]
    assert (vehicle["length_m"], vehicle["width_m"]) == pytest.approx((4.5, 1.8), abs=0.08)
    centre = pixels((1.9, 2.5)) * size[0] / 1200
    assert np.mean(vehicle["points"], axis=0) == pytest.approx(centre, abs=1)
    assert finder.looks[0][1] == pytest.approx(SCALE * 1200 / size[0], rel=0.01)


@pytest.mark.parametrize(
    ("image", "problem"),
    [
        (photo([], (800, 800)), "another shape"),
        (np.zeros((800, 1200, 3), np.uint8), "dark"),
        (np.full((800, 1200, 3), 255, np.uint8), "blinded"),
    ],
)
def test_a_useless_picture_is_unknown_and_says_why(image, problem):
    line = Analyser(lot(row(2)), BlueFinder()).analyse(image).document()
    assert problem in line["problem"]
    assert [(s["state"], s["occupied"]) for s in line["spaces"]] == [("unknown", None)] * 2


@pytest.mark.parametrize("scale", [SCALE, None])
@pytest.mark.parametrize("drawn_past_the_frame", [True, False])
def test_a_space_at_the_frames_edge_is_judged_by_what_shows(scale, drawn_past_the_frame):
    def judged(shows):
        cut = row(3, y=shows - 15) if drawn_past_the_frame else row(3, length=shows, y=-10)
        cars = [car(1.25, y=shows - 12.5), car(6.25, y=shows - 13.0)]
        return states(lot(cut + row(3), metres_per_pixel=scale), cars)[:3]

    assert judged(1.8) == ["red", "green", "red"]
    assert judged(1.2) == ["red", "unknown", "red"]
    assert judged(0.4) == ["unknown"] * 3


def test_a_space_is_free_only_if_a_car_in_it_would_show():
    assert states(lot(row(2, x=-11.75)), []) == ["unknown", "green"]
    assert states(lot(row(2, x=-11, y=-13)), []) == ["green", "green"]


def test_what_the_frames_side_hides_is_no_free_strip():
    space_map = lot(row(3, x=-11.4))
    assert states(space_map, [car(-9.5)])[0] == "red"
    assert states(space_map, [car(-8.3)])[0] == "yellow"


def test_a_masked_space_is_unknown_and_its_vehicle_is_not_told():
    mask = pixels(row(1, width=3)[0]).tolist()
    analysis = Analyser(lot(row(3), privacy_masks=[mask]), BlueFinder()).analyse(photo([car(1.25)]))
    assert [r.state for r in analysis.readings.values()] == ["unknown", "green", "green"]
    assert len(analysis.vehicles) == len(analysis.sizes_m) == 0


@pytest.mark.parametrize("level", [0, 255])
def test_a_space_lost_in_black_or_glare_is_unknown(level):
    image = photo([])
    image[:, :250] = level
    readings = Analyser(lot(row(2)), lambda *_: found([])).analyse(image).readings
    assert [r.state for r in readings.values()] == ["unknown", "green"]


def test_two_spaces_on_wide_plain_ground_are_no_fog():
    image, quads = np.full((800, 1200, 3), 110, np.uint8), row(2, x=6.5, y=5.5)
    cv2.polylines(image, pixels(quads).astype(np.int32), True, (230, 230, 230), 2)
    assert blindness(image)
    assert Analyser(lot(quads), BlueFinder()).analyse(image).problem is None


def test_a_skip_fills_a_space_but_is_no_stay():
    analyser = Analyser(lot(row(2)), BlueFinder("obstacle"))
    reading = analyser.analyse(photo([car(1.25, length=3)])).readings["1"]
    assert (reading.state, reading.occupied, reading.holds_centre) == ("red", True, False)


def test_only_some_spaces_cost_less_and_read_the_same():
    finder, image = BlueFinder(), photo([car(1.9), car(6.25), car(31.25)])
    analyser = Analyser(lot(row(16)), finder)
    everything = analyser.analyse(image).readings
    assert analyser.analyse(image, only=["2"]).readings == {"2": everything["2"]}
    assert finder.looks[1][0] < finder.looks[0][0] / 5 < image.size / 3 / 25
    assert analyser.analyse(image, only=[]).readings == {}
    assert analyser.with_neighbours({"2"}) == {"1", "2", "3"}


def test_a_vehicle_half_outside_the_look_counts_but_is_given_no_false_size():
    analysis = Analyser(lot(row(2)), BlueFinder()).analyse(photo([car(1.25), car(3.75, y=6.25)]))
    assert analysis.readings["2"].free_length_m == pytest.approx(4, abs=0.05)
    assert analysis.sizes_m == pytest.approx(np.array([[4.5, 1.8]]), abs=0.05)


def test_groups_far_apart_are_looked_at_apart():
    finder = BlueFinder()
    Analyser(lot(row(2, x=-5, y=-5) + row(2, x=40, y=20)), finder).analyse(photo([]))
    assert len(finder.looks) == 2
    assert sum(area for area, _ in finder.looks) < 0.1 * 1200 * 800


def test_near_and_far_rows_each_get_their_own_scale_and_each_car_counts_once():
    finder = BlueFinder()
    space_map = lot(row(3) + row(3, 5, 10, y=5.5), metres_per_pixel=None)
    cars = [car(3.75), car(2.5, 10.5, 9, 3.6)]
    analysis = Analyser(space_map, finder).analyse(photo(cars))
    assert sorted(scale for _, scale in finder.looks) == pytest.approx([SCALE / 2, SCALE])
    assert [r.occupied for r in analysis.readings.values()] == [0, 1, 0, 1, 0, 0]
    assert analysis.sizes_m == pytest.approx(np.tile([4.5, 1.8], (2, 1)), abs=0.05)


@pytest.mark.parametrize(("given", "used"), [(0.06, 0.06), (0.5, SCALE), (0.015, SCALE)])
def test_a_mistyped_scale_does_not_blind_the_finder(given, used):
    finder = BlueFinder()
    Analyser(lot(row(3), metres_per_pixel=given), finder).analyse(photo([]))
    assert finder.looks[0][1] == pytest.approx(used)


def test_a_vast_lot_is_looked_at_in_pieces_that_cover_it():
    corners = 8.0 * np.stack(np.divmod(np.arange(3600), 60), axis=-1)
    windows = plan_windows(np.hstack([corners, corners + 10]), np.ones(3600))
    assert max(window.cost for window in windows) <= LARGEST_LOOK_M2
    assert sum(len(window.centres) for window in windows) == 3600
    assert sum(window.cost for window in windows) < 1.1 * 482**2


def test_a_map_with_no_spaces_reads_nothing():
    analysis = Analyser(lot([], metres_per_pixel=None), BlueFinder()).analyse(photo([]))
    assert analysis.document()["spaces"] == []


def test_the_overlay_tints_each_space_and_hides_what_is_masked():
    image, space_map = photo([car(1.25)]), lot(row(2), privacy_masks=[[[0, 0], [90, 0], [0, 90]]])
    drawn = draw_analysis(image, space_map, Analyser(space_map, BlueFinder()).analyse(image))
    for (x, y), state in (((225, 215), "red"), ((275, 215), "green")):
        assert drawn[y, x] == pytest.approx(
            0.7 * image[y, x] + np.multiply(0.3, COLOURS[state]), abs=1
        )
    assert not drawn[10, 10].any()
    assert image[10, 10].all()


def test_the_overlay_labels_no_space_that_lies_outside_the_picture():
    image, inside = photo([]), lot(row(2))
    beyond = replace(inside.spaces[0], id="out", points=inside.spaces[0].points - (600, 0))
    turned = replace(inside, spaces=(*inside.spaces, beyond))
    assert np.array_equal(draw_map(image, turned), draw_map(image, inside))
