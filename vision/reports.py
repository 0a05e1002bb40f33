"""What an edge node tells the server of one frame, or of the lack of one."""

from dataclasses import asdict, dataclass, field, fields

from vision.errors import BadInput
from vision.maps import MAX_SPACES
from vision.readings import MEASURES, Reading, Room, State
from vision.values import parse_list, parse_name, parse_number, parse_object, shown

OFFLINE = "offline"
FAULTS = ("", OFFLINE, "dark", "blinded", "blurred", "fogged", "frozen", "moved", "reshaped")
MAX_REPORTS = 200
"""In one request."""
_LATEST = 2**33


@dataclass(frozen=True)
class Report:
    camera: int
    revision: int
    """The map that the readings were made with."""
    at: float
    """Unix time by the node's clock."""
    readings: dict[str, Reading] = field(default_factory=dict)
    fault: str = ""
    detail: str = ""

    def document(self) -> dict:
        return asdict(self)


def parse_reports(value: object) -> tuple[float, list[Report]]:
    """When the node sent them, by its own clock, and the reports."""
    given = parse_object(value, "The body")
    reports = parse_list(given.get("reports"), "reports", MAX_REPORTS)
    return parse_number(given.get("sent_at"), "sent_at", 0, _LATEST), list(map(_report, reports))


def _report(value: object) -> Report:
    given = parse_object(value, "A report")
    readings = parse_object(given.get("readings", {}), "readings")
    parse_list(list(readings), "readings", MAX_SPACES)
    if (fault := given.get("fault", "")) not in FAULTS:
        raise BadInput(f"There is no fault {shown(fault)}.")
    return Report(
        camera=int(parse_number(given.get("camera"), "camera", 0, _LATEST)),
        revision=int(parse_number(given.get("revision"), "revision", 0, _LATEST)),
        at=parse_number(given.get("at"), "at", 0, _LATEST),
        readings={} if fault else {id: _reading(reading) for id, reading in readings.items()},
        fault=fault,
        detail=parse_name(given.get("detail", ""), "detail", 300),
    )


def _reading(value: object) -> Reading:
    given = parse_object(value, "A reading")
    if given.get("state") not in list(State):
        raise BadInput(f"There is no state {shown(given.get('state'))}.")
    if any(given.get(key, False) not in (True, False) for key in ("occupied", "holds_centre")):
        raise BadInput("occupied and holds_centre must be true or false.")
    measures = {key: parse_number(given[key], key, 0, 1000) for key in MEASURES if key in given}
    room = None
    if "room" in given:
        sizes = parse_object(given["room"], "room")
        room = Room(*(parse_number(sizes.get(f.name), f.name, -1000, 1000) for f in fields(Room)))
    return Reading(
        State(given["state"]),
        given.get("occupied"),
        given.get("holds_centre", False),
        room=room,
        in_doubt=False,
        **measures,
    )
