"""Whether a map seems to be of a view from above, or of one across the lot."""

import numpy as np

from vision.geometry import signed_areas
from vision.maps import SpaceMap
from vision.shapes import quads_of


def suggest_view(space_map: SpaceMap) -> str | None:
    """From above, spaces are alike. From a pole, the near ones are larger and of another shape.

    `None` when there are too few whole spaces to tell.
    """
    quads = quads_of(space_map)
    quads = quads[((quads > 2) & (quads < np.subtract(space_map.image_size, 2))).all(axis=(1, 2))]
    if len(quads) < 6:
        return None
    centres = quads.mean(axis=1)
    sizes = np.sqrt(np.abs(signed_areas(quads)))[centres[:, 1].argsort()]
    far, _, near = map(np.median, np.array_split(sizes, 3))
    longer, shorter = np.log(np.linalg.svd(quads - centres[:, None], compute_uv=False)).T
    shape = np.median(longer - shorter)
    variety = np.median(np.abs(longer - shorter - shape))
    boxes_round_cars = shape < 0.2
    angled = variety > 0.15 or (near > 1.2 * far and (variety > 0.07 or boxes_round_cars))
    return "angled" if angled else "overhead"
