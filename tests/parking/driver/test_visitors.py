import pytest
from django.core.cache import cache

from parking import maps
from tests.fixtures.lots import FREE, row_map


@pytest.fixture
def roomy(camera, see):
    """Twenty free spaces; the first is reserved and the second accessible."""
    space_map = row_map(20)
    space_map["spaces"][0]["kind"], space_map["spaces"][1]["kind"] = "reserved", "accessible"
    maps.publish(camera, space_map | {"entrances": [{"point": [0, 0]}, {"point": [900, 0]}]})
    see(*[FREE] * 20)


def test_one_visitor_holds_two_spaces_at_most(roomy, phone):
    assert [phone(idempotency_key=key).status_code for key in "abca"] == [200, 200, 429, 200]
    assert [phone(f"2001:db8::{n}").status_code for n in (1, 2, 3)] == [200, 200, 429]


def test_all_phones_together_hold_a_quarter_of_the_free_spaces_at_most(roomy, phone, ask):
    assert [phone(f"192.0.2.{n}").status_code for n in range(7)] == [200] * 5 + [429] * 2
    assert ask()["space"]


def test_a_visitor_cannot_keep_renewing(roomy, phone, anyone, clock, see):
    clock.now = clock.tick(86400).replace(hour=12)  # the count starts afresh at midnight
    see(*[FREE] * 20)
    url = f"/api/v1/tickets/{phone().data['ticket']}/another/"
    assert [anyone.post(url).status_code for _ in range(15)] == [200] * 14 + [429]
    clock.tick(200)
    assert phone().status_code == anyone.post(url).status_code == 429


def test_a_visitor_cannot_fill_the_reports_with_refusals(roomy, phone, lot):
    for _ in range(70):
        cache.clear()  # of the limit on each minute
        answer = phone(length_m=12)
    assert (answer.status_code, lot.holds.count()) == (429, 60)


def test_a_key_never_yields_the_ticket_of_somebody_else(roomy, phone, ask):
    others = {ask(idempotency_key="1")["ticket"], phone(idempotency_key="1").data["ticket"]}
    assert phone("192.0.2.2", idempotency_key="1").data["ticket"] not in others


def test_a_reserved_space_needs_the_permit_code(roomy, phone, api, lot):
    assert phone(needs=["reserved"]).status_code == 403
    api.patch(f"/api/v1/lots/{lot.pk}/guidance/", {"permit_code": "Staff-26"})
    assert phone(needs=["reserved"], permit_code="guess").status_code == 403
    assert phone(needs=["reserved"], permit_code=" staff-26").data["space"]["label"] == "1"
    assert phone(needs=["accessible"]).data["space"]["label"] == "2"
    api.patch(f"/api/v1/lots/{lot.pk}/guidance/", {"accessible_needs_permit": True})
    assert phone("192.0.2.2", needs=["accessible"]).status_code == 403
    guesses = [phone("192.0.2.3", needs=["reserved"], permit_code="x") for _ in range(31)]
    assert guesses[-1].status_code == 429


def test_the_reason_is_in_the_language_of_the_phone_and_only_there(roomy, phone, ask):
    spanish = {"Accept-Language": "es-MX,es;q=0.9"}
    assert "un vehículo de 4,5 × 1,8 m" in phone(headers=spanish).data["reason"]
    assert "a 4.5 × 1.8 m vehicle" in ask(spanish)["reason"]


def test_a_sign_shows_its_own_entrance_for_a_while_and_no_secret(
    roomy, phone, ask, anyone, lot, clock
):
    first, second = lot.entrances.order_by("id").values_list("pk", flat=True)
    phone(entrance=first)
    advice = ask(entrance=second)

    def sign(entrance):
        return anyone.get(f"/api/v1/public/{lot.public_key}/sign/?entrance={entrance}")

    assert sign(first).data["directions"] == []
    assert [shown["space"] for shown in sign(second).data["directions"]] == [advice["space"]]
    assert advice["ticket"] not in sign(second).text
    assert "length_m" not in sign(second).text
    clock.tick(21)
    assert sign(second).data["directions"] == []


def test_a_node_reports_a_vehicle_once_and_only_for_its_camera(roomy, client_as, camera, lot):
    entrance = lot.entrances.first().pk
    body = {"entrance": entrance, "length_m": 4.4, "width_m": 1.8, "key": "12.5-0"}
    url, node = f"/api/v1/cameras/{camera.pk}/arrivals/", client_as("node", cameras=[camera.pk])
    assert node.post(url, body).data == node.post(url, body | {"length_m": 4.5}).data
    assert lot.holds.get().source == "entrance"
    assert node.post(url, body | {"entrance": 10**20}).status_code == 400
    stranger = client_as("node", cameras=[maps.add_camera(lot, name="Other").pk])
    assert stranger.post(url, body).status_code == 404


def test_a_retry_after_midnight_gets_the_same_space(roomy, phone, clock, see):
    clock.now = clock.tick(86400).replace(hour=23, minute=59, second=48)
    see(*[FREE] * 20)
    first = phone(idempotency_key="k").data["space"]
    clock.tick(3)
    assert first
    assert phone(idempotency_key="k").data["space"] == first


def test_an_old_ticket_cannot_rewrite_its_outcome(roomy, ask, anyone, news, clock):
    advice = ask()
    clock.tick(40 * 86400)
    url = f"/api/v1/tickets/{advice['ticket']}/parked/"
    assert anyone.post(url, {"space": advice["space"]["id"]}).status_code == 400
    assert news(advice)["outcome"] == "expired"
