from dataclasses import replace
from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from parking import maps, state
from parking.models import Lot, SpaceEvent, SpaceState, Stay
from tests.fixtures.lots import FREE, SQUEEZED, TAKEN, row_map
from vision.readings import Reading, State


@pytest.fixture
def see(camera, clock):
    """`see(after_s, reading)` gives space 1 that reading, and returns its state."""

    def see(after_s, reading, sensor=camera, **options):
        state.record(sensor, {"1": reading}, clock.tick(after_s), **options)
        return now()

    return see


def now(label="1"):
    state.current(Lot.objects.get())
    return SpaceState.objects.get(space__label=label)


def history():
    return list(SpaceEvent.objects.order_by("at", "id").values_list("state", "at"))


def test_a_space_never_seen_is_unknown_and_not_free(see):
    assert (see(0, FREE).state, now().free) == ("green", True)
    assert (now("2").state, now("2").free, now("2").occupied) == ("unknown", False, None)


def test_a_change_shows_after_five_seconds_but_stops_offers_at_once(see):
    see(0, FREE)
    first = see(1, TAKEN)
    assert (first.state, first.free, first.room_width_m) == ("green", False, 0)
    assert [see(1, TAKEN).state for _ in range(5)] == ["green"] * 4 + ["red"]


def test_a_space_is_offered_again_only_once_it_has_stayed_free(see):
    see(0, TAKEN)
    assert [see(1, FREE).free for _ in range(6)] == [False] * 5 + [True]


def test_a_change_shows_when_no_frame_contradicts_it(see, clock):
    see(0, FREE)
    see(1, TAKEN)
    changed_at = clock.now + timedelta(seconds=5)
    clock.tick(20)
    assert (now().state, now().since) == ("red", changed_at)


def test_slow_frames_and_photos_show_at_once(see):
    see(0, FREE)
    assert see(6, TAKEN).state == "red"
    assert see(1, FREE, still=True).state == "green"


@pytest.mark.parametrize("pace_s", [1, 10])
def test_a_car_driving_through_makes_no_stay(see, pace_s):
    for reading in (FREE, TAKEN, FREE, FREE):
        assert see(pace_s, reading).stay_since is None
    assert not Stay.objects.exists()
    assert now().free


@pytest.mark.parametrize("pace_s", [1, 10])
@pytest.mark.parametrize("hidden", [FREE, Reading()])
def test_a_van_hiding_a_car_ends_no_stay(see, clock, pace_s, hidden):
    see(0, TAKEN)
    began = clock.now
    for reading in (TAKEN, hidden, TAKEN, TAKEN):
        assert see(pace_s, reading).stay_since == began
    assert not Stay.objects.exists()


def test_a_stay_runs_from_first_sight_to_first_absence(see, clock):
    see(0, FREE)
    began = clock.now + timedelta(seconds=1)
    for reading in [TAKEN] * 20 + [FREE] * 10:
        see(1, reading)
    stay = Stay.objects.get()
    assert (stay.started_at, stay.ended_at) == (began, began + timedelta(seconds=20))


def test_a_stay_is_unbroken_through_days_of_dark_nights(see, clock):
    began = see(0, TAKEN).since
    for _ in range(3):
        see(10, TAKEN)
        assert see(8 * 3600, Reading(), fault="dark").state == "unknown"
        see(8 * 3600, TAKEN)
    assert now().stay_since == began
    assert not Stay.objects.exists()


@pytest.mark.parametrize(("pace_s", "trust_s"), [(1, 60), (100, 300)])
def test_a_silent_camera_goes_stale_with_no_job_having_run(see, clock, pace_s, trust_s):
    for _ in range(4):
        see(pace_s, FREE)
    stale_at = clock.now + timedelta(seconds=trust_s)
    clock.tick(trust_s - 1)
    assert now().free
    clock.tick(9000)
    assert (now().state, now().free, now().occupancy) == ("unknown", False, None)
    assert history()[-1] == ("unknown", stale_at)


def test_uploaded_photos_count_for_an_hour(see, clock):
    for _ in range(5):
        see(2, FREE, still=True)
    clock.tick(3599)
    assert now().state == "green"
    clock.tick(1)
    assert now().state == "unknown"


def test_a_gap_that_nobody_looked_at_is_recorded_as_no_data(see, camera):
    camera.stale_after_s = 10
    camera.save()
    start = see(0, FREE).since
    see(500, FREE)
    seconds = [(name, (at - start).total_seconds()) for name, at in history()]
    assert seconds == [("green", 0), ("unknown", 10), ("green", 500)]


def test_an_older_look_is_dropped(see, camera, clock):
    see(0, TAKEN)
    assert not state.record(camera, {"1": FREE}, clock.now - timedelta(seconds=1), still=True)
    assert now().state == "red"


def test_a_look_through_a_replaced_map_is_dropped(camera, clock):
    old = camera.revision_id
    maps.publish(camera, row_map(3))
    assert not state.record(camera, {"1": FREE}, clock.now, revision_id=old)


def test_two_sensors_count_once_and_doubt_is_not_offered(see, lot, clock):
    second = maps.add_camera(lot, name="Wall", stale_after_s=30)
    maps.publish(second, row_map(1))
    assert lot.states.count() == 4
    see(0, FREE)
    assert not see(1, TAKEN, sensor=second).free
    clock.tick(29)
    assert now().state == "red"
    clock.tick(1)
    assert (now().state, now().free) == ("green", True)


def test_one_sensor_covers_for_a_blinded_one(see, lot):
    second = maps.add_camera(lot, name="Wall")
    maps.publish(second, row_map(1))
    see(0, Reading(State.GREEN, occupied=False), sensor=second)
    covered = see(1, Reading(), fault="dark")
    assert (covered.state, covered.free, covered.occupancy) == ("green", True, None)


def test_a_squeezed_space_is_blocked_and_keeps_its_room(see):
    squeezed = see(0, SQUEEZED)
    assert (squeezed.blocked, squeezed.free, squeezed.room_width_m) == (True, False, 1.2)


@pytest.mark.parametrize(
    ("override", "seen", "shown", "free"),
    [
        ("closed", FREE, "green", False),
        ("taken", FREE, "red", False),
        ("free", TAKEN, "green", True),
    ],
)
def test_an_override_lasts_until_its_end_time(see, clock, override, seen, shown, free):
    before = see(0, seen)
    state.set_override(before.space, override, clock.now + timedelta(seconds=100))
    during = see(50, seen)
    assert (during.state, during.free) == (shown, free)
    clock.tick(50)
    assert (now().state, now().free, now().override) == (before.state, before.free, "")


def test_jitter_writes_nothing(see):
    version = see(0, FREE).version
    wobbly = Reading(**{**vars(FREE), "free_width_m": 2.49})
    assert see(1, wobbly).version == version


def test_queries_do_not_grow_with_the_spaces(lot, clock):
    counts = []
    for first, count in ((100, 3), (200, 40)):
        camera = maps.add_camera(lot, name="Pole")
        maps.publish(camera, row_map(count, first))
        with CaptureQueriesContext(connection) as queries:
            state.record(camera, {str(first + n): TAKEN for n in range(count)}, clock.tick(1))
        counts.append(len(queries))
    assert counts[0] == counts[1]


def test_a_car_that_backs_out_must_have_left_for_five_seconds(see):
    see(0, TAKEN)
    for _ in range(4):
        see(1, replace(TAKEN, state=State.ORANGE, occupancy=0.8))
    assert [see(1, FREE).free for _ in range(6)] == [False] * 5 + [True]


@pytest.mark.parametrize(
    ("override", "before", "after"),
    [("taken", TAKEN, FREE), ("free", FREE, TAKEN), ("taken", FREE, SQUEEZED)],
)
def test_stays_follow_the_sensors_whatever_the_override(see, clock, override, before, after):
    see(0, before)
    state.set_override(see(10, before).space, override, clock.now + timedelta(seconds=60))
    staying = [see(10, after).stay_since is not None for _ in range(9)]
    assert staying[1:] == [after is TAKEN] * 8
    assert Stay.objects.count() == (before is TAKEN)


@pytest.mark.parametrize("deleted", [False, True])
def test_a_stay_ends_when_the_last_sensor_that_saw_it_is_lost(see, lot, deleted):
    second = maps.add_camera(lot, name="Wall", stale_after_s=60)
    maps.publish(second, row_map(1))
    for _ in range(3):
        see(5, TAKEN)
        see(5, TAKEN, sensor=second)
    assert see(10, FREE).stay_since
    if deleted:
        maps.remove_camera(second)
    for _ in range(8):
        see(10, FREE)
    assert (now().stay_since, Stay.objects.count()) == (None, 1)


def test_a_glimpse_before_a_dark_night_dates_no_stay(see, clock):
    see(0, FREE)
    see(2, TAKEN)
    see(2, Reading(), fault="dark")
    morning = see(10 * 3600, TAKEN).since
    assert see(2, TAKEN).stay_since == morning


@pytest.mark.parametrize(("limit_s", "after_s", "free"), [(10, 11, False), (9000, 8000, True)])
def test_a_new_stale_limit_holds_for_the_last_reading(
    see, api, camera, clock, limit_s, after_s, free
):
    see(0, FREE)
    api.patch(f"/api/v1/cameras/{camera.pk}/", {"stale_after_s": limit_s})
    clock.tick(after_s)
    assert now().free is free
