"""From a pushed frame to stored states, with the worker's part called by hand."""

from datetime import timedelta

import cv2
import numpy as np
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test.utils import CaptureQueriesContext

from parking import frames, looking, maps, state, watchers
from parking.live.health import for_health, health_of
from parking.models import Camera, Frame, Picture, ReferencePhoto, Sensor
from tests import films
from tests.cameras import jpeg
from tests.films import film
from vision.likeness import likeness_of
from vision.maps import map_document
from vision.photos import decode_photo
from vision.render.layout import plain_layout
from vision.render.lot import render_lot
from vision.render.vehicles import fill_spaces


def add_stream(lot, space_map, **extras):
    camera = maps.add_camera(lot, name="Pole", interval_s=10)
    maps.publish(camera, map_document(space_map) | extras)
    return camera


@pytest.fixture
def stream(lot, clock):
    return add_stream(lot, films.lot().space_map)


@pytest.fixture
def show(clock):
    def show(camera, image, after_s=10):
        clock.tick(after_s)
        frames.submit(camera, jpeg(image))
        frames.analyse_frame(camera.pk)

    return show


def taken(camera):
    """`None` if every space is unknown."""
    camera.lot.refresh_from_db()
    states = dict(state.current(camera.lot).states.values_list("space__label", "occupied"))
    unknown = set(states.values()) == {None}
    return None if unknown else {int(label) for label, occupied in states.items() if occupied}


def status(camera, clock):
    return health_of(for_health(Camera.objects).get(pk=camera.pk), clock.now).status


def test_the_newest_frame_wins_and_only_one_is_kept(stream, clock):
    now = clock.tick(100)
    for age_s, cars, newest in [(9, [1], True), (2, [5], True), (6, [9], False)]:
        assert frames.submit(stream, jpeg(film(*cars)), now - timedelta(seconds=age_s)) is newest
    frames.analyse_frame(stream.pk)
    assert taken(stream) == {5}
    assert [model.objects.count() for model in (Frame, Picture, ReferencePhoto)] == [1, 1, 1]


def test_a_frozen_camera_is_noticed_although_each_frame_goes_to_a_new_worker(stream, show, clock):
    frame = film(4)
    for _ in range(7):
        show(stream, frame)
        watchers._kept.clear()
    assert taken(stream) == {4}
    show(stream, frame)
    assert (taken(stream), status(stream, clock)) == (None, "frozen")
    show(stream, film(4))
    assert (taken(stream), status(stream, clock)) == ({4}, "working")


def test_a_silent_camera_is_offline_with_no_job_run_and_the_silence_is_no_freeze(
    stream, show, clock
):
    frame = film(4)
    show(stream, frame)
    clock.tick(61)
    assert (status(stream, clock), taken(stream)) == ("offline", None)
    show(stream, frame)
    assert taken(stream) == {4}


def test_a_stay_is_unbroken_by_headlights_and_a_restart(stream, show):
    for image in (film(4), film(4), film(4) // 60 + 250, film(4) // 2):
        show(stream, image)
        watchers._kept.clear()
    began = stream.lot.states.get(space__label="4").stay_since
    show(stream, film(4))
    assert began == stream.lot.states.get(space__label="4").stay_since is not None
    assert not stream.lot.stays.exists()


def test_a_scene_that_changes_bit_by_bit_is_followed_across_a_restart(stream, show, clock):
    show(stream, film())
    frame = film()
    for seed, rows in enumerate(np.array_split(np.arange(len(frame)), 3)):
        drifts = np.random.default_rng(seed).integers(60, 250, (20, 90, 1), np.uint8)
        frame[rows] = cv2.resize(drifts, (frame.shape[1], len(rows)))[..., None]
        show(stream, frame)
        watchers._kept.clear()
    show(stream, frame + 1)
    assert status(stream, clock) == "working"
    Picture.objects.all().delete()
    watchers._kept.clear()
    show(stream, frame)
    assert status(stream, clock) == "moved"


def test_nothing_stored_shows_what_a_privacy_mask_hides(lot, show):
    mask = [[0, 0], [130, 0], [130, 430], [0, 430]]
    camera = add_stream(lot, films.lot().space_map, privacy_masks=[mask])
    show(camera, film(2))
    stored = Frame.objects.get().data, Picture.objects.get().jpeg, ReferencePhoto.objects.get().jpeg
    assert all(decode_photo(bytes(data))[:, :120].max() < 5 for data in stored)
    assert taken(camera) == {2}


def test_a_frame_of_another_shape_says_so(stream, show):
    show(stream, film(2))
    show(stream, film(2)[:, :500])
    assert taken(stream) is None
    assert "another shape" in Sensor.objects.get().fault_detail


def test_a_frame_s_queries_do_not_grow_with_its_spaces(lot, show):
    counts = []
    for per_row in (4, 30):
        drawn = render_lot(plain_layout(4, per_row), px_per_m=12)
        camera = add_stream(lot, drawn.space_map)
        cars = fill_spaces(np.random.default_rng(0), drawn.layout.spaces(), share=0.9)
        for _ in range(2):
            show(camera, drawn.frame(), after_s=6)
        with CaptureQueriesContext(connection) as queries:
            show(camera, drawn.frame(cars), after_s=6)
        assert len(taken(camera)) > 3 * per_row
        counts.append(len(queries))
        maps.remove_camera(camera)
    assert counts[0] == counts[1] <= 25


@pytest.mark.sqlite_only
@pytest.mark.django_db(transaction=True)
def test_a_full_disk_is_named_and_damages_nothing(stream, show, api, clock):
    show(stream, film(4))
    noise = np.random.default_rng(0).integers(0, 255, (2150, 3600, 3), np.uint8)
    upload = {"image": SimpleUploadedFile("f.jpg", jpeg(noise))}
    clock.tick(1)
    with connection.cursor() as cursor:
        cursor.execute("VACUUM")
        cursor.execute("PRAGMA max_page_count = 1")  # stops at the file's present size
        try:
            response = api.post(f"/api/v1/cameras/{stream.pk}/frames/", upload, format="multipart")
        finally:
            cursor.execute("PRAGMA max_page_count = 1000000000")
        assert cursor.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    assert (response.status_code, taken(stream)) == (507, {4})
    assert "disk is full" in response.data["detail"]
    show(stream, film(9))
    assert taken(stream) == {9}


def republish(camera, document):
    maps.publish(camera, document)
    frames.analyse_frame(camera.pk)


def turned_map(dx):
    document = map_document(films.lot().space_map)
    spaces = [s | {"points": np.add(s["points"], (dx, 0)).tolist()} for s in document["spaces"]]
    return document | {"spaces": spaces}


def test_a_frame_that_came_before_any_map_is_read_with_the_first(lot, show):
    camera = maps.add_camera(lot, name="Pole")
    show(camera, film(4))
    republish(camera, turned_map(0))
    assert taken(camera) == {4}


def test_a_map_of_another_view_is_not_laid_on_the_old_frame(stream, show):
    show(stream, film(4))
    republish(stream, turned_map(50))
    assert taken(stream) is None
    show(stream, film(6, dx=50), after_s=1)
    assert taken(stream) == {6}


@pytest.mark.parametrize("analysed", [True, False])
def test_a_map_of_another_view_reads_a_frame_of_it_that_came_first(stream, show, clock, analysed):
    show(stream, film(4))
    clock.tick(1)
    frames.submit(stream, jpeg(film(6, dx=50)))
    if analysed:
        frames.analyse_frame(stream.pk)
    else:
        Frame.objects.update(claimed_at=clock.now)
    republish(stream, turned_map(50))
    assert taken(stream) == {6}


def test_putting_the_same_map_again_does_not_hide_that_the_camera_has_moved(stream, show, clock):
    show(stream, film(4))
    show(stream, film(4, dx=60))
    republish(stream, turned_map(0))
    show(stream, film(4, dx=60))
    assert (taken(stream), status(stream, clock)) == (None, "moved")


def test_a_space_of_a_new_kind_is_free_only_if_that_kind_fits(stream, show):
    show(stream, film(3, 5))
    between = stream.lot.states.filter(space__label="4")
    assert between.get().free
    document = turned_map(0)
    document["spaces"][3]["kind"] = "large"
    republish(stream, document)
    assert (between.get().state, between.get().free) == ("green", False)


def test_a_frame_in_flight_gets_a_mask_that_was_published_meanwhile(stream):
    sender = Camera.objects.get(pk=stream.pk)
    corner = [[0, 0], [60, 0], [60, 60], [0, 60]]
    maps.publish(stream, stream.revision.document | {"privacy_masks": [corner]})
    assert frames.submit(sender, jpeg(film()))
    assert decode_photo(bytes(Frame.objects.get().data))[:50, :50].max() < 10


def test_a_frame_that_breaks_the_analysis_blocks_no_later_one(stream, show, monkeypatch):
    with monkeypatch.context() as broken:
        broken.setattr(looking, "watcher_for", None)
        show(stream, film())
    assert (taken(stream), Sensor.objects.get().fault) == (None, "unusable")
    show(stream, film(), after_s=1)
    assert taken(stream) is not None


def test_a_backlog_is_worked_off_without_a_message_for_each_frame(lot, clock, monkeypatch):
    sent = []
    monkeypatch.setattr(frames, "_nudge", sent.append)
    monkeypatch.setattr(frames, "TURN_S", 60)
    cameras = [maps.add_camera(lot, name="Pole") for _ in range(20)]
    for camera in cameras:
        clock.tick(0.04)
        frames.submit(camera, jpeg(film()))
    assert sent == ["default"] * 3
    frames.analyse_frames("default")
    assert not Frame.objects.filter(waiting=True).exists()


def test_a_frame_that_was_slow_to_store_does_not_pass_for_a_backlog(stream, clock, monkeypatch):
    sent = []
    monkeypatch.setattr(frames, "_nudge", sent.append)
    monkeypatch.setattr(frames, "check_photo", lambda data: clock.tick(1))
    frames.submit(stream, jpeg(film()))
    assert sent == ["default"]


def test_frames_go_on_counting_when_the_clock_is_set_back(stream, show, clock):
    for _ in range(3):
        show(stream, film(2))
    clock.tick(-3600)
    assert taken(stream) is None
    for _ in range(3):
        show(stream, film(5))
    assert (taken(stream), status(stream, clock)) == ({5}, "working")
    stay = stream.lot.stays.get()
    assert stay.started_at <= stay.ended_at


def test_changing_a_dead_camera_does_not_replay_its_last_frame(stream, show, clock, api):
    show(stream, film(2))
    clock.tick(30 * 86400)
    assert taken(stream) is None
    events = stream.lot.events.count()
    api.patch(f"/api/v1/cameras/{stream.pk}/", {"name": "Mast"})
    frames.analyse_frame(stream.pk)
    assert stream.lot.events.count() == events


def test_a_first_frame_of_another_place_is_not_believed(lot, show, clock):
    camera = add_stream(lot, films.lot().space_map, likeness=likeness_of(film(1, 9)))
    elsewhere = render_lot(plain_layout(rows=3, per_row=5), px_per_m=20, seed=7).frame([])
    show(camera, cv2.resize(elsewhere, films.lot().space_map.image_size))
    assert taken(camera) is None
    show(camera, film(4))
    assert taken(camera) == {4}
    camera.refresh_from_db()
    assert camera.revision.photo.taken_at == clock.now


def test_a_likeness_frees_a_map_that_was_tied_to_the_wrong_frame(stream, show):
    show(stream, film(dx=150, degrees=30))
    show(stream, film(4))
    assert taken(stream) is None
    maps.publish(stream, map_document(films.lot().space_map) | {"likeness": likeness_of(film())})
    frames.analyse_frame(stream.pk)
    assert taken(stream) == {4}


def test_a_new_scale_offers_nothing_by_the_old_one(stream, show):
    show(stream, film(2))
    space_map = films.lot().space_map
    maps.publish(stream, map_document(space_map) | {"metres_per_pixel": 0.044})
    assert taken(stream) is None
    frames.analyse_frame(stream.pk)
    assert taken(stream) == {2}
