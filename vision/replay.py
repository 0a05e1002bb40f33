"""Recordings: a video file, or a folder of photos with the time in their names."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from itertools import count
from pathlib import Path

import cv2

from vision.errors import BadInput
from vision.geometry import Image
from vision.photos import read_photo

PHOTOS = {".jpg", ".jpeg", ".jfif", ".png", ".gif", ".webp", ".bmp", ".tif", ".tiff"}
VIDEOS = {".mp4", ".m4v", ".mov", ".mkv", ".avi", ".webm", ".mpg", ".mpeg", ".ts"}
EVERY_S = 1.0

_COUNT_THEIR_FRAMES = {".mp4", ".m4v", ".mov"}
_STAMP = re.compile(
    r"(?<!\d)((?:19|20)\d\d)[-_.]?(\d\d)[-_.]?(\d\d)(?:[-_T ]| at )?"
    r"(\d\d)[-_.:h]?(\d\d)(?:[-_.:m]?(\d\d))?"
)
_EPOCH = re.compile(r"(?<!\d)([12]\d{9})(?:\d{3})?(?!\d)")

Frame = tuple[str, datetime | None, Image]


def is_recording(path: Path) -> bool:
    return path.is_dir() or path.suffix.lower() in VIDEOS


def frames(path: Path, every_s: float = EVERY_S) -> Iterator[Frame]:
    """A name, the time if the file's name tells it, and the picture; oldest first.

    A video gives one frame every `every_s`, named like `lot.mp4#t=12.0`.
    """
    if not is_recording(path):
        yield str(path), taken_at(path), read_photo(path)
    elif path.is_dir():
        for photo in _photos(path):
            yield str(photo), taken_at(photo), read_photo(photo)
    else:
        yield from _video_frames(path, every_s)


def frame_count(path: Path, every_s: float = EVERY_S) -> int:
    """For a progress bar. A video's header may be a little off."""
    if not is_recording(path):
        return 1
    if path.is_dir():
        return len(_photos(path))
    video = _video(path)
    total = video.get(cv2.CAP_PROP_FRAME_COUNT)
    return max(round(min(total, total / (video.get(cv2.CAP_PROP_FPS) or 25) / every_s)), 1)


def taken_at(path: Path) -> datetime | None:
    """A date and time in a name have no zone: they are the camera's own. Unix time is UTC."""
    if stamp := _STAMP.search(path.stem):
        year, month, day, hour, minute, second = map(int, stamp.groups("0"))
        with suppress(ValueError):
            return datetime(year, month, day, hour, minute, second)  # noqa: DTZ001
    if epoch := _EPOCH.search(path.stem):
        return datetime.fromtimestamp(int(epoch[1]), UTC)
    return None


def _photos(folder: Path) -> list[Path]:
    photos = [
        path
        for path in folder.iterdir()
        if path.suffix.lower() in PHOTOS and not path.name.startswith(".")
    ]
    if not photos:
        raise BadInput(f"There are no photos in {folder}.")

    def order(photo: Path) -> tuple[str, str]:
        padded = re.sub(r"\d+", lambda number: number[0].zfill(20), photo.name)
        return str(taken_at(photo)), padded

    return sorted(photos, key=order)


def _video(path: Path) -> cv2.VideoCapture:
    if not path.is_file():
        raise BadInput(f"Cannot read {path}: No such file or directory.")
    # Both would print their own account of a broken file.
    os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")
    cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_ERROR)
    # An absolute path cannot be mistaken for one of FFmpeg's protocols.
    video = cv2.VideoCapture(str(path.absolute()), cv2.CAP_FFMPEG)
    if not video.isOpened():
        raise BadInput(f"{path} is not a video that can be read, or it is cut short.")
    return video


def _video_frames(path: Path, every_s: float) -> Iterator[Frame]:
    video, start, due_s = _video(path), taken_at(path), 0.0
    for grabbed in count():
        if not video.grab():
            if not grabbed:
                raise BadInput(f"{path} holds no frames.")
            counted = path.suffix.lower() in _COUNT_THEIR_FRAMES
            if counted and grabbed < 0.8 * video.get(cv2.CAP_PROP_FRAME_COUNT):
                raise BadInput(f"{path} is cut short or damaged after {grabbed} frames.")
            return
        offset_s = video.get(cv2.CAP_PROP_POS_MSEC) / 1000
        if offset_s + 1e-3 >= due_s:
            due_s = ((offset_s + 1e-3) // every_s + 1) * every_s
            time = start and start + timedelta(seconds=offset_s)
            yield f"{path}#t={round(offset_s, 2)}", time, video.retrieve()[1]
