// A card for each sensor, changed in place so that the keyboard's focus stays where it is.
import { api, poll } from "../api.js";
import { $, ago, h, pageData } from "../dom.js";
import { offerRealignment } from "./realign.js";
import { editSource } from "./source.js";

const { lot, canEdit, isAdmin } = pageData("health-data");
const PICTURE_EVERY_MS = 10_000;
const cards = new Map();

const seconds = (value) => (value < 120 ? `${+value.toFixed(1)} s` : `${Math.round(value / 60)} min`);

function look(sensor) {
  if (sensor.status === "working") return ["good", "✓"];
  return sensor.trouble ? ["error", "✕"] : ["warn", "!"];
}

function facts(sensor) {
  const source = sensor.protocol?.toUpperCase() ?? "Frames sent to Zenith";
  return [
    ["Source", sensor.radar ? "Radar" : sensor.node ? `Edge node “${sensor.node}”` : source],
    ["Last frame", sensor.seen_at ? ago(sensor.seen_at) : "None yet"],
    sensor.trouble_since && ["Trouble began", ago(sensor.trouble_since)],
    sensor.pace_s && ["Frames", `Every ${seconds(sensor.pace_s)}`],
    ["Goes stale after", seconds(sensor.stale_after_s)],
    ["Spaces", sensor.spaces],
  ].filter(Boolean);
}

class Card {
  constructor(sensor) {
    const button = (text, kind, act) => h("button", { class: `button small ${kind}`, onclick: (event) => act(this.sensor, event.target) }, text);
    this.view = h("div", { class: "camera-view" });
    this.name = h("h2");
    this.badge = h("span");
    this.detail = h("p");
    this.facts = h("dl", { class: "camera-facts" });
    this.realign = button("Re-align the map", "primary", offerRealignment);
    this.connect = button("", "", editSource);
    this.connect.hidden = !isAdmin || Boolean(sensor.radar);
    const setUp = canEdit && sensor.radar && h("a", { class: "button small", href: `/lots/${lot}/radars/` }, "Set up and check");
    const heading = h("div", { class: "row spread" }, this.name, this.badge);
    const actions = h("div", { class: "row actions" }, this.realign, this.connect, setUp);
    this.element = h("article", { class: "card flush camera-card" }, this.view, h("div", { class: "stack" }, heading, this.detail, this.facts, actions));
    $("#cameras").append(this.element);
    if (isAdmin && location.hash === `#camera-${sensor.id}`) editSource(sensor);
  }

  show(sensor) {
    const [kind, mark] = look(sensor);
    this.showPicture(sensor);
    this.sensor = sensor;
    this.element.classList.toggle("trouble", sensor.trouble);
    this.name.textContent = sensor.name;
    Object.assign(this.badge, { className: `badge ${kind}`, textContent: `${mark} ${sensor.title}` });
    Object.assign(this.detail, { className: `notice ${kind}`, textContent: sensor.detail, hidden: !sensor.detail });
    this.facts.replaceChildren(...facts(sensor).flatMap(([term, value]) => [h("dt", {}, term), h("dd", {}, value)]));
    this.realign.hidden = !(canEdit && sensor.status === "moved" && sensor.picture_at);
    this.connect.textContent = sensor.protocol ? "Connection…" : "Connect…";
  }

  showPicture(sensor) {
    this.view.classList.toggle("old", ["offline", "outdated"].includes(sensor.status));
    if (!sensor.picture_at) {
      this.view.replaceChildren(sensor.node ? "Pictures stay on the edge node" : "No picture yet");
      return;
    }
    const takenAt = Date.parse(sensor.picture_at);
    if (sensor.status === this.sensor?.status && takenAt - this.pictureAt < PICTURE_EVERY_MS) return;
    this.pictureAt = takenAt;
    const image = $("img", this.view) ?? h("img", { loading: "lazy" });
    Object.assign(image, { alt: `The latest picture from ${sensor.name}`, src: `/api/v1/${sensor.radar ? "radars" : "cameras"}/${sensor.id}/picture/?at=${takenAt}` });
    if (!image.isConnected) this.view.replaceChildren(image);
  }
}

function summary(sensors) {
  const working = sensors.filter((sensor) => sensor.status === "working").length;
  if (!sensors.length) return "";
  const kind = sensors.some((sensor) => sensor.radar) ? "sensor" : "camera";
  if (sensors.length === 1) return working ? `The ${kind} is working.` : `The ${kind} needs attention.`;
  if (working === sensors.length) return `All ${working} ${kind}s are working.`;
  return `${working} of ${sensors.length} ${kind}s working. Spaces that no working ${kind} sees are unknown, and are not offered.`;
}

function say(element, text) {
  if (element.textContent !== text) element.textContent = text; // or screen readers repeat it
  element.hidden = !text;
}

async function refresh(signal) {
  const health = await api(`lots/${lot}/health/`, { signal });
  const sensors = [...health.cameras, ...health.radars.map((radar) => ({ ...radar, radar: true, picture_at: radar.seen_at }))];
  for (const sensor of sensors) {
    if (!cards.has(sensor.id)) cards.set(sensor.id, new Card(sensor));
    cards.get(sensor.id).show(sensor);
  }
  for (const [id, card] of cards) {
    if (sensors.some((sensor) => sensor.id === id)) continue;
    card.element.remove();
    cards.delete(id);
  }
  $("#no-cameras").hidden = cards.size > 0;
  $("#cameras").hidden = false;
  say($("#summary"), summary(sensors));
  const troubles = [
    !health.worker_answers && "No worker is answering, so frames are not being analysed.",
    health.disk_low && `The server's disk has only ${Math.round(health.disk_free_bytes / 1e6)} MB left.`,
  ];
  say($("#server-trouble"), troubles.filter(Boolean).join(" "));
}

poll(refresh, 2000, (error) => {
  say($("#server-trouble"), error.message);
  say($("#summary"), "");
  $("#cameras").hidden = true; // what they last showed may no longer be true
});
