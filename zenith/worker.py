"""Celery workers, and the clock that drives the periodic work."""

import os
import threading
from collections.abc import Callable, Sequence

from celery.worker import WorkController
from django.conf import settings

from parking import frames, jobs
from parking.clock import BEAT_EVERY_S, beat
from parking.queue import nudge
from radar import frames as radar_frames
from zenith.celery import make_app

THREADS = {"frames": os.cpu_count() or 1, "jobs": 3, "mask-rcnn": 1}
"""By queue."""


def run_workers(queues: Sequence[str]) -> list[threading.Thread]:
    """One for each queue, so that slow work never holds up a frame."""
    if "frames" in queues:
        # Each core has a frame of its own, so sharing one among them only adds work.
        os.environ.setdefault("ZENITH_THREADS", "1")
    return [in_background(worker.start) for worker in list(map(_worker, queues))]


def embed_workers() -> None:
    frames.release_claims()
    jobs.release_claims()
    radar_frames.release_claims()
    run_workers(list(THREADS))


def _worker(queue: str) -> WorkController:
    # An app remembers which queues it reads, so workers in one process each need their own.
    app = make_app()
    if not settings.REDIS_URL and queue != "frames":
        app.conf.update(CELERY_BROKER_TRANSPORT_OPTIONS={"polling_interval": 0.1})
    return app.WorkController(
        pool_cls="threads",
        concurrency=THREADS[queue],
        queues=[queue],
        use_eventloop=False,  # a process has only one
        without_heartbeat=True,
        without_mingle=True,
        without_gossip=True,
    )


def keep_time(stop: threading.Event, queues: Sequence[str] = tuple(THREADS)) -> None:
    while not stop.is_set():
        if "frames" in queues:
            nudge(beat, expires=5 * BEAT_EVERY_S)
        frames.resend_lost(queues)
        stop.wait(BEAT_EVERY_S)


def in_background(service: Callable[..., object], *arguments: object) -> threading.Thread:
    thread = threading.Thread(target=service, args=arguments, name=service.__name__, daemon=True)
    thread.start()
    return thread
