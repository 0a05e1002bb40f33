"""What a sensor says about one space."""

from dataclasses import dataclass
from enum import StrEnum

MEASURES = ("occupancy", "coverage", "free_width_m", "free_length_m")


class State(StrEnum):
    GREEN = "green"
    YELLOW = "yellow"
    ORANGE = "orange"
    RED = "red"
    UNKNOWN = "unknown"


@dataclass(frozen=True)
class Room:
    """The largest body that a space takes now, after overhang and the gaps for doors."""

    length_m: float
    width_m: float
    motorcycle_width_m: float


@dataclass(frozen=True)
class Reading:
    """The measures are `None` when the state is unknown or the sensor only says yes or no."""

    state: State = State.UNKNOWN
    occupied: bool | None = None
    holds_centre: bool = False
    """A vehicle's centre lies in the space."""
    occupancy: float | None = None
    coverage: float | None = None
    free_width_m: float | None = None
    free_length_m: float | None = None
    room: Room | None = None
    in_doubt: bool = False
    """Something may just have come into it, so it shows as it was but is not offered."""

    def document(self) -> dict:
        """The keys of a space in a line of `zenith analyse`."""
        return {
            "state": self.state.value,
            "occupied": self.occupied,
            **{name: getattr(self, name) for name in MEASURES},
        }
