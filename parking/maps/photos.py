"""The photos that maps are drawn on, and what privacy asks of everything stored."""

from datetime import datetime

import numpy as np
from django.utils import timezone

from parking import frames
from parking.learning.patches import delete_masked
from parking.models import Camera, Frame, Picture, ReferencePhoto
from parking.models.sensors import NEVER
from vision.errors import BadInput
from vision.geometry import Image
from vision.photos import decode_photo, encode_jpeg
from vision.privacy import masked

QUALITY = 95


def store_photo(camera: Camera, image: Image) -> ReferencePhoto:
    """Keep a photo to draw a map on: masked, and without its metadata."""
    return _store(camera, image, timezone.now())


def store_likeness(camera: Camera, image: Image) -> ReferencePhoto:
    return _store(camera, image, None)


def latest_frame(camera: Camera) -> bytes:
    frame = Frame.objects.filter(camera=camera, taken_at__gt=NEVER).first()
    if frame is None:
        raise BadInput("This camera has sent no frame yet. Upload a photo instead.")
    return bytes(frame.data)


def show_first(camera: Camera, photo: ReferencePhoto) -> None:
    """Until a frame comes, the map's own photo is the best that is known."""
    framed = Frame.objects.filter(camera=camera, taken_at__gt=NEVER).exists()
    if photo.taken_at and not framed and camera.seen_at is None:
        frames.submit(camera, bytes(photo.jpeg), photo.taken_at, still=True)


def mask_stored(camera: Camera) -> None:
    """Apply new privacy masks to the pictures that were stored before them."""
    delete_masked(camera)
    for model, field in ((ReferencePhoto, "jpeg"), (Picture, "jpeg"), (Frame, "data")):
        rows = model.objects.filter(camera=camera)
        for pk, data in rows.select_for_update().values_list("pk", field):
            try:
                hidden = _masked_jpeg(camera, decode_photo(bytes(data)))
            except BadInput:  # what cannot be decoded cannot be masked
                hidden = b""
            rows.filter(pk=pk).update(**{field: hidden})


def delete_unused(camera: Camera) -> None:
    """Their mapping jobs go with them."""
    camera.reference_photos.filter(revisions=None, drafts=None).only("pk").delete()


def _store(camera: Camera, image: Image, taken_at: datetime | None) -> ReferencePhoto:
    height, width = image.shape[:2]
    jpeg = _masked_jpeg(camera, image)
    return camera.reference_photos.create(jpeg=jpeg, width=width, height=height, taken_at=taken_at)


def _masked_jpeg(camera: Camera, image: Image) -> bytes:
    masks = [np.multiply(mask, image.shape[1::-1]) for mask in camera.privacy_masks]
    return encode_jpeg(masked(image, masks), QUALITY)
