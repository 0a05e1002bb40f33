"""The drawing of a plan, by itself."""

import pytest
from playwright.sync_api import expect

DRAW = """async (count) => {
  const { Plan, legend, STATE_NAMES } = await import("/static/frontend/js/plan.js");
  const frame = document.createElement("div");
  document.body.prepend(frame);
  const onSelect = (space) => { document.title = space?.label; };
  const plan = new Plan(frame, { zoomable: true, onSelect });
  const perRow = 2 * Math.ceil(Math.sqrt(count));
  const spaces = Array.from({ length: count }, (_, id) => {
    const [x, y] = [2.5 * (id % perRow), 9 * Math.floor(id / perRow)];
    const shape = [[x, y], [x + 2.5, y], [x + 2.5, y + 5], [x, y + 5]];
    return { id, label: `A${id}`, kind: id % 9 ? "standard" : "accessible", shape };
  });
  plan.draw({ spaces });
  const states = Object.keys(STATE_NAMES);
  plan.update(spaces.map(({ id }) => ({ id, state: states[id % 5], held: id === 5 })));
  frame.after(legend());
}"""


@pytest.fixture
def draw(visitor, server):
    lot, _ = server.add_lot()
    visitor.set_viewport_size({"width": 1200, "height": 800})
    visitor.goto(f"/p/{server.call('GET', f'lots/{lot}/')['public_key']}/")
    return lambda count: visitor.evaluate(DRAW, count)


def test_spaces_are_chosen_by_click_and_by_arrow_keys(draw, visitor):
    draw(36)
    visitor.locator('[data-label="A4"]').click()
    expect(visitor).to_have_title("A4")
    visitor.keyboard.press("ArrowRight")
    expect(visitor.get_by_text("A5: Free, held")).to_be_attached()
    visitor.keyboard.press("ArrowDown")
    expect(visitor).to_have_title("A17")


def test_a_large_lot_gets_its_labels_once_they_can_be_read(draw, visitor):
    draw(5000)
    expect(visitor.locator(".spaces .space")).to_have_count(5000)
    expect(visitor.locator(".labels text")).to_have_count(0)
    for _ in range(4):
        visitor.get_by_role("button", name="Zoom in").click()
    expect(visitor.locator(".labels text").first).to_be_attached()
    assert 0 < visitor.locator(".labels text").count() < 900
