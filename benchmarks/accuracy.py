"""How often each finder is right: on real photos, spoilt ones, and the four-state protocol.

python -m benchmarks.accuracy
"""

from collections.abc import Iterator
from pathlib import Path

from vision.evaluation.cases import CONDITIONS, read_cases, spoilt
from vision.evaluation.protocol import four_state_cases
from vision.evaluation.spaces import score_detector
from vision.render.vehicles import Vehicle
from vision.runtime import WEIGHTS
from vision.training.cutouts import cut_by_labels, cut_out, fit_shapes
from vision.training.photos import HELD_OUT_SITES, STREET_SETS, street_photos
from vision.vehicles.finder import Finder

DATA = Path(__file__).parents[2] / "shared" / "data"


def fleets() -> Iterator[tuple[str, list[Vehicle]]]:
    """Real cars that training never saw.

    The finder's turned boxes cut them tightly, but are the project's own. The public labels are
    independent, but upright, so they take in some road, which then counts as car.
    """
    finder = Finder(WEIGHTS / "finder.onnx")
    cuts = {"finder": lambda photo: cut_out(fit_shapes(photo, finder)), "labels": cut_by_labels}
    for site, view in HELD_OUT_SITES.items():
        photos = street_photos(DATA, STREET_SETS[0], site)
        for name, cut in cuts.items():
            cars = [car for photo in photos for car in cut(photo)]
            yield f"{len(cars)} real, {view}, cut by {name}", cars


def score(detector: str) -> None:
    photos = list(read_cases(DATA / "overhead/stalls", "overhead"))
    print(f"\n# {detector}")
    print(f"{'Real photos':38}{'spaces':>8}{'right':>9}{'false free':>12}{'unknown':>9}")
    for condition in (None, *CONDITIONS):
        found = score_detector(detector, spoilt(photos, condition), detector).figures
        print(
            f"{condition or 'as taken':38}{found['spaces']:8}{found['accuracy']:9.2%}"
            f"{found['false_free']:12}{found['unknown']:9}"
        )

    print(f"\n{'Rendered, four states':38}{'states':>8}{'area':>9}{'recall':>12}{'precision':>11}")
    draws = [(f"drawn cars, seed {seed}", [], seed) for seed in range(5)]
    for name, cars, seed in draws + [(name, cars, 0) for name, cars in fleets()]:
        found = score_detector(detector, four_state_cases(cars, seed), detector).figures
        print(
            f"{name:38}{found['state_accuracy']:8.2%}{found['area_accuracy']:9.2%}"
            f"{found['recall']:12.2%}{found['precision']:11.2%}"
        )


if __name__ == "__main__":
    for name in ("default", "slim"):
        score(name)
