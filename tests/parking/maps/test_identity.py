"""A space keeps its id, and so its history, whatever is done to the map."""

import numpy as np
import pytest
from django.utils import timezone

from parking import maps, state
from parking.models import SpaceEvent, SpaceState
from tests.fixtures.lots import TAKEN, row_map
from vision.likeness import likeness_of
from vision.maps import map_document


def ids(spaces):
    return {label: space.pk for label, space in spaces.items()}


def shifted(document, dx):
    spaces = [s | {"points": np.add(s["points"], (dx, 0)).tolist()} for s in document["spaces"]]
    return document | {"spaces": spaces}


@pytest.fixture
def before(camera, live):
    state.record(camera, dict.fromkeys("1234", TAKEN), timezone.now(), still=True)
    return ids(live())


def test_renamed_spaces_keep_their_ids_and_states(camera, live, before):
    maps.publish(camera, row_map(first=11))
    assert list(ids(live()).items()) == [(f"1{label}", pk) for label, pk in before.items()]
    assert set(SpaceState.objects.values_list("state", flat=True)) == {"red"}


def test_numbering_from_the_other_end_follows_the_place(camera, live, before):
    document = row_map()
    for space, label in zip(document["spaces"], "4321", strict=True):
        space["id"] = label
    maps.publish(camera, document)
    assert ids(live()) == dict(zip("4321", before.values(), strict=True))


def test_a_redrawn_space_is_the_same_space_but_unknown(camera, live, before):
    maps.publish(camera, shifted(row_map(), 6))
    assert ids(live()) == before
    assert set(SpaceState.objects.values_list("state", flat=True)) == {"unknown"}


def test_another_resolution_and_other_labels_are_the_same_spaces(camera, live, before):
    document = row_map(first=11)
    spaces = [s | {"points": np.multiply(s["points"], 2).tolist()} for s in document["spaces"]]
    maps.publish(camera, {"image_size": [600, 400], "spaces": spaces})
    assert list(ids(live()).values()) == list(before.values())


def test_a_claim_wins_when_a_space_is_both_moved_and_renamed(camera, live, before):
    document = shifted(row_map(first=11), 50)
    for space, pk in zip(document["spaces"], before.values(), strict=True):
        space["space"] = pk
    maps.publish(camera, document)
    assert list(ids(live()).values()) == list(before.values())


def test_a_claim_to_another_lots_space_is_ignored(api, before):
    lot = api.post("/api/v1/lots/", {"name": "South"}).data["id"]
    camera = api.post(f"/api/v1/lots/{lot}/cameras/", {"name": "Roof"}).data["id"]
    document = row_map(1)
    document["spaces"][0]["space"] = before["1"]
    api.put(f"/api/v1/cameras/{camera}/map/", document)
    (space,) = api.get(f"/api/v1/lots/{lot}/spaces/").data["spaces"]
    assert space["id"] not in before.values()


def test_a_deleted_space_keeps_its_history_and_has_it_again_when_restored(
    api, camera, live, before
):
    first = camera.revision.pk
    maps.publish(camera, row_map() | {"spaces": row_map(first=11)["spaces"][:2]})
    assert set(live()) == {"11", "12"}
    assert SpaceEvent.objects.filter(space=before["4"], state="red").exists()

    api.post(f"/api/v1/cameras/{camera.pk}/revisions/{first}/restore/")
    assert set(live()) == {"11", "12"}
    assert api.post(f"/api/v1/cameras/{camera.pk}/draft/publish/").status_code == 201
    assert ids(live()) == before
    assert SpaceState.objects.get(space=before["4"]).state == "unknown"
    listed = api.get(f"/api/v1/cameras/{camera.pk}/revisions/").data["results"]
    assert [revision["spaces"] for revision in listed] == [4, 2, 4]


def test_putting_an_old_map_again_brings_its_spaces_back(camera, live, before):
    maps.publish(camera, row_map() | {"spaces": []})
    maps.publish(camera, row_map())
    assert ids(live()) == before


def test_realigning_by_a_whole_space_keeps_each_id(camera, live, before):
    one_space_right = np.array([[1, 0, 50], [0, 1, 0], [0, 0, 1.0]])
    revision = maps.realign(camera, one_space_right, np.zeros((200, 300, 3), np.uint8))
    assert ids(live()) == before
    assert revision.document["spaces"][0]["points"][0] == [100, 50]


@pytest.mark.parametrize(
    "document",
    [
        shifted(row_map(), 50),
        shifted(row_map(), 35),
        shifted(row_map(), 50) | {"image_size": [300, 900]},
        row_map() | {"image_size": [400, 200]},
    ],
    ids=["by a whole space", "onto most of the next", "moved and taller", "wider"],
)
def test_stable_labels_keep_their_spaces_when_the_view_changes(camera, live, before, document):
    maps.publish(camera, document)
    assert ids(live()) == before


def test_a_shorter_row_in_a_picture_of_another_shape_retires_the_missing_label(
    camera, live, before
):
    maps.publish(camera, row_map(3))
    assert ids(live()) == {label: before[label] for label in "123"}


def test_mapping_again_with_one_space_lost_and_one_found_follows_the_place(camera, live):
    places = row_map(21)

    def numbered_without(missing):
        spaces = [space for space in places["spaces"] if space["id"] != missing]
        maps.publish(
            camera, places | {"spaces": [s | {"id": str(n)} for n, s in enumerate(spaces, 1)]}
        )
        return {space["id"]: live()[str(n)].pk for n, space in enumerate(spaces, 1)}

    first, second = numbered_without("15"), numbered_without("5")
    assert all(second[place] == first[place] for place in first.keys() & second.keys())
    assert second["15"] not in first.values()


def test_two_maps_that_were_each_numbered_from_1_are_not_joined(api, lot, camera, scene, live):
    url = f"/api/v1/cameras/{maps.add_camera(lot, name='Wall').pk}/map/"
    other = map_document(scene.space_map) | {"likeness": likeness_of(scene.frame([]))}
    refusal = api.put(url, other)
    assert (refusal.status_code, "already has a space" in refusal.data["detail"]) == (400, True)
    for space in other["spaces"]:
        space["id"] = f"B{space['id']}"
    assert api.put(url, other).status_code == 200
    assert len(live()) == 4 + 12


def test_the_same_map_on_two_cameras_is_joined(lot, scene, live):
    document = map_document(scene.space_map) | {"likeness": likeness_of(scene.frame([]))}
    for name in ("Pole", "Spare"):
        maps.publish(maps.add_camera(lot, name=name), document)
    assert len(live()) == 12
