import { Recurrence, TaskLoopsError, type Occurrence } from "task-loops";
import { add, element } from "./dom.js";
import { change, replace, type CalendarEvent } from "./event.js";
import { dialect, readForm, refused, showForm, text } from "./form.js";
import { addMonths, monthOf, showMonth } from "./month.js";

const first = Recurrence.fromEnglish("every Monday and Wednesday", {
  start: `${new Date().toISOString().slice(0, 7)}-01T16:00`,
  zone: "Europe/Berlin",
});
let event: CalendarEvent = { series: [first], current: first };
const history: CalendarEvent[] = [];
let month = monthOf(new Date().toISOString());
/** The event before the keys that are being typed. It comes back if they lead to a refusal. */
let typing: { field: Element; before: CalendarEvent } | undefined;
/** Whether the whole text is being replaced, which starts a new event. */
let isAfresh = false;

function commit(changed: CalendarEvent): void {
  history.push(event);
  event = changed;
  typing = undefined;
  show();
}

function input(field: Element, isKey: boolean): void {
  if (typing?.field !== field || !isKey) typing = { field, before: event };
  const { before } = typing;
  try {
    const changed = readForm(before.current, field, isAfresh);
    event = field === text && isAfresh ? { series: [changed], current: changed } : change(before, changed);
    refused.delete(field);
    if (history.at(-1) !== before && event.series.join() !== before.series.join()) history.push(before);
    // Turn to a month that has something to show.
    const from = month.toISOString().slice(0, 10);
    const nearest = changed.next(from, { inclusive: true }) ?? changed.previous(from);
    if (nearest) month = monthOf(nearest.local);
  } catch (error) {
    if (!(error instanceof TaskLoopsError)) throw error;
    refused.set(field, error.message);
    event = before;
    if (history.at(-1) === before) history.pop();
  }
  if (!isKey) endTyping();
  show(field);
}

function endTyping(): void {
  typing = undefined;
  isAfresh &&= refused.has(text);
}

function choose(occurrence: Occurrence, chosen: Recurrence): void {
  element("chosen-time", HTMLElement).textContent = occurrence.local.slice(0, 16).replace("T", " ");
  element("skip", HTMLElement).onclick = () => {
    commit(replace(event, chosen, [chosen.skip(occurrence)]));
  };
  element("split", HTMLElement).onclick = () => {
    try {
      commit(replace(event, chosen, chosen.splitAt(occurrence)));
    } catch (error) {
      alert(String(error));
    }
  };
  element("chosen", HTMLDialogElement).showModal();
}

function show(typedIn?: Element): void {
  showForm(event.current, typedIn);
  showMonth(month, event.series, choose);
  element("undo", HTMLButtonElement).disabled = history.length === 0 && refused.size === 0;
  const list = element("series", HTMLElement);
  list.replaceChildren();
  for (const one of event.series) {
    const item = add(list, "li");
    item.ariaCurrent = String(one === event.current);
    add(item, "p", one.describe());
    add(item, "pre", one.toString());
    const copy = add(item, "button", "Copy");
    copy.disabled = refused.size > 0;
    copy.onclick = async () => {
      await navigator.clipboard.writeText(one.toString());
      copy.textContent = "Copied";
    };
    if (one === event.current) continue;
    add(item, "button", "Edit").onclick = () => {
      event = { ...event, current: one };
      show();
    };
  }
}

text.addEventListener("beforeinput", () => {
  isAfresh ||= text.selectionEnd - text.selectionStart === text.value.length;
});
document.addEventListener("focusout", endTyping);
document.addEventListener("input", (typed) => {
  const isKey = typed instanceof InputEvent && !typed.inputType.includes("Paste") && (typed.data ?? "").length <= 1;
  if (typed.target instanceof Element) input(typed.target === dialect ? text : typed.target, isKey);
});

// Undo first discards refused input, and then goes back one change at a time.
element("undo", HTMLElement).onclick = () => {
  if (refused.size === 0) event = history.pop() ?? event;
  refused.clear();
  endTyping();
  show();
};

for (const [id, step] of [["earlier", -1], ["later", 1]] as const) {
  element(id, HTMLElement).onclick = () => {
    const other = addMonths(month, step);
    if (other.getUTCFullYear() >= 1 && other.getUTCFullYear() <= 9998) month = other;
    show();
  };
}

show();
