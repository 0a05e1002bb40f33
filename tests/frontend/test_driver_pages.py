"""The sign, the phone page and the Drivers tab, in Chromium, on a rendered lot."""

import os
import re
import shutil
import subprocess
import sys
from dataclasses import replace
from gettext import GNUTranslations

import cv2
import numpy as np
import pytest
from playwright.sync_api import expect

from tests.conftest import program
from tests.fixtures.servers import ROOT
from vision.maps import map_document
from vision.photos import encode_jpeg
from vision.render.layout import plain_layout
from vision.render.lot import render_lot
from vision.render.vehicles import parked, random_vehicle

PX_PER_M = 20


class Site:
    """Two rows of eight, with an aisle between them and a door at each end."""

    def __init__(self, server):
        self.server, self.scene = server, render_lot(plain_layout(2, 8), PX_PER_M)
        space_map = map_document(self.scene.space_map)
        for number, space in enumerate(space_map["spaces"]):
            space["zone"] = "<b>North" if number < 8 else "South"
        space_map["spaces"][15]["kind"] = "ev"
        aisle = (self.scene.layout.aisles[0] * PX_PER_M).tolist()
        space_map |= {
            "aisles": [{"points": aisle, "one_way": True}],
            "entrances": [{"name": "Main gate", "point": aisle[0]}],
            "access_points": [
                {"name": "Shop", "point": [120, 30]},
                {"name": "Station", "point": [600, 30]},
            ],
        }
        self.lot, self.camera = server.add_lot(space_map, name="Harbour")
        self.url = f"/p/{server.call('GET', f'lots/{self.lot}/')['public_key']}/"
        self.show()

    def show(self, **kinds):
        """`show(car=["1"])` parks a car in space 1."""
        spaces = self.scene.layout.spaces()
        vehicles = [
            parked(replace(random_vehicle(3, kind), colour=(40, 40, 190)), spaces[int(label) - 1])
            for kind, labels in kinds.items()
            for label in labels
        ]
        self.server.show(self.camera, encode_jpeg(self.scene.frame(vehicles)), still="true")

    def advise(self, length_m=4.5, width_m=1.8):
        body = {"length_m": length_m, "width_m": width_m}
        return self.server.call("POST", f"lots/{self.lot}/recommendations/", json=body)

    def holds(self):
        return self.server.call("GET", f"lots/{self.lot}/recommendations/")["results"]


@pytest.fixture
def site(server):
    return Site(server)


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def test_the_sign_counts_directs_refuses_and_blanks(site, visitor):
    visitor.set_viewport_size({"width": 1280, "height": 720})
    visitor.goto(f"{site.url}sign/")
    expect(visitor.locator("#zones > div")).to_have_text(["<b>North8", "South7"])
    expect(visitor.locator("#kinds")).to_have_text("EV charging1")

    visitor.context.set_offline(True)
    expect(visitor.get_by_text("Guidance is not available")).to_be_visible()
    assert not re.search(r"\d", visitor.locator("main").text_content())
    visitor.context.set_offline(False)
    expect(visitor.locator("#zones")).to_be_visible()

    first = site.advise()["space"]["label"]
    expect(visitor.locator("#label")).to_have_text(first)
    expect(visitor.get_by_role("img", name="Turn left")).to_be_visible()
    expect(visitor.locator(".route .line")).to_have_count(1)
    site.advise(9, 2.5)
    expect(visitor.get_by_text("No free space fits your vehicle")).to_be_visible()
    site.advise(), site.advise()
    expect(visitor.locator("#ahead")).to_contain_text(site.holds()[1]["space"])


def test_the_sign_shows_no_numbers_for_a_lot_that_it_cannot_see(site, visitor):
    visitor.goto(f"{site.url}sign/")
    expect(visitor.locator("#zones")).to_be_visible()
    site.server.show(site.camera, encode_jpeg(site.scene.frame() * 0), still="true")
    expect(visitor.get_by_text("Guidance is not available")).to_be_visible()


def test_a_driver_gets_a_space_another_and_later_finds_the_car(site, visitor):
    visitor.goto(site.url)
    visitor.get_by_label("Where are you going?").select_option(label="Station")
    press(visitor, "Find my space")
    expect(visitor.locator("#label")).to_have_text("8")
    expect(visitor.locator("#countdown")).to_contain_text(re.compile("Held for [23]:"))
    expect(visitor.locator(".route .line")).to_have_count(1)
    assert not visitor.locator("img, image, .space.green").count()
    press(visitor, "Give me another")
    expect(visitor.locator("#label")).to_have_text("7")

    site.show(motorcycle=["7"])
    expect(visitor.get_by_text("That space is no longer free")).to_be_visible()
    expect(visitor.locator("#label")).to_have_text("6")
    site.show(motorcycle=["7"], car=["2"])
    expect(visitor.get_by_text("Your vehicle is in")).to_be_visible()
    assert [hold["outcome"] for hold in site.holds()] == ["elsewhere", "taken", "declined"]

    visitor.reload()
    expect(visitor.locator("#label")).to_have_text("2")
    press(visitor, "I parked somewhere else")
    visitor.locator('.space[data-label="3"]').tap()
    visitor.locator(".plan-frame > svg").press("ArrowRight")
    press(visitor, "I parked here")
    expect(visitor.locator("#label")).to_have_text("4")


def test_sizes_are_typed_in_metres_or_feet_and_the_page_speaks_spanish(site, visitor):
    visitor.goto(site.url)
    visitor.get_by_role("link", name="Español").click()
    visitor.get_by_label("Escribir sus medidas").check()
    visitor.get_by_label("Recarga eléctrica").check()
    press(visitor, "Buscar mi plaza")
    expect(visitor.locator(".problem")).to_contain_text("por ejemplo 4,5 m × 1,8 m")
    for length, width, unit in [
        ("4,57", "1.75", "m"),
        ("15", "5,75", "ft"),
        ("4570 mm", "175cm", "ft"),
        ("15'", "5' 9\"", "m"),
    ]:
        visitor.get_by_label("Largo").fill(length)
        visitor.get_by_label("Ancho").fill(width)
        visitor.get_by_label("Unidad").select_option(unit)
        press(visitor, "Buscar mi plaza")
        expect(visitor.locator("#reason")).to_contain_text(
            "La plaza 16 está libre y en ella cabe un vehículo de 4,57 × 1,75 m"
        )
        press(visitor, "Empezar de nuevo")


def test_pressing_again_after_a_lost_answer_holds_one_space(site, visitor):
    def lose(route):
        route.fetch()
        route.abort()

    visitor.goto(site.url)
    visitor.route("**/recommendations/", lose, times=1)
    press(visitor, "Find my space")
    expect(visitor.locator(".problem")).to_contain_text("no connection")
    press(visitor, "Find my space")
    expect(visitor.get_by_text("Your space", exact=True)).to_be_visible()
    assert len(site.holds()) == 1


def test_an_operator_sets_the_weights_and_prints_a_poster_that_scans(site, page):
    site.advise()
    page.goto(f"/lots/{site.lot}/drivers/")
    expect(page.locator("#advice")).to_contain_text("On the way")
    page.get_by_label("A short walk").fill("2.5")
    press(page, "Save")
    expect(page.locator("#toasts")).to_contain_text("Saved")
    assert site.server.call("GET", f"lots/{site.lot}/guidance/")["walking"] == 2.5

    page.get_by_role("link", name="Print a poster").first.click()
    code = cv2.imdecode(np.frombuffer(page.get_by_alt_text("QR code").screenshot(), np.uint8), 0)
    address = cv2.QRCodeDetectorAruco().detectAndDecode(code)[0]
    assert re.fullmatch(rf"{site.server.url}{site.url}\?entrance=\d+", address)


def test_every_message_is_in_the_compiled_spanish_catalogue(tmp_path):
    program("xgettext")
    for folder in ("frontend/templates", "frontend/views", "parking/driver", "parking/api/driver"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    for name in ("choice.py", "reasons.py"):
        shutil.copy(ROOT / "vision" / name, tmp_path)
    (tmp_path / "locale").mkdir()
    command = [sys.executable, "-m", "django", "makemessages", "-l", "es", "--no-wrap"]
    subprocess.run(command, cwd=tmp_path, env={"PATH": os.environ["PATH"]}, check=True)
    found = (tmp_path / "locale/es/LC_MESSAGES/django.po").read_text()
    with (ROOT / "frontend/locale/es/LC_MESSAGES/django.mo").open("rb") as file:
        catalogue = GNUTranslations(file)._catalog
    assert set(re.findall(r'^msgid "(.*)"$', found, re.MULTILINE)) == set(catalogue)
    for english, spanish in catalogue.items():
        names = (sorted(re.findall(r"\{\w+\}|%\(\w+\)s", text)) for text in (english, spanish))
        assert next(names) == next(names)
