"""Simulated frames over HTTP, through a real worker, to the browser and to a driver."""

from datetime import UTC, datetime, timedelta

import numpy as np
from playwright.sync_api import expect

from radar.simulation.bodies import walker
from tests.fixtures.axe import assert_accessible
from tests.fixtures.servers import eventually
from tests.radar.street import MOUNT, PATTERNS, ROW, SHAPES, Street


def add_lot(server):
    return server.call("POST", "lots/", json={"name": "Street"})["id"]


def test_a_space_turns_red_stays_red_as_a_person_walks_by_and_is_not_offered(server):
    lot, street = add_lot(server), Street()
    fields = {"name": "Mast", "stale_after_s": 3600, **MOUNT}
    radar = f"radars/{server.call('POST', f'lots/{lot}/radars/', json=fields)['id']}/"
    spaces = server.call("POST", radar + "rows/", json=ROW)["spaces"]
    server.call("POST", radar + "calibration/", files={"capture": street.reflector()})
    times = (datetime.now(UTC) - timedelta(seconds=15 * n) for n in range(50, 0, -1))

    def send(*captures):
        for capture in captures:
            sent = {"files": {"capture": capture}, "data": {"taken_at": next(times).isoformat()}}
            server.call("POST", radar + "frames/", **sent)
        eventually(lambda: not server.call("GET", radar)["waiting"], every=0.03)

    def settle(pattern):
        street.park(pattern)
        send(*(street.capture() for _ in range(3)))

    def offered():
        car = {"length_m": 4.4, "width_m": 1.8}
        return server.call("POST", f"lots/{lot}/recommendations/", json=car)["space"]

    for pattern in PATTERNS:
        settle(pattern)
        for space, mark in zip(spaces, pattern, strict=True):
            server.call("POST", radar + "labels/", json={"space": space, "occupied": mark == "x"})
    assert offered() is None
    assert server.call("POST", radar + "check/")["commissioned"]
    settle("xx.xx")
    assert server.spaces(lot)["R3"]["state"] == "green"
    assert offered()["label"] == "R3"

    settle("xxxxx")
    for step_m in range(-3, 4):
        send(
            street.capture(
                walker(SHAPES[2].mean(axis=0) + np.array([-2.7, step_m]), street.site.rng)
            )
        )
        assert {space["state"] for space in server.spaces(lot).values()} == {"red"}
    assert offered() is None
    settle("xxx.x")
    assert offered()["label"] == "R4"


def test_an_operator_sets_a_radar_up_in_the_browser(server, page):
    lot, street = add_lot(server), Street()
    street.park("x..x.")

    def choose(name, data):
        with page.expect_response(lambda response: response.request.method == "POST"):
            file = {"name": "capture.npy", "mimeType": "application/octet-stream", "buffer": data}
            page.get_by_label(name).set_input_files(file)
        expect(page.locator("[aria-busy]")).to_have_count(0)

    page.goto(f"/lots/{lot}/radars/")
    page.get_by_role("button", name="Add the first radar").click()
    page.get_by_label("Name").fill("<b>Mast</b>")
    page.get_by_role("button", name="Save", exact=True).click()
    expect(page.get_by_role("heading", name="<b>Mast</b>")).to_be_visible()

    pole = page.locator(".aim .pole").bounding_box()
    page.locator(".aim .turn").hover()
    page.mouse.down()
    page.mouse.move(pole["x"] + 150, pole["y"] + pole["height"] / 2)
    page.mouse.up()
    expect(page.get_by_label("Heading")).to_have_value("90")
    for name in ("x_m", "y_m", "height_m"):
        page.locator(f"[name={name}]").fill(str(MOUNT[name]))
    page.get_by_role("button", name="Save position").click()
    expect(page.get_by_text("Not saved")).to_be_hidden()

    page.get_by_role("button", name="Add a row").click()
    page.get_by_role("spinbutton", name="Spaces").fill("5")
    page.get_by_role("button", name="Add the row").click()
    expect(page.locator("#spaces tbody tr")).to_have_count(5)
    choose("Choose the reflector’s capture", street.reflector()[:999])
    expect(page.get_by_text("cut short")).to_be_visible()
    choose("Choose the reflector’s capture", street.reflector())
    expect(page.get_by_text("Calibrated", exact=True)).to_be_visible()

    for _ in range(3):
        choose("Upload a capture", street.capture())
    expect(page.locator("#spaces .badge")).to_have_text(["Taken", "Free", "Free", "Taken", "Free"])
    expect(page.locator("#echoes .red")).to_have_count(2)
    page.get_by_role("button", name="R1 is taken").click()
    expect(page.get_by_text("1 label: 0 free and 1 taken")).to_be_visible()
    expect(page.get_by_text("Readings do not count", exact=True)).to_be_visible()

    page.get_by_role("link", name="Health").click()
    expect(page.get_by_role("article")).to_contain_text("Not checked on site")
    assert_accessible(page)
