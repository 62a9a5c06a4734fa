/**
 * Why nobody has to free anything.
 *
 * The garbage collector cannot see into a module's memory, and finalizers do not run while a loop
 * is busy. So a schedule or a store keeps its own source, and the module holds only a bounded cache
 * of compiled ones. One that was dropped from the cache is compiled again when it is next asked.
 */

/** A compiled value's place in the module, until it is dropped. */
export interface Entry {
  slot: number | undefined;
  readonly size: number;
  newer: Entry | undefined;
}

/** How much a cache holds. Sizes are those of the sources, in bytes. */
export interface Limits {
  /** Past this size, the oldest entries go. */
  readonly size: number;
  /** But this many stay, so that a few large values in use do not push each other out. */
  readonly fewest: number;
  /** Past this size, even those go. */
  readonly mostSize: number;
}

/** The entries of one module, oldest first. */
export class Cache {
  readonly #limits: Limits;
  readonly #release: (slot: number) => void;
  #oldest: Entry | undefined;
  #newest: Entry | undefined;
  #count = 0;
  #size = 0;

  constructor(limits: Limits, release: (slot: number) => void) {
    this.#limits = limits;
    this.#release = release;
  }

  /** Makes room, and then compiles a value, which gives its slot. */
  add(size: number, compile: () => number): Entry {
    while (this.#oldest && this.#lacksRoomFor(size)) {
      this.release(this.#oldest);
      this.#drop(this.#oldest);
    }
    const entry = { slot: compile(), size, newer: undefined };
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
  #entry: Entry;

  /** Compiles it at once, so that bad input is refused where it is given. */
  constructor(cache: Cache, size: number, compile: () => number) {
    this.#cache = cache;
    this.#compile = compile;
    this.#entry = cache.add(size, compile);
  }

  /** Its slot, which holds until the next value is compiled. */
  slot(): number {
    while (this.#entry.slot === undefined) this.#entry = this.#cache.add(this.#entry.size, this.#compile);
    return this.#entry.slot;
  }

  /** Drops what was compiled, because it has changed and is not what the source says. */
  discard(): void {
    this.#cache.release(this.#entry);
  }
}
