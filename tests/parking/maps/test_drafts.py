"""Drafts, their photos and their mapping jobs, through the API."""

import io
import json
from datetime import timedelta

import numpy as np
import PIL.Image
import pytest
from django.utils import timezone

from parking import frames, mapping, maps, state
from parking.maps import drafts
from parking.models import Camera, Frame, MappingJob, Picture, ReferencePhoto
from tests.fixtures.lots import TAKEN, row_map
from vision.maps import map_document
from vision.photos import decode_photo, encode_jpeg

GREY = np.full((200, 300, 3), 150, np.uint8)
MASK = [[0, 0], [100, 0], [100, 40], [0, 40]]


def at(camera, path):
    return f"/api/v1/cameras/{camera.pk}/{path}"


def save(api, camera, document, version=None):
    version = api.get(at(camera, "draft/")).data["version"] if version is None else version
    return api.put(at(camera, "draft/"), {"version": version, "document": document})


@pytest.fixture
def from_photo(api, lot, upload):
    path = f"/api/v1/lots/{lot.pk}/cameras/from-photo/"
    return lambda content: api.post(path, {"image": upload(content)}, format="multipart")


def test_one_photo_becomes_a_live_map_and_the_first_frame(api, from_photo, scene, live):
    camera = Camera.objects.get(pk=from_photo(scene.frame([])).data["id"])
    assert api.get(at(camera, "mapping/")).data["status"] == "waiting"
    mapping.map_photos()
    saved = save(api, camera, api.get(at(camera, "mapping/")).data["map"]).data
    assert saved["scale_assumed"] and not live()

    assert api.post(at(camera, "draft/publish/"), {"version": saved["version"]}).status_code == 201
    assert len(live()) == 12
    assert (camera.frame.still, camera.frame.waiting) == (True, True)
    assert not MappingJob.objects.exists()
    assert not api.get(at(camera, "draft/")).data["unpublished"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"", "empty"), (b"words", "not an image"), (encode_jpeg(GREY)[:700], "truncated")],
    ids=["empty", "text", "truncated"],
)
def test_a_bad_photo_leaves_nothing(from_photo, content, cause):
    response = from_photo(content)
    assert response.status_code == 400 and cause in response.data["detail"]
    assert not Camera.objects.exists() and not ReferencePhoto.objects.exists()


def test_a_phone_photo_is_stored_upright_and_without_its_metadata(api, from_photo):
    file, tags = io.BytesIO(), PIL.Image.Exif()
    tags[0x0112] = 6
    PIL.Image.fromarray(GREY).save(file, "JPEG", exif=tags)
    camera = Camera.objects.get(pk=from_photo(file.getvalue()).data["id"])
    draft = api.get(at(camera, "draft/")).data
    shown = PIL.Image.open(io.BytesIO(api.get(at(camera, f"photos/{draft['photo']}/")).content))
    assert draft["document"]["image_size"] == list(shown.size) == [200, 300]
    assert not shown.getexif()


def test_a_photo_with_no_lines_fails_its_job_with_the_cause(api, from_photo):
    camera = Camera.objects.get(pk=from_photo(GREY).data["id"])
    api.post(at(camera, "mapping/"), {"method": "lines"})
    mapping.map_photos()
    job = api.get(at(camera, "mapping/")).data
    assert job["status"] == "failed" and "lines" in job["error"]
    assert MappingJob.objects.count() == 1


def test_a_job_whose_worker_died_is_taken_up_again(from_photo, scene):
    from_photo(scene.frame([]))
    MappingJob.objects.update(attempt=1, claimed_at=timezone.now())
    mapping.map_photos()
    assert MappingJob.objects.get().status == "waiting"
    MappingJob.objects.update(claimed_at=timezone.now() - mapping.LEASE - timedelta(seconds=1))
    mapping.map_photos()
    assert MappingJob.objects.get().status == "done"


def test_a_second_editor_is_told_and_overwrites_nothing(api, camera):
    version = api.get(at(camera, "draft/")).data["version"]
    assert save(api, camera, row_map(3), version).status_code == 200
    assert save(api, camera, row_map(2), version).status_code == 409
    for path in ("draft/publish/", "draft/discard/", f"revisions/{camera.revision_id}/restore/"):
        assert api.post(at(camera, path), {"version": version}).status_code == 409
    assert len(api.get(at(camera, "draft/")).data["document"]["spaces"]) == 3


def test_an_open_editor_hears_of_a_map_put_meanwhile(api, camera):
    version = api.get(at(camera, "draft/")).data["version"]
    maps.publish(camera, row_map(2))
    assert save(api, camera, row_map(3), version).status_code == 409


def test_a_draft_survives_another_publish_but_does_not_undo_it_unasked(api, camera, live):
    save(api, camera, row_map(3))
    maps.publish(camera, row_map(2))
    assert api.get(at(camera, "draft/")).data["behind"]
    assert api.post(at(camera, "draft/publish/")).status_code == 409
    assert api.post(at(camera, "draft/publish/"), {"overwrite": True}).status_code == 201
    assert len(live()) == 3


def test_discarding_goes_back_to_the_live_map_and_drops_the_photo(api, camera, upload):
    for _ in range(2):
        api.post(at(camera, "draft/photo/"), {"image": upload(GREY)}, format="multipart")
    assert ReferencePhoto.objects.count() == 1
    assert not api.post(at(camera, "draft/discard/")).data["unpublished"]
    assert not ReferencePhoto.objects.exists()


def test_a_label_typed_twice_does_not_join_two_cameras_spaces(api, lot, camera):
    second = maps.add_camera(lot, name="Roof")
    save(api, second, row_map(first=4))
    assert api.get(at(second, "draft/")).data["labels_elsewhere"] == list("1234")
    assert '"4"' in api.post(at(second, "draft/publish/")).data["detail"]


def test_the_latest_frame_can_be_the_photo(api, lot):
    camera = maps.add_camera(lot, name="Pole")
    assert "no frame yet" in api.post(at(camera, "draft/photo/")).data["detail"]
    frames.submit(camera, encode_jpeg(GREY))
    assert api.post(at(camera, "draft/photo/")).data["document"]["image_size"] == [300, 200]
    assert MappingJob.objects.exists()


def test_the_draft_is_carried_over_to_a_photo_from_a_moved_camera(api, from_photo, scene, upload):
    image, document = scene.frame([]), map_document(scene.space_map)
    camera = Camera.objects.get(pk=from_photo(image).data["id"])
    save(api, camera, document)
    moved = {"image": upload(np.roll(image, (9, 14), axis=(0, 1)))}
    draft = api.post(at(camera, "draft/photo/"), moved, format="multipart").data
    shift = np.subtract(draft["document"]["spaces"][0]["points"], document["spaces"][0]["points"])
    assert shift.mean(axis=0) == pytest.approx([14, 9], abs=1)

    strip = {"image": upload(GREY[:50])}
    refusal = api.post(at(camera, "draft/photo/"), strip, format="multipart")
    assert "another shape" in refusal.data["detail"]


def test_new_masks_hide_what_is_already_stored(camera):
    large = encode_jpeg(np.kron(GREY, np.ones((2, 2, 1), np.uint8)))
    maps.publish(camera, row_map(), maps.photos.store_photo(camera, GREY))
    frames.submit(camera, large)
    Picture.objects.create(camera=camera, jpeg=large, taken_at=timezone.now(), vehicles=[])
    maps.publish(camera, row_map() | {"privacy_masks": [MASK]})
    stored = ReferencePhoto.objects.get().jpeg, Frame.objects.get().data, Picture.objects.get().jpeg
    for image in (decode_photo(bytes(data)) for data in stored):
        zoom = len(image) // 200
        assert image[: 36 * zoom, : 96 * zoom].max() < 20 < image[50 * zoom :].min()


def test_masks_stay_until_a_map_says_otherwise(api, camera):
    api.put(at(camera, "map/"), row_map() | {"privacy_masks": [MASK]})
    larger = api.put(at(camera, "map/"), row_map() | {"image_size": [600, 400]}).data
    assert larger["privacy_masks"] == [np.multiply(MASK, 2).tolist()]
    api.put(at(camera, "map/"), row_map() | {"privacy_masks": None})
    assert Camera.objects.get().privacy_masks
    api.put(at(camera, "map/"), row_map() | {"privacy_masks": []})
    assert not Camera.objects.get().privacy_masks


def test_restoring_an_older_map_keeps_the_masks(api, camera):
    first = camera.revision_id
    maps.publish(camera, row_map() | {"privacy_masks": [MASK]})
    draft = api.post(at(camera, f"revisions/{first}/restore/")).data
    assert draft["document"]["privacy_masks"] == [MASK]


@pytest.mark.parametrize("format", ["zenith", "ultralytics", "coco"])
def test_an_export_reads_back(api, camera, upload, format):
    entrance = {"name": "Gate", "point": [5, 5]}
    maps.publish(camera, row_map() | {"entrances": [entrance]})
    file = upload(api.get(at(camera, f"map/export/?format={format}")).content, "map.json")
    read = api.post(at(camera, "map/import/"), {"file": file}, format="multipart").data
    assert read["spaces"] == row_map()["spaces"]
    assert ("entrances" in read) == (format == "zenith")


def test_geojson_needs_the_lots_place(api, lot, camera):
    assert "latitude" in api.get(at(camera, "map/export/?format=geojson")).data["detail"]
    api.patch(f"/api/v1/lots/{lot.pk}/", {"latitude": 40.4, "longitude": -3.7})
    features = api.get(at(camera, "map/export/?format=geojson")).json()["features"]
    assert features[0]["geometry"]["coordinates"][0][0] == pytest.approx([-3.7, 40.4], abs=1e-3)


def test_an_import_names_the_outline_that_lies_outside(api, camera, upload):
    boxes = [{"id": "Far", "points": [[900, 0], [950, 0], [950, 99], [900, 99]]}]
    file = upload(json.dumps(boxes).encode(), "bounding_boxes.json")
    detail = api.post(at(camera, "map/import/"), {"file": file}, format="multipart").data["detail"]
    assert '"Far"' in detail and "outside" in detail


def test_only_the_lots_editors_reach_a_draft(client_as, camera):
    assert client_as("manager").get(at(camera, "draft/")).status_code == 403
    assert client_as("node").post(at(camera, "draft/publish/")).status_code == 403
    other = type(camera.lot).objects.create(name="South")
    stranger = client_as("operator", lots=[other.pk])
    for path in ("draft/", "revisions/", "map/export/", "mapping/"):
        assert stranger.get(at(camera, path)).status_code == 404


@pytest.mark.parametrize(("age_s", "free"), [(600, 12), (7 * 86400, 0)])
def test_a_drafts_photo_counts_from_when_it_was_uploaded(api, lot, scene, clock, age_s, free):
    camera = drafts.add_from_photo(lot, "Pole", encode_jpeg(scene.frame([])))
    uploaded_at = clock.now
    save(api, camera, map_document(scene.space_map))
    clock.tick(age_s)
    assert api.post(at(camera, "draft/publish/"), {}).status_code == 201
    frames.analyse_frame(camera.pk)
    lot.refresh_from_db()
    assert (state.current(lot).as_of, lot.states.filter(free=True).count()) == (uploaded_at, free)


def test_a_drafts_photo_does_not_overrule_an_edge_node(api, lot, scene, clock):
    camera = maps.add_camera(lot, name="Pole")
    maps.publish(camera, map_document(scene.space_map))
    state.record(camera, {"1": TAKEN}, clock.now)
    clock.tick(1)
    drafts.set_photo(camera, scene.frame([]), None, "")
    assert api.post(at(camera, "draft/publish/"), {}).status_code == 201
    frames.analyse_frame(camera.pk)
    assert lot.states.get(space__label="1").occupied


def test_a_manager_cannot_export_a_draft(client_as, camera):
    manager = client_as("manager")
    assert manager.get(at(camera, "map/export/")).status_code == 200
    assert manager.get(at(camera, "map/export/?draft=true")).status_code == 403
