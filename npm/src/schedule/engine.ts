import * as wasm from "../generated/schedule.js";
import { Cache, Compiled, RECURRENCE_LIMITS } from "../internal/cache.js";
import { Engine } from "../internal/engine.js";

const cache = new Cache(RECURRENCE_LIMITS, wasm.releaseSchedule, wasm.heapBytes);

export const engine = new Engine(() => {
  cache.forget();
  wasm.__wbg_reset_state();
});

/** Compiles the schedule that a request is about. */
export function compile(operation: string, values: string): Compiled {
  return engine.call(() => new Compiled(cache, 0, () => wasm.compile(operation, values)));
}
