import { Schedule, TaskLoopsError, tzdbVersion, type Occurrence } from "task-loops/schedule";
import { addMonths, drawMonth, monthOf, title } from "./month.js";

const SHOWN = 7;

const rule = element("rule", HTMLInputElement);
const start = element("start", HTMLInputElement);
const zone = element("zone", HTMLInputElement);
const subset = element("subset", HTMLInputElement);

function element<T extends HTMLElement>(id: string, type: new () => T): T {
  const found = document.getElementById(id);
  if (!(found instanceof type)) throw new Error(`the page has no #${id}`);
  return found;
}

function part(id: string): HTMLElement {
  return element(id, HTMLElement);
}

function compile(): Schedule {
  const isCron = !rule.value.includes("=");
  start.disabled = subset.disabled = isCron;
  if (isCron) return Schedule.cron(rule.value, { zone: zone.value });
  if (!subset.checked) return Schedule.rrule(rule.value, { start: start.value, zone: zone.value });
  const recurrence = { kind: "rrule", rrule: rule.value, dtstart: start.value, anchor_tz: zone.value };
  return Schedule.of({ recurrence, timezone: zone.value });
}

function showSchedule(schedule: Schedule): void {
  const next = schedule.after(new Date(), SHOWN);
  part("words").textContent = schedule.toString();
  part("next").replaceChildren(...next.map(listItem));
  part("ended").hidden = next.length === SHOWN;
  showMonth(schedule, monthOf((next[0] ?? schedule.previous(new Date()))?.local ?? schedule.local(new Date())));
}

function listItem({ local, key }: Occurrence): HTMLLIElement {
  const item = document.createElement("li");
  item.textContent = `${local.slice(0, 10)} ${local.slice(11, 19)} ${local.slice(19)}`;
  item.appendChild(document.createElement("code")).textContent = `key ${key}`;
  return item;
}

function showMonth(schedule: Schedule, month: Date): void {
  part("month").textContent = title(month);
  drawMonth(element("grid", HTMLTableSectionElement), schedule, month);
  for (const [id, step] of [["earlier", -1], ["later", 1]] as const) {
    const other = addMonths(month, step);
    element(id, HTMLButtonElement).disabled = other.getUTCFullYear() < 1 || other.getUTCFullYear() > 9998;
    part(id).onclick = () => {
      showMonth(schedule, other);
    };
  }
}

function showRefusal({ code, detail, message, suggestion }: TaskLoopsError): void {
  const field = { anchor_tz: zone, timezone: zone, dtstart: start }[detail] ?? rule;
  field.ariaInvalid = "true";
  part("code").textContent = code;
  part("message").textContent = message;
  const button = part("suggestion");
  button.hidden = suggestion === undefined;
  button.textContent = `Use ${suggestion ?? ""}`;
  button.onclick = () => {
    field.value = suggestion ?? "";
    update();
  };
}

function update(): void {
  for (const field of [rule, start, zone]) field.ariaInvalid = null;
  let isRefused = false;
  try {
    showSchedule(compile());
  } catch (error) {
    if (!(error instanceof TaskLoopsError)) throw error;
    showRefusal(error);
    isRefused = true;
  }
  part("answer").hidden = isRefused;
  part("refusal").hidden = !isRefused;
}

part("tzdb").textContent = `Computed in this page by task-loops, with zone data ${tzdbVersion()}.`;
document.addEventListener("input", update);
update();
