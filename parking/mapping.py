"""Finding the spaces in a photo, as a job that survives the worker that runs it."""

import threading
from collections.abc import Callable
from datetime import datetime
from functools import partial

from django.dispatch import receiver
from django.utils import timezone

from parking.jobs import LEASE, Claim, attempt, report, unclaimed
from parking.models import MappingJob, ReferencePhoto
from parking.queue import nudge, task
from parking.signals import beat_heard
from vision.mapping import map_spaces
from vision.mapping.rectified import map_rectified
from vision.maps import SpaceMap, map_document, parse_map, parse_polygon
from vision.photos import decode_photo

_one_at_a_time = threading.Lock()


def start(photo: ReferencePhoto, method: str = "auto", blocks: list | None = None) -> MappingJob:
    """It takes the place of the camera's earlier job."""
    polygons = [parse_polygon(block, f"Block {n}") for n, block in enumerate(blocks or [], 1)]
    MappingJob.objects.filter(photo__camera=photo.camera_id).delete()
    job = MappingJob.objects.create(
        photo=photo, method=method, blocks=[polygon.tolist() for polygon in polygons]
    )
    nudge(map_photos)
    return job


@task("jobs")
def map_photos() -> None:
    """Work through the waiting jobs, on one thread, so that the others are left for frames."""
    if not _one_at_a_time.acquire(blocking=False):
        return
    try:
        while job := unclaimed(MappingJob.objects.all(), timezone.now()).order_by("pk").first():
            attempt(job, _run)
    finally:
        _one_at_a_time.release()


def _run(job: MappingJob, claim: Claim) -> None:
    blocks = [parse_polygon(block, "A block") for block in job.blocks]
    image = decode_photo(bytes(job.photo.jpeg))
    progress = partial(report, claim)
    found = _mapper(job.photo)(image, blocks=blocks, method=job.method, progress=progress)
    claim.update(status=MappingJob.Status.DONE, progress=1, map=map_document(found))


def _mapper(photo: ReferencePhoto) -> Callable[..., SpaceMap]:
    """A tilted view is rectified first, once its map has ground points."""
    camera = photo.camera
    draft = photo.drafts.values_list("document", flat=True).first()
    document = draft or (camera.revision and camera.revision.document)
    if not document:
        return map_spaces
    space_map = parse_map({**document, "spaces": []}).scaled_to((photo.width, photo.height))
    if space_map.calibration.ground_pixels is None:
        return map_spaces
    return partial(map_rectified, calibration=space_map.calibration)


@receiver(beat_heard)
def resend_lost(now: datetime, **_: object) -> None:
    if unclaimed(MappingJob.objects.all(), now).exists():
        nudge(map_photos, expires=LEASE.total_seconds())
