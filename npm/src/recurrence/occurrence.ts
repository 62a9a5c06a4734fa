import { formatDate, formatOffset, formatTime } from "./local.js";

/** One occurrence. It is plain data, so it survives a spread, `structuredClone` and JSON. */
export interface Occurrence {
  /** When it occurs. */
  readonly at: Date;
  /**
   * When it occurs on the recurrence's clock, such as `2026-01-12T16:00:00+01:00`. Show this to
   * people, because the runtime's zone data may be older than this package's.
   */
  readonly local: string;
  /**
   * The local time that was asked for, such as `2026-01-12T16:00:00`. It differs from `local` only
   * if a daylight saving gap skipped that time and so moved the occurrence.
   */
  readonly scheduled: string;
}

/** The texts of the latest time of day, which neighbouring occurrences nearly always share. */
let latest = { time: -1, offset: 0, scheduled: "", local: "" };

/** What the running search has found. Passing the list through the module would be slower. */
let found: Occurrence[] = [];

/** The occurrences that the module has found since the last call. */
export function takeFound(): Occurrence[] {
  const all = found;
  found = [];
  return all;
}

/**
 * The module calls this for each occurrence. `offset` is in seconds. `date` and `time` are the
 * scheduled local time, as numbers with the digits `YYYYMMDD` and `hhmmss`.
 */
export function addOccurrence(at: number, offset: number, date: number, time: number, isMoved: boolean): void {
  if (time !== latest.time || offset !== latest.offset) {
    const scheduled = formatTime(time);
    latest = { time, offset, scheduled, local: scheduled + formatOffset(offset) };
  }
  const day = formatDate(date);
  const local = isMoved ? new Date(at + offset * 1000).toISOString().slice(0, 19) + formatOffset(offset) : day + latest.local;
  found.push({ at: new Date(at), local, scheduled: day + latest.scheduled });
}
