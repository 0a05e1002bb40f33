"""The shipped network has seen only simulation, so each radar proves itself on its own site."""

from collections.abc import Mapping
from dataclasses import asdict
from datetime import datetime, timedelta

import numpy as np
from django.utils import timezone

from parking import state
from parking.models import Camera, SpaceState
from parking.models.sensors import NEVER, SHORTEST_TRUST
from parking.state.votes import from_vote, fuse
from radar.beliefs import Belief
from radar.models import Label, Memory, Radar
from radar.occupancy.background import SETTLES_IN_FRAMES
from radar.occupancy.crops import SIDE, STEPS_PER_DB, Crops
from radar.occupancy.network import MODEL, assess
from radar.sight import cropper_for
from vision.classifiers.tuned import fingerprint
from vision.errors import BadInput
from vision.readings import State

MOST_LABELS = 1000
SAME_SCENE_DB = 2
SLIP_MENDED_WITHIN = timedelta(minutes=2)


def label(radar: Radar, space_id: int, occupied: bool) -> None:
    """What an operator sees in the space now."""
    memory, now = Memory.objects.defer("background", "jpeg").get(radar=radar), timezone.now()
    spaces = [outline.space_id for outline in cropper_for(radar)[0]]
    if space_id not in spaces:
        raise BadInput("This radar does not see that space.")
    if memory.taken_at is None or now - memory.taken_at > radar.trust:
        raise BadInput("This radar has sent no frame lately, so there is nothing to label.")
    index = spaces.index(space_id)
    if len(memory.spaces) != len(spaces) or not memory.spaces[index]["calm"]:
        raise BadInput("Something is moving in that space. Label it once it has settled.")
    _keep(
        Label(radar=radar, space_id=space_id, at=now, occupied=occupied, by_camera=False),
        _crops(bytes(memory.crops))[index],
    )


def seen_by_cameras(radar: Radar, at: datetime) -> dict[str, bool]:
    """By key, whether a space is taken, where a camera that is filming now leaves no doubt."""
    filming = Camera.objects.filter(lot=radar.lot_id, seen_at__gt=at - SHORTEST_TRUST)
    voters = {str(pk) for pk in filming.values_list("pk", flat=True)}
    states = SpaceState.objects.filter(space__outlines__sensor=radar)
    seen = {}
    for space_id, votes in states.values_list("space", "votes") if voters else ():
        readings = [from_vote(votes[voter]) for voter in voters & votes.keys()]
        said = {reading.state for reading in readings}
        if said == {State.GREEN} or (said == {State.RED} and fuse(readings).holds_centre):
            seen[str(space_id)] = State.RED in said
    return seen


def learn_from_cameras(
    radar: Radar, beliefs: Mapping[str, Belief], crops: Crops, at: datetime
) -> None:
    """One label for each spell, once the background has had time to follow the camera."""
    for (key, belief), crop in zip(beliefs.items(), crops, strict=True):
        taken = belief.camera_says
        if belief.calm and taken is not None and belief.camera_frames == SETTLES_IN_FRAMES:
            _keep(
                Label(radar=radar, space_id=int(key), at=at, occupied=taken, by_camera=True), crop
            )


def check(radar: Radar) -> None:
    """Score the radar on its labels, fine-tuned if that helps. Its readings count if it passes."""
    labels = list(radar.labels.order_by("at", "pk"))
    crops = _crops(b"".join(label.crop for label in labels))
    result = assess(crops, np.array([label.occupied for label in labels], bool))
    radar.layer = result.layer
    radar.checked = {
        "at": timezone.now().isoformat(),
        "network": fingerprint(MODEL),
        "passed": result.passed,
        "tuned": result.layer is not None,
        **asdict(result.tally),
    }
    with state.locked(radar.lot_id) as lot:
        Memory.objects.filter(radar=radar).update(claimed_at=NEVER)
        if not radar.labels.filter(pk__in=[label.pk for label in labels]).exists():
            raise BadInput("The radar was set up afresh during the check. Label it again.")
        radar.save(update_fields=["layer", "checked"])
        if not result.passed:
            state.forget(lot, radar, radar.outlines.values_list("space", flat=True))


def _keep(new: Label, crop: Crops) -> None:
    """One parked car is one piece of evidence, however often it is labelled."""
    labels = Label.objects.filter(radar=new.radar_id).order_by("-at", "-pk")
    if last := labels.filter(space=new.space_id).first():
        change = abs(_crops(bytes(last.crop))[0].astype(int) - crop).mean() / STEPS_PER_DB
        slip = not (new.by_camera or last.by_camera) and new.at - last.at < SLIP_MENDED_WITHIN
        if change < SAME_SCENE_DB and (slip or last.occupied == new.occupied):
            new.pk = last.pk
    new.crop = crop.tobytes()
    new.save()
    Label.objects.filter(pk__in=list(labels.values_list("pk", flat=True)[MOST_LABELS:])).delete()


def _crops(data: bytes) -> Crops:
    return np.frombuffer(data, np.uint8).reshape(-1, SIDE, SIDE)
