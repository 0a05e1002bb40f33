"""Mask R-CNN as its users run it: from the command line, and in a worker of its own."""

import sys
import time
from importlib.util import find_spec

import numpy as np
import pytest
import redis

from parking.clock import BEAT_EVERY_S
from tests.detectron import conda_python, in_conda
from tests.fixtures.servers import Server, eventually
from vision.maps import map_document
from vision.photos import encode_jpeg
from vision.render.layout import plain_layout
from vision.render.lot import render_lot
from vision.render.vehicles import parked, random_vehicle

TAKEN = {"2", "3", "7", "12"}


@pytest.fixture(scope="module")
def scene():
    lot = render_lot(plain_layout(2, 6))
    spaces = lot.layout.spaces()[np.array(sorted(TAKEN), int) - 1]
    cars = [parked(random_vehicle(look), space) for look, space in enumerate(spaces)]
    return map_document(lot.space_map), encode_jpeg(lot.frame(cars))


def test_a_few_steps_on_rendered_lots_give_a_model_and_its_card(tmp_path):
    said = in_conda(
        "-m", "zenith", "train", "mask-rcnn", "--steps=2", "--batch=2", "--out", tmp_path
    )
    assert f"ZENITH_MASK_RCNN_CONFIG={tmp_path}/mask-rcnn.yaml" in said
    assert 1e6 < (tmp_path / "mask-rcnn.safetensors").stat().st_size < 35e6
    assert "2 steps of 2" in (tmp_path / "mask-rcnn.md").read_text()


def test_a_frame_goes_through_a_worker_in_another_environment(tmp_path, redis_url, scene):
    python, (space_map, jpeg) = conda_python(), scene
    with Server(tmp_path, REDIS_URL=redis_url) as server:
        server.spawn("worker", "--queue", "frames")
        lot, camera = server.add_lot(space_map, detector="mask-rcnn")
        server.call("POST", f"cameras/{camera}/frames/", files={"image": jpeg})

        # The frame waits for its own queue, and delays no other camera.
        other_lot, other = server.add_lot(space_map, name="South")
        server.show(other, jpeg)
        assert {n for n, space in server.spaces(other_lot).items() if space["occupied"]} == TAKEN
        assert server.call("GET", f"cameras/{camera}/")["waiting"]
        time.sleep(2.5 * BEAT_EVERY_S)
        assert redis.Redis.from_url(redis_url).llen("mask-rcnn") == 1

        server.python = python
        server.spawn("worker", "--queue", "mask-rcnn")
        eventually(lambda: not server.call("GET", f"cameras/{camera}/")["waiting"], 180)
        states = {label: space["state"] for label, space in server.spaces(lot).items()}
    assert states == {str(n): "red" if str(n) in TAKEN else "green" for n in range(1, 13)}
    assert "Traceback" not in server.log.read_text()


@pytest.mark.skipif(bool(find_spec("detectron2")), reason=f"{sys.prefix} has detectron2")
def test_without_detectron2_the_camera_says_why_its_spaces_are_unknown(server, scene):
    lot, camera = server.add_lot(scene[0], detector="mask-rcnn")
    server.show(camera, scene[1])
    assert "needs detectron2" in server.call("GET", f"cameras/{camera}/")["fault_detail"]
    assert {space["state"] for space in server.spaces(lot).values()} == {"unknown"}
