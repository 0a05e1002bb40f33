"""What a radar believes of each space from one frame to the next."""

from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from vision.classifiers.fitting import verdict
from vision.readings import Reading, State


@dataclass(frozen=True)
class Belief:
    chance: float | None = None
    """That it is taken, from the latest frame in which it was calm."""
    calm: bool = False
    calm_at: float = 0
    camera_says: bool | None = None
    camera_frames: int = 0
    """For how many calm frames in a row a camera has said so."""
    glimpsed: bool = False
    """The latest frame alone, passers-by and all, did not look free."""

    def after(
        self, chance: float, glimpse: float, at: datetime, camera_says: bool | None
    ) -> "Belief":
        """Of a space that is calm."""
        frames = self.camera_frames + 1 if self.calm and camera_says == self.camera_says else 1
        glimpsed = verdict(glimpse) is not False
        return Belief(round(chance, 4), True, at.timestamp(), camera_says, frames, glimpsed)

    def disturbed(self, at: datetime, trust: timedelta) -> "Belief":
        """It keeps its last state until that goes stale."""
        fresh = at.timestamp() - self.calm_at < trust.total_seconds()
        return replace(self, calm=False) if fresh else Belief()

    @property
    def reading(self) -> Reading:
        taken = None if self.chance is None else verdict(self.chance)
        if taken is None:
            return Reading()
        if taken:
            return Reading(State.RED, True)
        return Reading(State.GREEN, False, in_doubt=self.glimpsed or not self.calm)
