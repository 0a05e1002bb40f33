"""Things that stand in lots and are not vehicles, and the shade that they cast."""

import numpy as np
from numpy.random import Generator

from vision.geometry import Points
from vision.render.canvas import Canvas, blob, closed, direction, oval, placed, stroke
from vision.render.layout import Layout
from vision.render.vehicles import Sun

LEAF = (48.0, 112.0, 66.0)


def draw_tree(
    canvas: Canvas,
    centre: Points,
    radius_m: float,
    sun: Sun,
    rng: Generator,
    colour: tuple[float, ...] = LEAF,
    density: float = 1.0,
) -> None:
    """A shrub or a crown, built up from tufts that grow lighter towards the sun."""
    fall = np.array(sun.shadow) * radius_m
    for layer, light in enumerate((0.5, 0.75, 1.0, 1.3)):
        count = int((14 + 26 * radius_m) * density)
        reach = radius_m * (1 - 0.13 * layer) * np.sqrt(rng.random(count))
        spots = (
            centre - fall * 0.12 * layer + direction(rng.uniform(0, 7, count)).T * reach[:, None]
        )
        sizes = rng.uniform(0.5, 1.2, count) * radius_m**0.6 * (0.6 - 0.12 * layer)
        tufts = spots[:, None] + oval(1, 1, points=7) * sizes[:, None, None]
        if layer == 0:
            canvas.fill(tufts + fall * 1.3, (14, 7, 4), sun.darkness, sun.soft_m)
        canvas.fill(tufts, np.multiply(colour, light), 0.92)


def plant_shrubs(
    canvas: Canvas, layout: Layout, sun: Sun, rng: Generator, every_m: float = 3.5
) -> None:
    """Shrubs along each island, small enough to keep clear of the spaces."""
    for island in layout.islands:
        low, high = np.maximum(island.min(axis=0), 0), np.minimum(island.max(axis=0), layout.size_m)
        radius = min(float((high - low).min()) * 0.4, 1.2)
        if radius < 0.25:
            continue
        count = int((high - low).max() / every_m) + 1
        for spot in np.linspace(low + radius * 1.25, high - radius * 1.25, count):
            colour = tuple(np.multiply(LEAF, rng.normal(1, (0.08, 0.06, 0.15))))
            draw_tree(canvas, spot, radius * rng.uniform(0.6, 1), sun, rng, colour)


def scatter_on_ground(canvas: Canvas, layout: Layout, sun: Sun, rng: Generator) -> None:
    """People, trolleys, cones, litter and wheel stops. None of them takes a space."""
    if rng.random() < 0.2:
        paint = [(190, 190, 190), (50, 190, 225), (35, 35, 35)][rng.integers(3)]
        spaces = layout.spaces()
        ends = spaces[:, :2] * 0.86 + spaces[:, [3, 2]] * 0.14
        stops = [stroke([a * 0.85 + b * 0.15, a * 0.15 + b * 0.85], 0.17)[0] for a, b in ends]
        _stand(canvas, stops, paint, 0.2, sun)
    count = int(np.prod(canvas.size_m) / 70 * rng.random())
    for spot in rng.uniform(0, canvas.size_m, (count, 2)):
        luck, angle = rng.random(), rng.uniform(0, 7)
        colour = rng.uniform(15, 240) * rng.uniform(0.5, 1.2, 3)
        if luck < 0.5:
            _draw_person(canvas, spot, sun, rng)
        elif luck < 0.7:
            basket = placed([[-0.5, -0.3], [0.5, -0.22], [0.5, 0.22], [-0.5, 0.3]], spot, angle)
            canvas.fill([basket], 170, 0.4)
            _stand(canvas, stroke(closed(basket), 0.05), (200, 200, 200), 0.8, sun)
            canvas.fill(stroke(basket[[0, 3]], 0.1), colour)
        elif luck < 0.8:
            _stand(canvas, [placed(oval(0.35, 0.35), spot)], (30, 100, 240), 0.6, sun)
        elif luck < 0.9:
            _stand(canvas, [placed(blob(rng, *rng.uniform(0.2, 0.8, 2)), spot)], colour, 0.3, sun)
        else:
            draw_tree(canvas, spot, rng.uniform(0.4, 1.3), sun, rng, _random_leaf(rng))


def scatter_overhead(canvas: Canvas, layout: Layout, sun: Sun, rng: Generator) -> None:
    """Lamp posts, branches, wires and the shade of buildings, which fall across vehicles too."""
    backs = layout.spaces()[:, 0]
    for foot in backs[rng.random(len(backs)) < 0.025]:
        top, shadow = foot + rng.normal(0, 1.5, 2), foot + np.multiply(sun.shadow, 8)
        head = placed(oval(rng.uniform(0.6, 1.4), 0.4, squareness=4), (0, 0), rng.uniform(0, 3))
        canvas.fill([*stroke([foot, shadow], 0.15), head + shadow], 5, sun.darkness, 0.05)
        canvas.fill([*stroke([foot, top], 0.14), head + top], rng.uniform(40, 230))
    leaf, bare = _random_leaf(rng), rng.random() < 0.25
    for foot in backs[rng.random(len(backs)) < rng.choice([0, 0.02, 0.06])]:
        radius = rng.uniform(1, 2.8)
        if bare:
            paths = [np.cumsum(rng.normal((0.4, 0), 0.2, (8, 2)), axis=0) for _ in range(16)]
            twigs = [placed(path * radius / 2.5, foot, rng.uniform(0, 7)) for path in paths]
            canvas.fill([leg for twig in twigs for leg in stroke(twig, 0.06)], (55, 68, 80), 0.8)
        else:
            draw_tree(canvas, foot, radius, sun, rng, leaf, rng.uniform(0.35, 1))
    if rng.random() < 0.15:
        canvas.fill(stroke(rng.uniform(0, canvas.size_m, (3, 2)), 0.05), 30, 0.8)
    for spot in rng.uniform(0, canvas.size_m, (rng.choice([0, 0, 1, 3, 5]), 2)):
        size = rng.uniform(3, 22, 2)
        shape = (
            oval(*size, squareness=30)
            if rng.random() < 0.5
            else blob(rng, *size / 2, roughness=0.4)
        )
        shade = placed(shape, spot, rng.uniform(0, 3))
        canvas.fill([shade], (16, 7, 2), rng.uniform(0.3, 0.72), rng.uniform(0.05, 0.3))


def plant_decoys(canvas: Canvas, layout: Layout, sun: Sun, rng: Generator) -> None:
    """Flat shapes and people just where a vehicle would stand, so that place proves nothing."""
    share = rng.uniform(0.1, 0.8)
    for space in layout.spaces():
        if rng.random() > share:
            continue
        x, y = space[3] - space[0]
        centre, luck = space.mean(axis=0) + rng.normal(0, 0.3, 2), rng.random()
        if luck < 0.25:
            _draw_person(canvas, centre + rng.normal(0, 0.5, 2), sun, rng)
            continue
        turn = np.arctan2(y, x) + rng.normal(0, rng.choice([0.1, 0.6]))
        _draw_flat(canvas, centre, turn, rng)


def _draw_flat(canvas: Canvas, centre: Points, turn: float, rng: Generator) -> None:
    luck, softness = rng.random(), rng.uniform(0.1, 0.55) ** 2
    length, width = rng.uniform((1.5, 0.8), (5.5, 4.5 if luck < 0.15 else 2.3))
    ragged = blob(rng, length, width, roughness=rng.uniform(0.08, 0.4))
    smooth = oval(length, width, squareness=2 / rng.uniform(0.05, 1) ** 1.5)
    dark = rng.uniform(0, 25, 3), rng.uniform(0.25, 0.8)
    light = rng.uniform(110, 235) * rng.normal((1.05, 1, 0.92), rng.choice([0.03, 0.25]))
    if luck < 0.55:  # A shadow, a wet patch or new asphalt.
        shape = ragged if luck < 0.25 else smooth
        canvas.fill([placed(shape, centre, turn)], *dark, softness)
    elif luck < 0.7:  # Paint, or a dry patch.
        shape = ragged if luck < 0.6 else smooth
        canvas.fill([placed(shape, centre, turn)], light, rng.uniform(0.35, 0.95), softness)
    else:  # A puddle that mirrors the sky, inside its wet rim.
        canvas.fill([placed(ragged, centre, turn)], *dark, softness / 2)
        sky = rng.uniform(130, 235) * rng.normal((1.08, 1, 0.92), 0.04)
        water = placed(ragged * rng.uniform(0.55, 0.9), centre, turn)
        canvas.fill([water], sky, rng.uniform(0.3, 0.8), softness / 4)


def cast_far_shadows(canvas: Canvas, rng: Generator) -> None:
    """Of trees, lamps and signs that stand some way off, under a low sun."""
    angle, darkness = rng.uniform(0, 7), rng.uniform(0.45, 0.85)
    for spot in rng.uniform(0, canvas.size_m, (int(np.prod(canvas.size_m) / 130), 2)):
        shapes = stroke(np.array([[0, 0], [-rng.uniform(2, 9), 0]]), rng.uniform(0.06, 0.22))
        if rng.random() < 0.5:
            spread = rng.uniform(0.3, 0.9) * np.array([rng.uniform(1, 1.8), 1])
            leaves = rng.uniform(-1, 1, (2, int(220 * spread.prod()), 2)).sum(axis=0) * spread
            shapes += list(leaves[:, None] + oval(*rng.uniform(0.15, 0.45, 2), points=6))
        else:
            head = oval(*rng.uniform((0.4, 0.4), (1, 2)), squareness=rng.uniform(2, 8))
            shapes.append(placed(head, (0, 0), rng.normal(0, 0.5)))
        shadows = [placed(shape, spot, angle) for shape in shapes]
        canvas.fill(shadows, (24, 12, 4), darkness, rng.uniform(0.02, 0.1))


def _draw_person(canvas: Canvas, spot: Points, sun: Sun, rng: Generator) -> None:
    shoulders = placed(oval(0.32, rng.uniform(0.5, 0.9)), spot, rng.uniform(0, 7))
    _stand(canvas, [shoulders], rng.uniform(15, 240) * rng.uniform(0.5, 1.2, 3), 1.7, sun)
    canvas.fill([placed(oval(0.22, 0.2), spot)], rng.uniform(20, 140))


def _random_leaf(rng: Generator) -> tuple[float, ...]:
    season = LEAF if rng.random() < 0.8 else (45, 105, 150)
    return tuple(np.multiply(season, rng.uniform(0.5, 1.4) * rng.normal(1, 0.12, 3)))


def _stand(canvas: Canvas, shapes: list, colour: Points | tuple, height_m: float, sun: Sun) -> None:
    fall = np.multiply(sun.shadow, height_m)
    shadows = [shape + fall * step for shape in shapes for step in np.linspace(0.1, 1, 10)]
    canvas.fill(shadows, 5, sun.darkness, 0.04)
    canvas.fill(shapes, colour)
