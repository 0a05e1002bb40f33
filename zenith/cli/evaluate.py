"""`zenith evaluate`: which model is better, on pictures whose truth is known."""

import json
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from vision.errors import BadInput

if TYPE_CHECKING:
    from vision.evaluation.cases import Case
    from vision.evaluation.report import Report

    Scorer = Callable[[Iterable[Case]], Report]


def evaluate(
    folder: Annotated[
        Path | None,
        typer.Argument(help="Photos with a labels.json.", show_default="20 rendered scenes"),
    ] = None,
    detector: Annotated[
        list[str] | None, typer.Option(help="default or mask-rcnn. Repeat it to compare them.")
    ] = None,
    classifier: Annotated[
        list[str] | None,
        typer.Option(help="For angled views: default, malexnet or a file. May be repeated."),
    ] = None,
    mapper: Annotated[
        list[str] | None,
        typer.Option(help="Score a mapper: auto, lines or learned. May be repeated."),
    ] = None,
    view: Annotated[
        Literal["overhead", "angled"], typer.Option(help="Leaves out photos of the other view.")
    ] = "overhead",
    split: Annotated[
        str | None, typer.Option(help="Only the photos of this split or site.")
    ] = None,
    condition: Annotated[
        str | None, typer.Option(help="Spoil the photos first: grey, dark, hazy or soft.")
    ] = None,
    page: Annotated[
        Path | None, typer.Option(help="Write an HTML page that shows every mistake.")
    ] = None,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print one line of JSON for each model.")
    ] = False,
) -> None:
    """Score detectors or mappers on a labelled folder."""
    from rich.console import Console
    from rich.progress import track

    from vision.evaluation.cases import read_cases, spoilt
    from vision.evaluation.page import write_page
    from vision.evaluation.protocol import four_state_cases

    if page and (page.suffix.lower() not in (".html", ".htm") or not page.parent.is_dir()):
        raise BadInput(f"--page needs a name that ends in .html, in a folder that exists: {page}")
    console, reports = Console(stderr=True), []
    for score in _scorers(detector or [], classifier or [], mapper or [], view):
        cases = spoilt(read_cases(folder, view, split) if folder else four_state_cases(), condition)
        quiet = not console.is_terminal
        reports.append(
            score(track(cases, "Scoring", console=console, transient=True, disable=quiet))
        )
    if as_json:
        for report in reports:
            print(json.dumps({"model": report.name, **report.figures}))
    else:
        _print_tables(reports)
    if page:
        source = folder.resolve().name if folder else "rendered scenes"
        write_page(page, ", ".join(filter(None, (source, split, condition))), reports)


def _scorers(
    detectors: list[str], classifiers: list[str], mappers: list[str], view: str
) -> "list[Scorer]":
    """Every model is loaded before the first is scored, so that a wrong name costs no wait."""
    from vision.classifiers import load_classifier, read_choice
    from vision.evaluation.outlines import score_mapper
    from vision.evaluation.spaces import score_classifier, score_detector
    from vision.mapping import METHODS, map_spaces

    if bool(mappers) + bool(detectors) + bool(classifiers) > 1:
        raise BadInput("Score detectors, classifiers or mappers: their figures do not compare.")
    if unknown := set(mappers) - set(METHODS):
        raise BadInput(f"There is no mapper {min(unknown)!r}; choose {', '.join(METHODS)}.")
    if mappers:
        return [partial(score_mapper, m, mapper=partial(map_spaces, method=m)) for m in mappers]  # type: ignore[arg-type]
    if classifiers or (view == "angled" and not detectors):
        loaded = {name: load_classifier(read_choice(name)) for name in classifiers or ["default"]}
        return [partial(score_classifier, name, classifier=c) for name, c in loaded.items()]
    names = detectors or ["default"]
    return [partial(score_detector, name, detector=name) for name in names]


def _print_tables(reports: "list[Report]") -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table

    from vision.evaluation.report import comparison, confusion

    for title, rows in [(None, comparison(reports)), *((r.name, confusion(r)) for r in reports)]:
        if rows:
            (first, *others), *body = rows
            columns = (Column(name, justify="right") for name in others)
            table = Table(first, *columns, title=title, box=box.SIMPLE_HEAD)
            for row in body:
                table.add_row(*row)
            Console(markup=False).print(table)
