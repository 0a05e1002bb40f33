"""One frame after another from one radar: what each space looks like without its passers-by."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from radar.dsp import Samples
from radar.occupancy.background import MEMORY_FRAMES, Background
from radar.occupancy.crops import Cropper, Crops, Levels, as_bytes

MOST_FOREGROUND = 0.25
DEAF_BELOW_DB = 10
"""Under the site's mean. A radar that hears only its own noise would find every space free."""


@dataclass(frozen=True, eq=False)
class Look:
    picture: Levels
    crops: Crops
    glimpses: Crops
    """The same with their passers-by, and so with a vehicle that has only just parked."""
    calm: NDArray[np.bool_]
    """The other spaces are too disturbed to be classified."""
    site_db: float
    """The site's running mean, to give to the next look."""
    deaf: bool = False


def look(cropper: Cropper, background: Background, site_db: float | None, frame: Samples) -> Look:
    """Updates `background`."""
    picture = cropper.picture(frame)
    now_db = cropper.mean_db(picture)
    site_db = now_db if site_db is None else site_db
    levels = cropper.levels(picture, site_db)
    glimpses = as_bytes(levels)
    if now_db < site_db - DEAF_BELOW_DB:
        return Look(picture, glimpses, glimpses, np.zeros(len(levels), bool), site_db, deaf=True)
    foreground = background.update(levels)
    still = np.where(foreground & np.isfinite(background.mean), background.mean, levels)
    calm = foreground.mean(axis=(1, 2)) <= MOST_FOREGROUND
    # One burst of interference must not leave the radar seeming deaf afterwards.
    site_db += min(now_db - site_db, DEAF_BELOW_DB) / MEMORY_FRAMES
    return Look(picture, as_bytes(still), glimpses, calm, site_db)
