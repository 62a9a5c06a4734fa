import { isDate, millis } from "../internal/arguments.js";
import { badRequest } from "../internal/error.js";

/**
 * A `Date`, epoch milliseconds, an ISO 8601 string, an occurrence, or an object with
 * `epochMilliseconds`, such as Temporal's `Instant` and `ZonedDateTime`. A string with no offset is
 * on the recurrence's clock, and so are Temporal's `PlainDate` and `PlainDateTime`.
 */
export type Time = Date | number | string | { readonly at: Date | string } | { readonly epochMilliseconds: number } | PlainDate;

/** Temporal's `PlainDate` or `PlainDateTime`. */
interface PlainDate {
  readonly calendarId: string;
  readonly year: number;
  readonly day: number;
  toString(): string;
}

/** The argument `name` as epoch milliseconds, or as text that the engine has yet to read. */
export function unwrap(time: Time, name: string): number | string {
  const value = inner(time);
  if (typeof value === "string") return value;
  if (typeof value === "number" || isDate(value)) return millis(value, name);
  const kinds = "a Date, epoch milliseconds, an ISO 8601 string, an occurrence, or a date or time of Temporal";
  throw badRequest(name, `\`${name}\` must be ${kinds}`);
}

/** The argument `name` as ISO 8601. A `ZonedDateTime` keeps its zone, in brackets. */
export function toIso(time: Time, name: string): string {
  const value = unwrap(time, name);
  if (typeof value === "string") return value;
  const { timeZoneId } = time as { timeZoneId?: unknown };
  return new Date(value).toISOString() + (typeof timeZoneId === "string" ? `[${timeZoneId}]` : "");
}

function inner(time: unknown): unknown {
  if (typeof time !== "object" || time === null || time instanceof Date || Array.isArray(time)) return time;
  if ("epochMilliseconds" in time) return time.epochMilliseconds;
  // Its text has the ISO date, whatever its calendar.
  if ("calendarId" in time || Object.prototype.toString.call(time).includes("Temporal.PlainDate")) return (time as PlainDate).toString();
  return "at" in time ? time.at : time;
}
