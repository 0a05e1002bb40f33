"""Lorries, trailers and buses, most of which take several spaces at once."""

import numpy as np
from numpy.random import Generator

from vision.geometry import Points
from vision.render.canvas import box, oval, placed
from vision.render.sprite import Sprite, panel

_GLASS = (52, 44, 38)

Ends = tuple[float, float]


def draw_heavy(sprite: Sprite, paint: Points, rng: Generator) -> None:
    end, half, luck = sprite.length / 2, sprite.width / 2, rng.random()
    load = paint if rng.random() < 0.3 else np.full(3, rng.uniform(130, 252))
    towed = luck < 0.2 or sprite.length < 6.5
    if luck > 0.85 and not towed:
        _bus(sprite, load, rng)
    else:
        front = end if towed else _cab(sprite, paint, rng)
        draw = (_box, _box, _flatbed, _flatbed, _tipper, _tank)[rng.integers(6)]
        draw(sprite, (-end, front), half, load, rng)
    sprite.round_off(0.06, rng.uniform(0.1, 0.5))
    sprite.mottle(rng, 0.9, rng.uniform(0, 0.04))


def _cab(sprite: Sprite, paint: Points, rng: Generator) -> float:
    """Answers with where the load may begin."""
    end, half = sprite.length / 2, sprite.width / 2
    bonnet = rng.choice([0.1, rng.uniform(0.7, 1.3)])
    back = end - bonnet - rng.uniform(1.3, 2.1)
    sprite.fill([box(-end, -half * 0.6, end - 0.5, half * 0.6)], 30)
    sprite.fill([panel(back, end, half * 0.7, (0, 0.2))], paint * 0.92)
    sprite.fill([panel(back, end - bonnet, half * 0.9, (0, 0.15))], paint)
    screen = end - bonnet - 0.1
    sprite.fill([panel(screen - rng.uniform(0.2, 0.55), screen, half * 0.8, (0.08, 0.12))], _GLASS)
    return back - rng.uniform(0.1, 0.6)


def _bus(sprite: Sprite, paint: Points, rng: Generator) -> None:
    end, half = sprite.length / 2, sprite.width / 2
    sprite.fill([oval(2 * end, 2 * half, squareness=24, points=96)], paint)
    sprite.fill([panel(end - 0.45, end - 0.1, half * 0.85, (0.05, 0.15))], _GLASS)
    for x in rng.uniform(1.5 - end, end - 2, rng.integers(1, 5)):
        fitting = placed(oval(*rng.uniform(0.6, (2.2, 1.7)), squareness=9), (x, 0))
        sprite.fill([fitting + 0.08], 0, 0.35)
        sprite.fill([fitting], paint * rng.uniform(0.5, 1.05))


def _box(sprite: Sprite, ends: Ends, half: float, paint: Points, rng: Generator) -> None:
    sprite.fill([box(ends[0], -half, ends[1], half)], paint)
    ribs = [box(x, -half, x + 0.05, half) for x in np.arange(*ends, rng.uniform(0.3, 2))]
    sprite.fill(ribs, 0, rng.uniform(0, 0.25))


def _flatbed(sprite: Sprite, ends: Ends, half: float, paint: Points, rng: Generator) -> None:
    deck = rng.uniform(45, 205) * np.array([0.85, 1, 1.12]) ** rng.uniform(0, 1.5)
    sprite.fill([box(ends[0], -half, ends[1], half)], paint * rng.uniform(0.3, 1))
    sprite.fill([box(ends[0] + 0.1, 0.1 - half, ends[1] - 0.1, half - 0.1)], deck)
    planks = np.linspace(-half, half, rng.integers(4, 10))[1:-1]
    sprite.fill([box(ends[0], y, ends[1], y + 0.05) for y in planks], 0, rng.uniform(0.1, 0.5))
    sprite.mottle(rng, (2.5, 0.3), 0.06)
    for x in rng.uniform(ends[0] + 1.2, ends[1] - 1.2, rng.choice([0, 0, 1, 4])):
        crate = placed(oval(*rng.uniform(0.8, 2, 2), squareness=20), (x, 0))
        sprite.fill([crate + 0.12], 0, 0.5)
        sprite.fill([crate], rng.uniform(40, 235) * rng.normal(1, 0.1, 3))


def _tipper(sprite: Sprite, ends: Ends, half: float, paint: Points, rng: Generator) -> None:
    sprite.fill([box(ends[0], -half, ends[1], half)], paint)
    inside = box(ends[0] + 0.12, 0.12 - half, ends[1] - 0.15, half - 0.12)
    sprite.fill([inside], paint * rng.uniform(0.25, 0.7))
    sprite.mottle(rng, 0.4, rng.uniform(0, 0.15))


def _tank(sprite: Sprite, ends: Ends, half: float, paint: Points, rng: Generator) -> None:
    sprite.fill([box(ends[0], -half, ends[1], half)], paint * 0.55)
    sprite.fill([box(ends[0] + 0.2, -half * 0.6, ends[1] - 0.2, half * 0.6)], paint, 1, 0.2)
    hatches = np.linspace(*ends, rng.integers(3, 7))[1:-1]
    sprite.fill([placed(oval(0.6, 0.6), (x, 0)) for x in hatches], paint * 0.5)
