import * as wasm from "../generated/schedule.js";
import type { OccurrenceProjection, ValidationResult } from "../generated/types.js";
import { encode, iso, object, optionalIso, type InstantLike } from "../internal/arguments.js";
import { engine } from "./engine.js";

/** What a recurrence needs to know of its loop. A loop record is one. */
export interface Series {
  /** The IANA name of the loop's zone. */
  readonly timezone: string;
  /** The last instant at which the loop may occur. */
  readonly until_at?: InstantLike | null | undefined;
}

/**
 * Validates an `rrule` recurrence against the specification's subset. Given a series rather than
 * only its zone, it also refuses an `UNTIL` that is later than the series' end.
 *
 * @example
 * validateTaskLoopRrule(loop.recurrence, loop.timezone); // { ok: false, code: "invalid_rrule", detail: "BYSETPOS" }
 */
export function validateTaskLoopRrule(recurrence: unknown, series: string | Series): ValidationResult {
  return ask("validate_task_loop_rrule", recurrence, series) as ValidationResult;
}

/** Validates a recurrence of any kind, and the zone of its series. */
export function validateRecurrence(recurrence: unknown, series: string | Series): ValidationResult {
  return ask("validate_recurrence", recurrence, series) as ValidationResult;
}

/**
 * The first occurrence strictly after an instant, or null if there is no more. To ask more than
 * once, keep a `Schedule`.
 *
 * @throws The validator's code and detail, if the recurrence is invalid.
 * @example
 * projectNextOccurrence(loop.recurrence, loop, new Date()); // { occurrenceAt, occurrenceKey, skippedExdates }
 */
export function projectNextOccurrence(
  recurrence: unknown,
  series: string | Series,
  after: InstantLike,
): OccurrenceProjection | null {
  return ask("project_next_occurrence", recurrence, series, iso(after, "after")) as OccurrenceProjection | null;
}

/** The version of the IANA zone data in this package, such as `2026f`. The runtime's is never used. */
export function tzdbVersion(): string {
  return engine.call(wasm.tzdbVersion);
}

/** A series as the arguments of a request. */
export function seriesArguments(series: Series): Record<string, unknown> {
  return { timezone: series.timezone, until_at: optionalIso(series.until_at, "until_at") };
}

function ask(operation: string, recurrence: unknown, series: string | Series, after?: string): unknown {
  const rest = typeof series === "string" ? { timezone: series } : seriesArguments(object(series, "series"));
  return engine.json(() => wasm.askSchedule(operation, encode({ recurrence, after, ...rest })));
}
