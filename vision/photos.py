"""Photos as people save them, turned into upright 8-bit pictures."""

import io
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import cv2
import numpy as np
import PIL.Image
import PIL.ImageOps
import simplejpeg

from vision.errors import BadInput
from vision.geometry import Image

MAX_PHOTO_BYTES = 25 * 1024 * 1024
MAX_PHOTO_PIXELS = 40_000_000

_FORMATS = ("JPEG", "PNG", "BMP", "GIF", "WEBP", "TIFF")
_TOO_MANY_PIXELS = f"The photo is over the limit of {MAX_PHOTO_PIXELS // 10**6} megapixels"
_TRUNCATED = "The photo is truncated or damaged."
_ORIENTATION = 0x0112

# Our own limit is lower than the one that Pillow warns of.
warnings.filterwarnings("ignore", category=PIL.Image.DecompressionBombWarning)


def read_file(path: Path | str, most_bytes: int) -> bytes:
    """At most one byte past the limit, so that a huge file is refused without being read."""
    try:
        with Path(path).open("rb") as file:
            return file.read(most_bytes + 1)
    except OSError as error:
        raise BadInput(f"Cannot read {path}: {error.strerror}.") from None


def write_file(path: Path, data: bytes) -> None:
    try:
        path.write_bytes(data)
    except OSError as error:
        raise BadInput(f"Cannot write {path}: {error.strerror}.") from None


def read_photo(path: Path | str) -> Image:
    data = read_file(path, MAX_PHOTO_BYTES)
    try:
        return decode_photo(data)
    except BadInput as error:
        raise BadInput(f"{path}: {error}") from None


def decode_photo(data: bytes) -> Image:
    with _opened(data) as photo:
        image = _flawless_jpeg(data) if _is_jpeg(photo) else None
        if image is not None and photo.mode != "CMYK" and photo.getexif().get(_ORIENTATION, 1) == 1:
            return image
        PIL.ImageOps.exif_transpose(photo, in_place=True)
        if photo.mode.startswith("I"):
            pixels = np.dstack([(np.asarray(photo) >> 8).astype(np.uint8)] * 3)
        else:
            photo.info.pop("transparency", None)
            pixels = np.asarray(photo.convert("RGB"))
        return np.asarray(cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR), np.uint8)


def check_photo(data: bytes) -> tuple[int, int]:
    """The upright width and height. A JPEG or a plain PNG is checked without decoding it."""
    with _opened(data) as photo:
        width, height = photo.size
        if _is_jpeg(photo):
            on_its_side = photo.getexif().get(_ORIENTATION) in (5, 6, 7, 8)
            return (height, width) if on_its_side else (width, height)
        if photo.format == "PNG" and b"eXIf" not in data and not photo.info.keys() - {"dpi"}:
            photo.verify()
            return width, height
    height, width = decode_photo(data).shape[:2]
    return width, height


def encode_jpeg(image: Image, quality: int = 90) -> bytes:
    return cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, quality])[1].tobytes()


def write_photo(path: Path, image: Image) -> None:
    """Save in the format that the name's ending says."""
    if not cv2.haveImageWriter(f"picture{path.suffix}"):
        raise BadInput(f"Cannot write {path}: its name should end in .png or .jpg.")
    write_file(path, cv2.imencode(path.suffix, image)[1].tobytes())


def _flawless_jpeg(data: bytes) -> Image | None:
    """`None` for a camera's harmless oddity. Pillow and OpenCV say nothing of lost pixels."""
    try:
        return simplejpeg.decode_jpeg(data, "BGR")
    except ValueError as error:
        if re.search("premature end|bad Huffman|instead of RST", str(error), re.I):
            raise BadInput(_TRUNCATED) from None
        return None


def _is_jpeg(photo: PIL.Image.Image) -> bool:
    return photo.format in ("JPEG", "MPO")


@contextmanager
def _opened(data: bytes) -> Iterator[PIL.Image.Image]:
    """The photo with only its header read. Whatever goes wrong inside becomes `BadInput`."""
    if not data:
        raise BadInput("The file is empty, not an image.")
    if len(data) > MAX_PHOTO_BYTES:
        raise BadInput(f"The photo is over the limit of {MAX_PHOTO_BYTES >> 20} MB.")
    stream = io.BytesIO(data)
    try:
        with PIL.Image.open(stream, formats=_FORMATS) as photo:
            if photo.width * photo.height > MAX_PHOTO_PIXELS:
                raise BadInput(f"{_TOO_MANY_PIXELS}: it is {photo.width} × {photo.height}.")
            # A decoder would paint the missing part grey, and grey looks like free spaces.
            if _is_jpeg(photo) and data.find(b"\xff\xd9", stream.tell()) < 0:
                raise BadInput(_TRUNCATED)
            yield photo
    except BadInput:
        raise
    except PIL.Image.DecompressionBombError:
        raise BadInput(f"{_TOO_MANY_PIXELS}.") from None
    except PIL.UnidentifiedImageError:
        if data.startswith((b"\xff\xd8", b"\x89PNG")):
            raise BadInput(_TRUNCATED) from None
        raise BadInput("The file is not an image in JPEG, PNG, WebP, TIFF, BMP or GIF.") from None
    except (OSError, SyntaxError, ValueError, EOFError):
        raise BadInput(_TRUNCATED) from None
