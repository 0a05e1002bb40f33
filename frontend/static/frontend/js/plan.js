// The drawing of a lot's plan, in metres with y down. It needs css/plan.css.
import { h, svg } from "./dom.js";

export const STATE_NAMES = {
  green: "Free", yellow: "Nearly free", orange: "Partly taken", red: "Taken", unknown: "Unknown",
};
const KIND_MARKS = { accessible: "♿\ufe0e", ev: "EV", reserved: "R", motorcycle: "M" };
const DIRECTIONS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const MARGIN_M = 3;
const NAME_M = 3;
const READABLE_PX_PER_M = 6;
const MOST_LABELS = 900;

const path = (points) => `M${points.join("L")}`;
const mean = (points) => [0, 1].map((k) => points.reduce((sum, point) => sum + point[k], 0) / points.length);

function bounds(points, margin) {
  const [x, y] = [0, 1].map((k) => points.reduce((least, point) => Math.min(least, point[k]), Infinity));
  const [right, bottom] = [0, 1].map((k) => points.reduce((most, point) => Math.max(most, point[k]), -Infinity));
  return [x - margin, y - margin, right - x + 2 * margin, bottom - y + 2 * margin];
}

/** Every plan on a page shares one set of patterns, so that plan.css can name them. */
function definePatterns() {
  if (document.getElementById("plan-patterns")) return;
  const tile = (name, mark) =>
    svg("pattern", { id: `plan-${name}`, class: name, width: 0.7, height: 0.7, patternUnits: "userSpaceOnUse", patternTransform: "rotate(45)" },
      svg("rect", { width: 0.7, height: 0.7 }), svg("path", { d: mark }));
  document.body.append(svg("svg", { id: "plan-patterns", "aria-hidden": "true" },
    tile("yellow", "M.25.35h.2"), tile("orange", "M.35 0v.7"), tile("red", "M0 0l.7.7M-.35.35l.7.7M.35-.35l.7.7"), tile("unknown", "M.35 0v.7M0 .35h.7")));
}

/** A key to the states, and to `held` if `names` has it. */
export function legend(names = { ...STATE_NAMES, held: "Held" }) {
  definePatterns();
  const swatch = (state) => svg("svg", { viewBox: "0 0 2.6 2", class: "plan", "aria-hidden": "true" },
    svg("rect", { class: `space ${state === "held" ? "green held" : state}`, x: 0.15, y: 0.15, width: 2.3, height: 1.7, rx: 0.3 }));
  return h("ul", { class: "plan-legend" }, Object.entries(names).map(([state, name]) => h("li", {}, swatch(state), name)));
}

function chevrons(points) {
  return points.slice(1).flatMap(([x, y], n) => {
    const [fromX, fromY] = points[n];
    const count = Math.min(Math.round(Math.hypot(x - fromX, y - fromY) / 10), 50);
    const degrees = (Math.atan2(y - fromY, x - fromX) * 180) / Math.PI;
    return Array.from({ length: count }, (_, k) => {
      const share = (k + 0.5) / count;
      const transform = `translate(${fromX + (x - fromX) * share} ${fromY + (y - fromY) * share}) rotate(${degrees})`;
      return svg("path", { class: "one-way", d: "M-.4-.7L.4 0L-.4.7", transform });
    });
  });
}

/** A mark that keeps its size on the screen. */
function pin(kind, [x, y], name, ...shapes) {
  return svg("g", { transform: `translate(${x} ${y})` },
    svg("g", { class: `pin ${kind}` }, shapes, name ? svg("text", { class: "name", y: 26 }, name) : null));
}

/** On a small plan, a name that would be cut off or would run into another pin is left out. */
function hideCrampedNames(pins, frame) {
  const meet = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
  const boxes = [...pins.querySelectorAll("rect, circle, .name")].map((part) => [part, part.getBoundingClientRect()]);
  for (const [name, box] of boxes.filter(([part]) => part.matches(".name"))) {
    const cut = box.left < frame.left || box.right > frame.right || box.bottom > frame.bottom;
    const crowded = boxes.some(([part, other]) => part.parentNode !== name.parentNode && meet(box, other));
    name.style.visibility = cut || crowded ? "hidden" : "";
  }
}

const entrancePin = ({ point, name }) =>
  pin("entrance", point, name, svg("rect", { x: -11, y: -11, width: 22, height: 22, rx: 6 }), svg("path", { d: "M-6 0h8M-1-4l4 4-4 4M6-6v12" }));

const accessPin = ({ point, name }) =>
  pin("access", point, name, svg("circle", { r: 11 }), svg("path", { d: "M1-6.5v.1M0-3l-1 5-3 4M-1 2l3 2v3M-4 0l4-3 4 3" }));

export class Plan {
  #spaces = new Map();
  #whole = [0, 0, 1, 1];
  #view = this.#whole;
  #layers;
  #options;
  #dragged = false;
  selected = null;

  /** Options: `onSelect(space or null)`, `zoomable`, `label`, and `describe(space)` for screen readers and tooltips. */
  constructor(container, options = {}) {
    definePatterns();
    this.#options = { describe: (space) => `${space.label}: ${STATE_NAMES[space.state] ?? space.kind}${space.held ? ", held" : ""}`, ...options };
    const names = ["ground", "spaces", "labels", "route", "pins", "marks"];
    this.#layers = Object.fromEntries(names.map((name) => [name, svg("g", { class: name })]));
    const { onSelect, zoomable, label = "Plan of the lot" } = options;
    this.element = svg("svg", { class: "plan", role: onSelect ? "application" : "img", "aria-label": label, tabindex: (onSelect || zoomable) && 0 },
      Object.values(this.#layers));
    this.announcer = h("p", { class: "visually-hidden", "aria-live": "polite" });
    container.classList.add("plan-frame");
    container.replaceChildren(this.element, this.announcer);
    if (onSelect) this.#listenForSelection();
    if (zoomable) container.append(this.#listenForZoom());
    new ResizeObserver(() => this.#show(this.#view)).observe(this.element);
  }

  /** Draw a plan document afresh, with no states. An `extent` ([x, y, width, height]) fixes what is shown, and `including` adds points to it. */
  draw({ spaces, entrances = [], access_points: accessPoints = [], aisles = [], extent, including = [] }) {
    this.#spaces = new Map(spaces.map((space) => {
      const element = svg("path", { class: "space", d: `${path(space.shape)}Z`, "data-id": space.id, "data-label": space.label });
      return [space.id, { ...space, centre: mean(space.shape), element }];
    }));
    const points = [...including, ...spaces.flatMap((space) => space.shape), ...aisles.flatMap((aisle) => aisle.points),
      ...[...entrances, ...accessPoints].flatMap(({ point: [x, y] }) => [[x - NAME_M, y], [x + NAME_M, y + NAME_M]])];
    this.#whole = extent ?? bounds(points.length ? points : [[0, 0]], MARGIN_M);
    const shapes = document.createDocumentFragment();
    for (const { element } of this.#spaces.values()) shapes.append(element);
    this.#layers.spaces.replaceChildren(shapes);
    this.#layers.ground.replaceChildren(
      ...aisles.map((aisle) => svg("path", { class: "aisle", d: path(aisle.points) })),
      ...aisles.filter((aisle) => aisle.one_way).flatMap((aisle) => chevrons(aisle.points)));
    this.#layers.pins.replaceChildren(...entrances.map(entrancePin), ...accessPoints.map(accessPin));
    this.showRoute(null);
    this.select(this.selected);
    this.fit();
  }

  /** Rows of the spaces API, all or only the changed: `{id, state, held, override}`. */
  update(rows) {
    for (const row of rows) {
      const space = this.#spaces.get(row.id);
      if (!space) continue;
      Object.assign(space, row);
      const classes = ["space", space.state, space.held && "held", space.override === "closed" && "closed"];
      space.element.setAttribute("class", classes.filter(Boolean).join(" "));
    }
  }

  /** For heat maps: `colourOf(space)` is a CSS colour, or null for none. */
  paint(colourOf) {
    for (const space of this.#spaces.values()) space.element.style.fill = colourOf(space) ?? "";
  }

  /** Fade the spaces that `matches` rejects; with no argument, none. */
  filter(matches = () => true) {
    for (const space of this.#spaces.values()) space.element.toggleAttribute("data-faded", !matches(space));
  }

  space(id) {
    return this.#spaces.get(id) ?? null;
  }

  /** Outline one space, or none. It does not call `onSelect`. */
  select(id) {
    const space = this.space(id);
    this.selected = space?.id ?? null;
    this.#layers.marks.querySelector(".selection")?.remove();
    if (!space) return;
    this.#layers.marks.prepend(svg("path", { class: "selection", d: `${path(space.shape)}Z` }));
    const [[x, y], [left, top, width, height]] = [space.centre, this.#view];
    if (x < left || x > left + width || y < top || y > top + height) this.#show([x - width / 2, y - height / 2, width, height]);
  }

  /** Mark the space that a driver is sent to, and the way there if there is one. */
  showRoute(id, points = []) {
    const space = this.space(id);
    this.#layers.marks.querySelector("g")?.remove();
    this.#layers.route.replaceChildren();
    if (!space) return;
    this.#layers.route.append(svg("path", { class: "target", d: `${path(space.shape)}Z` }));
    if (points.length > 1) this.#layers.route.append(...["casing", "line", "flow"].map((name) => svg("path", { class: name, d: path(points) })));
    const half = 11 + 5 * space.label.length;
    this.#layers.marks.append(pin("goal", space.centre, "",
      svg("rect", { x: -half, y: -38, width: 2 * half, height: 28, rx: 9 }), svg("polygon", { points: "-7,-11 7,-11 0,-2" }),
      svg("text", { y: -24 }, space.label)));
  }

  /** Show these points, or the whole lot. */
  fit(points) {
    this.#show(points?.length ? bounds(points, 3 * MARGIN_M) : this.#whole);
  }

  /** Show the whole lot if its labels can then be read, and otherwise these points. */
  frame(points) {
    const { width, height } = this.element.getBoundingClientRect();
    const readable = Math.min(width / this.#whole[2], height / this.#whole[3]) >= READABLE_PX_PER_M;
    this.fit(readable ? [] : points);
  }

  #show(view) {
    this.#view = view;
    this.element.setAttribute("viewBox", view.join(" "));
    this.element.classList.toggle("zoomed", Boolean(this.#options.zoomable) && view !== this.#whole);
    this.element.parentElement?.style.setProperty("--plan-shape", this.#whole[2] / this.#whole[3]);
    const { width, height } = this.element.getBoundingClientRect();
    const scale = Math.min(width / view[2], height / view[3]);
    if (!scale) return;
    for (const layer of [this.#layers.pins, this.#layers.marks]) layer.style.setProperty("--px", 1 / scale);
    hideCrampedNames(this.#layers.pins, this.element.getBoundingClientRect());
    // Text is the slow part of a large lot, so only the labels that can be read are made.
    const [x, y] = [view[0] + view[2] / 2, view[1] + view[3] / 2];
    const seen = ({ centre }) => Math.abs(centre[0] - x) < width / scale / 2 + 3 && Math.abs(centre[1] - y) < height / scale / 2 + 3;
    const labelled = scale < READABLE_PX_PER_M ? [] : [...this.#spaces.values()].filter(seen);
    this.#layers.labels.replaceChildren(...(labelled.length > MOST_LABELS ? [] : labelled.map((space) => this.#label(space))));
  }

  #label(space) {
    const [x, y] = space.centre;
    const size = Math.min(1.25, (1.2 * (space.width_m ?? 2.5)) / Math.max(space.label.length, 2));
    const mark = KIND_MARKS[space.kind];
    // Browsers lay out text badly at a size of about one unit, so it is drawn large and scaled down.
    return space.text ??= svg("text", { transform: `translate(${x} ${y}) scale(${size / 16})` },
      svg("tspan", { x: 0, y: mark ? -7 : 0 }, space.label), mark ? svg("tspan", { class: "kind", x: 0, y: 10 }, mark) : null);
  }

  #choose(space) {
    this.select(space?.id);
    this.announcer.textContent = space ? this.#options.describe(space) : "";
    this.#options.onSelect(space);
  }

  #listenForSelection() {
    const under = ({ target }) => this.space(Number(target.dataset.id));
    this.element.classList.add("selectable");
    this.element.addEventListener("click", (event) => this.#dragged || this.#choose(under(event)));
    this.element.addEventListener("pointerover", (event) => {
      const space = under(event);
      space?.element.replaceChildren(svg("title", {}, this.#options.describe(space)));
    });
    this.element.addEventListener("keydown", (event) => {
      if (event.key === "Escape") this.#choose(null);
      if (!DIRECTIONS[event.key]) return;
      event.preventDefault();
      this.#choose(this.#next(DIRECTIONS[event.key]));
    });
  }

  #next([dx, dy]) {
    const from = this.space(this.selected);
    if (!from) return this.#spaces.values().next().value ?? null;
    let [best, least] = [from, Infinity];
    for (const space of this.#spaces.values()) {
      const [x, y] = [space.centre[0] - from.centre[0], space.centre[1] - from.centre[1]];
      const ahead = x * dx + y * dy;
      const cost = ahead + 3 * Math.abs(x * dy - y * dx);
      if (ahead > 0.5 && cost < least) [best, least] = [space, cost];
    }
    return best;
  }

  #zoom(factor, about) {
    const [left, top, width, height] = this.#view;
    if (width / factor >= this.#whole[2] && factor < 1) return this.fit();
    if (Math.max(width, height) / factor < 12) return undefined;
    const { x, y } = about ?? { x: left + width / 2, y: top + height / 2 };
    return this.#show([x - (x - left) / factor, y - (y - top) / factor, width / factor, height / factor]);
  }

  #listenForZoom() {
    const { element } = this;
    const onPlan = (event) => new DOMPoint(event.clientX, event.clientY).matrixTransform(element.getScreenCTM().inverse());
    let grip = null;
    element.addEventListener("wheel", (event) => {
      if (!event.ctrlKey && !event.metaKey) return; // A plain wheel scrolls the page; a pinch sets ctrlKey.
      event.preventDefault();
      this.#zoom(2 ** Math.max(-0.5, Math.min(0.5, -event.deltaY / 100)), onPlan(event));
    }, { passive: false });
    element.addEventListener("pointerdown", (event) => {
      [grip, this.#dragged] = [{ at: onPlan(event), x: event.clientX, y: event.clientY }, false];
    });
    element.addEventListener("pointermove", (event) => {
      if (!grip || !event.buttons || this.#view === this.#whole) return;
      this.#dragged ||= Math.hypot(event.clientX - grip.x, event.clientY - grip.y) > 5;
      const [{ x, y }, [left, top, ...size]] = [onPlan(event), this.#view];
      if (this.#dragged) this.#show([left + grip.at.x - x, top + grip.at.y - y, ...size]);
    });
    element.addEventListener("pointerup", () => { grip = null; });
    element.addEventListener("keydown", ({ key }) => {
      if ("+=-".includes(key)) this.#zoom(key === "-" ? 1 / 1.6 : 1.6, this.selected && new DOMPoint(...this.space(this.selected).centre));
    });
    const [zoomIn, zoomOut] = this.#options.zoomLabels ?? ["Zoom in", "Zoom out"];
    const button = (text, label, factor) => h("button", { type: "button", class: "button small", "aria-label": label, onclick: () => {
      this.#zoom(factor);
    } }, text);
    return h("div", { class: "plan-zoom no-print" }, button("+", zoomIn, 1.6), button("−", zoomOut, 1 / 1.6));
  }
}
