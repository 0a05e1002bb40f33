"""The frames that wait to be analysed: for each camera, only the newest."""

import time
from collections.abc import Collection
from datetime import datetime, timedelta

import numpy as np
from django.dispatch import receiver
from django.utils import timezone

from parking import rows
from parking.looking import look_at
from parking.models import Camera, Frame, Lot, MapRevision
from parking.models.sensors import NEVER
from parking.queue import nudge, task
from parking.signals import clock_set_back
from vision.photos import check_photo, decode_photo, encode_jpeg
from vision.privacy import masked

LEASE = timedelta(seconds=30)
BACKLOG_AFTER = timedelta(seconds=0.1)
"""When a frame has waited this long, every worker is busy and has its next message."""
TURN_S = 0.5
QUEUES = {"default": "frames", "mask-rcnn": "mask-rcnn"}
"""By detector."""

_NEXT = """
    SELECT camera_id FROM parking_frame JOIN parking_camera ON sensor_ptr_id = camera_id
    WHERE waiting AND detector = %s AND claimed_at < %s AND waiting_since <= %s
    ORDER BY waiting_since LIMIT 1
"""
_OLDER = """
    camera_id = %s AND taken_at < %s
    AND %s = (SELECT COALESCE(revision_id, 0) FROM parking_camera WHERE sensor_ptr_id = camera_id)
"""


def private(camera: Camera, data: bytes) -> bytes:
    """The photo, checked and fit to be stored: with the camera's privacy masks applied."""
    size = check_photo(data)
    if not camera.privacy_masks:
        return data
    masks = [np.multiply(mask, size) for mask in camera.privacy_masks]
    return encode_jpeg(masked(decode_photo(data), masks))


def submit(
    camera: Camera, data: bytes, taken_at: datetime | None = None, *, still: bool = False
) -> bool:
    """Queue a frame, or an uploaded photo (`still`). False if a newer one has already come."""
    now = timezone.now()
    taken_at = min(taken_at or now, now)
    frame = {"data": private(camera, data), "taken_at": taken_at, "still": still, "waiting": True}
    older = camera.pk, taken_at, camera.revision_id or 0
    if rows.update(Frame, f"{_OLDER} AND NOT waiting", *older, **frame, waiting_since=now):
        if not _longest_waiting(camera.detector, since=now - BACKLOG_AFTER):
            _nudge(camera.detector)
        return True
    # Whoever analyses the frame that this one replaces will find it.
    if rows.update(Frame, _OLDER, *older, **frame):
        return True
    # A map that was published meanwhile may have masks that this frame has not had.
    remapped = rows.first(Camera, "id = %s AND COALESCE(revision_id, 0) != %s", *older[::2])
    return remapped is not None and submit(remapped, data, taken_at, still=still)


def look_again(camera: Camera) -> None:
    """Analyse the newest frame afresh, after a change to the map or the model, if it counts."""
    frame = Frame.objects.filter(camera=camera, taken_at__gt=timezone.now() - camera.trust)
    if frame.update(waiting=True, claimed_at=NEVER, waiting_since=timezone.now()):
        _nudge(camera.detector)


@task()
def analyse_frames(detector: str) -> None:
    """Longest waiting first, until none is left or it is another task's turn."""
    until_s = time.monotonic() + TURN_S
    while waiting := _longest_waiting(detector):
        if time.monotonic() > until_s:
            return _nudge(detector)
        analyse_frame(*waiting[0])
    return None


def analyse_frame(camera_id: int) -> None:
    claim = timezone.now()
    free = "camera_id = %s AND waiting AND claimed_at < %s"
    # Zero rows: another worker got there first.
    if not rows.update(Frame, free, camera_id, claim - LEASE, claimed_at=claim):
        return
    mine = "camera_id = %s AND claimed_at = %s"
    frame = rows.first(Frame, mine, camera_id, claim)
    camera = rows.first(Camera, "id = %s", camera_id)
    if frame is None or camera is None:
        return
    frame.camera = camera
    if revision := rows.first(MapRevision, "id = %s", camera.revision_id, defer="document"):
        camera.revision = revision
        look_at(frame, revision)
    ended = {"claimed_at": NEVER, "fingerprint": frame.fingerprint, "same_since": frame.same_since}
    same = f"{mine} AND taken_at = %s"
    if not rows.update(Frame, same, camera_id, claim, frame.taken_at, **ended, waiting=False):
        # A newer one came meanwhile, and goes to the back of the line.
        rows.update(Frame, mine, camera_id, claim, **ended, waiting_since=timezone.now())


def _longest_waiting(detector: str, since: datetime | None = None) -> list[tuple]:
    """That camera, if there is one. The default allows for clocks that differ."""
    now = timezone.now()
    return rows.fetch(_NEXT, detector, now - LEASE, since or now + LEASE)


def _nudge(detector: str) -> None:
    nudge(analyse_frames, detector, queue=QUEUES[detector], expires=LEASE.total_seconds())


def resend_lost(queues: Collection[str]) -> None:
    """Each worker does this for its own queues, so no message piles up where nobody reads it."""
    for detector, queue in QUEUES.items():
        if queue in queues:
            _nudge(detector)


@receiver(clock_set_back)
def drop_the_future(lot: Lot, now: datetime, **_: object) -> None:
    """Or every frame would be refused as older until the clock had caught up."""
    ahead = Frame.objects.filter(camera__lot=lot, taken_at__gt=now)
    ahead.update(taken_at=NEVER, waiting=False, claimed_at=NEVER)


def release_claims() -> None:
    """For the only worker, as it starts: whatever is claimed was cut short."""
    Frame.objects.filter(waiting=True).update(claimed_at=NEVER, waiting_since=NEVER)
