// The month grid. A day is a `Date` at midnight UTC, which stands for that date in any zone.
import type { Occurrence, Recurrence } from "task-loops";
import { add, element } from "./dom.js";

const DAY = 86_400_000;
const MOST_A_DAY = 3;
const TITLE = new Intl.DateTimeFormat("en", { month: "long", year: "numeric", timeZone: "UTC" });

/** Called with an occurrence that was clicked, and its series. */
type Choose = (occurrence: Occurrence, series: Recurrence) => void;

/** The first day of the month of an ISO 8601 time. */
export function monthOf(local: string): Date {
  return new Date(`${local.slice(0, 7)}-01T00:00Z`);
}

export function addMonths(month: Date, count: number): Date {
  return new Date(new Date(month).setUTCMonth(month.getUTCMonth() + count));
}

export function showMonth(month: Date, series: readonly Recurrence[], choose: Choose): void {
  const [first, end] = [month.getTime(), addMonths(month, 1).getTime()];
  const grid = element("grid", HTMLTableSectionElement);
  element("month", HTMLElement).textContent = TITLE.format(month);
  grid.replaceChildren();
  for (let day = first - ((month.getUTCDay() + 6) % 7) * DAY; day < end; ) {
    const week = grid.insertRow();
    for (let weekday = 0; weekday < 7; weekday += 1, day += DAY) {
      const cell = week.insertCell();
      if (day >= first && day < end) showDay(cell, day, series, choose);
    }
  }
}

function showDay(cell: HTMLElement, day: number, series: readonly Recurrence[], choose: Choose): void {
  cell.textContent = String(new Date(day).getUTCDate());
  for (const recurrence of series) {
    // A date with no offset is on the recurrence's own clock.
    const found = recurrence.between(isoDate(day), isoDate(day + DAY), { limit: MOST_A_DAY + 1 });
    for (const occurrence of found.slice(0, MOST_A_DAY)) {
      const button = add(cell, "button", recurrence.isAllDay ? "all day" : occurrence.local.slice(11, 16));
      button.title = occurrence.local;
      button.onclick = () => {
        choose(occurrence, recurrence);
      };
    }
    if (found.length > MOST_A_DAY) add(cell, "div", "and more");
  }
}

function isoDate(day: number): string {
  return new Date(day).toISOString().slice(0, 10);
}
