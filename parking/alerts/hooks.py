from datetime import datetime

from django.dispatch import receiver

from parking import state
from parking.alerts import rules
from parking.alerts.delivery import FIRST_RETRY, deliver, sendable
from parking.models.alerts import AlertSettings
from parking.queue import nudge
from parking.signals import beat_heard


@receiver(beat_heard)
def check_lots(now: datetime, **_: object) -> None:
    for alerting in AlertSettings.objects.select_related("lot"):
        rules.check(alerting, state.current(alerting.lot), now)


@receiver(beat_heard)
def retry_deliveries(now: datetime, **_: object) -> None:
    for pk in sendable(now).values_list("pk", flat=True)[:50]:
        nudge(deliver, pk, expires=FIRST_RETRY.total_seconds())
