"""A Celery worker and the clock that drives the periodic work."""

import os
import threading
from collections.abc import Callable, Sequence

from celery.worker import WorkController
from django.conf import settings

from parking import frames, mapping
from parking.clock import BEAT_EVERY_S, beat
from parking.queue import nudge
from radar import frames as radar_frames
from zenith.celery import make_app

THREADS = {"frames": os.cpu_count() or 1, "jobs": 3, "mask-rcnn": 1}
"""By queue."""


def make_worker(queues: Sequence[str]) -> WorkController:
    # An app remembers which queues it reads, so workers in one process each need their own.
    app = make_app()
    if "frames" in queues:
        # Each core has a frame of its own, so sharing one among them only adds work.
        os.environ.setdefault("ZENITH_THREADS", "1")
    if not settings.REDIS_URL and "frames" not in queues:
        app.conf.update(CELERY_BROKER_TRANSPORT_OPTIONS={"polling_interval": 0.1})
    return app.WorkController(
        pool_cls="threads",
        concurrency=sum(THREADS[queue] for queue in queues),
        queues=queues,
        without_heartbeat=True,
        without_mingle=True,
        without_gossip=True,
    )


def embed_workers() -> None:
    """One for each queue, so that slow work never holds up a frame."""
    frames.release_claims()
    mapping.release_claims()
    radar_frames.release_claims()
    for worker in [make_worker([queue]) for queue in THREADS]:
        in_background(worker.start)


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
