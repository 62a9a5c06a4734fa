import type { Failure } from "../generated/types.js";
import { TaskLoopsError } from "./error.js";

/** One WebAssembly module's way of failing, and of going on afterwards. */
export class Engine {
  readonly #restart: () => void;

  /** `restart` replaces the module's instance, and forgets all that the old one held. */
  constructor(restart: () => void) {
    this.#restart = restart;
  }

  /** Makes a call into the module. */
  call<T>(call: () => T): T {
    try {
      return call();
    } catch (thrown) {
      throw this.#error(thrown);
    }
  }

  /** Makes a call that answers with JSON. */
  json(call: () => string): unknown {
    return JSON.parse(this.call(call));
  }

  #error(thrown: unknown): TaskLoopsError {
    if (thrown instanceof TaskLoopsError) return thrown;
    if (typeof thrown === "string") return new TaskLoopsError(JSON.parse(thrown) as Failure);
    // Rust does not unwind here, so after a trap nothing in the instance can be trusted.
    this.#restart();
    const message = "the engine stopped, most likely for lack of memory or stack, and has been restarted";
    return new TaskLoopsError({ code: "limit_exceeded", detail: "memory", message }, { cause: thrown });
  }
}
