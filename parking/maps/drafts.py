"""The map that is being edited. Every change names the version that it was made on."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from django.db import transaction
from django.utils import timezone

from parking import mapping, state
from parking.maps import photos, plans, publishing
from parking.maps.drawing import Drawing, moved, parse_drawing, resized
from parking.maps.identity import met_on_plan
from parking.models import Camera, Lot, MappingJob, MapRevision, ReferencePhoto, Space
from parking.models.drafts import Draft
from vision.alignment import Reference
from vision.errors import BadInput
from vision.geometry import Image, project
from vision.photos import decode_photo


class Conflict(Exception):
    """Someone else changed the map first."""


def draft_of(camera: Camera) -> Draft:
    draft = Draft.objects.filter(camera=camera).first() or Draft()
    draft.camera = camera
    return draft


def drawing_in(draft: Draft) -> Drawing | None:
    """`None` while the camera has neither a photo nor a map."""
    camera = draft.camera
    drawing = parse_drawing(draft.document) if draft.document else plans.live_drawing(camera)
    return drawing and plans.at_standard_size(publishing.still_valid(camera, drawing), camera.lot)


def photo_in(draft: Draft) -> ReferencePhoto | None:
    live = draft.camera.revision
    pk = draft.photo_id or (live.photo_id if live else None)
    return ReferencePhoto.objects.defer("jpeg").filter(pk=pk).first() if pk else None


def add_from_photo(lot: Lot, name: str, data: bytes) -> Camera:
    """A new camera with its photo, and the job that maps it. A bad photo leaves nothing."""
    image = decode_photo(data)
    with transaction.atomic():
        name = name or f"Camera {Camera.objects.filter(lot=lot).count() + 1}"
        camera = publishing.add_camera(lot, name=name)
        set_photo(camera, image, None, "")
    return camera


def save(camera: Camera, drawing: Drawing, version: int, author: str) -> Draft:
    if drawing.placement:
        drawing = plans.lay_out(camera.lot, camera, drawing)[0][camera.pk]
    with _changing(camera, version, author) as (_, draft):
        draft.document = drawing.editable()
    return draft


def set_photo(camera: Camera, image: Image, version: int | None, author: str) -> Draft:
    """Draw on another photo. The drawing is carried over to it; an empty one is mapped."""
    before = draft_of(camera)
    drawing = _carried(drawing_in(before), photo_in(before), image)
    with _changing(camera, before.version if version is None else version, author) as (_, draft):
        draft.photo, draft.document = photos.store_photo(camera, image), drawing.editable()
        if not drawing.space_map.spaces:
            mapping.start(draft.photo)
    return draft


def restore(revision: MapRevision, version: int | None, author: str) -> Draft:
    """Today's privacy masks stay: going back must not uncover anything unnoticed."""
    with _changing(revision.camera, version, author) as (_, draft):
        draft.document = plans.drawing_of(revision).editable()
        size = draft.document["image_size"]
        masks = (np.multiply(mask, size).round(2) for mask in draft.camera.privacy_masks)
        draft.document["privacy_masks"] = [mask.tolist() for mask in masks]
        draft.photo_id, draft.base = revision.photo_id, draft.camera.revision
    return draft


def discard(camera: Camera, version: int | None) -> Draft:
    with _changing(camera, version, "") as (_, draft):
        if camera.revision is None:
            raise BadInput("Nothing has been published yet, so there is no map to go back to.")
        _clear(draft)
    return draft


def publish(camera: Camera, version: int | None, author: str, overwrite: bool) -> MapRevision:
    with _changing(camera, version, author) as (lot, draft):
        drawing, photo = drawing_in(draft), photo_in(draft)
        if drawing is None:
            raise BadInput("There is nothing to publish: add a photo first.")
        if draft.behind and not overwrite:
            raise Conflict("Another map was published after this draft was begun.")
        _check_labels(camera, drawing)
        revision = publishing.make_live(lot, camera, drawing, photo, author)
        _clear(draft)
        if photo:
            photos.show_first(camera, photo)
    return revision


def labels_elsewhere(camera: Camera) -> list[str]:
    """Those of the spaces that this camera does not see."""
    spaces = Space.objects.filter(lot=camera.lot_id, retired_at=None).order_by("pk")
    return list(spaces.exclude(outlines__sensor=camera).values_list("label", flat=True))


@contextmanager
def _changing(camera: Camera, version: int | None, author: str) -> Iterator[tuple[Lot, Draft]]:
    with state.locked(camera.lot_id) as lot:
        camera.refresh_from_db()
        draft = draft_of(camera)
        if version not in (None, draft.version):
            raise Conflict(f"{draft.author or 'Someone else'} has changed this map meanwhile.")
        if draft.document is None:
            draft.base = camera.revision
            draft.photo_id = camera.revision.photo_id if camera.revision else None
        yield lot, draft
        draft.version, draft.author, draft.saved_at = draft.version + 1, author, timezone.now()
        draft.save()
        photos.delete_unused(camera)


def _clear(draft: Draft) -> None:
    draft.document = draft.photo = None
    MappingJob.objects.filter(photo__camera=draft.camera).delete()


def _check_labels(camera: Camera, drawing: Drawing) -> None:
    """A label typed by mistake must not join two spaces that lie apart."""
    clashes = set(labels_elsewhere(camera)) & {space.id for space in drawing.space_map.spaces}
    if clashes and drawing.placement:
        met = met_on_plan(camera, *plans.lay_out(camera.lot, camera, drawing))
        clashes -= met.keys()
    if clashes:
        raise BadInput(
            f'Another camera already has a space "{min(clashes)}". Rename this one; or, if they '
            "are the same space, place this camera on the plan."
        )


def _carried(drawing: Drawing | None, photo: ReferencePhoto | None, image: Image) -> Drawing:
    size = image.shape[1], image.shape[0]
    if drawing is None:
        return parse_drawing({"image_size": size, "spaces": []})
    if photo and drawing.space_map.spaces:
        drawn = resized(drawing, (photo.width, photo.height))
        reference = Reference(decode_photo(bytes(photo.jpeg)), drawn.space_map.privacy_masks)
        if (found := reference.locate(image)) is not None:
            forward = np.linalg.inv(found).astype(np.float64)
            return parse_drawing(moved(drawn, lambda p: project(forward, p), size).editable())
    if drawing.space_map.spaces:
        drawing.space_map.scale_to(size)  # refuses a picture of another shape
    return resized(drawing, size)
