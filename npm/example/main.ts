import { Recurrence, TaskLoopsError, type Occurrence } from "task-loops";
import { add, element } from "./dom.js";
import { readForm, showForm } from "./form.js";
import { addMonths, monthOf, showMonth } from "./month.js";

/** One event is several series once "this and following" has split it. The form edits `current`. */
let current = Recurrence.from({
  start: `${new Date().toISOString().slice(0, 7)}-01T16:00`,
  zone: "Europe/Berlin",
  rules: [{ freq: "weekly", byDay: ["MO", "WE"] }],
});
let series = [current];
let month = monthOf(new Date().toISOString());

/** Replaces one series with what an edit gives, and goes on editing the last part. */
function edit(old: Recurrence, change: () => (Recurrence | null)[], typedIn?: EventTarget | null): void {
  const refusal = element("refusal", HTMLElement);
  try {
    const parts = change().filter((part) => part !== null);
    series = series.flatMap((one) => (one === old ? parts : [one]));
    current = parts.at(-1) ?? current;
    refusal.textContent = "";
    showForm(current, typedIn);
    show();
  } catch (error) {
    if (!(error instanceof TaskLoopsError)) throw error;
    refusal.textContent = error.message;
  }
}

function choose(occurrence: Occurrence, chosen: Recurrence): void {
  element("chosen-time", HTMLElement).textContent = occurrence.local.slice(0, 16).replace("T", " ");
  element("skip", HTMLElement).onclick = () => {
    edit(chosen, () => [chosen.skip(occurrence)]);
  };
  element("split", HTMLElement).onclick = () => {
    edit(chosen, () => chosen.splitAt(occurrence));
  };
  element("chosen", HTMLDialogElement).showModal();
}

function show(): void {
  showMonth(month, series, choose);
  const list = element("series", HTMLElement);
  list.replaceChildren();
  for (const one of series) {
    const item = add(list, "li");
    item.ariaCurrent = String(one === current);
    add(item, "p", one.describe());
    add(item, "pre", one.toString());
    const copy = add(item, "button", "Copy");
    copy.onclick = async () => {
      await navigator.clipboard.writeText(one.toString());
      copy.textContent = "Copied";
    };
    if (one === current) continue;
    add(item, "button", "Edit").onclick = () => {
      edit(one, () => [one]);
    };
  }
}

document.addEventListener("input", ({ target }) => {
  const change = () => {
    const changed = readForm(current, target);
    // Turn to a month that has something to show.
    const from = month.toISOString().slice(0, 10);
    const nearest = changed.next(from, { inclusive: true }) ?? changed.previous(from);
    if (nearest) month = monthOf(nearest.local);
    return [changed];
  };
  edit(current, change, target);
});

for (const [id, step] of [["earlier", -1], ["later", 1]] as const) {
  element(id, HTMLElement).onclick = () => {
    const other = addMonths(month, step);
    if (other.getUTCFullYear() >= 1 && other.getUTCFullYear() <= 9998) month = other;
    show();
  };
}

showForm(current);
show();
