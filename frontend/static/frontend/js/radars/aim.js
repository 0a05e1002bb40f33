// A radar on the lot's plan: a dot to drag, a ring to turn it by, and the ground that it sees.
import { svg } from "../dom.js";
import { fillForm, readForm } from "../forms.js";
import { Plan } from "../plan.js";

const HALF_FIELD = Math.sin((55 * Math.PI) / 180);
const HANDLE_M = 6;

/** The edge of what it sees at one slant range, with the radar at 0, 0 and looking up the plan. */
function arc(range, height) {
  const ground = Math.sqrt(Math.max(range ** 2 - height ** 2, 0));
  const widest = Math.min(range * HALF_FIELD, ground);
  return Array.from({ length: 25 }, (_, n) => {
    const across = widest * (n / 12 - 1);
    return [across, -Math.sqrt(Math.max(ground ** 2 - across ** 2, 0))];
  });
}

export class Aim {
  #field = svg("polygon", { class: "field-of-view" });
  #pole = svg("circle", { class: "pole", r: 1 });
  #ring = svg("circle", { class: "turn", r: 0.9, cy: -HANDLE_M });
  #group = svg("g", { class: "aim" }, this.#field, svg("line", { y2: -HANDLE_M }), this.#pole, this.#ring);
  #range = [0, 0];

  /** The form holds the position, and hears an `input` event when a drag changes it. */
  constructor(container, form) {
    this.form = form;
    this.plan = new Plan(container, { label: "The radar on the plan of the lot" });
    this.plan.element.append(this.#group);
    form.addEventListener("input", () => this.#draw());
    this.#drag(this.#pole, ({ x, y }) => ({ x_m: x.toFixed(1), y_m: y.toFixed(1) }));
    this.#drag(this.#ring, ({ x, y }, at) => ({ heading_deg: Math.round((Math.atan2(x - at.x_m, at.y_m - y) * 180) / Math.PI + 360) % 360 }));
  }

  show(radar, plan) {
    this.#range = radar.range_m;
    const reach = Math.min(radar.range_m[1], 60);
    this.plan.draw({ ...plan, including: [-reach, reach].map((way) => [radar.x_m + way, radar.y_m + way]) });
    fillForm(this.form, radar);
    this.#draw();
  }

  #draw() {
    const { x_m: x, y_m: y, height_m: height, heading_deg: heading } = readForm(this.form);
    const [near, far] = this.#range;
    this.#group.setAttribute("transform", `translate(${x ?? 0} ${y ?? 0}) rotate(${heading ?? 0})`);
    this.#field.setAttribute("points", [...arc(far - 1, height), ...arc(Math.max(near + 1, height), height).reverse()].join(" "));
  }

  #drag(handle, valuesAt) {
    handle.addEventListener("pointerdown", (event) => handle.setPointerCapture(event.pointerId));
    handle.addEventListener("pointermove", (event) => {
      if (!handle.hasPointerCapture(event.pointerId)) return;
      const point = new DOMPoint(event.clientX, event.clientY).matrixTransform(this.plan.element.getScreenCTM().inverse());
      const now = readForm(this.form);
      fillForm(this.form, { ...now, ...valuesAt(point, now) });
      this.form.dispatchEvent(new Event("input"));
    });
  }
}
