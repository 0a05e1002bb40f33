"""Vehicles and obstacles as sprites."""

from collections.abc import Callable
from functools import lru_cache

import numpy as np
from numpy.random import Generator

from vision.geometry import Image, Points
from vision.render.canvas import blob, box, oval, placed, stroke
from vision.render.heavy import draw_heavy
from vision.render.sprite import Sprite, panel

# From tail (0) to nose (1): the foot and top of the rear window, the top and foot of the screen.
_CABINS = {
    "saloon": (0.12, 0.27, 0.585, 0.755),
    "hatchback": (0.045, 0.17, 0.6, 0.785),
    "estate": (0.035, 0.115, 0.59, 0.75),
    "pick-up": (0.37, 0.405, 0.64, 0.775),
    "van": (0.012, 0.02, 0.765, 0.885),
}


@lru_cache(maxsize=192)
def draw_body(
    kind: str,
    length_m: float,
    width_m: float,
    colour: tuple[float, ...],
    look: int,
    lean: tuple[float, float],
    px_per_m: float,
) -> Image:
    rng = np.random.default_rng(look)
    sprite, paint = Sprite(length_m, width_m, px_per_m), np.array(colour, float)
    if kind == "obstacle":
        draw: Callable = _barrier if width_m < 0.9 else (_skip, _snow_heap)[look % 2]
        draw(sprite, paint, rng)
    elif kind == "motorcycle":
        _motorcycle(sprite, paint, rng)
    elif kind == "heavy" or (kind == "van" and length_m > 6.5):
        draw_heavy(sprite, paint, rng)
    else:
        forms = [0.36, 0.3, 0.24, 0.1, 0] if length_m > 4.3 else [0.15, 0.7, 0.15, 0, 0]
        form = "van" if kind == "van" else str(rng.choice(list(_CABINS), p=forms))
        _car(sprite, paint, form, np.array(lean), rng)
    return sprite.canvas.image()


def _car(sprite: Sprite, paint: Points, form: str, lean: Points, rng: Generator) -> None:
    length, half, x = sprite.length, sprite.width / 2, sprite.x
    boxy = form in ("van", "pick-up")
    tail = oval(
        length, 2 * half, squareness=rng.uniform(9, 14) if boxy else rng.uniform(5, 8), points=64
    )
    nose = oval(
        length, 2 * half, squareness=rng.uniform(6, 8) if boxy else rng.uniform(4.2, 6.5), points=64
    )
    body = np.where(tail[:, :1] < 0, tail, nose)
    sky = np.array([232.0, 222.0, 212.0])
    gloss = paint + (sky - paint) * rng.uniform(0.03, 0.2)
    sprite.fill([body], paint)
    sprite.fill([placed(oval(length * 0.86, half * 1.1, squareness=4), (0, 0))], gloss, 0.9, 0.14)
    lamp = np.array([[-0.42, 0.86], [-0.2, 0.76], [-0.08, 0.46], [-0.2, 0.5]])
    sprite.pair([lamp * (1, half) + (length / 2, 0)], (225, 222, 215), rng.uniform(0.4, 0.9))
    sprite.pair([lamp * (-0.65, half * 1.04) - (length / 2, 0)], (30, 25, 175), 0.85)
    sprite.round_off(rng.uniform(0.07, 0.16), rng.uniform(0.35, 0.7))

    stations = np.array(_CABINS[form]) + rng.normal(0, 0.004 if boxy else 0.012, 4)
    foot, back, top, front = (x(share) for share in stations)
    crease = [[front - 0.12, half * 0.66], [length / 2 - 0.28, half * 0.42]]
    sprite.pair(stroke(crease, 0.03), paint * 0.55, rng.uniform(0.15, 0.5))
    mirror = placed(oval(0.13, 0.24, squareness=3, points=12), (front - 0.42, half + 0.03), 0.35)
    sprite.pair([mirror], paint * rng.choice([0.85, 0.25]))

    bow = 0.02 if boxy else rng.uniform(0.1, 0.2)
    glazing = panel(foot, front, half * rng.uniform(0.8, 0.88), (bow, rng.uniform(0.2, 0.34)))
    roof_half = half * (0.8 if form == "van" else rng.uniform(0.6, 0.7))
    roof = panel(back, top, roof_half, (bow / 2, 0.11)) + lean
    glass = np.array([1.18, 1.05, 0.9]) ** rng.uniform(0, 1.8) * (16 + 75 * rng.random() ** 2)
    sprite.fill([glazing], glass * 0.7)
    screen = np.vstack([glazing[:9], roof[8::-1]])
    sprite.fill([screen, np.vstack([glazing[9:], roof[:8:-1]])], glass)
    glint = (screen - screen.mean(axis=0)) * (0.5, 0.55) + screen.mean(axis=0)
    sprite.fill([glint + rng.normal(0, (0.01, 0.15))], sky, rng.uniform(0.03, 0.3), 0.1)
    posts = [(glazing[i], roof[i]) for i in (0, 8, 9, 17)]
    sprite.fill([leg for post in posts for leg in stroke(post, 0.075)], paint * 0.88)
    sides = [np.mean([posts[a], posts[b]], axis=0) for a, b in ((0, 3), (1, 2))]
    sprite.fill([leg for post in sides for leg in stroke(post, 0.09)], paint * 0.5)
    if form == "van":
        sprite.fill([box(foot, -half * 0.9, top - 0.8, half * 0.9)], paint * 0.88)
    if rng.random() < 0.08 and not boxy:  # A black or glass roof.
        paint, gloss = glass * 0.8, glass * 1.2
    sprite.fill([roof], paint * 0.96)
    middle = roof.mean(axis=0)
    sprite.fill([(roof - middle) * (0.86, 0.68) + middle], gloss * 1.04, 0.95, 0.08)
    _roof_fittings(sprite, form, (back + lean[0], top + lean[0]), roof_half, lean[1], paint, rng)
    if form == "pick-up":
        bed = box(x(0.03), -half * 0.8, foot - 0.08, half * 0.8)
        sprite.fill([bed], paint * 0.6 if rng.random() < 0.4 else rng.uniform(20, 70))
        ribs = [box(x(0.04), y, foot - 0.15, y + 0.04) for y in np.linspace(-0.6, 0.56, 6)]
        sprite.fill(ribs, 0, 0.25)
    sprite.mottle(rng, (1.6, 0.7), rng.uniform(0.01, 0.05))


def _roof_fittings(
    sprite: Sprite,
    form: str,
    ends: tuple[float, float],
    half: float,
    y: float,
    paint: Points,
    rng: Generator,
) -> None:
    back, top = ends
    if form == "van":
        ribs = np.linspace(-0.6, 0.6, rng.integers(3, 7)) * half + y
        sprite.fill([box(back + 0.3, v, top - 0.7, v + 0.04) for v in ribs], paint * 0.6, 0.45)
    elif rng.random() < 0.35:
        depth = min(rng.choice([0.45, 0.5, 1.2]), top - back - 0.45)
        window = placed(oval(depth, half * 1.35, squareness=9), (top - 0.3 - depth / 2, y))
        sprite.fill([window], np.array([1.15, 1.05, 1]) * rng.uniform(18, 60))
    if form in ("estate", "van") and rng.random() < 0.6:
        rails = [box(back + 0.15, v - 0.02, top - 0.25, v + 0.02) for v in (y - half, y + half)]
        if rng.random() < 0.3:
            bars = np.linspace(back + 0.5, top - 0.5, rng.integers(2, 4))
            rails += [box(u, y - half, u + 0.06, y + half) for u in bars]
        sprite.fill(rails, rng.choice([35, 170]), 0.85)


def _motorcycle(sprite: Sprite, paint: Points, rng: Generator) -> None:
    length, width, x = sprite.length, sprite.width, sprite.x
    sprite.fill(
        [oval(length, 0.16, squareness=6), oval(length * 0.5, width * 0.7, squareness=3)], 28
    )
    for share, size in ((0.18, 0.4), (0.58, 0.52), (0.8, rng.uniform(0.3, 0.65))):
        sprite.fill(
            [placed(oval(length * 0.24, width * size, squareness=2.5), (x(share), 0))], paint
        )
    sprite.fill(
        [placed(oval(length * 0.32, width * 0.38, squareness=3), (x(0.35), 0))], rng.uniform(20, 60)
    )
    bars = placed(box(-0.03, -width / 2, 0.03, width / 2), (x(0.72), 0), rng.normal(0, 0.2))
    sprite.fill([bars], rng.uniform(30, 200))
    sprite.round_off(0.04, 0.4)


def _skip(sprite: Sprite, paint: Points, rng: Generator) -> None:
    size = np.array([sprite.length, sprite.width])
    sprite.fill([oval(*size, squareness=40)], paint)
    sprite.fill([oval(*(size - 0.25), squareness=40)], paint * rng.uniform(0.3, 0.65))
    for _ in range(rng.integers(0, 30)):
        spot = rng.uniform(-0.5, 0.5, 2) * (size - 0.9)
        junk = placed(
            oval(*rng.uniform(0.15, 0.8, 2), squareness=8, points=8), spot, rng.uniform(0, 3)
        )
        sprite.fill([junk], rng.uniform(30, 220) * rng.normal((0.85, 1, 1.1), 0.08))
    sprite.mottle(rng, 0.3, 0.08)


def _snow_heap(sprite: Sprite, _paint: Points, rng: Generator) -> None:
    heap = blob(rng, 1, 1, roughness=0.12)
    heap = (heap - heap.min(axis=0)) / np.ptp(heap, axis=0) - 0.5
    sprite.fill([heap * (sprite.length, sprite.width)], np.array([250, 244, 240]))
    lumps = sprite.canvas.noise(rng, 0.8) + sprite.canvas.noise(rng, 0.25) * 0.3
    slope = np.gradient(lumps, axis=0) * sprite.canvas.px_per_m
    sprite.canvas.scale_by(np.clip(0.93 + slope * rng.uniform(0.025, 0.05), 0.55, 1.02))
    sprite.round_off(0.2, rng.uniform(0.2, 0.45))


def _barrier(sprite: Sprite, _paint: Points, rng: Generator) -> None:
    half = sprite.width / 2
    light, dark = [((235, 235, 235), (40, 45, 210)), ((40, 205, 240), (30, 30, 30))][
        rng.integers(2)
    ]
    sprite.fill([oval(sprite.length, sprite.width, squareness=30)], light)
    stops = np.linspace(-0.5, 0.5, rng.integers(4, 9)) * sprite.length
    sprite.fill(
        [box(a, -half, b, half) for a, b in zip(stops[::2], stops[1::2], strict=False)], dark
    )
    sprite.round_off(0.06, 0.4)
