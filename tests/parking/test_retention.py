from datetime import timedelta

from django.contrib.sessions.models import Session

from parking import alerts, state
from parking.models.alerts import AlertSettings, Delivery, Incident
from parking.models.audit import AuditEntry
from parking.retention import prune
from tests.fixtures.lots import FREE

DAY_S = 24 * 3600


def test_a_visitor_is_forgotten_but_the_advice_and_the_ticket_stay(api, lot, camera, clock):
    state.record(camera, {"2": FREE}, clock.now)
    car = {"length_m": 4.2, "width_m": 1.7, "idempotency_key": "once"}
    ticket = api.post(f"/api/v1/public/{lot.public_key}/recommendations/", car).data["ticket"]
    clock.tick(DAY_S)
    prune()
    assert all(lot.holds.values_list("visitor", "key").get())
    clock.tick(2 * DAY_S)
    prune()
    assert list(lot.holds.values_list("visitor", "key")) == [("", "")]
    assert api.get(f"/api/v1/tickets/{ticket}/").data["space"]["label"] == "2"


def test_old_sessions_incidents_and_audit_entries_go(lot, clock):
    AlertSettings.objects.create(lot=lot, emails=["gate@example.org"])
    Session.objects.create(session_key="a", expire_date=clock.now + timedelta(days=14))
    AuditEntry.objects.create(at=clock.now, who="somebody")
    for key in ("over", "still open"):
        alerts.open_incident(lot, key, key)
    alerts.close_incident(lot, "over")

    def left_after(days):
        clock.tick(days * DAY_S)
        prune()
        return [model.objects.count() for model in (Session, Incident, Delivery, AuditEntry)]

    assert left_after(1) == [1, 2, 3, 1]
    assert left_after(14) == [0, 2, 3, 1]
    assert left_after(366) == [0, 1, 1, 1]
    assert left_after(366) == [0, 1, 1, 0]
