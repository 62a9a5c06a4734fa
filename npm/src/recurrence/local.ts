// Local times as ISO 8601. Making strings is most of an occurrence's cost, so the pieces are reused.

const DAY = 86_400;
const MOST_DATES = 4096;
const TWO_DIGITS = Array.from({ length: 100 }, (_, number) => String(number).padStart(2, "0"));

/** The text of recent dates. A day since 1970 has one place here, which it shares with days 11 years away. */
const dates = new Array<{ day: number; text: string } | undefined>(MOST_DATES);

/** The texts of the two latest times of day. A series nearly always has one for summer and one for winter. */
let latest = { time: -1, offset: 0, plain: "", withOffset: "" };
let previous = latest;

/** A day since 1970. */
export function formatDate(day: number): string {
  const known = dates[day & (MOST_DATES - 1)];
  if (known?.day === day) return known.text;
  const date = new Date(day * DAY * 1000);
  const year = date.getUTCFullYear();
  const text = `${pair(year / 100)}${pair(year % 100)}-${pair(date.getUTCMonth() + 1)}-${pair(date.getUTCDate())}`;
  dates[day & (MOST_DATES - 1)] = { day, text };
  return text;
}

/** The seconds since midnight, from the `T` on. */
export function formatTime(time: number, offset: number): { plain: string; withOffset: string } {
  if (time === latest.time && offset === latest.offset) return latest;
  [latest, previous] = [previous, latest];
  if (time !== latest.time || offset !== latest.offset) {
    const plain = `T${hoursAndMinutes(time)}:${pair(time % 60)}`;
    latest = { time, offset, plain, withOffset: plain + formatOffset(offset) };
  }
  return latest;
}

/** Before standard time, an offset may have seconds. */
function formatOffset(offset: number): string {
  const seconds = Math.abs(offset);
  return (offset < 0 ? "-" : "+") + hoursAndMinutes(seconds) + (seconds % 60 === 0 ? "" : `:${pair(seconds % 60)}`);
}

function hoursAndMinutes(seconds: number): string {
  return `${pair(seconds / 3600)}:${pair((seconds % 3600) / 60)}`;
}

function pair(number: number): string {
  return TWO_DIGITS[Math.floor(number)] ?? "";
}
