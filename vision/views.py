"""The analyser for each view, overhead or angled."""

from collections.abc import Callable
from functools import partial

from vision.analysis import Analyser, BaseAnalyser
from vision.angled import AngledAnalyser
from vision.classifiers import load_classifier
from vision.errors import BadInput
from vision.maps import SpaceMap
from vision.values import shown
from vision.vehicles import load_detector


def analyser_maker(
    view: str = "overhead", detector: str = "default", classifier: str | dict = "default"
) -> Callable[[SpaceMap], BaseAnalyser]:
    """Checks the detector for an overhead view, or loads the classifier for an angled one."""
    if view == "overhead":
        if detector != "default":  # which finder that is depends on the map
            load_detector(detector)  # to tell of a wrong name before any photo is read
        return partial(Analyser, detector=detector)
    if view == "angled":
        return partial(AngledAnalyser, classifier=load_classifier(classifier))
    raise BadInput(f"The view must be overhead or angled, not {shown(view)}.")
