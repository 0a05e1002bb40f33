"""Where the pictures of `--overlay` go."""

from collections.abc import Callable
from pathlib import Path

from vision.errors import BadInput


def overlay_writer(target: Path, photos: list[Path], many: bool) -> Callable[..., None]:
    """Several overlays go into the folder `target`, or beside it if it names a picture."""
    from vision.overlay import draw_analysis
    from vision.photos import write_photo
    from vision.replay import PHOTOS

    refuse_to_overwrite(target, photos)
    in_folder = target.is_dir() or (many and target.suffix.lower() not in PHOTOS)
    if in_folder:
        try:
            target.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise BadInput(f"Cannot make the folder {target}: {error.strerror}.") from None
    written: set[Path] = set()

    def draw(name: str, *drawn: object) -> None:
        source, _, time = name.partition("#t=")
        stem = Path(source).stem + (time and f"-{time}s")
        path = target.with_stem(f"{target.stem}-{stem}") if many and not in_folder else target
        path = target / f"{stem}-overlay.png" if in_folder else path
        if path in written:
            path = path.with_stem(f"{path.stem}-{len(written)}")
        written.add(path)
        write_photo(path, draw_analysis(*drawn))  # type: ignore[arg-type]

    return draw


def refuse_to_overwrite(overlay: Path | None, photos: list[Path]) -> None:
    if overlay and overlay.is_file() and overlay.resolve() in [path.resolve() for path in photos]:
        raise BadInput(f"The overlay would overwrite the photo {overlay}.")
