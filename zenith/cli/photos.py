"""The commands that work on photos alone, with no database."""

import atexit
import gc
import json
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from vision.errors import BadInput
from zenith.cli.overlays import overlay_writer, refuse_to_overwrite

if TYPE_CHECKING:
    from vision.analysis import Analysis
    from vision.calibration import Calibration
    from vision.geometry import Image, Points
    from vision.maps import SpaceMap

Photo = Annotated[Path, typer.Argument(help="A photo of the lot from above.")]
MapFile = Annotated[
    Path,
    typer.Option("--map", help="From Zenith, Ultralytics, COCO, VIA, LabelMe, CVAT or PKLot."),
]
DetectorName = Annotated[str | None, typer.Option(help="Another vehicle finder than the default.")]
ClassifierName = Annotated[
    str, typer.Option(help="For an angled view: default, malexnet, or a file of your own.")
]
View = Annotated[str, typer.Option(help="overhead or angled.")]


def map_photo(
    photo: Photo,
    block: Annotated[
        list[str] | None,
        typer.Option(help="x,y,x,y,...: a polygon round a group of spaces. May be repeated."),
    ] = None,
    ground: Annotated[
        list[str] | None,
        typer.Option(help="x,y,X,Y: a pixel and its place in metres. Four map an angled view."),
    ] = None,
    method: Annotated[str, typer.Option(help="auto, lines or learned.")] = "auto",
    overlay: Annotated[Path | None, typer.Option(help="Draw the map into this picture.")] = None,
    format: Annotated[str, typer.Option(help="zenith, ultralytics or coco.")] = "zenith",
) -> None:
    """Find the spaces in a photo and print their map."""
    from vision.formats import write_map
    from vision.likeness import likeness_of
    from vision.mapping import map_spaces
    from vision.mapping.rectified import map_rectified
    from vision.overlay import draw_map
    from vision.photos import read_photo, write_photo

    blocks = [_block(text) for text in block or []]
    refuse_to_overwrite(overlay, [photo])
    image = read_photo(photo)
    mapper = partial(map_rectified, calibration=_calibration(ground)) if ground else map_spaces
    space_map = mapper(image, blocks=blocks, method=method)  # type: ignore[arg-type]
    document = write_map(space_map, format, photo_name=photo.name, likeness=likeness_of(image))
    if overlay:
        write_photo(overlay, draw_map(image, space_map))
    print(document.decode())


def analyse(
    photos: Annotated[list[Path], typer.Argument(help="Photos, folders of photos, or videos.")],
    map_file: MapFile,
    view: View = "overhead",
    detector: DetectorName = None,
    classifier: ClassifierName = "default",
    overlay: Annotated[
        Path | None,
        typer.Option(help="Draw the result into this picture, or for many into this folder."),
    ] = None,
    every: Annotated[float, typer.Option(help="Seconds between the frames of a video.")] = 1.0,
) -> None:
    """Print one line of JSON for each photo: its vehicles and the state of each space."""
    _start_quickly()
    from vision.replay import frame_count, frames, is_recording
    from vision.values import parse_number

    parse_number(every, "--every", 0.001, 86_400)
    read = _reader(map_file, view, detector, classifier)
    many = len(photos) > 1 or is_recording(photos[0])
    draw = overlay_writer(overlay, photos, many) if overlay else None
    faults: list[str] = []
    with _progress(sum(frame_count(path, every) for path in photos)) as advance:
        for path in photos:
            try:
                for name, _, image in frames(path, every):
                    space_map, analysis = read(name, image)
                    if analysis.wrong_shape:
                        faults.append(f"{name}: {analysis.problem}")
                    elif draw:
                        draw(name, image, space_map, analysis)
                    print(json.dumps({"photo": name, **analysis.document()}), flush=True)
                    advance()
            except BadInput as error:
                faults.append(str(error))
    # One bad photo does not cost the others their lines.
    if faults := list(dict.fromkeys(faults)):
        raise BadInput(faults[0] + (f" (And {len(faults) - 1} more.)" if faults[1:] else ""))


def recommend(
    photo: Photo,
    map_file: MapFile,
    length: Annotated[float, typer.Option(help="The vehicle's length in metres.")],
    width: Annotated[float, typer.Option(help="Its width in metres, without mirrors.")],
    need: Annotated[
        list[str] | None, typer.Option(help="accessible, ev or reserved. May be repeated.")
    ] = None,
    view: View = "overhead",
    detector: DetectorName = None,
    classifier: ClassifierName = "default",
) -> None:
    """Print the best free space for a vehicle of this size, and why."""
    _start_quickly()
    from vision import choice
    from vision.fit import Vehicle
    from vision.photos import read_photo

    vehicle = Vehicle(length, width, frozenset(need or ()))
    image = read_photo(photo)
    space_map, analysis = _reader(map_file, view, detector, classifier)(photo.name, image)
    if analysis.wrong_shape:
        raise BadInput(f"{photo}: {analysis.problem}")
    space, reason = choice.recommend(space_map, analysis.readings, vehicle)
    if analysis.problem:
        reason += f" {analysis.problem}"
    answer = {"space": space, "reason": reason, "scale_assumed": analysis.scale_assumed}
    print(json.dumps(answer))


def _start_quickly() -> None:
    """Looking for cycles among the imported modules, and again at exit, takes a fifth of a run."""
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)


def _block(text: str) -> "Points":
    from vision.values import parse_points, shown

    try:
        numbers = [float(number) for number in text.replace(",", " ").split()]
        points = list(zip(numbers[::2], numbers[1::2], strict=True))
    except ValueError:
        raise BadInput(f"A block is pairs of numbers, x,y,x,y,..., not {shown(text)}.") from None
    return parse_points(points, f"The block {shown(text)}")


def _calibration(ground: list[str]) -> "Calibration":
    from vision.calibration import parse_calibration
    from vision.values import shown

    pairs = []
    for text in ground:
        try:
            x, y, east, south = map(float, text.replace(",", " ").split())
        except ValueError:
            raise BadInput(f"A ground point is four numbers, x,y,X,Y, not {shown(text)}.") from None
        pairs.append({"pixel": [x, y], "ground": [east, south]})
    return parse_calibration({"ground_points": pairs})


def _reader(
    map_file: Path, view: str, detector: str | None, classifier: str
) -> Callable[[str, "Image"], tuple["SpaceMap", "Analysis"]]:
    """A file may hold maps of several photos, and may leave their size to the first one seen."""
    from vision.classifiers import read_choice
    from vision.formats.reading import MAX_MAP_BYTES, map_of, read_sheets
    from vision.formats.sheets import Sheet, sheet_for
    from vision.likeness import MapReader
    from vision.photos import read_file
    from vision.views import analyser_maker

    if view == "overhead" and classifier != "default":
        raise BadInput("--classifier goes with --view angled.")
    if view == "angled" and detector not in (None, "default"):
        raise BadInput("--detector goes with --view overhead.")
    make = analyser_maker(view, detector or "default", read_choice(classifier))
    data = read_file(map_file, MAX_MAP_BYTES)
    with _naming(map_file):
        sheets = read_sheets(data)
    readers: dict[Sheet, MapReader] = {}

    def read(name: str, image: "Image") -> tuple["SpaceMap", "Analysis"]:
        with _naming(map_file):
            sheet = sheet_for(sheets, name)
            if sheet not in readers:
                if not sheet.shapes:
                    raise BadInput("The map has no spaces.")
                space_map = map_of(sheet, (image.shape[1], image.shape[0]))
                readers[sheet] = MapReader(space_map, sheet.keys.get("likeness"), make)
        return readers[sheet].read(image)

    return read


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        yield
    except BadInput as error:
        raise BadInput(f"{path}: {error}") from None


@contextmanager
def _progress(total: int) -> Iterator[Callable[[], None]]:
    """A bar on stderr, when that is a terminal and the lines are going somewhere else."""
    if total < 2 or not sys.stderr.isatty() or sys.stdout.isatty():
        yield lambda: None
        return
    with typer.progressbar(length=total, label="Analysing", show_pos=True, file=sys.stderr) as bar:
        yield lambda: bar.update(1)
