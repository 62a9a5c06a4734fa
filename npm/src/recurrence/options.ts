import * as wasm from "../generated/recurrence.js";
import { flag, known, list, text } from "../internal/arguments.js";
import { decodeRule, encodeRule, RULE_OPTIONS, type RuleOptions } from "./rule.js";
import { toIso, type Time } from "./time.js";

/** The scheduler that a cron expression was written for. It decides the times, also at a clock change. */
export type Dialect = "unix" | "vixie" | "kubernetes" | "node" | "spring" | "quartz" | "aws" | "cron-rs";

/** What a text may lack. The text's own start and zone win. */
export interface ParseOptions<T = Time> {
  /** The start, such as `2026-01-05T16:00`. A date alone makes a recurrence of rules all-day. */
  readonly start?: T | undefined;
  /**
   * An IANA name such as `Europe/Berlin`, a Windows name, or an offset such as `+05:30`. The default is
   * the start's own zone or offset, and otherwise UTC.
   */
  readonly zone?: string | undefined;
  /** Makes the start occur, and count toward `count`, even if no rule says so. Calendars do that. */
  readonly startAlwaysOccurs?: boolean | undefined;
}

/** What goes with a cron expression. With no start it begins in 1970, so nothing is found before then. */
export interface CronOptions<T = Time> extends ParseOptions<T> {
  /** How to read the expression. The default is `"unix"`, which has five fields. */
  readonly dialect?: Dialect | undefined;
  /** The last time at which the expression may fire. A date alone lasts through that day. */
  readonly end?: T | undefined;
  /** Extra dates. A date alone has the start's time of day. */
  readonly rdates?: readonly T[] | undefined;
  /** Excluded dates. A date alone excludes that whole local day. */
  readonly exdates?: readonly T[] | undefined;
}

/** Everything that a recurrence is made from. */
export interface RecurrenceOptions<T = Time> extends CronOptions<T> {
  /** The rules. Each has its own `count`. */
  readonly rules?: readonly RuleOptions<T>[] | undefined;
  /** Rules whose occurrences are excluded. */
  readonly exrules?: readonly RuleOptions<T>[] | undefined;
  /** A cron expression, in place of rules. */
  readonly cron?: string | undefined;
  /** Whether the start belongs to no zone, and is only read in `zone`. A local start with no zone floats anyway. */
  readonly floating?: boolean | undefined;
}

/** The options of an existing recurrence. They are plain JSON, and empty lists are left out. */
export interface StoredOptions extends RecurrenceOptions<string> {
  /** The zone whose clock the recurrence follows. */
  readonly zone: string;
}

/** The options to replace. `null` removes an option, and `undefined` keeps it. */
export type RecurrenceChanges = { readonly [Name in keyof RecurrenceOptions]?: RecurrenceOptions[Name] | null };

/** How to treat the time that a search starts from. */
export interface SearchOptions {
  /** Whether an occurrence at exactly that time is found. For `previous`, a date alone then lasts through that day. The default is `false`. */
  readonly inclusive?: boolean | undefined;
}

/** How to treat the ends of a range, and how much of it to list. */
export interface RangeOptions {
  /** Whether an occurrence at exactly `from` is listed. The default is `true`. */
  readonly includeFrom?: boolean | undefined;
  /** Whether an occurrence at exactly `to` is listed. A date alone then lasts through that day. The default is `false`. */
  readonly includeTo?: boolean | undefined;
  /** Lists only the first so many occurrences. */
  readonly limit?: number | undefined;
}

/** What a description says. */
export interface DescribeOptions {
  /** Whether to give the time of day. The default is `true`. */
  readonly time?: boolean | undefined;
  /**
   * Whether to say what the rules take from the start. The default is `true`. With `false`, a monthly
   * rule is "Every month", and not "Every month on the 15th at 09:00". `fromEnglish` reads those words
   * back, for any recurrence that it made.
   */
  readonly start?: boolean | undefined;
  /** Whether to name the zone. The default is the same as `start`. */
  readonly zone?: boolean | undefined;
  /** Whether to write `5:00 PM` in place of `17:00`. The default is `false`. */
  readonly hour12?: boolean | undefined;
}

export const PARSE_OPTIONS = ["start", "zone", "startAlwaysOccurs"] as const;
export const CRON_OPTIONS = [...PARSE_OPTIONS, "dialect", "end", "rdates", "exdates"] as const;
export const ALL_OPTIONS = [...CRON_OPTIONS, "rules", "exrules", "cron", "floating"] as const;

/** The option for each of iCalendar's names. */
export const OPTION_NAMES = new Map<string, string>([
  ...RULE_OPTIONS.map((name) => [name.toUpperCase(), name] as const),
  ["DTSTART", "start"],
  ["RRULE", "rules"],
  ["EXRULE", "exrules"],
  ["RDATE", "rdates"],
  ["EXDATE", "exdates"],
  ["X-END", "end"],
]);

/** A copy of the options in the form that the module reads. */
export function encodeParseOptions({ start, zone, startAlwaysOccurs }: RecurrenceChanges) {
  return {
    start: optional(start, "start", toIso),
    zone: optional(zone, "zone", text),
    startAlwaysOccurs: flag(startAlwaysOccurs, "startAlwaysOccurs", false),
  };
}

/** The same, for all options. */
export function encodeOptions(options: RecurrenceChanges): object {
  const { rules, exrules, rdates, exdates, cron, dialect, end, floating } = known(options, ALL_OPTIONS);
  return {
    ...encodeParseOptions(options),
    rules: encodeRules(rules, "rules"),
    exrules: encodeRules(exrules, "exrules"),
    rdates: encodeDates(rdates, "rdates"),
    exdates: encodeDates(exdates, "exdates"),
    cron: optional(cron, "cron", text),
    dialect: optional(dialect, "dialect", text),
    end: optional(end, "end", toIso),
    floating: flag(floating, "floating", false),
  };
}

/** The options of the recurrence in a slot. */
export function decodeOptions(slot: number): StoredOptions {
  const options: Record<string, unknown> = {};
  wasm.fillOptions(slot, options);
  for (const name of ["rules", "exrules"]) {
    if (name in options) options[name] = (options[name] as string[]).map(decodeRule);
  }
  return options as unknown as StoredOptions;
}

function encodeRules(rules: RecurrenceChanges["rules"], name: string): string[] {
  return (list(rules, name) ?? []).map((rule, index) => encodeRule(rule, `${name}[${String(index)}]`));
}

function encodeDates(dates: RecurrenceChanges["rdates"], name: string): string[] {
  return (list(dates, name) ?? []).map((date) => toIso(date, name));
}

function optional<T>(value: T | null | undefined, name: string, encode: (value: T, name: string) => string): string | undefined {
  return value === undefined || value === null ? undefined : encode(value, name);
}
