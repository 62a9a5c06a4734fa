import * as wasm from "../generated/store.js";
import { Cache, Compiled } from "../internal/cache.js";
import { Engine } from "../internal/engine.js";

/** What an open store takes beside its source. */
const OVERHEAD = 4096;

const cache = new Cache({ size: 32 << 20, fewest: 4, mostSize: 512 << 20 }, wasm.releaseStore);

export const engine = new Engine(() => {
  cache.forget();
  wasm.__wbg_reset_state();
});

/** Opens a store from a source of this size, which `open` keeps. */
export function load(size: number, open: () => number): Compiled {
  return engine.call(() => new Compiled(cache, size + OVERHEAD, open));
}
