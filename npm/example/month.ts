import type { Schedule } from "task-loops/schedule";

const DAY = 86_400_000;
const QUARTER_HOUR = 900_000;
const TITLE = new Intl.DateTimeFormat("en", { month: "long", year: "numeric", timeZone: "UTC" });

/** A month is the UTC midnight of its first day, which stands for that date in any zone. */
export function monthOf(local: string): Date {
  return new Date(`${local.slice(0, 7)}-01T00:00Z`);
}

export function addMonths(month: Date, count: number): Date {
  return new Date(new Date(month).setUTCMonth(month.getUTCMonth() + count));
}

export function title(month: Date): string {
  return TITLE.format(month);
}

/** The weeks of a month, from Monday, with the first time of each day on which the schedule occurs. */
export function drawMonth(body: HTMLTableSectionElement, schedule: Schedule, month: Date): void {
  const end = addMonths(month, 1).getTime();
  body.replaceChildren();
  for (let day = month.getTime() - ((month.getUTCDay() + 6) % 7) * DAY; day < end; ) {
    const week = body.insertRow();
    for (let weekday = 0; weekday < 7; weekday += 1, day += DAY) {
      const cell = week.insertCell();
      if (day >= month.getTime() && day < end) drawDay(cell, schedule, new Date(day));
    }
  }
}

function drawDay(cell: HTMLTableCellElement, schedule: Schedule, day: Date): void {
  const date = day.toISOString().slice(0, 10);
  cell.textContent = String(day.getUTCDate());
  // The day's start is found on the schedule's own clock, since the browser's zone data may be older.
  let start = day.getTime() - DAY;
  while (schedule.local(start) < date) start += QUARTER_HOUR;
  const [first, second] = schedule.after(start - 1, 2).filter(({ local }) => local.startsWith(date));
  if (!first) return;
  const time = cell.appendChild(document.createElement("time"));
  time.dateTime = first.local;
  time.textContent = first.local.slice(11, 16) + (second ? " …" : "");
  cell.className = "occurs";
}
