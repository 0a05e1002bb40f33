"""One claimed frame, from its bytes to stored readings and the picture on show."""

import logging
from functools import partial

from django.db import transaction

from parking import rows, state
from parking.models import Frame, MapRevision, Picture
from parking.signals import frame_analysed
from parking.watchers import watcher_for
from vision.errors import BadInput
from vision.geometry import Image
from vision.photos import decode_photo, encode_jpeg
from vision.watcher import Look, Repeat

log = logging.getLogger(__name__)


def look_at(frame: Frame, revision: MapRevision) -> None:
    camera, at, data = frame.camera, frame.taken_at, bytes(frame.data)
    record = partial(state.record, camera, at=at, still=frame.still, revision_id=revision.pk)
    try:
        image = decode_photo(data)
        look = _look(frame, revision, image)
    except BadInput as error:
        record({}, fault="unusable", detail=str(error))
        return
    except Exception:
        # Left claimed, this one frame would be tried for ever.
        log.exception("A frame of camera %d could not be analysed", camera.pk)
        record({}, fault="unusable", detail="The analysis failed; see the server's log.")
        return
    # Browsers show JPEG, and would turn by its EXIF tag just as the decoder did.
    as_sent = look.untouched and data.startswith(b"\xff\xd8")
    jpeg = data if as_sent else encode_jpeg(look.picture)
    # Together, so that no new mask can be published between them.
    with transaction.atomic():
        if not record(look.readings, fault=look.fault, detail=look.detail):
            return
        rows.put([Picture(camera_id=camera.pk, jpeg=jpeg, taken_at=at, vehicles=look.vehicles)])
        if not look.fault and at >= revision.published_at and _lacks_photo(revision):
            # A map that came without its photo is tied to the first good frame after it.
            height, width = look.picture.shape[:2]
            photo = camera.reference_photos.create(
                jpeg=jpeg, width=width, height=height, taken_at=at
            )
            MapRevision.objects.filter(pk=revision.pk).update(photo=photo)
    frame_analysed.send_robust(None, camera=camera, image=image, look=look, at=at)


def _lacks_photo(revision: MapRevision) -> bool:
    real = "SELECT 1 FROM parking_referencephoto WHERE id = %s AND taken_at IS NOT NULL"
    return not rows.fetch(real, revision.photo_id)


def _look(frame: Frame, revision: MapRevision, image: Image) -> Look:
    """The run of identical frames is kept on the row, since each worker sees only some of them."""
    camera = frame.camera
    watcher = watcher_for(camera, revision, live=not frame.still and camera.pace_s is not None)
    if watcher.tracker and not watcher.tracker.recent and not camera.fault:
        # After a restart at night or in snow, the map's own photo may match nothing.
        aligned = Picture.objects.filter(camera=camera, taken_at__gt=revision.published_at)
        for jpeg in aligned.values_list("jpeg", flat=True):
            watcher.tracker.remember(decode_photo(bytes(jpeg)))
    unbroken = camera.fresh_until and frame.taken_at <= camera.fresh_until
    watcher.repeat = Repeat(frame.fingerprint, frame.same_since) if unbroken else None
    look = watcher.look(image, frame.taken_at)
    if watcher.repeat:
        frame.fingerprint, frame.same_since = watcher.repeat.fingerprint, watcher.repeat.since
    return look
