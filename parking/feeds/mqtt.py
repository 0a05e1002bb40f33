"""Keeps each lot's broker in step with the lot. Of many processes, the one that claims it does."""

import logging
import secrets
import threading
from datetime import timedelta

from django.db import close_old_connections
from django.db.models import Q
from django.utils import timezone
from paho.mqtt.client import Client, MQTTMessage
from paho.mqtt.enums import CallbackAPIVersion
from paho.mqtt.reasoncodes import ReasonCode

from parking import state
from parking.feeds import home_assistant
from parking.models import Lot
from parking.models.feeds import Feeds

EVERY_S = 1
LEASE = timedelta(seconds=15)
KEEPALIVE_S = 15

log = logging.getLogger(__name__)


def broker_of(feeds: Feeds) -> tuple:
    login = feeds.mqtt_username, feeds.mqtt_password
    return feeds.mqtt_host, feeds.mqtt_port, feeds.mqtt_tls, login


class Publisher:
    """One lot's connection. Paho's thread only takes notes; `sync` does the work."""

    def __init__(self, feeds: Feeds) -> None:
        self.broker = broker_of(feeds)
        self.status = "Connecting…"
        self._availability = home_assistant.availability_topic(feeds.lot_id)
        self._filters = home_assistant.filters_of(feeds.lot)
        self._sent: dict[str, str] = {}
        self._shown: object = None
        self._found: list[str] = []
        self._start_over = threading.Event()

        self._client = client = Client(CallbackAPIVersion.VERSION2)
        client.on_connect, client.on_message = self._connected, self._heard
        client.on_connect_fail = self._unreachable
        client.will_set(self._availability, "offline", qos=1, retain=True)
        client.reconnect_delay_set(1, 30)
        if feeds.mqtt_username:
            client.username_pw_set(feeds.mqtt_username, feeds.mqtt_password)
        if feeds.mqtt_tls:
            client.tls_set()
        client.connect_async(feeds.mqtt_host, feeds.mqtt_port, KEEPALIVE_S)
        client.loop_start()

    def sync(self, lot: Lot) -> None:
        if not self._client.is_connected():
            return
        if self._start_over.is_set():
            self._start_over.clear()
            self._sent, self._shown = {}, None
        while self._found:
            self._sent.setdefault(self._found.pop(), "")
            self._shown = None
        if self._shown == (lot.version, lot.name):
            return
        # "online" goes last, so that what the broker kept from before is never shown as current.
        wanted = home_assistant.messages(lot) | {self._availability: "online"}
        for topic in self._sent.keys() - wanted.keys():
            self._client.publish(topic, "", retain=True)
        for topic, payload in wanted.items():
            if self._sent.get(topic) != payload:
                self._client.publish(topic, payload, retain=True)
        self._sent, self._shown = wanted, (lot.version, lot.name)

    def close(self) -> None:
        """A clean disconnection cancels the will, so say it first."""
        self._client.publish(self._availability, "offline", retain=True)
        self._client.disconnect()
        self._client.loop_stop()

    def _connected(
        self, client: Client, _: object, __: object, code: ReasonCode, *___: object
    ) -> None:
        self.status = f"The broker refused: {code}." if code.is_failure else "Connected"
        self._start_over.set()
        # Retained messages come back, which shows the spaces that were deleted meanwhile.
        topics = home_assistant.BIRTH_TOPIC, self._availability, *self._filters
        client.subscribe([(topic, 0) for topic in topics])

    def _unreachable(self, *_: object) -> None:
        self.status = "The broker cannot be reached. Check its host, port and TLS."

    def _heard(self, _: Client, __: object, message: MQTTMessage) -> None:
        # The will of a lost connection may be published after this one has said "online".
        willed = (message.topic, message.payload) == (self._availability, b"offline")
        if willed or message.topic == home_assistant.BIRTH_TOPIC:
            self._start_over.set()
        elif message.retain:
            self._found.append(message.topic)


def publish_feeds(stop: threading.Event) -> None:
    me, publishers = secrets.token_hex(16), dict[int, Publisher]()
    while not stop.is_set():
        try:
            _follow(_claim(me), publishers)
        except Exception as error:
            # Were this thread to end, Paho's would keep the last states "online" for ever.
            log.warning("MQTT is offline until the states can be read: %r", error)
            _follow([], publishers)
            close_old_connections()
        stop.wait(EVERY_S)
    _follow([], publishers)
    Feeds.objects.filter(mqtt_publisher=me).update(mqtt_publisher="")


def _claim(me: str) -> list[Feeds]:
    now, switched_on = timezone.now(), Feeds.objects.filter(mqtt=True)
    free = Q(mqtt_publisher="") | Q(mqtt_claimed_at__lt=now - LEASE)
    due = switched_on.filter(free | Q(mqtt_publisher=me, mqtt_claimed_at__lt=now - LEASE / 3))
    if due.exists():
        due.update(mqtt_publisher=me, mqtt_claimed_at=now)
    return list(switched_on.filter(mqtt_publisher=me).select_related("lot"))


def _follow(claimed: list[Feeds], publishers: dict[int, Publisher]) -> None:
    brokers = {feeds.pk: broker_of(feeds) for feeds in claimed}
    for pk in [pk for pk, each in publishers.items() if each.broker != brokers.get(pk)]:
        publishers.pop(pk).close()
    for feeds in claimed:
        if feeds.pk not in publishers:
            publishers[feeds.pk] = Publisher(feeds)
        publisher = publishers[feeds.pk]
        publisher.sync(state.current(feeds.lot))
        if publisher.status != feeds.mqtt_status:
            Feeds.objects.filter(pk=feeds.pk).update(mqtt_status=publisher.status)
