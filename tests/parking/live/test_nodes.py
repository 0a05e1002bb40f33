import copy

import pytest

from parking import maps, state
from parking.models import Sensor
from tests.fixtures.lots import FREE, TAKEN, row_map
from vision.reports import Report

REPORTS = "/api/v1/node/reports/"


@pytest.fixture
def node(client_as, camera):
    return client_as("node", cameras=[camera.pk])


def body(camera, sent_at, *looks):
    reports = [Report(camera.pk, camera.revision_id, at, {"1": reading}) for at, reading in looks]
    return {"sent_at": sent_at, "reports": [report.document() for report in reports]}


def test_a_node_gets_only_the_cameras_that_its_token_names(api, client_as, node, camera, clock):
    other = maps.add_camera(camera.lot, name="Other")
    maps.publish(other, row_map(first=5))
    for each in (camera, other):
        api.put(f"/api/v1/cameras/{each.pk}/source/", {"url": "rtsp://admin:secret@127.0.0.1:1/"})
    (listed,) = node.get("/api/v1/node/cameras/").data["cameras"]
    assert (listed["id"], listed["source"]["password"]) == (camera.pk, "secret")
    assert client_as("node").get("/api/v1/node/cameras/").data == {"cameras": []}
    assert api.get("/api/v1/node/cameras/").status_code == 403
    assert node.post(REPORTS, body(other, 0, (0, FREE))).data == {"recorded": 0}


def test_a_batch_that_is_sent_twice_counts_once(node, camera, clock):
    now = clock.now.timestamp()
    batch = body(camera, now, (now - 30, FREE), (now - 20, TAKEN), (now - 10, TAKEN))
    assert [node.post(REPORTS, batch).data["recorded"] for _ in range(2)] == [3, 0]
    assert list(camera.lot.events.order_by("id").values_list("state", flat=True)) == [
        "green",
        "red",
    ]


@pytest.mark.parametrize("wrong_by_s", [-(10**9), 86400])
def test_a_node_s_wrong_clock_is_corrected(node, camera, clock, wrong_by_s):
    now = clock.now.timestamp() + wrong_by_s
    node.post(REPORTS, body(camera, now, (now - 7, FREE), (now + 500, TAKEN)))
    assert (clock.now - Sensor.objects.get().seen_at).total_seconds() == pytest.approx(7)


def test_no_broken_report_gives_a_server_error(node, camera, clock):
    good = body(camera, clock.now.timestamp(), (clock.now.timestamp(), FREE))

    def places(value, path=()):
        inner = enumerate(value) if isinstance(value, list) else getattr(value, "items", list)()
        for key, item in inner:
            yield (*path, key)
            yield from places(item, (*path, key))

    answers = set()
    for *parents, last in places(good):
        for junk in (None, "x\0", -1e300, 0, [], {"a": []}, True):
            broken = holder = copy.deepcopy(good)
            for key in parents:
                holder = holder[key]
            holder[last] = junk
            answers.add(node.post(REPORTS, broken).status_code)
    assert answers == {200, 400}


@pytest.mark.parametrize(("last", "outcome"), [(FREE, "open"), (TAKEN, "taken")])
def test_a_backlog_ends_a_hold_only_by_how_things_stand_now(
    node, camera, clock, api, last, outcome
):
    lot = camera.lot
    api.patch(f"/api/v1/cameras/{camera.pk}/", {"stale_after_s": 60})
    live = maps.add_camera(lot, name="Live")
    maps.publish(live, row_map(1))
    state.record(live, {"1": FREE}, clock.tick(1800))
    api.post(f"/api/v1/lots/{lot.pk}/recommendations/", {"length_m": 3.5, "width_m": 1.5})
    now = clock.now.timestamp()
    looks = [(now - 1700, TAKEN), *((now - ago_s, last) for ago_s in range(1680, 0, -40))]
    assert node.post(REPORTS, body(camera, now, *looks)).data["recorded"] == len(looks)
    lot.refresh_from_db()
    assert state.current(lot).holds.order_by("id").first().outcome == outcome


@pytest.mark.parametrize("role", ["admin", "operator", "manager"])
def test_only_a_nodes_token_is_limited_to_cameras(api, camera, role):
    answer = api.post("/api/v1/tokens/", {"name": "T", "role": role, "cameras": [camera.pk]})
    assert (answer.status_code, "Only a node's" in answer.data["detail"]) == (400, True)
