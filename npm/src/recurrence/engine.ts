import * as wasm from "../generated/recurrence.js";
import { Cache, Compiled, RECURRENCE_LIMITS } from "../internal/cache.js";
import { Engine } from "../internal/engine.js";

const cache = new Cache(RECURRENCE_LIMITS, wasm.releaseRecurrence, wasm.heapBytes);

export const engine = new Engine(() => {
  cache.forget();
  wasm.__wbg_reset_state();
});

/** Compiles a recurrence from options that have been encoded, and perhaps a text. */
export function compile(text: string | undefined, options: object): Compiled {
  return engine.call(() => new Compiled(cache, 0, () => wasm.compile(text, options)));
}
