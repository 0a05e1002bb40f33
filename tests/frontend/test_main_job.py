"""From nothing to a recommended space, in the browser, on a real photo."""

import re

import cv2
import numpy as np
from playwright.sync_api import expect

from tests.editing import Editor
from vision.photos import encode_jpeg, read_photo


def with_a_car_moved(photo, spaces):
    """The same lot later on: one car has crept 0.3 m over its line, and one stands astride it."""
    later = photo.copy()
    car, first_free, second_free = (np.array(spaces[n]["points"]) for n in (0, 1, 2))
    x, y, width, height = cv2.boundingRect(np.int32(car))
    body = photo[y + 6 : y + height - 6, x + width // 9 : x + width - width // 9]
    for space, shift in ((first_free, 0.26), (second_free, 0.5)):
        left, top = space.min(axis=0).astype(int) + np.array([width // 9 + int(shift * width), 6])
        later[top : top + body.shape[0], left : left + body.shape[1]] = body
    return later


def test_a_real_photo_becomes_a_map_colours_and_a_recommendation(page, server, data):
    path = data / "overhead/stalls/images/12.jpg"
    page.goto("/")
    page.get_by_role("button", name="New lot").click()
    page.get_by_label("Name").fill("Real")
    page.keyboard.press("Enter")
    page.get_by_label("Choose a photo").set_input_files(path)
    expect(page.locator("#toasts")).to_contain_text("Found", timeout=90_000)

    editor = Editor(page, server, camera=int(page.url.split("/")[-3]))
    found = editor.draft()["spaces"]
    assert len(found) == 39
    corner = np.array(found[0]["points"][0])
    editor.click(np.mean(found[0]["points"], axis=0))
    editor.drag(corner, corner + np.array([0, -25]), holding="Alt")
    editor.publish()
    live = server.call("GET", f"cameras/{editor.camera}/map/")["spaces"][0]["points"]
    assert np.linalg.norm(live - (corner + np.array([0, -25])), axis=1).min() < 4

    expect(page.locator("#picture path.space.red")).to_have_count(12)
    later = with_a_car_moved(read_photo(path), [found[9], found[1], found[4]])
    file = {"name": "later.jpg", "mimeType": "image/jpeg", "buffer": encode_jpeg(later)}
    page.get_by_label("Upload a photo").set_input_files(file)
    for colour in ("green", "yellow", "orange", "red"):
        expect(page.locator(f"#picture path.space.{colour}").first).to_be_visible()
    expect(page.locator("#picture .vehicles")).to_have_attribute("d", re.compile("^(M[^M]+){14}$"))

    page.get_by_label("Length (m)").fill("4.7")
    page.get_by_label("Width (m)").fill("1.9")
    page.get_by_role("button", name="Find a space").click()
    expect(page.locator("#advice")).to_contain_text("4.7 × 1.9")
    label = page.locator("#advice strong").inner_text().removeprefix("Space ")
    expect(page.locator(f'#picture path.space.green[data-label="{label}"]')).to_be_visible()
