"""A capture's way from arrival to stored readings. A radar's frames are analysed in order."""

from dataclasses import asdict
from datetime import datetime, timedelta

import cv2
import numpy as np
from django.db import transaction
from django.dispatch import receiver
from django.utils import timezone

from parking import rows, state
from parking.live.health import UNCHECKED
from parking.models import Lot
from parking.models.sensors import NEVER
from parking.queue import nudge, task
from parking.signals import beat_heard, clock_set_back
from radar import commissioning
from radar.beliefs import Belief
from radar.dsp import Samples
from radar.dsp.pictures import heat_map
from radar.models import Capture, Memory, Radar
from radar.occupancy.background import Background
from radar.occupancy.looking import Look, look
from radar.occupancy.network import classify
from radar.sight import cropper_for
from vision.photos import encode_jpeg

LEASE = timedelta(seconds=30)
MOST_WAITING = 12
ZOOM = 2

_DEAF = (
    "Its echoes are far weaker than they were. Clear whatever covers it; "
    "if its gain was changed, calibrate it again."
)
_UNCHECKED = "Its readings do not count until it has passed its check, under Radars."


def submit(radar: Radar, frame: Samples, taken_at: datetime | None = None) -> None:
    now = timezone.now()
    radar.captures.create(taken_at=min(taken_at or now, now), samples=frame.tobytes())
    surplus = radar.captures.order_by("-taken_at").values_list("pk", flat=True)[MOST_WAITING:]
    Capture.objects.filter(pk__in=list(surplus)).delete()
    nudge(analyse_captures, radar.pk, expires=LEASE.total_seconds())


@task()
def analyse_captures(radar_id: int) -> None:
    waiting = Capture.objects.filter(radar=radar_id).order_by("taken_at", "pk")
    while waiting.exists():
        claim, row = timezone.now(), Memory.objects.filter(radar=radar_id)
        # Zero rows: another worker has it, and will find this capture too.
        if not row.filter(claimed_at__lt=claim - LEASE).update(claimed_at=claim):
            return
        mine = row.filter(claimed_at=claim)
        memory, capture = mine.select_related("radar").first(), waiting.first()
        try:
            if memory and capture and capture.taken_at >= (memory.taken_at or NEVER):
                _analyse(memory, capture)
        finally:
            waiting.filter(pk=capture.pk if capture else 0).delete()
            mine.update(claimed_at=NEVER)


def _analyse(memory: Memory, capture: Capture) -> None:
    radar, at = memory.radar, capture.taken_at
    outlines, cropper = cropper_for(radar)
    frame = np.frombuffer(capture.samples, np.complex64).reshape(-1, cropper.imager.profile.samples)
    stored = bytes(memory.background)
    background = Background.load(stored) if stored else Background.blank(len(outlines))
    seen = look(cropper, background, memory.site_db, frame)
    beliefs = _beliefs(memory, [outline.key for outline in outlines], seen, at)
    picture = cv2.resize(heat_map(seen.picture), None, fx=ZOOM, fy=ZOOM)
    with transaction.atomic():
        rows.first(Lot, "id = %s", radar.lot_id, lock=True)  # before all else, as everybody does
        # Zero rows: the radar was set up afresh meanwhile, and this is about how it stood before.
        if not Memory.objects.filter(radar=radar, claimed_at=memory.claimed_at).update(
            taken_at=at,
            site_db=seen.site_db,
            spaces=[asdict(belief) for belief in beliefs.values()],
            crops=seen.crops.tobytes(),
            background=background.dump(),
            jpeg=encode_jpeg(picture),
        ):
            return
        Capture.objects.filter(pk=capture.pk).delete()
        if seen.deaf:
            state.record(radar, {}, at, fault="blinded", detail=_DEAF)
        elif radar.commissioned:
            state.record(radar, {key: belief.reading for key, belief in beliefs.items()}, at)
        else:
            state.record(radar, {}, at, fault=UNCHECKED, detail=_UNCHECKED)
        commissioning.learn_from_cameras(radar, beliefs, seen.crops, at)


def _beliefs(memory: Memory, keys: list[str], seen: Look, at: datetime) -> dict[str, Belief]:
    radar = memory.radar
    layer = radar.layer if radar.commissioned else None
    chances, glimpses = (classify(crops, layer).tolist() for crops in (seen.crops, seen.glimpses))
    before = [Belief(**belief) for belief in memory.spaces] or [Belief()] * len(keys)
    witnessed = commissioning.seen_by_cameras(radar, at)
    return {
        key: before[n].after(chances[n], glimpses[n], at, witnessed.get(key))
        if seen.calm[n]
        else before[n].disturbed(at, radar.trust)
        for n, key in enumerate(keys)
    }


@receiver(beat_heard)
def resend_lost(now: datetime, **_: object) -> None:
    lost = Capture.objects.filter(radar__memory__claimed_at__lt=now - LEASE)
    for radar_id in set(lost.values_list("radar", flat=True)):
        nudge(analyse_captures, radar_id, expires=LEASE.total_seconds())


@receiver(clock_set_back)
def drop_the_future(lot: Lot, now: datetime, **_: object) -> None:
    Capture.objects.filter(radar__lot=lot, taken_at__gt=now).delete()
    ahead = Memory.objects.filter(radar__lot=lot, taken_at__gt=now)
    ahead.update(taken_at=None, spaces=[], claimed_at=NEVER)


def release_claims() -> None:
    """For the only worker, as it starts: whatever is claimed was cut short."""
    Memory.objects.update(claimed_at=NEVER)
