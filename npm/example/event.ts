// An event is several series once "this and following" has split it.
import { TaskLoopsError, type Recurrence } from "task-loops";

/** Recurrences are immutable, so Undo only has to keep old values of this. */
export interface CalendarEvent {
  readonly series: readonly Recurrence[];
  /** The series that the form edits. */
  readonly current: Recurrence;
}

const END_OF_TIME = "9999-01-01";

/** The event with other parts in place of one series. The last of them becomes the current one. */
export function replace(event: CalendarEvent, old: Recurrence, parts: (Recurrence | null)[]): CalendarEvent {
  const kept = parts.filter((part) => part !== null);
  return { series: event.series.flatMap((one) => (one === old ? kept : [one])), current: kept.at(-1) ?? event.current };
}

/** The event with its current series changed. Each series still ends before the next one begins. */
export function change(event: CalendarEvent, changed: Recurrence): CalendarEvent {
  const index = event.series.indexOf(event.current);
  const series = replace(event, event.current, [changed]).series.map((one, position, all) => {
    const [next] = all[position + 1] ?? [];
    if (!next) return one;
    // Two series share a day only if the split was made within that day.
    const day = next.local.slice(0, 10);
    const [head] = one.splitAt(event.series[position]?.previous(END_OF_TIME)?.local.startsWith(day) ? next : day);
    if (head) return head;
    throw new TaskLoopsError({ code: "invalid_recurrence", detail: "start", message: "Each part of the event must begin before the next." });
  });
  return { series, current: series[index] ?? changed };
}
