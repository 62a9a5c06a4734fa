import * as wasm from "../generated/schedule.js";
import type { StoredLoop, TaskLoop } from "../generated/types.js";
import { encode, iso, known, list, millis, object, optionalIso, whole, type InstantLike } from "../internal/arguments.js";
import type { Compiled } from "../internal/cache.js";
import { badRequest } from "../internal/error.js";
import { collect, walk } from "../internal/lists.js";
import { compile, engine } from "./engine.js";
import { seriesArguments, type Series } from "./functions.js";
import { LazyOccurrence, type Occurrence } from "./occurrence.js";

/** Where a cron expression is read, and when it ends. */
export interface CronOptions {
  /** The IANA name of the zone, such as `Europe/Berlin`. */
  readonly zone: string;
  /**
   * The last instant at which anything may occur. A time with no offset is on the zone's clock, but
   * a date alone is midnight UTC.
   */
  readonly until?: InstantLike | null | undefined;
}

/** What a rule needs beside its text. In these options, a time with no offset is on the zone's clock. */
export interface RruleOptions extends CronOptions {
  /** The start, such as `2026-01-30T09:00`. It gives the time of day, and occurs only if it is on the rule. */
  readonly start: InstantLike;
  /** Occurrences to leave out. A date alone leaves out that local day. Repeats are harmless. */
  readonly exdates?: Iterable<InstantLike> | undefined;
  /** Further occurrences. A date alone has the start's time of day. */
  readonly rdates?: Iterable<InstantLike> | undefined;
}

/**
 * A compiled schedule. It is immutable, needs no freeing, and a search costs the same at any
 * distance from the start. Its searches take instants: a date alone is midnight UTC, and a time with
 * no offset throws `BAD_REQUEST`. `Recurrence`, the package's root export, takes local times too.
 *
 * @example
 * const standup = Schedule.cron("30 9 * * MON-FRI", { zone: "America/Vancouver" });
 * standup.next(new Date())?.local;
 */
export class Schedule {
  readonly #compiled: Compiled;

  private constructor(operation: string, values: Record<string, unknown>) {
    this.#compiled = compile(operation, encode(values));
  }

  /**
   * Compiles a rule of RFC 5545's whole grammar, without the `RRULE:` prefix.
   *
   * @throws `invalid_rrule`, whose `detail` is the part at fault, or `anchor_tz` for an unknown zone.
   * `BAD_REQUEST` for an option that is misspelt or has the wrong type, and for an unreadable `until`.
   */
  static rrule(rule: string, options: RruleOptions): Schedule {
    const { start, zone, exdates, rdates } = known(options, ["start", "zone", "until", "exdates", "rdates"]);
    return new Schedule("project_next_rfc5545", {
      rrule: rule,
      dtstart: iso(start, "start"),
      timezone: zone,
      until_at: readUntil(options),
      exdates: list(exdates, "exdates")?.map((time) => iso(time, "exdates")),
      rdates: list(rdates, "rdates")?.map((time) => iso(time, "rdates")),
    });
  }

  /**
   * Compiles a five-field cron expression, or a nickname such as `@daily`.
   *
   * @throws `invalid_cron`, also for an expression that can never fire, and with the `detail`
   * `anchor_tz` for an unknown zone. `BAD_REQUEST` as for `rrule`.
   */
  static cron(expression: string, options: CronOptions): Schedule {
    const { zone } = known(options, ["zone", "until"]);
    const recurrence = { kind: "cron", expression, anchor_tz: zone };
    return Schedule.of({ recurrence, timezone: zone, until_at: readUntil(options) });
  }

  /**
   * Compiles the schedule of a loop record, whatever its status. A rule must be within the
   * specification's subset. A `manual` or `on_wake` loop has no occurrences.
   *
   * @throws The validator's code and detail, with an equal rule as the `suggestion` if the subset has one.
   */
  static of(loop: StoredLoop | TaskLoop | (Series & { readonly recurrence: unknown })): Schedule {
    return new Schedule("validate_recurrence", { recurrence: object(loop, "loop").recurrence, ...seriesArguments(loop) });
  }

  /** The first occurrence strictly after an instant, or null if there is no more. */
  next(after: InstantLike): Occurrence | null {
    const time = read(after, "after");
    return this.#at(engine.call(() => wasm.next(this.#compiled.slot(), time)));
  }

  /** The last occurrence strictly before an instant, or null if there is none. */
  previous(before: InstantLike): Occurrence | null {
    const time = read(before, "before");
    return this.#at(engine.call(() => wasm.latest(this.#compiled.slot(), time - 1)));
  }

  /**
   * The occurrences from `from` on, and before `to`.
   *
   * @throws `limit_exceeded` if there are over a million. `after` walks any number.
   */
  between(from: InstantLike, to: InstantLike): Occurrence[] {
    return collect(this.#search, read(from, "from"), read(to, "to"), Infinity);
  }

  /** The occurrences strictly after an instant, as an iterator that may have no end. */
  after(instant: InstantLike): IterableIterator<Occurrence>;
  /** The first `count` occurrences strictly after an instant, or as many as there are. */
  after(instant: InstantLike, count: number): Occurrence[];
  after(instant: InstantLike, count?: number): Iterable<Occurrence> {
    const from = read(instant, "after") + 1;
    return count === undefined ? walk(this.#search, from) : collect(this.#search, from, Infinity, whole(count, "count"));
  }

  /** The occurrence that a key names, or null if the schedule has none by that name. */
  occurrence(key: string): Occurrence | null {
    if (typeof key !== "string") throw badRequest("occurrence_key", "a key must be a string");
    return this.#at(engine.call(() => wasm.find(this.#compiled.slot(), key)));
  }

  /** Any instant on the clock of the schedule's zone, as RFC 3339. */
  local(instant: InstantLike): string {
    const time = read(instant, "instant");
    return engine.call(() => wasm.local(this.#compiled.slot(), time));
  }

  /** The schedule in English words. */
  toString(): string {
    return engine.call(() => wasm.words(this.#compiled.slot()));
  }

  #at(time: number): Occurrence | null {
    return Number.isNaN(time) ? null : new LazyOccurrence(this.#compiled, time);
  }

  readonly #search = (from: number, to: number, most: number): Occurrence[] => {
    const found = [];
    for (const time of engine.call(() => wasm.range(this.#compiled.slot(), from, to, most))) {
      found.push(new LazyOccurrence(this.#compiled, time));
    }
    return found;
  };
}

function read(instant: InstantLike, name: string): number {
  return typeof instant === "string" ? engine.call(() => wasm.readInstant(instant)) : millis(instant, name);
}

function readUntil({ until, zone }: CronOptions): string | undefined {
  const text = optionalIso(until, "until");
  return text && typeof zone === "string" ? engine.call(() => wasm.withOffset(text, zone)) : text;
}
