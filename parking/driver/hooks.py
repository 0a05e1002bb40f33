from datetime import datetime

from django.dispatch import receiver
from django.utils import timezone

from parking.driver import arrivals, entrances, holds
from parking.models import Camera, Lot, SpaceState
from parking.models.sensors import SHORTEST_TRUST
from parking.signals import frame_analysed, states_changed, time_passed
from vision.watcher import Look


@receiver(states_changed)
def follow_drivers(lot: Lot, states: list[SpaceState], at: datetime, **_: object) -> None:
    """What a backlog says of long ago ends no hold. How it leaves the lot is looked at next."""
    if at < timezone.now() - SHORTEST_TRUST:
        lot.wake_at(timezone.now())
    else:
        arrivals.follow(lot, states)


@receiver(time_passed)
def review_holds(lot: Lot, now: datetime, **_: object) -> None:
    if held := holds.expire(lot, now):
        states = lot.states.filter(space__in=held).select_related("space").defer("space__shape")
        follow_drivers(lot, list(states), now)


@receiver(frame_analysed)
def watch_entrances(camera: Camera, look: Look, at: datetime, **_: object) -> None:
    entrances.watch(camera, look, at)
