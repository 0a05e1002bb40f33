"""Checks on an installation. Each yields whether something is well, and a line that says so."""

from collections.abc import Iterator

import numpy as np
from django.conf import settings
from django.db import connection
from django.utils import timezone
from kombu.exceptions import OperationalError

from parking.clock import worker_answers
from parking.live.disk import LOW_BYTES, free_bytes
from parking.live.health import Health, for_health, health_of, plain_health
from parking.models import Camera
from radar.models import Radar
from vision import vehicles
from vision.errors import BadInput
from vision.runtime import WEIGHTS, open_session
from zenith.celery import app

Findings = Iterator[tuple[bool, str]]


def queue() -> Findings:
    if settings.REDIS_URL:
        try:
            with app.connection() as broker:
                broker.ensure_connection(max_retries=0)
            yield True, "Redis answers."
        except OperationalError as error:
            yield False, f"Redis does not answer: {error}"
    start = "zenith worker" if settings.REDIS_URL else "zenith serve"
    if worker_answers():
        yield True, "A worker answers."
    else:
        yield False, f"No worker has answered in the last 30 s. Is `{start}` running?"


def database() -> Findings:
    verdict = "ok"
    if connection.vendor == "sqlite":
        with connection.cursor() as cursor:
            cursor.execute("PRAGMA quick_check(1)")
            verdict = cursor.fetchone()[0]
    if verdict == "ok":
        yield True, f"The database ({connection.display_name}) answers and is up to date."
    else:
        yield False, f"The database is damaged; restore a backup. {verdict}"


def models() -> Findings:
    for path in sorted(WEIGHTS.glob("*.onnx")):
        try:
            open_session(path)
            yield True, f"The model {path.stem} loads."
        except Exception as error:  # ONNX Runtime's errors share no narrower base
            yield False, f"The model {path.stem} does not load; install Zenith again. {error}"
    # With Redis, another machine's worker may be the one that has the detector.
    in_use = [] if settings.REDIS_URL else Camera.objects.values_list("detector", flat=True)
    for name in sorted(set(in_use)):
        try:
            vehicles.load_detector(name)(np.zeros((64, 64, 3), np.uint8), 0.1)
            yield True, f"The detector {name} runs."
        except BadInput as error:
            yield False, str(error)


def disk() -> Findings:
    free = free_bytes()
    yield free >= LOW_BYTES, f"{settings.DATA_DIR} has {free / 1e9:.1f} GB free."


def sensors() -> Findings:
    now = timezone.now()
    for camera in for_health(Camera.objects.select_related("lot")):
        yield _finding(f"Camera “{camera}” of {camera.lot}", health_of(camera, now))
    for radar in Radar.objects.select_related("lot"):
        yield _finding(f"Radar “{radar}” of {radar.lot}", plain_health(radar, now))


def _finding(name: str, health: Health) -> tuple[bool, str]:
    return health.status == "working", f"{name}: {health.title.lower()}. {health.detail}".strip()


CHECKS = (database, queue, models, disk, sensors)
