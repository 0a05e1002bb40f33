import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import pytest
import shapely

from vision.analysis import Analyser
from vision.errors import BadInput
from vision.evaluation.cases import CONDITIONS, read_cases, spoilt
from vision.evaluation.protocol import four_state_cases
from vision.evaluation.spaces import score_detector
from vision.render.canvas import oval, placed
from vision.render.clutter import draw_tree
from vision.render.layout import plain_layout
from vision.render.lot import render_lot
from vision.render.vehicles import fill_spaces, parked, random_vehicle, silhouette
from vision.runtime import WEIGHTS, threads
from vision.vehicles import CLASSES, load_detector

SCALE = 1 / 24


@pytest.fixture(scope="module")
def lot():
    return render_lot(plain_layout(2, 8, margin_m=(4, 2.5)), 24)


@pytest.fixture(scope="module")
def cars(lot):
    return fill_spaces(np.random.default_rng(3), lot.layout.spaces(), 0.7)


def overlaps(found, vehicles, px_per_m=24):
    """For each vehicle, the best IoU of anything found."""
    truth = np.array([shapely.Polygon(silhouette(v) * px_per_m) for v in vehicles])[:, None]
    shapes = shapely.polygons(found.outlines)
    return (shapely.area(truth & shapes) / shapely.area(truth | shapes)).max(axis=1, initial=0)


@pytest.mark.parametrize("px_per_m", [9, 24, 70])
def test_traces_every_car_at_any_resolution(lot, cars, px_per_m):
    image = lot.frame(cars)
    zoom = px_per_m / 24
    image = cv2.resize(image, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
    found = load_detector()(image, 1 / px_per_m)
    assert len(found) == len(cars)
    assert overlaps(found, cars, px_per_m).min() > 0.88


@pytest.mark.parametrize("error", [0.68, 1.45])
def test_bears_a_scale_that_is_well_out(lot, cars, error):
    found = load_detector()(lot.frame(cars), SCALE * error)
    assert len(found) == len(cars)
    assert overlaps(found, cars).min() > 0.85


def test_finds_a_car_at_any_heading(lot):
    turned = [
        replace(
            random_vehicle(10**6 + n), centre=(3 + 5.4 * (n % 5), 5 + 5.5 * (n // 5)), heading=n / 2
        )
        for n in range(15)
    ]
    assert overlaps(load_detector()(lot.frame(turned), SCALE), turned).min() > 0.9


def test_names_each_class(lot):
    spaces = lot.layout.spaces()[::2]
    fleet = [
        parked(random_vehicle(10**6, kind), s) for kind, s in zip(CLASSES, spaces, strict=False)
    ]
    found = load_detector()(lot.frame(fleet), SCALE)
    from_left = found.classes[found.outlines[..., 0].mean(axis=1).argsort()]
    assert [CLASSES[index] for index in from_left] == list(CLASSES)


def test_a_car_cut_by_the_frame_is_the_third_that_shows(lot):
    car = parked(random_vehicle(10**6), lot.layout.spaces()[3])
    top = round((car.centre[1] + car.length_m / 6) * 24)
    (outline,) = load_detector()(lot.frame([car])[top:], SCALE).outlines
    shown = shapely.Polygon(silhouette(car) * 24 - (0, top)) & shapely.box(0, 0, 1e4, 1e4)
    assert (shown & shapely.Polygon(outline)).area / (shown | shapely.Polygon(outline)).area > 0.8


def test_a_person_shadow_puddle_or_shrub_leaves_a_space_free(lot):
    canvas, middles = lot.canvas([]), lot.layout.spaces().mean(axis=1)
    canvas.fill([placed(oval(0.6, 0.35), middles[0])], (40, 40, 180))
    canvas.fill([placed(oval(1.9, 4.4, squareness=5), middles[2])], 0, 0.5, soft_m=0.1)
    canvas.fill([placed(oval(1.6, 2.8), middles[4])], (205, 185, 170), 0.7)
    draw_tree(canvas, middles[6], 1.0, lot.sun, np.random.default_rng(0))
    readings = Analyser(lot.space_map).analyse(canvas.image()).readings
    assert {reading.state for reading in readings.values()} == {"green"}


@pytest.mark.parametrize("gain", [1, 0.3, 0.1])
def test_black_cars_are_not_taken_for_shadows(lot, gain):
    black = (replace(random_vehicle(10**6 + n), colour=(22, 20, 20)) for n in range(16))
    image = lot.frame([parked(*pair) for pair in zip(black, lot.layout.spaces(), strict=True)])
    assert len(load_detector()((image * gain).astype(np.uint8), SCALE)) == 16


@pytest.mark.parametrize("kind", ["van", "obstacle"])
def test_a_van_skip_or_heap_takes_its_space(lot, kind):
    bulky = (random_vehicle(look, kind) for look in range(10**6, 10**6 + 30))
    fleet = [vehicle for vehicle in bulky if vehicle.width_m > 1 and vehicle.length_m < 6.5]
    fleet = [parked(v, s) for v, s in zip(fleet, lot.layout.spaces()[::2], strict=False)]
    readings = Analyser(lot.space_map).analyse(lot.frame(fleet)).readings
    assert [reading.occupied for reading in readings.values()] == [True, False] * 8


@pytest.mark.parametrize("shape", [(1, 1), (3, 900), (900, 3), (33, 47)])
@pytest.mark.parametrize("scale", [1e-4, 0.05, 1])
def test_a_sliver_holds_no_vehicles(shape, scale):
    found = load_detector()(np.full((*shape, 3), 90, np.uint8), scale)
    assert found.outlines.shape == (0, 20, 2)


@pytest.mark.parametrize("scale", [0, -0.05, float("nan"), float("inf"), 50])
def test_refuses_an_impossible_scale(scale):
    with pytest.raises(BadInput, match="check the scale"):
        load_detector()(np.zeros((400, 400, 3), np.uint8), scale)


def test_threads_share_one_detector(lot, cars):
    image = lot.frame(cars)
    crops = [image[:, left:] for left in range(0, 240, 40)]
    with ThreadPoolExecutor(3) as pool:
        together = list(pool.map(lambda crop: load_detector()(crop, SCALE), crops))
    for crop, found in zip(crops, together, strict=True):
        assert np.array_equal(found.outlines, load_detector()(crop, SCALE).outlines)


def test_refuses_an_unknown_detector():
    with pytest.raises(BadInput, match="no detector called 'yolo'"):
        load_detector("yolo")


def test_the_thread_count_can_be_set(monkeypatch):
    monkeypatch.setenv("ZENITH_THREADS", "3")
    assert threads() == 3
    for wrong in ("0", "two", "-1"):
        monkeypatch.setenv("ZENITH_THREADS", wrong)
        with pytest.raises(BadInput, match="ZENITH_THREADS"):
            threads()


def test_is_small_and_loads_nothing_heavy():
    assert (
        sum(
            (WEIGHTS / f"{n}.onnx").stat().st_size
            for n in ("finder", "slim-finder", "outliner", "checker")
        )
        < 10e6
    )
    code = "import sys, vision.vehicles as v; v.load_detector(); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], cwd=Path(WEIGHTS).parents[1])
    assert not {b"torch", b"scipy", b"onnx"} & set(loaded.split())


def test_only_a_large_lot_gets_the_slim_finder(lot):
    large = render_lot(plain_layout(10, 30), 4)
    assert Analyser(lot.space_map)._detector is load_detector()
    assert Analyser(large.space_map)._detector is load_detector("slim") is not load_detector()


@pytest.mark.parametrize("detector", ["default", "slim"])
def test_the_four_state_protocol(detector):
    figures = score_detector(detector, four_state_cases(), detector).figures
    assert figures["state_accuracy"] >= 0.985
    assert figures["area_accuracy"] >= 0.98
    assert figures["recall"] == 1


@pytest.mark.parametrize("condition", [None, *CONDITIONS])
@pytest.mark.parametrize("detector", ["default", "slim"])
def test_real_lots_that_it_never_saw(data, condition, detector):
    cases = spoilt(read_cases(data / "overhead/stalls", "overhead"), condition)
    figures = score_detector(detector, cases, detector).figures
    assert figures["spaces"] == 384
    assert figures["accuracy"] >= 0.99
    assert figures["false_free"] == 0
