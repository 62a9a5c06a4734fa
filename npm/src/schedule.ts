/**
 * Occurrences of RRULE, cron and interval schedules, with zone data of its own.
 *
 * @module
 */

export type * from "./generated/types.js";
export type { InstantLike } from "./internal/arguments.js";
export { TaskLoopsError } from "./internal/error.js";
export type { Occurrence } from "./schedule/occurrence.js";
export { Schedule, type CronOptions, type RruleOptions } from "./schedule/schedule.js";
export {
  projectNextOccurrence,
  tzdbVersion,
  validateRecurrence,
  validateTaskLoopRrule,
  type Series,
} from "./schedule/functions.js";
