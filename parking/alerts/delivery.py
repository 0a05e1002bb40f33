"""Sending an incident by e-mail or webhook, again and again until it arrives."""

import hmac
import json
from datetime import datetime, timedelta

import requests
from django.conf import settings
from django.core.mail import send_mail
from django.core.serializers.json import DjangoJSONEncoder
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from parking.models.alerts import AlertSettings, Delivery
from parking.queue import task
from vision.errors import BadInput
from vision.sources.web import guarded_session

FIRST_RETRY = timedelta(seconds=30)
MOST_ATTEMPTS = 12
TIMEOUT_S = 10


def sendable(now: datetime) -> QuerySet[Delivery]:
    """Those that are due. "Resolved" must not overtake the news that it resolves."""
    ahead = Delivery.objects.filter(
        incident=OuterRef("incident"), channel=OuterRef("channel"), pk__lt=OuterRef("pk")
    )
    return Delivery.objects.filter(~Exists(ahead.exclude(due_at=None)), due_at__lte=now)


@task("jobs")
def deliver(delivery_id: int) -> None:
    now = timezone.now()
    due = sendable(now).filter(pk=delivery_id)
    delivery = due.select_related("incident__lot__alerting").first()
    if delivery is None:
        return
    attempts = delivery.attempts + 1
    retry_at = now + FIRST_RETRY * 2**delivery.attempts if attempts < MOST_ATTEMPTS else None
    # Zero rows: another worker has it. If this one dies, the retry is already booked.
    if not due.update(attempts=attempts, due_at=retry_at):
        return
    send = _email if delivery.channel == Delivery.Channel.EMAIL else _webhook
    this = Delivery.objects.filter(pk=delivery_id)
    try:
        send(delivery, delivery.incident.lot.alerting)
    except requests.RequestException as error:
        # Its own message would quote the address, which often holds a secret.
        this.update(error=f"The webhook could not be reached ({type(error).__name__}).")
    except (OSError, BadInput) as error:
        this.update(error=str(error)[:300])
    else:
        this.update(due_at=None, sent_at=timezone.now(), error="")


def _headline(delivery: Delivery) -> str:
    incident = delivery.incident
    resolved = "Resolved: " if delivery.event == "closed" else ""
    return " ".join(f"[{incident.lot}] {resolved}{incident.title}".split())


def _email(delivery: Delivery, alerting: AlertSettings) -> None:
    if not settings.EMAIL_HOST:
        raise BadInput("No mail server is set. Set ZENITH_SMTP_HOST.")
    incident = delivery.incident
    body = incident.detail if delivery.event == "opened" else "This is over."
    link = settings.PUBLIC_URL and f"\n\n{settings.PUBLIC_URL}/lots/{incident.lot_id}/"
    send_mail(_headline(delivery), body + link, None, alerting.emails)


def _webhook(delivery: Delivery, alerting: AlertSettings) -> None:
    incident = delivery.incident
    facts = ("id", "key", "title", "detail", "opened_at", "closed_at")
    message = {
        "id": delivery.pk,
        "event": delivery.event,
        "text": _headline(delivery),
        "lot": {"id": incident.lot_id, "name": incident.lot.name},
        "incident": {name: getattr(incident, name) for name in facts},
    }
    body = json.dumps(message, cls=DjangoJSONEncoder).encode()
    timestamp = str(int(timezone.now().timestamp()))
    signed = hmac.new(alerting.webhook_secret.encode(), f"{timestamp}.".encode() + body, "sha256")
    headers = {
        "Content-Type": "application/json",
        "Zenith-Timestamp": timestamp,
        "Zenith-Signature": f"sha256={signed.hexdigest()}",
    }
    with (
        guarded_session() as session,
        session.post(
            alerting.webhook_url,
            body,
            headers=headers,
            timeout=TIMEOUT_S,
            allow_redirects=False,
            stream=True,
        ) as response,
    ):
        if response.status_code // 100 != 2:
            raise BadInput(f"The webhook answered {response.status_code}.")
