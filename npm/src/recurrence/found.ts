// Reads the results of a search from the module's memory. `wasm/src/recurrence/found.rs` has the layout.
import * as wasm from "../generated/recurrence.js";
import { formatLocal } from "./local.js";
import type { Occurrence } from "./occurrence.js";

/** The most occurrences that one call into the module finds. */
export const CAPACITY = 256;
const ROW = 3;

/** It becomes empty when the module's memory grows. */
let rows = new Float64Array();

/** Lets go of the memory of an instance that is being replaced. */
export function forgetFound(): void {
  rows = new Float64Array();
}

/** One of the occurrences that the latest search found. */
export function found(index: number): Occurrence {
  if (rows.length === 0) rows = new Float64Array(wasm.foundMemory().buffer, wasm.foundAddress(), CAPACITY * ROW);
  const at = rows[index * ROW] ?? NaN;
  const offset = rows[index * ROW + 1] ?? NaN;
  const scheduled = rows[index * ROW + 2] ?? NaN;
  const texts = formatLocal(at + offset, offset);
  return {
    at: new Date(at * 1000),
    local: texts.withOffset,
    scheduled: (scheduled === at + offset ? texts : formatLocal(scheduled, offset)).plain,
  };
}
