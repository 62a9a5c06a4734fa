// Local times as ISO 8601. Making strings is most of an occurrence's cost, so the pieces are reused.

const DAY = 86_400;
const MOST_DATES = 4096;
const TWO_DIGITS = Array.from({ length: 100 }, (_, number) => String(number).padStart(2, "0"));

/** The text of recent dates, by days since 1970. A calendar shows the same few again and again. */
const dates = new Map<number, string>();

/** The texts of the latest time of day, which neighbouring occurrences nearly always share. */
let latest = { time: -1, offset: 0, plain: "", withOffset: "" };

/** A local time, which is given as seconds since 1970 on its own clock. */
export function formatLocal(seconds: number, offset: number): { plain: string; withOffset: string } {
  // `| 0` lets the runtime treat them as integers.
  const day = Math.floor(seconds / DAY) | 0;
  const time = (seconds - day * DAY) | 0;
  if (time !== latest.time || offset !== latest.offset) {
    const plain = `T${hoursAndMinutes(time)}:${pair(time % 60)}`;
    latest = { time, offset, plain, withOffset: plain + formatOffset(offset) };
  }
  const date = dates.get(day) ?? addDate(day);
  return { plain: date + latest.plain, withOffset: date + latest.withOffset };
}

function addDate(day: number): string {
  const date = new Date(day * DAY * 1000);
  const year = date.getUTCFullYear();
  const text = `${pair(year / 100)}${pair(year % 100)}-${pair(date.getUTCMonth() + 1)}-${pair(date.getUTCDate())}`;
  if (dates.size === MOST_DATES) dates.clear();
  dates.set(day, text);
  return text;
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
