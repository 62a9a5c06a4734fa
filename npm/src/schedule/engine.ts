import * as wasm from "../generated/schedule.js";
import { Cache, Compiled } from "../internal/cache.js";
import { Engine } from "../internal/engine.js";

/** What a compiled schedule takes beside its source. It leaves room for about 10,000 plain ones. */
const OVERHEAD = 300;

const cache = new Cache({ size: 4 << 20, fewest: 0, mostSize: 0 }, wasm.releaseSchedule);

export const engine = new Engine(() => {
  cache.forget();
  wasm.__wbg_reset_state();
});

/** Compiles the schedule that a request is about. */
export function compile(operation: string, values: string): Compiled {
  return engine.call(() => new Compiled(cache, values.length + OVERHEAD, () => wasm.compile(operation, values)));
}
