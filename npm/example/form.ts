// The text box and the form, which are two views of one recurrence.
import { Recurrence, type Dialect, type Frequency, type RuleOptions, type Weekday } from "task-loops";
import { element } from "./dom.js";

const text = element("text", HTMLTextAreaElement);
const dialect = element("dialect", HTMLSelectElement);
const start = element("start", HTMLInputElement);
const zone = element("zone", HTMLInputElement);
const freq = element("freq", HTMLSelectElement);
const interval = element("interval", HTMLInputElement);
const count = element("count", HTMLInputElement);
const weekdays = Array.from(element("weekdays", HTMLElement).querySelectorAll("input"));

/** Shows a recurrence in every field but the one that is being typed in. */
export function showForm(recurrence: Recurrence, typedIn?: EventTarget | null): void {
  const { options } = recurrence;
  const rule = options.rules?.[0];
  if (typedIn !== start) start.type = recurrence.isAllDay ? "date" : "datetime-local";
  for (const [field, value] of [
    [text, options.cron ?? recurrence.toString()],
    [dialect, options.dialect ?? dialect.value],
    [start, options.start],
    [zone, options.zone],
    [freq, rule?.freq],
    [interval, rule?.interval ?? 1],
    [count, rule?.count],
  ] as const) {
    if (field !== typedIn) field.value = String(value ?? "");
  }
  for (const box of weekdays) box.checked = rule?.byDay?.includes(box.value as Weekday) ?? false;
  element("rule", HTMLFieldSetElement).disabled = options.cron !== undefined;
}

/** The recurrence after a change to one field. What the form cannot show is kept. */
export function readForm(recurrence: Recurrence, field: EventTarget | null): Recurrence {
  if (field === text || field === dialect) return readText(recurrence);
  if (field === start) return recurrence.with({ start: start.value || null });
  if (field === zone) return recurrence.with({ zone: zone.value });
  const [first = { freq: "daily" }, ...others] = recurrence.options.rules ?? [];
  return recurrence.with({ rules: [readRule(first, field), ...others] });
}

function readText(recurrence: Recurrence): Recurrence {
  const given = { start: start.value || undefined, zone: zone.value };
  if (/[:=]/.test(text.value)) return Recurrence.parse(text.value, given);
  const cron = { cron: text.value, dialect: dialect.value as Dialect };
  return recurrence.options.cron === undefined ? Recurrence.from({ ...given, ...cron }) : recurrence.with(cron);
}

function readRule(rule: RuleOptions, field: EventTarget | null): RuleOptions {
  if (field === interval) return { ...rule, interval: optionalNumber(interval) };
  if (field === count) return { ...rule, count: optionalNumber(count), until: undefined };
  // The days that were chosen for one period seldom fit another.
  if (field === freq) return { freq: freq.value as Frequency, interval: rule.interval, count: rule.count, until: rule.until };
  return { ...rule, byDay: weekdays.filter((box) => box.checked).map((box) => box.value as Weekday) };
}

function optionalNumber(field: HTMLInputElement): number | undefined {
  return field.value === "" ? undefined : field.valueAsNumber;
}
