"""How each sensor is, worked out from the clock, so that it needs no job to have run."""

from dataclasses import dataclass
from datetime import datetime

from django.db.models import OuterRef, QuerySet, Subquery

from parking.models import Camera, Role, Sensor, Token

UNCHECKED = "unchecked"
"""The fault of a sensor that works, but whose readings do not count yet."""

TITLES = {
    "working": "Working",
    "unmapped": "No map yet",
    "waiting": "Waiting for a frame",
    UNCHECKED: "Not checked on site",
    "reconnecting": "Reconnecting",
    "outdated": "Photo out of date",
    "offline": "Offline",
    "frozen": "Frozen",
    "dark": "Too dark",
    "blinded": "Blinded",
    "blurred": "Blurred",
    "fogged": "Fogged",
    "moved": "Moved",
    "reshaped": "Picture changed shape",
    "unusable": "Unusable picture",
}


@dataclass(frozen=True)
class Health:
    status: str
    detail: str = ""
    trouble: bool = False
    """Somebody should be told if it lasts."""

    @property
    def title(self) -> str:
        return TITLES[self.status]


def for_health(cameras: QuerySet[Camera]) -> QuerySet[Camera]:
    """With all that `health_of` reads, and the name of the camera's edge `node`."""
    nodes = Token.objects.filter(role=Role.NODE, cameras=OuterRef("pk")).values("name")
    return cameras.select_related("connection", "trouble").annotate(node=Subquery(nodes[:1]))


def health_of(camera: Camera, now: datetime) -> Health:
    connection = getattr(camera, "connection", None)
    error = connection.error if connection else ""
    streams = bool(camera.pace_s or camera.stale_after_s)
    fresh = camera.fresh_until is not None and camera.fresh_until > now
    if error and not fresh:
        return Health("offline", error, trouble=True)
    if camera.revision_id is None:
        return Health("unmapped", "Map its spaces, and it starts to count them.")
    if camera.seen_at is None:
        return Health("waiting", "Connect the camera, or send it a frame.")
    if not fresh and not streams:
        return Health("outdated", "Its last photo is too old to count. Upload another.")
    if not fresh:
        node = getattr(camera, "node", None)
        silence = f"The edge node “{node}” has stopped reporting." if node else "No frames arrive."
        return Health("offline", silence, trouble=True)
    if camera.fault:
        return Health(camera.fault, camera.fault_detail, trouble=streams)
    return Health("reconnecting", error) if error else Health("working")


def plain_health(sensor: Sensor, now: datetime) -> Health:
    """Of a sensor that is no camera."""
    if sensor.seen_at is None:
        return Health("waiting", "Send it a frame.")
    if sensor.fresh_until is None or sensor.fresh_until <= now:
        return Health("offline", "No readings arrive.", trouble=True)
    if sensor.fault:
        return Health(sensor.fault, sensor.fault_detail, trouble=sensor.fault != UNCHECKED)
    return Health("working")
