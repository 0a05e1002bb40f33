import hashlib
import json

import numpy as np
import pytest
import shapely
import torch

from vision.errors import BadInput
from vision.geometry import oriented_boxes, rectangles, signed_areas
from vision.runtime import WEIGHTS
from vision.training import finder, objective, photos
from vision.training.loop import Plan, fit
from vision.training.outliner import ray_lengths
from vision.training.samples import SIDE, targets
from vision.vehicles import outliner
from vision.vehicles.finder import STRIDE, Finder, decode
from vision.vehicles.outliner import RAYS, Outliner


def decoded(outlines, classes):
    """What a network that had learnt its targets perfectly would find."""
    known = np.ones((SIDE // STRIDE,) * 2, np.float32)
    frame, trust = shapely.box(0, 0, SIDE, SIDE), np.ones(len(classes))
    heat, _, shape, _, kinds, _ = targets(outlines, np.array(classes), trust, frame, known)
    heat = heat.clip(1e-4, 1 - 1e-4)
    named = 10 * np.eye(4)[kinds].transpose(2, 0, 1)  # logits
    return decode(
        np.vstack([np.log(heat / (1 - heat))[None], shape, named]).astype(np.float32), 0.5
    )


@pytest.mark.parametrize("seed", range(10))
def test_targets_decode_to_the_boxes_that_made_them(seed):
    rng = np.random.default_rng(seed)
    centres = np.array([[30, 35], [90, 60], [40, 95]]) + rng.uniform(-4, 4, (3, 2))
    boxes = rectangles(centres, rng.uniform(20, 40, 3), rng.uniform(8, 14, 3), rng.uniform(0, 7, 3))
    found = decoded(boxes, [0, 1, 3])
    assert sorted(found.classes) == [0, 1, 3]
    for outline, truth in zip(found.outlines[found.classes.argsort()], boxes, strict=True):
        assert shapely.Polygon(outline).hausdorff_distance(shapely.Polygon(truth)) < 0.01


def test_a_cut_vehicle_is_its_visible_part():
    box = rectangles(np.array([[-5.0, 60]]), np.array([30.0]), np.array([12.0]), np.zeros(1))
    centres, lengths, widths, _ = oriented_boxes(decoded(box, [0]).outlines)
    assert [*centres[0], *lengths, *widths] == pytest.approx([5, 60, 12, 10], abs=0.01)


def test_rays_trace_a_contour_and_keep_its_area():
    circle = shapely.Point(0.1, -0.05).buffer(0.9)
    traced = RAYS * ray_lengths(shapely.get_coordinates(circle))[:, None]
    assert signed_areas(traced) == pytest.approx(circle.area)
    assert np.hypot(*(traced - (0.1, -0.05)).T) == pytest.approx(np.full(20, 0.9), rel=0.03)


def test_training_repeats_and_resumes(tmp_path):
    def doubles(rng):
        while True:
            x = rng.normal(size=1).astype(np.float32)
            yield x, 2 * x

    def trained(steps, name):
        torch.manual_seed(0)
        line = torch.nn.Linear(1, 1)
        fit(line, doubles, torch.nn.functional.mse_loss, Plan(steps, 8, 0.2), tmp_path / name)
        return line.weight.item()

    assert trained(3, "a.pt") == trained(3, "b.pt") != pytest.approx(2, abs=0.1)
    assert trained(200, "a.pt") == pytest.approx(2, abs=0.05)
    assert trained(3, "a.pt") == pytest.approx(2, abs=0.05)


def test_held_out_flights_are_not_trained_on(data):
    folder = photos.STREET_SETS[0]
    learnt = {photo.image[::9, ::9].tobytes() for photo in photos.street_photos(data, folder)}
    for site in photos.HELD_OUT_SITES:
        kept = {p.image[::9, ::9].tobytes() for p in photos.street_photos(data, folder, site)}
        assert kept and not kept & learnt


def test_names_a_missing_training_set(tmp_path):
    with pytest.raises(BadInput, match="training set is missing"):
        finder.train_finder(tmp_path, tmp_path, Plan(2))


def test_a_short_run_ends_in_models_that_load(data, tmp_path, monkeypatch):
    for name in (*photos.STREET_SETS, photos.POLE_SET):
        folder = tmp_path / name
        folder.mkdir(parents=True)
        (folder / "images").symlink_to(data / name / "images")
        few = json.loads((data / name / "labels.json").read_bytes())["images"][:2]
        (folder / "labels.json").write_text(json.dumps({"images": few}))
    monkeypatch.setattr(finder, "new_network", lambda: objective.new_network(pretrained=False))
    monkeypatch.setattr(finder, "_CALIBRATION_PIXELS", 2e5)
    *finders, contours, checks = finder.train_finder(tmp_path, tmp_path / "run", Plan(4, batch=2))
    monkeypatch.setattr(outliner, "_LEAST_LOG_ODDS", -99)  # so young a finder is sure of nothing
    for boxes in finders:
        detect = Outliner(contours, checks, Finder(boxes, threshold=0.001))
        found = detect(np.zeros((90, 90, 3), np.uint8), 0.1)
        assert len(found) and np.isfinite(found.outlines).all()
        assert "CC BY-SA" in boxes.with_suffix(".md").read_text()


@pytest.mark.parametrize("name", ["finder", "slim-finder", "outliner", "checker"])
def test_the_shipped_cards_describe_the_shipped_weights(name):
    digest = hashlib.sha256((WEIGHTS / f"{name}.onnx").read_bytes()).hexdigest()
    assert digest in (WEIGHTS / f"{name}.md").read_text(encoding="utf-8")
