import * as wasm from "../generated/schedule.js";
import type { Compiled } from "../internal/cache.js";
import { engine } from "./engine.js";

/**
 * One occurrence of a schedule. All but `at` are computed when they are read, so `{ ...it }` copies
 * only `at`; `toJSON` gives a plain object.
 */
export interface Occurrence {
  /** When it occurs. */
  readonly at: Date;
  /** Its name, which no other occurrence of the schedule shares, such as `2026-W26`. */
  readonly key: string;
  /** When it occurs on the zone's clock, as RFC 3339. Show this: the runtime's zone data may be older. */
  readonly local: string;
  /** How many exdates lie between the start of the schedule and it. */
  readonly skippedExdates: number;
  /** Its `at`, `key` and `local`, as a plain object. */
  toJSON(): { at: Date; key: string; local: string };
}

export class LazyOccurrence implements Occurrence {
  readonly at: Date;
  readonly #schedule: Compiled;
  /** A caller may change the `Date`. */
  readonly #millis: number;

  constructor(schedule: Compiled, millis: number) {
    this.at = new Date(millis);
    this.#schedule = schedule;
    this.#millis = millis;
  }

  get key(): string {
    return engine.call(() => wasm.key(this.#schedule.slot(), this.#millis));
  }

  get local(): string {
    return engine.call(() => wasm.local(this.#schedule.slot(), this.#millis));
  }

  get skippedExdates(): number {
    return engine.call(() => wasm.skippedExdates(this.#schedule.slot(), this.#millis));
  }

  toJSON(): { at: Date; key: string; local: string } {
    return { at: this.at, key: this.key, local: this.local };
  }

  [Symbol.for("nodejs.util.inspect.custom")](): object {
    return this.toJSON();
  }
}
