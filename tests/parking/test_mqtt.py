"""A real server and a real Mosquitto."""

import json
import subprocess
import threading
from contextlib import contextmanager

from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion

from parking.feeds import mqtt
from parking.models import Lot
from parking.models.feeds import Feeds
from tests.conftest import program
from tests.fixtures.scenes import photo_with, small_map
from tests.fixtures.servers import Server, eventually, free_port, listening


@contextmanager
def broker(port):
    """A broker that remembers nothing from before, a client of it, and what that has heard."""
    heard = {}
    with subprocess.Popen([program("mosquitto"), "-p", str(port)], stderr=subprocess.DEVNULL) as it:
        try:
            eventually(lambda: listening(port))
            client = Client(CallbackAPIVersion.VERSION2)
            client.on_message = lambda _, __, m: heard.update({m.topic: m.payload.decode()})
            client.connect("127.0.0.1", port)
            client.subscribe("#")
            client.loop_start()
            yield client, heard
            client.loop_stop()
        finally:
            it.kill()


def test_entities_appear_come_back_after_restarts_and_go_unavailable(tmp_path):
    port = free_port()
    with Server(tmp_path) as server:
        lot, camera = server.add_lot(small_map())
        ids = {label: space["id"] for label, space in server.spaces(lot).items()}
        status, counts = f"zenith/{lot}/status", f"zenith/{lot}/counts"
        config = f"homeassistant/binary_sensor/zenith_{lot}/space_{ids['12']}/config"

        def taken(label):
            return json.loads(heard[f"zenith/{lot}/spaces/{ids[label]}"])["taken"]

        with broker(port) as (client, heard):
            feed = {"mqtt": True, "mqtt_host": "127.0.0.1", "mqtt_port": port}
            server.call("PATCH", f"lots/{lot}/feeds/", json=feed)
            eventually(lambda: heard.get(status) == "online")
            assert (taken("2"), json.loads(heard[counts])["free"]) == (None, None)
            entity = json.loads(heard[config])
            assert (entity["name"], entity["availability_topic"]) == ("Space 12", status)
            assert entity["state_topic"] in heard

            server.show(camera, photo_with("2"))
            eventually(lambda: taken("2") and taken("12") is False)

            heard.clear()
            client.publish("homeassistant/status", "online")
            eventually(lambda: config in heard and status in heard)

            heard.clear()
            client.publish(status, "offline", retain=True)  # as a lost connection's late will does
            eventually(lambda: heard.get(status) == "online")

        with broker(port) as (client, heard):
            eventually(lambda: heard.get(status) == "online")
            assert taken("2")

            smaller = {**small_map(), "spaces": small_map()["spaces"][:-1]}
            server.call("PUT", f"cameras/{camera}/map/", json=smaller)
            eventually(lambda: heard[config] == "")

            server.process.kill()
            eventually(lambda: heard[status] == "offline")
            heard.clear()
            client.subscribe("#")  # subscribing again replays what is retained
            eventually(lambda: heard.get(status) == "offline" and counts in heard)
            assert config not in heard


def test_the_publisher_outlives_a_lot_that_is_deleted_under_it(lot, monkeypatch):
    Feeds.objects.create(lot=lot, mqtt=True, mqtt_host="127.0.0.1", mqtt_port=free_port())
    stop, tries = threading.Event(), []

    def deleted(lot):
        tries.append(lot)
        if len(tries) == 2:
            stop.set()
        raise Lot.DoesNotExist

    monkeypatch.setattr(mqtt.state, "current", deleted)
    monkeypatch.setattr(mqtt, "close_old_connections", lambda: None)
    mqtt.publish_feeds(stop)
    assert tries == [lot, lot]
