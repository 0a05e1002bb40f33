import numpy as np
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from parking import maps, state
from parking.live import hooks
from parking.models import Lot
from radar import frames, sight
from radar.models import Capture, Memory, Radar
from radar.simulation.bodies import vehicle
from tests.fixtures.lots import FREE, TAKEN, row_map
from tests.radar.recordings import npy
from tests.radar.street import MOUNT, PATTERNS, ROW, SHAPES, Street


class Installed:
    """A calibrated radar, with its worker's part done in the test's own thread."""

    def __init__(self, api, lot, clock, street, mount):
        self.api, self.lot, self.clock, self.street = api, lot, clock, street
        self.id = api.post(f"/api/v1/lots/{lot.pk}/radars/", {"name": "Mast", **mount}).json()["id"]
        self.url = f"/api/v1/radars/{self.id}/"
        assert self.upload("calibration/", street.reflector()).json()["range_m"] == pytest.approx(
            10, abs=0.05
        )

    def upload(self, path, data):
        body = {"capture": SimpleUploadedFile("capture", data)}
        return self.api.post(self.url + path, body, format="multipart")

    def send(self, count=1, passing=tuple):
        for _ in range(count):
            self.clock.tick(15)
            assert self.upload("frames/", self.street.capture(*passing())).status_code == 202
            frames.analyse_captures(self.id)

    def settle(self, pattern):
        self.street.park(pattern)
        self.send(3)

    def scene(self):
        return self.api.get(self.url + "scene/").json()

    def label(self, pattern):
        for space, mark in zip(self.scene()["spaces"], pattern, strict=True):
            answer = self.api.post(
                self.url + "labels/", {"space": space["id"], "occupied": mark == "x"}
            )
            assert answer.status_code == 200, answer.json()

    def commission(self):
        for pattern in PATTERNS:
            self.settle(pattern)
            self.label(pattern)
        assert self.api.post(self.url + "check/").json()["commissioned"]
        self.send()

    def shown(self):
        spaces = self.api.get(f"/api/v1/lots/{self.lot.pk}/spaces/").json()["spaces"]
        marks = {"red": "x", "green": ".", "unknown": "?"}
        return "".join(marks[space["state"]] for space in sorted(spaces, key=lambda s: s["id"]))


@pytest.fixture
def radar(api, lot, clock):
    radar = Installed(api, lot, clock, Street(), MOUNT)
    assert api.post(radar.url + "rows/", ROW).status_code == 201
    return radar


def test_a_row_lies_where_it_was_measured_and_never_on_another(radar, lot):
    spaces = lot.spaces.order_by("pk")
    assert [space.label for space in spaces] == ["R1", "R2", "R3", "R4", "R5"]
    assert np.mean([s.shape for s in spaces], axis=1) == pytest.approx(SHAPES.mean(axis=1))
    for row, cause in (
        (ROW, "on top of"),
        ({"count": 2, "ahead_m": 30}, "out of the radar's view"),
    ):
        assert cause in radar.api.post(radar.url + "rows/", row).json()["detail"]
    assert spaces.count() == 5


def test_readings_count_only_between_a_check_and_the_next_move(radar):
    radar.settle("xx...")
    assert [space["state"] for space in radar.scene()["spaces"]] == ["red"] * 2 + ["green"] * 3
    assert (radar.shown(), radar.scene()["health"]["status"]) == ("?????", "unchecked")
    radar.commission()
    assert radar.shown() == PATTERNS[-1]
    assert radar.api.patch(radar.url, {"name": "Pole", **MOUNT}).json()["commissioned"]
    assert not radar.api.patch(radar.url, {"heading_deg": 270}).json()["commissioned"]
    radar.send(3)
    assert (radar.shown(), radar.scene()["labels"]["taken"]) == ("?????", 0)


def test_one_scene_labelled_again_and_again_is_no_more_evidence(radar):
    radar.settle("xx...")
    for pattern in ("x....", "xx...", "xx..."):
        radar.label(pattern)
        radar.send()
    assert (radar.scene()["labels"]["free"], radar.scene()["labels"]["taken"]) == (3, 2)
    assert "needs 20 labels" in radar.api.post(radar.url + "check/").json()["detail"]


def test_a_radar_that_its_labels_contradict_fails_its_check(radar):
    for pattern, said in zip(PATTERNS, ["xx...", "xx...", "..xxx", "..xxx", "xx..."], strict=True):
        radar.settle(pattern)
        radar.clock.tick(120)
        radar.send()
        radar.label(said)
    answer = radar.api.post(radar.url + "check/").json()
    radar.send()
    assert (answer["commissioned"], answer["checked"]["passed"], radar.shown()) == (
        False,
        False,
        "?????",
    )


def test_a_disturbed_space_keeps_its_state_across_a_restart_until_that_is_stale(radar):
    radar.commission()
    sight._imager.cache_clear()
    rng = np.random.default_rng(0)

    def manoeuvre():
        return [vehicle(SHAPES[4].mean(axis=0), np.array([1.0, 0]), rng, speed_m_per_s=0.1)]

    radar.send(3, manoeuvre)
    assert (radar.shown(), radar.scene()["spaces"][4]["calm"]) == ("x.x..", False)
    radar.send(1, manoeuvre)
    assert radar.shown() == "x.x.?"
    radar.send()
    assert radar.shown() == "x.x.."


def test_a_space_is_not_offered_from_the_first_frame_in_which_it_looks_taken(radar, lot):
    def offered():
        return "".join("." if s.free else "x" for s in lot.states.order_by("pk"))

    radar.commission()
    assert (radar.shown(), offered()) == ("x.x..", "x.x..")
    events = lot.events.count()
    radar.street.park("xxx.x")
    radar.send()
    assert (radar.shown(), offered(), lot.events.count()) == ("x.x..", "xxx.x", events)
    radar.street.park("x.x..")
    radar.send()
    assert (radar.shown(), offered(), lot.events.count()) == ("x.x..", "x.x..", events)


def test_a_doubt_ends_no_hold_so_a_driver_who_parks_there_has_followed_it(radar, lot):
    radar.commission()
    radar.settle("xxx.x")
    car = {"length_m": 4.4, "width_m": 1.8}
    advice = radar.api.post(f"/api/v1/lots/{lot.pk}/recommendations/", car).json()
    assert advice["space"]["label"] == "R4"
    radar.street.park("xxxxx")
    radar.send()
    assert [hold.outcome for hold in lot.holds.all()] == ["open"]
    radar.send(3)
    assert [hold.outcome for hold in lot.holds.all()] == ["followed"]


def test_a_covered_radar_finds_nothing_free(radar):
    radar.commission()
    noise = np.random.default_rng(0).normal(0, 1e-4, (72, 512)).view(complex)
    radar.clock.tick(15)
    radar.upload("frames/", npy(noise))
    frames.analyse_captures(radar.id)
    assert (radar.shown(), radar.scene()["health"]["status"]) == ("?????", "blinded")


def test_a_bad_capture_is_refused_and_leaves_the_background_alone(radar):
    radar.settle("x....")
    before, good = Memory.objects.values().get(), np.ones((72, 256), np.complex64)
    for data, cause in (
        (npy(good[:8]), "shape"),
        (npy(good * np.nan), "NaN"),
        (npy(good)[:-100], "cut short"),
        (npy(np.array([{}]), allow_pickle=True), "pickled"),
        (npy(good).replace(b"(72, 256), }    ", b"(72, 2560000), }"), "over the limit"),
    ):
        answer = radar.upload("frames/", data)
        assert answer.status_code == 400 and cause in answer.json()["detail"]
    assert not Capture.objects.exists() and Memory.objects.values().get() == before


@pytest.mark.parametrize(
    "fields",
    [
        {"x_m": "nan"},
        {"height_m": 0},
        {"profile": 3},
        {"profile": "\0"},
        {"profile": "channelCfg 15 7"},
        {"profile": {"virtual_x_half_wavelengths": [0, 1], "axes": ["virtual_antenna"]}},
    ],
)
def test_bad_settings_are_refused(api, lot, fields):
    assert api.post(f"/api/v1/lots/{lot.pk}/radars/", {"name": "Mast", **fields}).status_code == 400
    assert not Radar.objects.exists()


def test_a_dead_workers_frames_are_taken_up_in_order(radar):
    Memory.objects.update(claimed_at=radar.clock.now)
    radar.street.park("x....")
    for _ in range(frames.MOST_WAITING + 2):
        radar.clock.tick(1)
        radar.upload("frames/", radar.street.capture())
    frames.analyse_captures(radar.id)
    assert Capture.objects.count() == frames.MOST_WAITING
    last = radar.clock.now
    radar.clock.tick(20)
    frames.analyse_captures(radar.id)
    assert not Capture.objects.exists() and Memory.objects.get().taken_at == last
    assert radar.scene()["spaces"][0]["state"] == "red"


def test_a_silent_radar_opens_an_incident_and_an_unchecked_one_does_not(radar, lot):
    for _ in range(5):
        radar.send()
        hooks.watch_sensors(radar.clock.now)
    assert not lot.incidents.exists()
    for _ in range(4):
        hooks.watch_sensors(radar.clock.tick(40))
    assert [incident.title for incident in lot.incidents.all()] == ["Sensor “Mast”: offline"]
    assert radar.api.delete(radar.url).status_code == 204
    assert not lot.incidents.filter(closed_at=None).exists() and radar.shown() == ""


def test_a_camera_checks_the_radar_which_then_covers_for_it(api, lot, clock):
    camera = maps.add_camera(lot, name="Pole")
    maps.publish(camera, row_map(5))
    shapes = np.array([space.shape for space in lot.spaces.order_by("pk")])
    mount = {"x_m": 8.75, "y_m": 14.5, "height_m": 7, "heading_deg": 0}
    radar = Installed(api, lot, clock, Street(shapes, mount), mount)
    for pattern in PATTERNS:
        radar.street.park(pattern)
        for _ in range(5):
            readings = {str(n): TAKEN if mark == "x" else FREE for n, mark in enumerate(pattern, 1)}
            state.record(camera, readings, clock.now)
            radar.send()
    assert radar.scene()["labels"]["by_cameras"] in range(20, 26)  # at most one a space a scene
    assert api.post(radar.url + "check/").json()["commissioned"]
    state.record(camera, {}, clock.now, fault="blinded")
    radar.settle(".xx..")
    assert radar.shown() == ".xx.."


def test_a_new_camera_neither_lies_on_a_radars_row_nor_retires_it(radar, lot):
    camera = maps.add_camera(lot, name="Pole")
    for count in (30, 29):
        maps.publish(camera, row_map(count))
    live = lot.spaces.filter(retired_at=None)
    assert live.count() == 34
    assert min(x for space in live.exclude(label__startswith="R") for x, _ in space.shape) > 42
    maps.remove_camera(camera)
    assert radar.shown() == "?????"
    Lot.objects.get().delete()


def test_a_token_that_names_cameras_reaches_no_radar(radar, camera, client_as):
    radar.api = client_as("node", cameras=[camera.pk])
    assert radar.upload("frames/", radar.street.capture()).status_code == 404


def test_what_the_first_release_stored_of_a_radar_still_opens(radar, lot):
    radar.commission()
    for row in lot.states.all():
        for vote in row.votes.values():
            del vote["in_doubt"]
        row.save()
    memory = Memory.objects.get()
    for belief in memory.spaces:
        del belief["glimpsed"]
    memory.save()
    state.set_override(lot.spaces.first(), "", None)
    events = lot.events.count()
    radar.send()
    assert (radar.shown(), lot.events.count()) == (PATTERNS[-1], events)


def test_frames_go_on_counting_when_the_clock_is_set_back(radar, clock):
    radar.commission()
    clock.tick(-3600)
    assert set(radar.shown()) == {"?"}
    radar.settle(PATTERNS[0])
    assert radar.shown() == PATTERNS[0]
