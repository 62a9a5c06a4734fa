import * as wasm from "../generated/recurrence.js";
import { flag, known, text as string, whole } from "../internal/arguments.js";
import { Compiled } from "../internal/cache.js";
import { badRequest } from "../internal/error.js";
import { collect, walk } from "../internal/lists.js";
import { compile, engine } from "./engine.js";
import { allFound, CAPACITY, found } from "./found.js";
import type { Occurrence } from "./occurrence.js";
import { ALL_OPTIONS, CRON_OPTIONS, OPTION_NAMES, PARSE_OPTIONS } from "./options.js";
import { decodeOptions, encodeOptions, encodeParseOptions } from "./options.js";
import type { CronOptions, ParseOptions, RecurrenceChanges, RecurrenceOptions, StoredOptions } from "./options.js";
import type { DescribeOptions, RangeOptions, SearchOptions } from "./options.js";
import { inTermsOf } from "./refusal.js";
import { toIso, unwrap, type Time } from "./time.js";

/** Beside a text, the start is the only option that the engine calls by another name. */
const PARSE_NAMES = new Map([["DTSTART", "start"]]);

/** Printing takes a third as long as parsing, so the text is printed only when it is read. */
const TEXT = {
  enumerable: true,
  get(this: Recurrence): string {
    return this.toString();
  },
};

/**
 * A set of repeating times: a start, rules or a cron expression, and extra and excluded dates. It is
 * immutable and needs no freeing. Each method throws a `TaskLoopsError` for input that it refuses.
 *
 * @example
 * const standup = Recurrence.parse("DTSTART;TZID=Europe/Berlin:20260105T090000\nRRULE:FREQ=WEEKLY;BYDAY=MO,WE");
 * standup.next(new Date())?.local;
 */
export class Recurrence {
  /** The iCalendar text, as `toString` gives it. It is an own property so that deep equality sees it. */
  declare readonly text: string;
  readonly #compiled: Compiled;

  private constructor(compiled: Compiled) {
    if (!(compiled instanceof Compiled)) throw badRequest("new", "use `Recurrence.from`, `.parse`, `.fromEnglish` or `.cron` in place of `new`");
    this.#compiled = compiled;
    Object.freeze(Object.defineProperty(this, "text", TEXT));
  }

  /** The version of the IANA zone data in this package, such as `2026f`. The runtime's is never used. */
  static get tzdbVersion(): string {
    return engine.call(wasm.tzdbVersion);
  }

  /**
   * Reads iCalendar text with the lines `DTSTART`, `RRULE`, `EXRULE`, `RDATE` and `EXDATE`, or a rule
   * alone, or one whole `VEVENT`, or anything that `toString` gave.
   */
  static parse(text: string, options: ParseOptions = {}): Recurrence {
    const { start, zone, startAlwaysOccurs } = encodeParseOptions(known(options, PARSE_OPTIONS));
    const source = () => wasm.parse(string(text, "text"), start, zone, startAlwaysOccurs);
    return new Recurrence(inTermsOf(PARSE_NAMES, () => compile(source)));
  }

  /**
   * Reads a schedule in English, such as "last weekday of the month at 5pm". What the phrase leaves
   * open comes from `start`.
   *
   * @throws `invalid_recurrence` if a word is not understood, with a `suggestion` that works.
   */
  static fromEnglish(text: string, options: ParseOptions & { readonly start: Time }): Recurrence {
    const { start, zone, startAlwaysOccurs } = encodeParseOptions(known(options, PARSE_OPTIONS));
    const source = () => wasm.english(string(text, "text"), start, zone, startAlwaysOccurs);
    return new Recurrence(inTermsOf(PARSE_NAMES, () => compile(source)));
  }

  /**
   * Reads a cron expression, or a nickname such as `@daily`. Six or more fields need a `dialect`.
   * `CRON_TZ=ZONE` before the expression is its zone. With no `start`, it begins in 1970.
   */
  static cron(expression: string, options: CronOptions = {}): Recurrence {
    return Recurrence.from({ ...known(options, CRON_OPTIONS), cron: string(expression, "cron") });
  }

  /** Builds a recurrence from an options object. */
  static from(options: RecurrenceOptions): Recurrence {
    const encoded = encodeOptions(options);
    return new Recurrence(inTermsOf(OPTION_NAMES, () => compile(() => wasm.build(encoded))));
  }

  /** The options from which `from` builds an equal recurrence. */
  get options(): StoredOptions {
    return this.#ask(decodeOptions);
  }

  /** Whether it ends: each rule has a `count` or an `until`, or the cron expression has an end. */
  get isFinite(): boolean {
    return this.#ask(wasm.isFinite);
  }

  /** Whether its start is a date with no time. It then occurs at 00:00 in its zone. */
  get isAllDay(): boolean {
    return this.#ask(wasm.isAllDay);
  }

  /** The first occurrence strictly after a time, or null if there is none. */
  next(after: Time, options?: SearchOptions): Occurrence | null {
    const first = this.#read(after, "after") + margin(options);
    return this.#ask((slot) => wasm.search(slot, first, Infinity, 1)) === 0 ? null : found(0);
  }

  /** The last occurrence strictly before a time, or null if there is none. */
  previous(before: Time, options?: SearchOptions): Occurrence | null {
    const gap = margin(options);
    const last = this.#read(before, "before", gap === 0) - gap;
    return this.#ask((slot) => wasm.previous(slot, last + 1)) === 0 ? null : found(0);
  }

  /**
   * The occurrences from `from` up to `to`. The range includes `from` and leaves out `to`.
   *
   * @throws `limit_exceeded` if there are over a million. `after` walks any number.
   */
  between(from: Time, to: Time, options: RangeOptions = {}): Occurrence[] {
    const { includeFrom, includeTo, limit } = known(options, ["includeFrom", "includeTo", "limit"]);
    const first = this.#read(from, "from") + (flag(includeFrom, "includeFrom", true) ? 0 : 1);
    const end = flag(includeTo, "includeTo", false) ? this.#read(to, "to", true) + 1 : this.#read(to, "to");
    return collect(this.#search.bind(this), first, end, limit === undefined ? Infinity : whole(limit, "limit"));
  }

  /** The first `count` occurrences strictly after a time, or from the start if no time is given. */
  take(count: number, after?: Time): Occurrence[] {
    const first = after === undefined ? -Infinity : this.#read(after, "after") + 1;
    return collect(this.#search.bind(this), first, Infinity, whole(count, "count"));
  }

  /** The occurrences strictly after a time, as an iterator that may have no end. */
  after(time: Time): IterableIterator<Occurrence> {
    return walk(this.#search.bind(this), this.#read(time, "time") + 1);
  }

  /** Every occurrence, in order. Check `isFinite` before you spread it. */
  [Symbol.iterator](): IterableIterator<Occurrence> {
    return walk(this.#search.bind(this), -Infinity);
  }

  /** Whether it occurs at exactly this time. */
  has(time: Time): boolean {
    const at = this.#read(time, "time");
    return this.#ask((slot) => wasm.search(slot, at, at + 1, 1)) > 0;
  }

  /**
   * The recurrence with some options replaced. Changing the zone keeps the local times. Changing the
   * start's time of day moves `exdates` and each `until` along with it, unless you replace those too.
   */
  with(changes: RecurrenceChanges): Recurrence {
    const { zone, start } = known(changes, ALL_OPTIONS);
    const rezoned = typeof zone === "string" ? Recurrence.parse(this.#edit((slot) => wasm.withZone(slot, zone))) : this;
    const moved = start === undefined || start === null ? undefined : rezoned.#edit((slot) => wasm.withStart(slot, toIso(start, "start")));
    const given = Object.entries<unknown>(changes).filter(([, value]) => value !== undefined);
    return Recurrence.from({ ...(moved === undefined ? rezoned : Recurrence.parse(moved)).options, ...Object.fromEntries(given) });
  }

  /** The recurrence without the occurrence at a time. A date alone leaves out that whole day. */
  skip(time: Time): Recurrence {
    return Recurrence.parse(this.#edit((slot) => wasm.skip(slot, toIso(time, "time"))));
  }

  /**
   * Splits it for "this and following": into the occurrences before a time, and those from that time
   * on. A half with no occurrence is null.
   *
   * @throws `unsupported` if it has several rules, and one could not keep its `interval` in the tail.
   */
  splitAt(time: Time): [head: Recurrence | null, tail: Recurrence | null] {
    const at = this.#read(time, "time");
    const [head, tail] = this.#edit((slot) => wasm.splitAt(slot, at));
    return [head ? Recurrence.parse(head) : null, tail ? Recurrence.parse(tail) : null];
  }

  /** The recurrence in English, such as `Every weekday at 09:30 (Europe/Berlin)`. */
  describe(options: DescribeOptions = {}): string {
    const { start, time, zone, hour12 } = known(options, ["start", "time", "zone", "hour12"]);
    const withStart = flag(start, "start", true);
    return this.#ask((slot) => wasm.describe(slot, withStart, flag(time, "time", true), flag(zone, "zone", withStart), flag(hour12, "hour12", false)));
  }

  /** The iCalendar text to store, which `parse` reads back as an equal recurrence. */
  toString(): string {
    return this.#ask(wasm.print);
  }

  /** The same text as `toString` gives. */
  toJSON(): string {
    return this.text;
  }

  /** @internal What Node's `console.log` shows. */
  [Symbol.for("nodejs.util.inspect.custom")](): string {
    return `Recurrence ${JSON.stringify(this.text)}`;
  }

  #search(from: number, to: number, most: number): Occurrence[] {
    const list = allFound(this.#ask((slot) => wasm.search(slot, from, to, most)));
    for (let count = list.length; count === CAPACITY; ) {
      const next = found(count - 1).at.getTime() + 1;
      count = this.#ask((slot) => wasm.search(slot, next, to, most - list.length));
      list.push(...allFound(count));
    }
    return list;
  }

  /** A date alone is its first second, or its last if it is an included end. */
  #read(time: Time, name: string, isEnd = false): number {
    const value = unwrap(time, name);
    return typeof value === "number" ? value : this.#ask((slot) => wasm.resolve(slot, value, name, isEnd));
  }

  #edit<T>(edit: (slot: number) => T): T {
    return inTermsOf(OPTION_NAMES, () => this.#ask(edit));
  }

  #ask<T>(ask: (slot: number) => T): T {
    return engine.call(() => ask(this.#compiled.slot()));
  }
}

/** How many milliseconds away from its time a search begins. */
function margin(options: SearchOptions | undefined): number {
  return options !== undefined && flag(known(options, ["inclusive"]).inclusive, "inclusive", false) ? 0 : 1;
}
