// What the declarations must refuse, and how they narrow. The valid values are in fixtures.ts.
import type { Due, Recurrence, StoredLoop, Task, TaskLoop, ValidationResult } from "../schemas/index.js";

declare const series: TaskLoop;
declare const stored: StoredLoop;
declare const task: Task;
declare const due: Due;

export function describe(recurrence: Recurrence): string {
  switch (recurrence.kind) {
    case "rrule":
      return recurrence.rrule;
    case "cron":
      return recurrence.expression;
    case "interval":
      return `${recurrence.every.toFixed()} ${recurrence.unit}`;
    case "on_wake":
      return recurrence.source_loop_ref;
    case "manual":
      return "by hand";
  }
}

export const detail = (result: ValidationResult): string => (result.ok ? "" : result.detail);

// @ts-expect-error: enums are closed.
export const scope: TaskLoop = { ...series, scope: "everyone" };
// @ts-expect-error: a link holds no body.
export const link: TaskLoop = { ...series, memory_links: [{ kind: "note", ref: "a", body: "b" }] };
// @ts-expect-error: the kind is unknown.
export const kind: Recurrence = { kind: "calendar_anchor" };
// @ts-expect-error: cron needs its expression.
export const cron: Recurrence = { kind: "cron", anchor_tz: "UTC" };
// @ts-expect-error: a stored recurrence may be anything.
export const open: Recurrence = stored.recurrence;
// @ts-expect-error: `due_at` may be null, and may not be left out.
export const undated: Task = { ...task, due_at: undefined };
// @ts-expect-error: there may be no next wake.
export const wake: string = due.next_wake_at;
