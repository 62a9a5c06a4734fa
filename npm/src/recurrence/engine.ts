import * as wasm from "../generated/recurrence.js";
import { Cache, Compiled, NEW_RECURRENCE_LIMITS, RECURRENCE_LIMITS } from "../internal/cache.js";
import { Engine } from "../internal/engine.js";
import { forgetFound } from "./found.js";

const cache = new Cache(RECURRENCE_LIMITS, wasm.releaseRecurrence, wasm.heapBytes);
const newCache = new Cache(NEW_RECURRENCE_LIMITS, wasm.releaseRecurrence, wasm.heapBytes);

export const engine = new Engine(() => {
  cache.forget();
  newCache.forget();
  forgetFound();
  wasm.__wbg_reset_state();
});

/** Compiles a recurrence. `source` gives its slot, and runs again if it has left the cache. */
export function compile(source: () => number): Compiled {
  return engine.call(() => new Compiled(cache, 0, source, newCache));
}
