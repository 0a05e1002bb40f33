"""Which of the lot's spaces each outline of a new map is, so that history survives edits."""

from collections.abc import Iterable

import numpy as np
import shapely
from django.db.models import QuerySet

from parking.maps.drawing import Drawing
from parking.maps.placing import Place
from parking.models import Camera, Outline, Space
from vision.errors import BadInput
from vision.geometry import Points, norms

SAME_PLACE = 0.5  # intersection over union
SAME_PLACE_ON_PLAN = 0.35  # two cameras never agree as well as two drawings on one picture
SAME_MOVE = 0.3  # of the root of a space's area, so under half its width
UNMOVED_PX = 1

Shapes = dict[int, Points]
Pairs = list[tuple[str, int]]


def identify(
    camera: Camera, drawings: dict[int, Drawing], places: dict[int, Place]
) -> tuple[dict[str, Space], set[str]]:
    """The known spaces by label, and the labels of those that it has just met on the plan.

    An outline's own claim comes first; then its place in the picture, since mapping again
    renumbers; then its label. In a view that has changed, the label comes before the place. Over
    all three, it joins a space that only other sensors saw if it lies on it, or else has its label.
    """
    drawing, place = drawings[camera.pk], places[camera.pk]
    outlines = {outline.id: outline.points for outline in drawing.space_map.spaces}
    spaces = camera.lot.spaces.select_related("zone").in_bulk()
    labelled = {space.label: pk for pk, space in spaces.items() if not space.retired_at}
    shared = set(_foreign(camera).values_list("space", flat=True))
    mine = _seen_before(camera, drawing)
    found: dict[str, int] = {}

    def accept(pairs: Iterable[tuple[str, int]]) -> None:
        taken = set(found.values())
        for label, pk in pairs:
            if label in outlines and label not in found and pk in spaces and pk not in taken:
                found[label] = pk
                taken.add(pk)

    accept(drawing.space_ids.items())
    by_place = _overlapping(outlines, mine, SAME_PLACE)
    by_label = [(label, pk) for label, pk in labelled.items() if label in outlines and pk in mine]
    if _view_changed(outlines, mine, by_place, by_label):
        accept(by_label)
    accept(by_place)
    own, unmet = found.copy(), shared - set(found.values())
    met = {
        label: pk
        for label, pk in met_on_plan(camera, drawings, places).items()
        if pk in unmet and own.get(label) not in shared
    }
    found.clear()
    accept(met.items())
    accept((label, pk) for label, pk in labelled.items() if pk in unmet)
    accept(own.items())
    accept(labelled.items())
    if retired := {pk: np.array(s.shape) for pk, s in spaces.items() if s.retired_at}:
        unknown = {label: place.to_plan(outlines[label]) for label in outlines.keys() - found}
        revived = _overlapping(unknown, retired, SAME_PLACE)
        accept((label, pk) for label, pk in revived if spaces[pk].label == label)

    if twice := {spaces[pk].label for pk in met.values()} & (outlines.keys() - met.keys()):
        raise BadInput(f'Another camera sees a space "{min(twice)}" elsewhere. Rename this one.')
    return {label: spaces[pk] for label, pk in found.items()}, set(met)


def check_numbering(camera: Camera, drawing: Drawing) -> None:
    """`zenith map` numbers every map from 1, which must not join spaces that lie apart."""
    outlines = {outline.id: outline.points for outline in drawing.space_map.spaces}
    if drawing.placement or outlines.keys() != {str(n + 1) for n in range(len(outlines))}:
        return
    theirs = _foreign(camera).exclude(space__outlines__sensor=camera)
    for label, points in theirs.values_list("space__label", "points"):
        ours = outlines.get(label)
        if ours is not None and not _overlapping({label: ours}, {1: np.array(points)}, SAME_PLACE):
            raise BadInput(
                f'Another sensor already has a space "{label}". Give this map other ids; or, if '
                'equal ids are the same spaces, delete its "likeness".'
            )


def same_view(camera: Camera, drawing: Drawing, known: dict[str, Space]) -> bool:
    """Whether most of the spaces lie just where the live map has them."""
    outlines, before = drawing.space_map.spaces, _seen_before(camera, drawing)
    unmoved = sum(
        norms(outline.points.mean(axis=0) - before[space.pk].mean(axis=0)) <= UNMOVED_PX
        for outline in outlines
        if (space := known.get(outline.id)) and space.pk in before
    )
    return bool(unmoved and 2 * unmoved >= min(len(outlines), len(before)))


def met_on_plan(
    camera: Camera, drawings: dict[int, Drawing], places: dict[int, Place]
) -> dict[str, int]:
    """By label, the spaces that cameras placed together with this one see in the same spot."""
    place = places[camera.pk]
    together = [pk for pk, other in places.items() if other.root == place.root]
    seen = _foreign(camera).filter(sensor__in=together).values_list("sensor", "space", "points")
    theirs = {pk: places[sensor].to_plan(points) for sensor, pk, points in seen}
    outlines = drawings[camera.pk].space_map.spaces if theirs else ()
    ours = {outline.id: place.to_plan(outline.points) for outline in outlines}
    return dict(_overlapping(ours, theirs, SAME_PLACE_ON_PLAN))


def _foreign(camera: Camera) -> QuerySet[Outline]:
    return Outline.objects.filter(space__lot=camera.lot_id).exclude(sensor=camera)


def _seen_before(camera: Camera, drawing: Drawing) -> Shapes:
    """Nothing if the picture has another shape, where the old places mean nothing."""
    if camera.revision is None:
        return {}
    try:
        factors = 1 / drawing.space_map.scale_to(camera.revision.document["image_size"])
    except BadInput:
        return {}
    before = camera.outlines.values_list("space", "points")
    return {pk: np.multiply(points, factors) for pk, points in before}


def _view_changed(new: dict[str, Points], old: Shapes, by_place: Pairs, by_label: Pairs) -> bool:
    """Labels match more spaces than places do: and places match few, or the labels all moved
    together, as when the camera is turned by one space."""
    if len(by_label) <= len(by_place):
        return False
    if 2 * len(by_place) < len(by_label):
        return True
    before = np.array([[*old[pk].mean(axis=0), 1] for _, pk in by_label])
    after = np.array([new[label].mean(axis=0) for label, _ in by_label])
    strays = norms(before @ np.linalg.lstsq(before, after)[0] - after)
    sizes = np.sqrt([shapely.Polygon(new[label]).area for label, _ in by_label])
    return bool((strays < SAME_MOVE * sizes).all())


def _overlapping(new: dict[str, Points], old: Shapes, least: float) -> Pairs:
    """One to one, the best pairs first."""
    if not new or not old:
        return []
    ours, theirs = (
        shapely.make_valid([shapely.polygons(points) for points in shapes.values()])
        for shapes in (new, old)
    )
    i, j = shapely.STRtree(theirs).query(ours, "intersects")
    common = shapely.area(shapely.intersection(ours[i], theirs[j]))
    overlap = common / np.maximum(shapely.area(ours[i]) + shapely.area(theirs[j]) - common, 1e-9)
    labels, pks = list(new), list(old)
    pairs = []
    for best in np.argsort(-overlap)[: (overlap > least).sum()]:
        label, pk = labels[i[best]], pks[j[best]]
        if label and pk:
            pairs.append((label, pk))
            labels[i[best]], pks[j[best]] = "", 0
    return pairs
