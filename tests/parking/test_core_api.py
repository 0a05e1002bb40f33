import io

import pytest

from parking import state
from parking.models import Frame, Lot
from tests.fixtures.lots import FREE, TAKEN, row_map
from tests.fixtures.scenes import photo_with


def poll(api, lot, **query):
    return api.get(f"/api/v1/lots/{lot.pk}/spaces/", query).json()


def labels(answer):
    return [space["label"] for space in answer["spaces"]]


def test_a_poll_sends_only_what_changed(api, lot, camera, clock):
    first = poll(api, lot)
    assert (first["complete"], labels(first)) == (True, ["1", "2", "3", "4"])
    state.record(camera, {"3": TAKEN}, clock.tick(1))
    second = poll(api, lot, since=first["version"])
    assert (second["complete"], labels(second)) == (False, ["3"])
    assert labels(poll(api, lot, since=second["version"])) == []
    api.put(f"/api/v1/cameras/{camera.pk}/map/", row_map(2))
    third = poll(api, lot, since=second["version"])
    assert (third["complete"], labels(third)) == (True, ["1", "2"])


def test_a_poll_notices_staleness_by_itself(api, lot, camera, clock):
    state.record(camera, {"1": FREE}, clock.now)
    version = poll(api, lot)["version"]
    clock.tick(3600)
    [space] = poll(api, lot, since=version)["spaces"]
    assert (space["state"], space["occupied"], space["free"]) == ("unknown", None, False)


def test_an_unchanged_lot_costs_one_query_beside_the_token(
    api, lot, camera, django_assert_num_queries
):
    version = poll(api, lot)["version"]
    with django_assert_num_queries(2):
        poll(api, lot, since=version)


def test_spaces_can_be_filtered(api, lot, camera, clock):
    state.record(camera, {"1": FREE, "2": TAKEN}, clock.now)
    assert labels(poll(api, lot, state="red")) == ["2"]
    assert labels(poll(api, lot, kind="ev")) == []
    assert "state" in poll(api, lot, state="blue")["detail"]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"just some text", "not an image"),
        (photo_with("1")[:4000], "truncated"),
        (photo_with("1") + bytes(26 * 2**20), "25 MB"),
    ],
    ids=["text", "truncated", "huge"],
)
def test_a_bad_photo_is_refused_and_nothing_is_stored(api, camera, data, cause):
    url = f"/api/v1/cameras/{camera.pk}/frames/"
    response = api.post(url, {"image": io.BytesIO(data)}, format="multipart")
    assert (response.status_code, cause in response.json()["detail"]) == (400, True)
    assert not Frame.objects.get().data


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("{not json", "JSON parse error"),
        ("[" * 100_000, "nested too deeply"),
        ('{"spaces": []}', "image_size"),
        ('{"image_size": [9, 9], "spaces": [{"id": "A7", "points": [[1, 1]]}]}', "A7"),
    ],
    ids=["syntax", "nesting", "size", "outline"],
)
def test_a_broken_map_is_refused_and_the_old_one_stays(api, lot, camera, body, cause):
    before = poll(api, lot)
    response = api.put(f"/api/v1/cameras/{camera.pk}/map/", body, content_type="application/json")
    assert (response.status_code, cause in response.json()["detail"]) == (400, True)
    assert poll(api, lot) == before


def test_a_lot_needs_a_name_and_a_real_time_zone(api):
    answer = api.post("/api/v1/lots/", {"time_zone": "Mars/Olympus"}).json()
    assert set(answer["fields"]) == {"name", "time_zone"}
    assert not Lot.objects.exists()


def test_a_new_standard_size_reaches_the_spaces(api, lot, camera):
    unscaled = {**row_map(), "metres_per_pixel": None}
    api.put(f"/api/v1/cameras/{camera.pk}/map/", unscaled)
    api.patch(f"/api/v1/lots/{lot.pk}/", {"standard_width_m": 2.8})
    assert {space.width_m for space in lot.spaces.all()} == {2.8}


def test_an_override_needs_an_end_in_the_future(api, lot, camera):
    url = f"/api/v1/spaces/{lot.spaces.get(label='1').pk}/override/"
    past = api.put(url, {"override": "taken", "until": "2001-01-01T00:00Z"})
    assert past.json()["detail"] == "until: The end time has already passed."
    api.put(url, {"override": "taken", "until": "2101-01-01T00:00Z"})
    assert labels(poll(api, lot, state="red")) == ["1"]
    api.delete(url)
    assert labels(poll(api, lot, state="red")) == []


def test_deleting_a_camera_keeps_the_history_of_its_spaces(api, lot, camera, clock):
    state.record(camera, {"1": TAKEN}, clock.now)
    assert api.delete(f"/api/v1/cameras/{camera.pk}/").status_code == 204
    assert labels(poll(api, lot)) == []
    assert [event.state for event in lot.events.order_by("id")] == ["red", "unknown"]


def test_a_lot_that_is_deleted_during_a_call_is_not_found(api, lot, camera, monkeypatch):
    locked = state.locked

    def too_late(lot_id):
        Lot.objects.all().delete()
        return locked(lot_id)

    monkeypatch.setattr(state, "locked", too_late)
    assert api.put(f"/api/v1/cameras/{camera.pk}/map/", row_map()).status_code == 404


def test_polling_for_one_state_tells_that_a_space_has_left_it(api, lot, camera, clock):
    state.record(camera, {"1": FREE, "2": FREE}, clock.now)
    version = poll(api, lot, state="green")["version"]
    state.record(camera, {"1": TAKEN, "2": FREE}, clock.tick(10))
    answer = poll(api, lot, state="green", since=version)
    assert (answer["complete"], labels(answer)) == (True, ["2"])


def test_a_refusal_can_quote_half_an_emoji(api, camera):
    answer = api.patch(f"/api/v1/cameras/{camera.pk}/", {"view": "é\ud83d"})
    assert (answer.status_code, "é" in answer.json()["detail"]) == (400, True)
