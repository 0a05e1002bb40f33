// The driver's own page. Its only secret is the ticket, which stays on this phone.
import { api, poll } from "./api.js";
import { $, $$, busy, onSubmit, pageData } from "./dom.js";
import { Plan } from "./plan.js";

const UNITS_M = { m: 1, cm: 0.01, mm: 0.001, ft: 0.3048, in: 0.0254 };
const EXAMPLES = { m: [4.5, 1.8], ft: [14.8, 5.9] };

const { key, entrance, words } = pageData("data");
const language = document.documentElement.lang;
const form = $("form");
const plan = new Plan($("#plan"), {
  zoomable: true, zoomLabels: words.zoom, label: $("#plan").dataset.label, describe: ({ label }) => label,
  onSelect: (space) => { $("[data-do=confirm]").disabled = !space; },
});
const TICKET = `ticket ${key}`;
let [advice, choosing, drawn, heldUntil, attempt, turn] = [null, false, null, 0, null, 0];

const fillIn = (text, value) => text.replace(/%\(\w+\)s/, () => value);

async function call(path, options) {
  try {
    return await api(path, { ...options, headers: { "Accept-Language": language } });
  } catch (error) {
    if (!error.status) error.message = words.offline;
    throw error;
  }
}

function notify(text) {
  Object.assign($("#notice"), { textContent: text, hidden: !text });
}

/** "4,5", "4.5 m", "14 ft" or 14'9" in metres, or NaN. */
function metres(text, unit) {
  const typed = text.trim().toLowerCase().replaceAll(",", ".");
  const feet = typed.match(/^([\d.]+)\s*(?:['’′]|ft)\s*(?:([\d.]+)\s*(?:["”″]|''|in)?)?$/);
  if (feet) return (Number(feet[1]) + Number(feet[2] ?? 0) / 12) * UNITS_M.ft;
  const [, number, named] = typed.match(/^([\d.]+)\s*([a-z]*)$/) ?? [];
  return Number(number) * UNITS_M[named || unit];
}

function sizeOf({ vehicle, length, width, unit }) {
  const { dataset } = $("[name=vehicle]:checked");
  const size = vehicle === "typed" ? [length, width].map((text) => metres(text, unit)) : [dataset.length, dataset.width];
  const [long, wide] = size.map((value) => Math.round(value * 100) / 100);
  if (long >= 0.5 && long <= 30 && wide >= 0.3 && wide <= Math.min(long, 5)) return { length_m: long, width_m: wide };
  const example = EXAMPLES[unit].map((number) => `${number.toLocaleString(language)} ${unit}`).join(" × ");
  throw new Error(fillIn(words.badSize, example));
}

function stage() {
  if (!advice) return "new";
  if (choosing) return "choosing";
  if (advice.parked_in) return "parked";
  if (!advice.space) return "refused";
  return advice.outcome === "open" ? "open" : "ended";
}

function tick() {
  const seconds = Math.max(0, Math.round((heldUntil - Date.now()) / 1000));
  $("#countdown").textContent = fillIn(words.heldFor, `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`);
}

function render() {
  const now = stage();
  for (const element of $$("[data-when]")) element.hidden = !element.dataset.when.split(" ").includes(now);
  const space = advice?.parked_in ?? advice?.space;
  $("#label").textContent = space?.label ?? "";
  $("#zone").textContent = space?.zone ? fillIn(words.zone, space.zone) : "";
  $("#reason").textContent = advice?.reason ?? "";
  const route = now === "open" ? advice.route?.points : undefined;
  plan.select(null);
  plan.showRoute(choosing ? null : space?.id, route);
  plan.frame(route);
  $("[data-do=confirm]").disabled = true;
  tick();
}

async function show(answer) {
  turn += 1;
  [advice, choosing] = [answer, false];
  notify("");
  if (answer) {
    localStorage[TICKET] = answer.ticket;
    heldUntil = Date.now() + 1000 * answer.expires_in_s;
    if (answer.plan_version !== drawn) plan.draw(await call(`public/${key}/plan/`));
    drawn = answer.plan_version;
  } else {
    localStorage.removeItem(TICKET);
  }
  render();
}

const news = (answer) => JSON.stringify([answer.space, answer.outcome, answer.parked_in, answer.plan_version]);

async function refresh(signal) {
  const [ticket, asked] = [localStorage[TICKET], turn];
  if (!ticket || (advice && (document.hidden || choosing || stage() !== "open"))) return;
  const answer = await call(`tickets/${ticket}/`, { signal });
  // The driver pressed something meanwhile, so this answer is out of date.
  if (asked !== turn || choosing) return;
  if ($("#notice").textContent === words.offline) notify("");
  if (advice && drawn && news(answer) === news(advice)) return;
  const moved = advice && answer.outcome === "open" && answer.space?.id !== advice.space?.id;
  await show(answer);
  if (!moved) return;
  notify(words.moved);
  navigator.vibrate?.(300);
}

const park = async (space) => show(await call(`tickets/${advice.ticket}/parked/`, { body: { space } }));

const actions = {
  park: () => park(advice.space.id),
  confirm: () => park(plan.selected),
  choose: () => { choosing = true; render(); },
  back: () => show(advice),
  async another() {
    turn += 1;
    await show(await call(`tickets/${advice.ticket}/another/`, { method: "POST" }));
  },
  async restart() {
    turn += 1;
    if (stage() === "open") await call(`tickets/${advice.ticket}/`, { method: "DELETE" });
    await show(null);
  },
};
for (const button of $$("[data-do]")) button.addEventListener("click", () => busy(button, actions[button.dataset.do]));

function adaptForm() {
  attempt = null;
  $("#size").hidden = form.elements.vehicle.value !== "typed";
  $("#permit").hidden = !$("[data-permit]:checked");
}
form.addEventListener("input", adaptForm);

onSubmit(form, async (values) => {
  // Pressing again after a lost answer is a retry, and must not hold a second space.
  attempt ??= crypto.getRandomValues(new Uint32Array(4)).join("-");
  await show(await call(`public/${key}/recommendations/`, { body: {
    ...sizeOf(values),
    needs: new FormData(form).getAll("needs"),
    entrance,
    access_point: values.access_point || null,
    permit_code: values.permit_code,
    idempotency_key: attempt,
  } }));
  attempt = null;
  $(".result").focus();
});

adaptForm();
if (!localStorage[TICKET]) render();
setInterval(tick, 1000);
poll(refresh, 2000, (error) => (error.status === 404 ? show(null) : notify(words.offline)));
