"""Scores what is said of each space, and the vehicles found on the way."""

import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any

import shapely

from vision.analysis import Analyser, BaseAnalyser
from vision.angled import AngledAnalyser
from vision.classifiers import Classifier
from vision.errors import BadInput
from vision.evaluation.cases import Case
from vision.evaluation.outlines import compare, outline_figures, timing
from vision.evaluation.report import Mistake, Report, interval, mistake
from vision.geometry import Points
from vision.mapping.scoring import Score
from vision.readings import Reading, State
from vision.vehicles import Detector, load_detector

Look = tuple[dict[str, Reading], Points]
"""The readings of a picture's spaces, and the outlines of its vehicles."""

_VERDICTS = {False: "false_free", True: "false_occupied", None: "unknown"}
_WORDS = {False: "free", True: "occupied", None: "unknown"}


def score_detector(name: str, cases: Iterable[Case], detector: Detector | str) -> Report:
    return score_looks(name, cases, partial(_prepare, detector))


def score_classifier(name: str, cases: Iterable[Case], classifier: Classifier) -> Report:
    return score_looks(
        name, cases, lambda case: _analysing(AngledAnalyser(case.space_map, classifier), case)
    )


def score_looks(
    name: str, cases: Iterable[Case], prepare: Callable[[Case], Callable[[], Look]]
) -> Report:
    """`prepare` does what a camera does once for its map; only what it returns is timed."""
    verdicts: list[tuple[str, Counter[str]]] = []
    states: Counter[tuple[State, State]] = Counter()
    mistakes: list[Mistake] = []
    vehicles, seconds, upright = [], [], False
    for case in cases:
        look = prepare(case)
        start = time.perf_counter()
        readings, outlines = look()
        seconds.append(time.perf_counter() - start)
        if case.occupied:
            verdicts.append((case.site, Counter(_verdicts(case, readings))))
        states.update((truth, readings[space].state) for space, truth in case.states.items())
        mistakes += _wrong_spaces(case, readings, outlines)
        if case.vehicles is not None:
            score, wrong = _score_vehicles(case, outlines)
            vehicles.append(score)
            mistakes += wrong
            upright |= case.upright
    if not (verdicts or states or vehicles):
        raise BadInput(
            "Nothing is labelled: no space is free or occupied, and no vehicle is drawn."
        )
    figures = timing(seconds)
    figures |= _occupancy_figures(verdicts) if verdicts else {}
    figures |= _state_figures(states) if states else {}
    figures |= outline_figures(vehicles, "vehicles", not upright) if vehicles else {}
    return Report(name, figures, mistakes)


def _prepare(detector: Detector | str, case: Case) -> Callable[[], Look]:
    if not case.space_map.spaces:
        detect = detector if callable(detector) else load_detector(detector)
        return lambda: ({}, detect(case.image, case.metres_per_pixel).outlines)
    return _analysing(Analyser(case.space_map, detector), case)


def _analysing(analyser: BaseAnalyser, case: Case) -> Callable[[], Look]:
    def look() -> Look:
        analysis = analyser.analyse(case.image)
        return analysis.readings, analysis.vehicles.outlines

    return look


def _verdicts(case: Case, readings: dict[str, Reading]) -> Iterator[str]:
    for space, truth in case.occupied.items():
        said = readings[space].occupied
        yield "right" if said == truth else _VERDICTS[said]


def _wrong_spaces(case: Case, readings: dict[str, Reading], found: Points) -> Iterator[Mistake]:
    for space in case.space_map.spaces:
        read = readings[space.id]
        if case.occupied.get(space.id, read.occupied) != read.occupied:
            kind = _VERDICTS[read.occupied].replace("_", " ").capitalize()
            truth, said = _WORDS[case.occupied[space.id]], _WORDS[read.occupied]
        elif case.states.get(space.id, read.state) != read.state:
            kind, truth, said = "Wrong state", case.states[space.id], read.state
        else:
            continue
        amount = "" if read.occupancy is None else f" ({read.occupancy:.0%})"
        detail = f"Space {space.id} is {truth}, read as {said}{amount}"
        yield mistake(kind, case, detail, space.points, [space.points], found)


def _score_vehicles(case: Case, outlines: Points) -> tuple[Score, list[Mistake]]:
    found, truth = list(outlines), case.vehicles or []
    if case.upright:
        found, truth = ([_upright_box(outline) for outline in side] for side in (found, truth))
    if case.space_map.spaces:  # A detector looks only round the spaces.
        spaces = shapely.union_all([shapely.Polygon(s.points) for s in case.space_map.spaces])
        found, truth = (
            [
                outline
                for outline in side
                if spaces.intersects(shapely.multipoints(outline).convex_hull)
            ]
            for side in (found, truth)
        )
    return compare(case, "vehicle", found, truth)


def _upright_box(outline: Points) -> Points:
    return shapely.get_coordinates(shapely.box(*outline.min(axis=0), *outline.max(axis=0)))[:4]


def _occupancy_figures(verdicts: list[tuple[str, Counter[str]]]) -> dict[str, Any]:
    sites: dict[str, Counter[str]] = {}
    for site, photo in verdicts:
        sites.setdefault(site, Counter()).update(photo)
    total = sum(sites.values(), Counter())
    return {
        "spaces": total.total(),
        "accuracy": total["right"] / total.total(),
        "accuracy_interval": interval([(photo["right"], photo.total()) for _, photo in verdicts]),
        **{verdict: total[verdict] for verdict in _VERDICTS.values()},
        "sites": {site: count["right"] / count.total() for site, count in sites.items() if site},
    }


def _state_figures(states: Counter[tuple[State, State]]) -> dict[str, Any]:
    return {
        "state_accuracy": sum(states[state, state] for state in State) / states.total(),
        "confusion": {
            truth.value: {said.value: states[truth, said] for said in State}
            for truth in State
            if truth != State.UNKNOWN
        },
    }
