/**
 * Why nobody has to free anything.
 *
 * The garbage collector cannot see into a module's memory, and finalizers do not run while a loop
 * is busy. So a recurrence, a schedule or a store keeps its own source, and the module holds only a
 * bounded cache of compiled ones. One that was dropped is compiled again when it is next used.
 */

/** A compiled value's place in the module, until it is dropped. */
export interface Entry {
  slot: number | undefined;
  readonly size: number;
  newer: Entry | undefined;
}

/** How much a cache holds. Sizes are in bytes. */
export interface Limits {
  /** Past this size, the oldest entries go. */
  readonly size: number;
  /** But this many stay, so that a few large values in use do not push each other out. */
  readonly fewest: number;
  /** Past this size, even those go. */
  readonly mostSize: number;
}

/** The limits for recurrences and schedules. A plain one takes under a kilobyte, and a rare one megabytes. */
export const RECURRENCE_LIMITS: Limits = { size: 8 << 20, fewest: 8, mostSize: 24 << 20 };

/**
 * Most recurrences are used at once and then dropped. So a new one starts in this small cache, whose
 * memory is reused while the processor still has it at hand.
 */
export const NEW_RECURRENCE_LIMITS: Limits = { size: 64 << 10, fewest: 8, mostSize: 8 << 20 };

/** The entries of one module, oldest first. */
export class Cache {
  readonly #limits: Limits;
  readonly #release: (slot: number) => void;
  readonly #heapBytes: () => number;
  #oldest: Entry | undefined;
  #newest: Entry | undefined;
  #count = 0;
  #size = 0;

  /** With `heapBytes`, an entry's size is measured as the growth of the module's heap. */
  constructor(limits: Limits, release: (slot: number) => void, heapBytes = () => 0) {
    this.#limits = limits;
    this.#release = release;
    this.#heapBytes = heapBytes;
  }

  /** Makes room, and then compiles a value, which gives its slot. `estimate` is the size that is not measured. */
  add(estimate: number, compile: () => number): Entry {
    while (this.#oldest && this.#lacksRoomFor(estimate)) {
      this.release(this.#oldest);
      this.#drop(this.#oldest);
    }
    const before = this.#heapBytes();
    const slot = compile();
    const size = estimate + this.#heapBytes() - before;
    const entry = { slot, size, newer: undefined };
    if (this.#newest) this.#newest.newer = entry;
    this.#oldest ??= entry;
    this.#newest = entry;
    this.#count += 1;
    this.#size += size;
    return entry;
  }

  /** Frees an entry's slot. */
  release(entry: Entry): void {
    if (entry.slot !== undefined) this.#release(entry.slot);
    entry.slot = undefined;
  }

  /** Drops every entry without a call into the module, whose instance is gone. */
  forget(): void {
    while (this.#oldest) this.#drop(this.#oldest);
  }

  #lacksRoomFor(size: number): boolean {
    const limits = this.#limits;
    return this.#size + size > (this.#count < limits.fewest ? limits.mostSize : limits.size);
  }

  #drop(oldest: Entry): void {
    this.#oldest = oldest.newer;
    if (!this.#oldest) this.#newest = undefined;
    this.#count -= 1;
    this.#size -= oldest.size;
    // A value that lives on must not keep every later entry alive.
    oldest.slot = oldest.newer = undefined;
  }
}

/** A value that a cache may hold, with the way to compile it. */
export class Compiled {
  readonly #cache: Cache;
  readonly #compile: () => number;
  readonly #estimate: number;
  #entry: Entry;

  /** Compiles it at once, so that bad input is refused where it is given. It is in `first` until that cache drops it. */
  constructor(cache: Cache, estimate: number, compile: () => number, first = cache) {
    this.#cache = cache;
    this.#compile = compile;
    this.#estimate = estimate;
    this.#entry = first.add(estimate, compile);
  }

  /** Its slot, which holds until the next value is compiled. */
  slot(): number {
    while (this.#entry.slot === undefined) this.#entry = this.#cache.add(this.#estimate, this.#compile);
    return this.#entry.slot;
  }

  /** Drops what was compiled, because it has changed and is not what the source says. */
  discard(): void {
    this.#cache.release(this.#entry);
  }
}
