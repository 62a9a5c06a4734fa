/**
 * The recurrence engine: iCalendar rules and sets, eight dialects of cron, and English, with its own zone data.
 *
 * @module
 */

export { TaskLoopsError } from "./internal/error.js";
export type { Occurrence } from "./recurrence/occurrence.js";
export type {
  CronOptions,
  DescribeOptions,
  Dialect,
  ParseOptions,
  RangeOptions,
  RecurrenceChanges,
  RecurrenceOptions,
  SearchOptions,
  StoredOptions,
} from "./recurrence/options.js";
export { Recurrence } from "./recurrence/recurrence.js";
export type { Frequency, RuleOptions, Weekday } from "./recurrence/rule.js";
export type { Time } from "./recurrence/time.js";
