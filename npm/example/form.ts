// The text box, the phrase and the form, which are three views of one recurrence.
import { Recurrence, type Dialect, type Frequency, type RuleOptions, type StoredOptions, type Weekday } from "task-loops";
import { add, element } from "./dom.js";

export const text = element("text", HTMLTextAreaElement);
export const dialect = element("dialect", HTMLSelectElement);
const phrase = element("phrase", HTMLInputElement);
const start = element("start", HTMLInputElement);
const zone = element("zone", HTMLInputElement);
const freq = element("freq", HTMLSelectElement);
const interval = element("interval", HTMLInputElement);
const count = element("count", HTMLInputElement);
const days = element("weekdays", HTMLFieldSetElement);
const weekdays = Array.from(days.querySelectorAll("input"));

/** The fields whose input was refused, each with the reason. That input stays until it is fixed. */
export const refused = new Map<Element, string>();

/** Shows a recurrence in every field but the refused ones, and the one that is being typed in. */
export function showForm(recurrence: Recurrence, typedIn?: Element): void {
  const { options } = recurrence;
  const rule = options.rules?.[0];
  const isFree = (field: Element) => field !== typedIn && !refused.has(field);
  if (isFree(start)) start.type = recurrence.isAllDay ? "date" : "datetime-local";
  for (const [field, value] of [
    [text, options.cron ?? recurrence.toString()],
    [dialect, refused.has(text) ? dialect.value : (options.dialect ?? dialect.value)],
    [phrase, rule && recurrence.describe({ start: false })],
    [start, options.start],
    [zone, options.zone],
    [freq, rule?.freq],
    [interval, rule?.interval ?? 1],
    [count, rule?.count],
  ] as const) {
    if (isFree(field)) field.value = String(value ?? "");
  }
  // Under another period the boxes keep their ticks, for when the period is a week again.
  if (rule?.freq === "weekly") for (const box of weekdays) box.checked = rule.byDay?.includes(box.value as Weekday) ?? false;
  element("rule", HTMLFieldSetElement).disabled = options.cron !== undefined;
  freq.disabled = !fitsForm(options);
  days.disabled = freq.disabled || freq.value !== "weekly";
  element("rule-note", HTMLElement).hidden = !freq.disabled || options.cron !== undefined;
  element("start-note", HTMLElement).hidden = options.cron === undefined && !options.rules?.some((it) => it.byHour ?? it.byMinute);
  showRefusals();
}

/** The recurrence after a change to one field. What the form cannot show is kept. */
export function readForm(recurrence: Recurrence, field: Element, isAfresh: boolean): Recurrence {
  const { options } = recurrence;
  const given = { start: options.start ?? new Date().toISOString().slice(0, 10), zone: options.zone };
  if (field === phrase) return Recurrence.fromEnglish(phrase.value, given).with({ rdates: options.rdates, exdates: options.exdates });
  if (field === start) return recurrence.with({ start: start.value || null });
  if (field === zone) return recurrence.with({ zone: zone.value });
  if (field !== text) {
    const [first = { freq: "daily" }, ...others] = options.rules ?? [];
    return recurrence.with({ rules: [readRule(first, field), ...others] });
  }
  if (/:|FREQ=/i.test(text.value)) return Recurrence.parse(text.value, /^\s*X-CRON/i.test(text.value) ? { zone: given.zone } : given);
  const cron = { cron: text.value, dialect: dialect.value as Dialect };
  return isAfresh || options.cron === undefined ? Recurrence.from({ zone: given.zone, ...cron }) : recurrence.with(cron);
}

function readRule(rule: RuleOptions, field: Element): RuleOptions {
  if (field === interval) return { ...rule, interval: optionalNumber(interval) };
  if (field === count) return { ...rule, count: optionalNumber(count), until: undefined };
  const ticked = weekdays.filter((box) => box.checked).map((box) => box.value as Weekday);
  return { ...rule, freq: freq.value as Frequency, byDay: freq.value === "weekly" ? ticked : undefined };
}

/** Whether Period and the weekdays say all that there is to say about the rule's days. */
function fitsForm({ rules = [] }: StoredOptions): boolean {
  return rules.length <= 1 && rules.every((rule) => {
    const otherDays = rule.byMonth ?? rule.byMonthDay ?? rule.byYearDay ?? rule.byWeekNo ?? rule.bySetPos;
    return !otherDays && (rule.freq === "weekly" || !rule.byDay) && Array.from(freq.options).some(({ value }) => value === rule.freq);
  });
}

function showRefusals(): void {
  for (const old of document.querySelectorAll(".refusal")) old.remove();
  for (const [field, message] of refused.size > 0 ? refused : new Map([[text, ""]])) {
    const beside = add(document.body, "p", message);
    Object.assign(beside, { className: "wide refusal", role: "alert" });
    field.closest("label")?.after(beside);
  }
}

function optionalNumber(field: HTMLInputElement): number | undefined {
  return field.value === "" ? undefined : field.valueAsNumber;
}
