"""Making a map live."""

import math
from dataclasses import asdict, replace

from django.db import transaction
from django.db.models import F

from parking import frames, state
from parking.maps import photos, plans
from parking.maps.drawing import FEATURES, Drawing, moved, parse_drawing, resized
from parking.maps.identity import check_numbering, identify, same_view
from parking.models import (
    Camera,
    Frame,
    Lot,
    MapRevision,
    Outline,
    ReferencePhoto,
    Space,
    SpaceState,
    Zone,
)
from parking.models.drafts import Draft
from parking.state.votes import JITTER
from vision.errors import BadInput
from vision.fit import empty_rooms
from vision.geometry import Image, Points, project
from vision.ground import space_sizes
from vision.likeness import picture_in
from vision.maps import SpaceMap

SPACE_FIELDS = ["label", "kind", "zone", "length_m", "width_m", "empty_room", "retired_at"]
KEPT_UNLESS_GIVEN = ("privacy_masks", "placement", *FEATURES)


@transaction.atomic
def add_camera(lot: Lot, **fields: object) -> Camera:
    camera = Camera.objects.create(lot=lot, **fields)
    Frame.objects.create(camera=camera)
    return camera


def publish(
    camera: Camera, document: object, photo: ReferencePhoto | None = None, author: str = ""
) -> MapRevision:
    """Masks, features and the placement stay as they are if the document does not name them."""
    drawing = parse_drawing(document)
    given = document.get("likeness") if isinstance(document, dict) else None
    likeness = None if given is None else picture_in(given)
    with state.locked(camera.lot_id) as lot:
        camera.refresh_from_db()
        if camera.revision and isinstance(document, dict):
            before = still_valid(camera, parse_drawing(camera.revision.document | {"spaces": []}))
            kept = resized(before, drawing.space_map.image_size).document()
            said = {k for k, value in document.items() if value is not None or k == "placement"}
            unsaid = {key: kept[key] for key in KEPT_UNLESS_GIVEN if key in kept.keys() - said}
            drawing = parse_drawing(document | unsaid) if unsaid else drawing
        if likeness is not None:
            check_numbering(camera, drawing)
        return make_live(lot, camera, drawing, photo, author, likeness)


def republish(lot: Lot, author: str = "") -> None:
    """Apply a change to the lot's standard space to every camera's map."""
    with state.locked(lot.pk) as lot:
        for camera in Camera.objects.filter(lot=lot):
            if camera.revision and (drawing := plans.live_drawing(camera)):
                make_live(lot, camera, still_valid(camera, drawing), camera.revision.photo, author)


def realign(camera: Camera, homography: Points, image: Image, author: str = "") -> MapRevision:
    """Carry the live map over to `image`. The homography goes from the map's pixels to its."""
    with state.locked(camera.lot_id) as lot:
        camera.refresh_from_db()
        before = plans.live_drawing(camera)
        if before is None:
            raise BadInput("This camera has no map yet.")
        size = image.shape[1], image.shape[0]
        after = moved(still_valid(camera, before), lambda p: project(homography, p), size)
        drawing = parse_drawing(after.editable())
        return make_live(lot, camera, drawing, photos.store_photo(camera, image), author)


def remove_camera(camera: Camera) -> None:
    with state.locked(camera.lot_id) as lot:
        spaces = list(camera.outlines.values_list("space", flat=True))
        camera.outlines.all().delete()
        state.forget(lot, camera, spaces)
        camera.delete()
        plans.save_plan(lot, *plans.lay_out(lot))


def still_valid(camera: Camera, drawing: Drawing) -> Drawing:
    """Without a placement on a camera that has since been deleted."""
    others = Camera.objects.filter(lot=camera.lot_id)
    if drawing.placement and not others.filter(pk=drawing.placement["camera"]).exists():
        return replace(drawing, placement=None)
    return drawing


def make_live(
    lot: Lot,
    camera: Camera,
    drawing: Drawing,
    photo: ReferencePhoto | None,
    author: str,
    likeness: Image | None = None,
) -> MapRevision:
    """The lot must be locked."""
    drawings, places = plans.lay_out(lot, camera, plans.at_standard_size(drawing, lot))
    drawing = drawings[camera.pk]
    known, met = identify(camera, drawings, places)
    outdated = False
    if photo is None:
        photo, outdated = _photo_for(camera, same_view(camera, drawing, known), likeness)
    space_map = drawing.space_map
    spaces = [known.get(outline.id) or Space(lot=lot, shape=[]) for outline in space_map.spaces]
    if met:
        outlines = tuple(
            plans.named_as(o, known[o.id]) if o.id in met else o for o in space_map.spaces
        )
        space_map = replace(space_map, spaces=outlines)
    measured = [drawings[pk] for pk, place in places.items() if not place.ground.assumed]
    better_known = {pk for other in measured for pk in other.space_ids.values()}
    # Whether a space counts as free depends on the typical vehicle of its kind.
    recast = [s.pk for s, o in zip(spaces, space_map.spaces, strict=True) if s.kind != o.kind]
    resized_ids = _save_spaces(
        lot, space_map, spaces, set() if drawing in measured else better_known
    )
    redrawn = _save_outlines(camera, space_map, spaces)
    drawing = replace(drawing, space_map=space_map, space_ids={s.label: s.pk for s in spaces})
    drawing = plans.save_features(camera, drawing)
    drawings[camera.pk] = drawing
    # Only now is it known which spaces moved, and the cameras pinned to this one follow those.
    plans.save_plan(lot, drawings, plans.arrange(lot, drawings))
    # Last, since a driver whose space has gone is sent on across the new plan.
    state.forget(lot, camera, recast + resized_ids + redrawn)
    lot.replan()

    masks = [(mask.round(2) / space_map.image_size).tolist() for mask in space_map.privacy_masks]
    new_masks = any(mask not in camera.privacy_masks for mask in masks)
    camera.privacy_masks = masks
    camera.revision = MapRevision.objects.create(
        camera=camera,
        document=drawing.document(),
        space_ids=drawing.space_ids,
        photo=photo,
        author=author,
    )
    camera.save(update_fields=["revision", "privacy_masks"])
    # An editor that is open on the old map must hear of this one when it saves.
    Draft.objects.get_or_create(camera=camera)
    Draft.objects.filter(camera=camera, document__isnull=True).update(version=F("version") + 1)
    photos.delete_unused(camera)
    if new_masks:
        photos.mask_stored(camera)
    if not outdated:
        frames.look_again(camera)
    return camera.revision


def _photo_for(
    camera: Camera, unmoved: bool, likeness: Image | None
) -> tuple[ReferencePhoto | None, bool]:
    """For a map that came without its photo; and whether the latest frame is of an older view."""
    # The live one is kept, or a camera that has moved would pass for well.
    kept = camera.revision.photo if camera.revision and unmoved else None
    if likeness is not None and (kept is None or camera.fault == "moved"):
        return photos.store_likeness(camera, likeness), False
    return kept, not unmoved and _frame_suits_live_map(camera)


def _frame_suits_live_map(camera: Camera) -> bool:
    """If so, a map of another view must wait for its own: in this one it would see bare ground."""
    if camera.fault or camera.seen_at is None or not camera.outlines.exists():
        return False
    return Frame.objects.filter(camera=camera, taken_at=camera.seen_at).exists()


def _save_spaces(lot: Lot, space_map: SpaceMap, spaces: list[Space], sized: set[int]) -> list[int]:
    """Returns those whose size changes.

    Those in `sized` keep theirs: another camera has measured what this one assumes.
    """
    before = {space.pk: (space.length_m, space.width_m) for space in spaces if space.pk}
    names = {outline.zone for outline in space_map.spaces} - {""}
    zones = {name: Zone.objects.get_or_create(lot=lot, name=name)[0] for name in names}
    rooms, sizes = empty_rooms(space_map), space_sizes(space_map).tolist()
    stateless = [space for space in spaces if not space.pk or space.retired_at]
    for space, outline, size in zip(spaces, space_map.spaces, sizes, strict=True):
        space.label, space.kind, space.zone = outline.id, outline.kind, zones.get(outline.zone)
        space.retired_at = None
        if space.pk not in sized:
            (space.length_m, space.width_m), space.empty_room = size, asdict(rooms[outline.id])
    kept = [space for space in spaces if space.pk]
    Space.objects.bulk_create(space for space in spaces if not space.pk)
    Space.objects.bulk_create(
        kept, update_conflicts=True, unique_fields=["id"], update_fields=SPACE_FIELDS
    )
    SpaceState.objects.bulk_create(SpaceState(space=space, lot=lot) for space in stateless)
    return [s.pk for s in kept if math.dist(before[s.pk], (s.length_m, s.width_m)) > JITTER]


def _save_outlines(camera: Camera, space_map: SpaceMap, spaces: list[Space]) -> list[int]:
    """Returns the spaces that the camera saw elsewhere in its picture, or no longer sees."""
    before = dict(camera.outlines.values_list("space", "points"))
    camera.outlines.all().delete()
    outlines = Outline.objects.bulk_create(
        Outline(sensor=camera, space=space, key=outline.id, points=outline.points.round(2).tolist())
        for space, outline in zip(spaces, space_map.spaces, strict=True)
    )
    after = {outline.space_id: outline.points for outline in outlines}
    return [space for space, points in before.items() if after.get(space) != points]
