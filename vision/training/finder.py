"""Trains the default vehicle finder, in three rounds.

The first learns shapes from drawn vehicles, and from real photos only where their vehicles are.
That finder then fits the real vehicles with shapes, and the second round learns from those too.
In the third it teaches a copy of half its width, for large lots. Then come the outliner, on drawn
vehicles and the real ones that were cut out, and the checker.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np
import torch
from torch import nn

from vision.geometry import Image
from vision.render.scene import Library
from vision.training import checker as checking
from vision.training import distilling, photos
from vision.training import outliner as outlining
from vision.training.card import write_card
from vision.training.cutouts import cut_by_labels, cut_out, fit_shapes, place_vehicles
from vision.training.export import export_int8
from vision.training.loop import Loss, Plan, Samples, fit
from vision.training.network import DenseNetwork
from vision.training.objective import loss, new_network
from vision.training.photos import Photo
from vision.training.samples import samples
from vision.training.slimming import slimmed
from vision.training.stem import widen_stem
from vision.vehicles.finder import Finder

Material = tuple[Library, Sequence[Sequence[Photo]]]
"""What goes into rendered lots, and the sets of real photos, each of which is drawn on equally."""

_FIRST_ROUND = 0.15
_CALIBRATION_PIXELS = 3e6
_SETS = ["rendered", "minsk-drone", "kit-ais", "junkyard", "acpds"]


def train_finder(data: Path, out: Path, plan: Plan) -> list[Path]:
    """Writes the four models and their cards into `out`, resuming a run that it finds there."""
    models = [out / f"{name}.onnx" for name in ("finder", "slim-finder", "outliner", "checker")]
    finder, slim, outliner, checker = models
    material = labelled_material(data)
    torch.manual_seed(plan.seed)
    wide = new_network()
    first = _shortened(plan, _FIRST_ROUND)
    _train(wide, _stream(material), loss, first, out / "first-round.onnx")
    material = fitted_material(data, material, out / "first-round.onnx")
    second = replace(plan, steps=plan.steps - first.steps, seed=plan.seed + 1)
    agreement = _train(wide, _stream(material), loss, second, finder)
    write_card(finder, "Boxes vehicles seen from above.", ["imagenet", *_SETS], plan, agreement)

    third = replace(plan, steps=2 * plan.steps, batch=max(plan.batch // 2, 2), seed=plan.seed + 2)
    agreement = train_slim(wide, material, third, slim)
    write_card(slim, "The finder at half its width.", ["imagenet", *_SETS], third, agreement)

    library, sets = material
    plan = replace(
        _shortened(plan, 0.5), batch=2 * plan.batch, learning_rate=2 * plan.learning_rate
    )
    torch.manual_seed(plan.seed)
    tracer, stream = outlining.Network(), partial(outlining.samples, library=library)
    agreement = _train(tracer, stream, outlining.loss, plan, outliner)
    write_card(outliner, "Traces the vehicles that the finder has boxed.", _SETS, plan, agreement)

    stream = partial(checking.samples, library=library, sets=sets, finder=slim)
    agreement = _train(checking.new_network(tracer), stream, checking.loss, plan, checker)
    write_card(checker, "Tells vehicles from the finder's mistakes.", _SETS, plan, agreement)
    return models


def labelled_material(data: Path) -> Material:
    drone, aerial, junkyard = (photos.street_photos(data, name) for name in photos.STREET_SETS)
    library = Library((), photos.empty_floors(data), photos.bare_ground(drone + aerial))
    return library, (drone, aerial, junkyard)


def fitted_material(data: Path, labelled: Material, model: Path) -> Material:
    library, sets = labelled
    sure, eager = Finder(model), Finder(model, threshold=0.15)
    drone, aerial, junkyard = ([fit_shapes(photo, sure) for photo in group] for group in sets)
    poles = [place_vehicles(view, eager) for view in photos.pole_views(data)]
    # The aerial frames are too soft to cut from, and the junkyard shows each car many times over.
    cutouts = [car for photo in drone + poles + junkyard[::3] for car in cut_out(photo)]
    cutouts += 3 * [car for photo in sets[0] for car in cut_by_labels(photo)]
    return replace(library, cutouts=cutouts), (drone, aerial, junkyard, poles)


def train_slim(wide: DenseNetwork, material: Material, plan: Plan, model: Path) -> float:
    stream = _stream(material)
    slim = slimmed(wide, torch.from_numpy(np.stack(_pictures(stream, plan))))
    lessons = partial(distilling.lessons, teacher=wide, samples=stream)
    fit(distilling.Pupil(slim, wide), lessons, distilling.loss, plan, model.with_suffix(".pt"))
    return _export(slim, stream, plan, model)


def _stream(material: Material) -> Samples:
    library, sets = material
    return partial(samples, library=library, sets=sets)


def _shortened(plan: Plan, share: float) -> Plan:
    return replace(plan, steps=max(round(plan.steps * share), 1))


def _train(network: nn.Module, stream: Samples, score: Loss, plan: Plan, model: Path) -> float:
    fit(network, stream, score, plan, model.with_suffix(".pt"))
    return _export(network, stream, plan, model)


def _export(network: nn.Module, stream: Samples, plan: Plan, model: Path) -> float:
    agreement = export_int8(network, _pictures(stream, plan), model)
    widen_stem(model)
    return agreement


def _pictures(stream: Samples, plan: Plan) -> list[Image]:
    pictures = (sample[0] for sample in stream(np.random.default_rng(plan.seed)))
    height, width, _ = next(pictures).shape
    return list(islice(pictures, int(_CALIBRATION_PIXELS / (height * width))))
