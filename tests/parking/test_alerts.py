import hmac
import json
import threading
from email import message_from_bytes, policy
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from aiosmtpd.controller import Controller

from parking import state
from parking.alerts import close_incident, hooks, open_incident
from parking.alerts.delivery import deliver, sendable
from parking.models.alerts import AlertSettings, Delivery
from tests.fixtures.lots import FREE, SQUEEZED, TAKEN
from tests.fixtures.servers import eventually, free_port


@pytest.fixture
def hook():
    """A webhook that answers with `hook.statuses`, then with 200."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            server.calls.append(
                (self.headers, self.rfile.read(int(self.headers["Content-Length"])))
            )
            self.send_response(server.statuses.pop(0) if server.statuses else 200)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.calls, server.statuses = [], []
        server.url = f"http://127.0.0.1:{server.server_port}/secret-path"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def send_what_is_due():
    for pk in Delivery.objects.values_list("pk", flat=True):
        deliver(pk)


def test_an_incident_is_told_once_and_its_end_once_with_a_signature(lot, hook):
    secret = AlertSettings.objects.create(lot=lot, webhook_url=hook.url).webhook_secret
    for step in (open_incident, open_incident):
        step(lot, "camera-1", "Pole is offline")
    for _ in range(2):
        close_incident(lot, "camera-1")
        send_what_is_due()
    texts = [json.loads(body)["text"] for _, body in hook.calls]
    assert texts == ["[North] Pole is offline", "[North] Resolved: Pole is offline"]
    headers, body = hook.calls[0]
    signed = hmac.new(secret.encode(), f"{headers['Zenith-Timestamp']}.".encode() + body, "sha256")
    assert headers["Zenith-Signature"] == f"sha256={signed.hexdigest()}"


def test_a_failed_webhook_is_retried_later_and_in_order(lot, hook, clock):
    AlertSettings.objects.create(lot=lot, webhook_url=hook.url)
    hook.statuses = [503, 302]
    open_incident(lot, "disk", "The disk is full")
    close_incident(lot, "disk")
    calls = []
    for seconds in (0, 29, 1, 59, 1):
        clock.tick(seconds)
        send_what_is_due()
        calls.append(len(hook.calls))
    assert calls == [1, 1, 2, 2, 4]
    assert [json.loads(body)["event"] for _, body in hook.calls] == ["opened"] * 3 + ["closed"]


def test_an_unreachable_webhook_keeps_its_address_out_of_the_error(lot):
    AlertSettings.objects.create(lot=lot, webhook_url=f"http://127.0.0.1:{free_port()}/s3cret")
    open_incident(lot, "disk", "The disk is full")
    send_what_is_due()
    assert Delivery.objects.get().error == "The webhook could not be reached (ConnectionError)."


def test_mail_arrives_and_a_name_stays_text_in_its_subject(lot, settings):
    received = []

    class Inbox:
        async def handle_DATA(self, server, session, envelope):
            received.append(envelope)
            return "250 OK"

    smtp = Controller(Inbox(), hostname="127.0.0.1", port=free_port())
    smtp.start()
    settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
    settings.EMAIL_HOST, settings.EMAIL_PORT = "127.0.0.1", smtp.port
    AlertSettings.objects.create(lot=lot, emails=["desk@example.org"])
    open_incident(lot, "camera-1", "Pole\r\nBcc: other@example.org is offline")
    send_what_is_due()
    smtp.stop()
    [envelope] = received
    assert envelope.rcpt_tos == ["desk@example.org"]
    subject = message_from_bytes(envelope.content, policy=policy.default)["Subject"]
    assert subject == "[North] Pole Bcc: other@example.org is offline"


@pytest.fixture
def open_after(lot, camera, clock):
    def look(seconds, *readings):
        keyed = {str(n): reading for n, reading in enumerate(readings, 1)}
        state.record(camera, keyed, clock.tick(seconds), still=True)
        hooks.check_lots(now=clock.now)
        return [incident.title for incident in lot.incidents.filter(closed_at=None)]

    return look


def test_nearly_full_is_neither_raised_nor_ended_by_unknown_spaces(lot, open_after):
    AlertSettings.objects.create(lot=lot, nearly_full_percent=75)
    assert open_after(1, TAKEN, TAKEN) == []
    assert open_after(1, TAKEN, TAKEN, TAKEN, FREE) == ["The lot is nearly full"]
    assert open_after(1) == ["The lot is nearly full"]
    assert open_after(1, TAKEN, TAKEN, FREE, FREE) == []
    assert lot.incidents.count() == 1


def test_overstays_and_blocked_spaces(lot, open_after):
    AlertSettings.objects.create(lot=lot, overstay_hours=0.5, blocked_minutes=10)
    assert open_after(0, TAKEN, SQUEEZED) == open_after(599, TAKEN, SQUEEZED) == []
    assert open_after(1, TAKEN, SQUEEZED) == ["Space 2 is blocked"]
    assert open_after(1200, TAKEN, FREE) == ["The vehicle in space 1 has stayed over 0.5 h"]
    open_after(10, FREE, FREE)
    assert open_after(10, FREE, FREE) == []


@pytest.mark.parametrize("url", ["ftp://127.0.0.1/", "127.0.0.1", "http://[", "http://a:b/"])
def test_a_webhook_must_be_a_web_address(api, lot, url):
    assert api.patch(f"/api/v1/lots/{lot.pk}/alerts/", {"webhook_url": url}).status_code == 400


def test_a_real_worker_sends_the_test_alert(server, hook):
    lot, _ = server.add_lot()
    server.call("PATCH", f"lots/{lot}/alerts/", json={"webhook_url": hook.url})
    server.call("POST", f"lots/{lot}/alerts/test/")
    assert json.loads(eventually(lambda: hook.calls)[0][1])["text"] == "[North] Test alert"


def test_endings_that_wait_for_a_dead_webhook_hold_up_no_other_retry(lot, hook, clock):
    AlertSettings.objects.create(lot=lot, webhook_url=hook.url)
    hook.statuses.append(500)
    open_incident(lot, "camera-1", "Pole is offline")
    close_incident(lot, "camera-1")
    send_what_is_due()
    assert not sendable(clock.tick(1)).exists()
    assert sendable(clock.tick(60)).get().event == "opened"
