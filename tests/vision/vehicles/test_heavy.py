"""Lorries, trailers and buses that training never saw. These are rendered."""

from dataclasses import replace

import numpy as np
import pytest
import shapely

from tests.films import lot
from vision.analysis import Analyser
from vision.render.vehicles import outlines, random_heavy


@pytest.mark.parametrize("detector", ["default", "slim"])
def test_spaces_under_heavy_vehicles_are_taken(detector):
    analyser, spaces = Analyser(lot().space_map, detector), shapely.polygons(lot().layout.spaces())
    row = lot().layout.spaces()[:8].mean(axis=(0, 1))
    under, beside, missed_m = [], [], []
    for look in range(10**6, 10**6 + 120):
        vehicle = replace(random_heavy(look), centre=tuple(row), heading=np.pi * look)
        body = shapely.polygons(outlines([vehicle])[0])
        readings = analyser.analyse(lot().frame([vehicle])).readings.values()
        states = np.array([reading.state.value for reading in readings])
        covered = states[shapely.area(spaces & body) > 0.3 * shapely.area(spaces)]
        under += [*covered]
        missed_m += [vehicle.length_m for state in covered if state not in ("red", "orange")]
        beside += [*states[shapely.distance(spaces, body) > 1.5]]
    # A small, flat trailer can pass for paint. Nothing longer may.
    assert len(missed_m) < 0.01 * len(under)
    assert max(missed_m, default=0) < 6
    assert set(beside) == {"green"}
