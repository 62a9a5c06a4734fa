// A rule as an object, to and from its text. The engine checks every value and combination.
import * as wasm from "../generated/recurrence.js";
import { known, object } from "../internal/arguments.js";
import { badRequest } from "../internal/error.js";
import { engine } from "./engine.js";
import { toIso, type Time } from "./time.js";

/** How long a rule's period is. */
export type Frequency = "secondly" | "minutely" | "hourly" | "daily" | "weekly" | "monthly" | "yearly";

/** A day of the week. */
export type Weekday = "MO" | "TU" | "WE" | "TH" | "FR" | "SA" | "SU";

/** A rule of RFC 5545. Each option is the part with the same name. A negative number counts from the end. */
export interface RuleOptions<T = Time> {
  /** The period in which the rule repeats. */
  readonly freq: Frequency;
  /** The rule applies to every so many periods. The default is 1. */
  readonly interval?: number | undefined;
  /** The rule ends after this many occurrences, including any that are excluded. */
  readonly count?: number | undefined;
  /** The last time at which the rule may occur. A date alone lasts through that day. */
  readonly until?: T | undefined;
  /** Weekdays, such as `"MO"`, or `"-1FR"` for the last Friday. */
  readonly byDay?: readonly (Weekday | `${number}${Weekday}`)[] | undefined;
  /** Months, from 1 to 12. */
  readonly byMonth?: readonly number[] | undefined;
  /** Days of the month. */
  readonly byMonthDay?: readonly number[] | undefined;
  /** Days of the year. */
  readonly byYearDay?: readonly number[] | undefined;
  /** Weeks of the year. */
  readonly byWeekNo?: readonly number[] | undefined;
  /** Hours, from 0 to 23. */
  readonly byHour?: readonly number[] | undefined;
  /** Minutes, from 0 to 59. */
  readonly byMinute?: readonly number[] | undefined;
  /** Seconds, from 0 to 59. */
  readonly bySecond?: readonly number[] | undefined;
  /** Which of each period's times to keep, counted from 1. */
  readonly bySetPos?: readonly number[] | undefined;
  /** The day on which weeks start. The default is Monday. */
  readonly wkst?: Weekday | undefined;
  /** What becomes of a day that its month lacks, such as 31 April (RFC 7529). The default is `"omit"`. */
  readonly skip?: "omit" | "backward" | "forward" | undefined;
}

export const RULE_OPTIONS = [
  "freq", "interval", "count", "until", "byDay", "byMonth", "byMonthDay", "byYearDay", "byWeekNo",
  "byHour", "byMinute", "bySecond", "bySetPos", "wkst", "skip",
] as const;

/** The text of the rule at a place, such as `rules[0]`. */
export function encodeRule(rule: RuleOptions, place: string): string {
  known(object(rule, place), RULE_OPTIONS);
  const parts = [];
  for (const name of RULE_OPTIONS) {
    const values = [rule[name] ?? []].flat().map((value) => encodeValue(value, name));
    if (values.length > 0) parts.push(`${name.toUpperCase()}=${values.join()}`);
  }
  if (rule.skip) parts.push("RSCALE=GREGORIAN");
  return parts.join(";");
}

/** The options of a rule that the engine has printed. */
export function decodeRule(text: string): RuleOptions<string> {
  const parts = new Map(text.split(";").map((part) => part.split("=") as [string, string]));
  const rule: Record<string, unknown> = {};
  for (const name of RULE_OPTIONS) {
    const value = parts.get(name.toUpperCase());
    if (value !== undefined) rule[name] = decodeValue(value, name);
  }
  return rule as unknown as RuleOptions<string>;
}

function encodeValue(value: Time, name: keyof RuleOptions): string | number {
  if (name === "until") return engine.call(() => wasm.untilFromIso(toIso(value, name)));
  // A `;` or a `,` would let one value spill into other parts.
  if (typeof value === "number" || (typeof value === "string" && /^[\w+-]+$/.test(value))) return value;
  throw badRequest(name, `each value of \`${name}\` must be one number or one word, such as 2, "weekly" or "-1FR"`);
}

function decodeValue(value: string, name: keyof RuleOptions): unknown {
  if (name === "until") return engine.call(() => wasm.untilToIso(value));
  if (name === "freq" || name === "skip") return value.toLowerCase();
  if (name === "wkst") return value;
  if (name === "byDay") return value.split(",");
  return name.startsWith("by") ? value.split(",").map(Number) : Number(value);
}
