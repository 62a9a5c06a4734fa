// What a user writes. It is only compiled: under `nodenext` and `bundler`, and as CommonJS too.
import { Recurrence, type Occurrence as Plain, type RecurrenceOptions } from "task-loops";
import { exportCalendar, importCalendar } from "task-loops/calendar";
import { projectNextOccurrence, Schedule, TaskLoopsError, validateTaskLoopRrule } from "task-loops/schedule";
import type { Occurrence } from "task-loops/schedule";
import { schemas, type Due, type Finding, type TaskLoop } from "task-loops/schemas";
import { brief, checkState } from "task-loops/state";
import { isRecord, Store } from "task-loops/store";

export function edit(stored: string, instant: { epochMilliseconds: number }): Plain[] {
  const options: RecurrenceOptions = { start: new Date(), rules: [{ freq: "monthly", byDay: ["MO", "-1FR"], until: instant }] };
  const [head, tail] = Recurrence.parse(stored).splitAt(Recurrence.from(options).take(1)[0] ?? "2026-01-01");
  return [...(head ?? []), ...(tail ? Recurrence.from(tail.with({ zone: "UTC", exdates: null }).options).take(5) : [])];
}

export function typed(phrase: string, today: { calendarId: string; year: number; day: number }): string {
  return Recurrence.fromEnglish(phrase, { start: today, zone: "UTC" }).describe({ start: false });
}

export function occurrences(loop: TaskLoop): (Occurrence | null)[] {
  const payday = Schedule.rrule("FREQ=MONTHLY;BYMONTHDAY=-1", { start: "2026-01-31T09:00", zone: "Europe/Berlin" });
  const [first] = Schedule.of(loop).after(0);
  return [payday.next(new Date()), first ?? null, ...Schedule.cron("@daily", { zone: "UTC" }).after("2026-01-01", 3)];
}

export function nextKey(loop: TaskLoop): string | undefined {
  const verdict = validateTaskLoopRrule(loop.recurrence, loop.timezone);
  return verdict.ok ? projectNextOccurrence(loop.recurrence, loop, Date.now())?.occurrenceKey : verdict.detail;
}

export function due(bytes: Uint8Array, payload: unknown): Due[] {
  const loops = isRecord("loop", payload) ? [payload] : importCalendar(bytes, { zone: "UTC" }).loops;
  return [Store.parse(bytes), Store.of({ loops })].map((store) => store.view({ role: "editor" }).due(0, { catchUp: "all" }));
}

export function calendar(store: Store): string {
  const view = store.view();
  return exportCalendar(view.listTaskLoops().loops.map(({ loop_id }) => view.getTaskLoop(loop_id).loop)).text;
}

export function gate(text: string, previous?: string): Finding[] | string {
  const { ok, findings } = checkState(text, { previous, policy: { sources: [] } });
  return ok ? brief(text).text : findings;
}

export function cure(error: unknown): string | undefined {
  return error instanceof TaskLoopsError ? (error.suggestion ?? error.code) : undefined;
}

export const mistakes: unknown[] = [
  // @ts-expect-error There is no such weekday.
  Recurrence.from({ start: 0, rules: [{ freq: "weekly", byDay: ["Monday"] }] }),
  // @ts-expect-error There is no such dialect.
  Recurrence.cron("@daily", { dialect: "jenkins" }),
  // @ts-expect-error A phrase needs a start.
  Recurrence.fromEnglish("daily", { zone: "UTC" }),
  // @ts-expect-error A rule needs a start.
  Schedule.rrule("FREQ=DAILY", { zone: "UTC" }),
  // @ts-expect-error There is no such catch-up.
  Store.of().view().due(0, { catchUp: "some" }),
  // @ts-expect-error A summary is no record.
  Store.of({ loops: Store.of().view().listTaskLoops().loops }),
  // @ts-expect-error There is no such schema.
  schemas.banana,
];
