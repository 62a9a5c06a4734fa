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

const [DASH, COLON, T, ZERO] = [0x2d, 0x3a, 0x54, 0x30];

/** Neighbouring occurrences nearly always share their offset. */
let latest = { offset: 0, text: "+00:00" };

/**
 * The module calls this for each occurrence. `offset` is in seconds. `date` and `time` are the
 * scheduled local time, as numbers with the digits `YYYYMMDD` and `hhmmss`.
 */
export function addOccurrence(list: Occurrence[], at: number, offset: number, date: number, time: number, isMoved: number): void {
  if (offset !== latest.offset) latest = { offset, text: formatOffset(offset) };
  const scheduled = formatLocal(date, time);
  const clock = isMoved ? new Date(at + offset * 1000).toISOString().slice(0, 19) : scheduled;
  list.push({ at: new Date(at), local: clock + latest.text, scheduled });
}

/** This is several times as fast as padding and joining the fields. */
function formatLocal(date: number, time: number): string {
  return String.fromCharCode(
    digit(date, 1e7), digit(date, 1e6), digit(date, 1e5), digit(date, 1e4), DASH,
    digit(date, 1e3), digit(date, 100), DASH,
    digit(date, 10), digit(date, 1), T,
    digit(time, 1e5), digit(time, 1e4), COLON,
    digit(time, 1e3), digit(time, 100), COLON,
    digit(time, 10), digit(time, 1),
  );
}

function digit(number: number, place: number): number {
  return ZERO + (((number / place) | 0) % 10);
}

/** Before standard time, an offset may have seconds. */
function formatOffset(seconds: number): string {
  const clock = new Date(Math.abs(seconds) * 1000).toISOString().slice(11, seconds % 60 === 0 ? 16 : 19);
  return (seconds < 0 ? "-" : "+") + clock;
}
