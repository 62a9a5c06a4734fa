// Local times as ISO 8601. This runs for every occurrence, so it joins pieces that it has made before.

const years = new Map<number, string>();
/** `-MM-DD`, by the number with the digits `MMDD`. */
const monthDays = new Array<string | undefined>(1232).fill(undefined);
const twoDigits = Array.from({ length: 100 }, (_, number) => String(number).padStart(2, "0"));

/** `YYYY-MM-DD`, from the number with those digits. */
export function formatDate(date: number): string {
  const year = Math.trunc(date / 10_000);
  const monthDay = date % 10_000;
  let yearText = years.get(year);
  if (yearText === undefined) years.set(year, (yearText = pair(year / 100) + pair(year)));
  return yearText + (monthDays[monthDay] ??= `-${pair(monthDay / 100)}-${pair(monthDay)}`);
}

/** `Thh:mm:ss`, from the number with the digits `hhmmss`. */
export function formatTime(time: number): string {
  return `T${pair(time / 10_000)}:${pair(time / 100)}:${pair(time)}`;
}

/** `+hh:mm`, from seconds. Before standard time, an offset may have seconds too. */
export function formatOffset(offset: number): string {
  const seconds = Math.abs(offset);
  const text = `${offset < 0 ? "-" : "+"}${pair(seconds / 3600)}:${pair((seconds / 60) % 60)}`;
  return seconds % 60 === 0 ? text : `${text}:${pair(seconds % 60)}`;
}

/** The last two digits of a number's whole part. */
function pair(number: number): string {
  return twoDigits[Math.trunc(number) % 100] ?? "";
}
