"""What lies or stands in a space without taking it. These are rendered."""

import numpy as np
import pytest

from tests.films import car, lot
from vision.analysis import Analyser
from vision.render.canvas import blob, closed, oval, placed, stroke


def person(canvas, spot, angle, rng):
    canvas.fill([placed(np.add(oval(1.6, 0.45), (0.8, 0)), spot, 0.7)], 5, 0.5, 0.04)
    canvas.fill([placed(oval(0.32, 0.6), spot, angle)], rng.uniform(15, 240, 3))
    canvas.fill([placed(oval(0.22, 0.2), spot)], 40)


def trolley(canvas, spot, angle, rng):
    basket = placed([[-0.5, -0.3], [0.5, -0.22], [0.5, 0.22], [-0.5, 0.3]], spot, angle)
    canvas.fill([basket], 170, 0.4)
    canvas.fill(stroke(closed(basket), 0.05), 210)


def shadow_of_a_wall(canvas, spot, angle, rng):
    band = [[-40, -1.5], [40, -1.5], [40, 1.5], [-40, 1.5]]
    canvas.fill([placed(band, spot, 1.2)], (24, 12, 4), 0.45, 0.06)


def shadow_of_a_small_tree(canvas, spot, angle, rng):
    canvas.fill([placed(blob(rng, 5, 4), spot, angle)], (24, 12, 4), 0.55, 0.1)


def shadow_shaped_like_a_van(canvas, spot, angle, rng):
    van = [[-2.3, -0.9], [2.3, -0.9], [2.3, 0.9], [-2.3, 0.9]]
    canvas.fill([placed(van, spot, angle)], (24, 12, 4), 0.55, 0.06)


def puddle(canvas, spot, angle, rng):
    canvas.fill([placed(blob(rng, 3, 1.6, roughness=0.35), spot, angle)], 25, 0.5, 0.08)


def puddle_that_mirrors_the_sky(canvas, spot, angle, rng):
    water = placed(blob(rng, 3, 1.6, roughness=0.35), spot, angle)
    canvas.fill([water], 25, 0.5, 0.08)
    canvas.fill([(water - spot) * 0.7 + spot], (215, 195, 180), 0.6)


def painted_symbol(canvas, spot, angle, rng):
    canvas.fill([placed([[-0.8, -0.8], [0.8, -0.8], [0.8, 0.8], [-0.8, 0.8]], spot)], (190, 90, 20))
    canvas.fill(stroke(closed(placed(oval(0.8, 0.8), spot)), 0.12), 240)
    canvas.fill(stroke(placed([[0, -0.6], [0, 0], [0.5, 0], [0.6, 0.5]], spot), 0.12), 240)


@pytest.mark.parametrize(
    "draw",
    [
        *(person, trolley, painted_symbol, puddle, puddle_that_mirrors_the_sky),
        *(shadow_of_a_wall, shadow_of_a_small_tree, shadow_shaped_like_a_van),
    ],
)
@pytest.mark.parametrize("detector", ["default", "slim"])
def test_the_space_is_still_free(draw, detector):
    rng, canvas = np.random.default_rng(0), lot().canvas([car(1)])
    for space in lot().layout.spaces()[2::2]:
        draw(canvas, space.mean(axis=0), rng.uniform(0, 7), rng)
    readings = Analyser(lot().space_map, detector).analyse(canvas.image()).readings
    assert [reading.state.value for reading in readings.values()] == ["red"] + ["green"] * 15
