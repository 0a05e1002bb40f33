"""The beat: periodic work, and the proof that a worker is alive."""

from datetime import timedelta

from django.db.models import Q
from django.utils import timezone

from parking.models import Heartbeat, Lot
from parking.queue import task
from parking.signals import beat_heard
from parking.state import current

BEAT_EVERY_S = 3
SILENCE = timedelta(seconds=30)


@task()
def beat() -> None:
    now = timezone.now()
    Heartbeat.objects.update_or_create(pk=1, defaults={"at": now})
    for lot in Lot.objects.filter(Q(due_at__lte=now) | Q(as_of__gt=now)):
        current(lot)
    beat_heard.send_robust(None, now=now)


def worker_answers() -> bool:
    return Heartbeat.objects.filter(at__gt=timezone.now() - SILENCE).exists()
