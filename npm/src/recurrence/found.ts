// Reads the results of a search from the module's memory. `wasm/src/recurrence/found.rs` has the layout.
import * as wasm from "../generated/recurrence.js";
import { formatDate, formatTime } from "./local.js";
import type { Occurrence } from "./occurrence.js";

/** The most occurrences that one call into the module finds. */
export const CAPACITY = 256;
const ROW = 4;
const DAY = 86_400;

/** It becomes empty when the module's memory grows. */
let rows = new Int32Array();

/** Lets go of the memory of an instance that is being replaced. */
export function forgetFound(): void {
  rows = new Int32Array();
}

/** All that the latest search found. */
export function allFound(count: number): Occurrence[] {
  const list = new Array<Occurrence>(count);
  for (let index = 0; index < count; index += 1) list[index] = found(index);
  return list;
}

/** One of the occurrences that the latest search found. */
export function found(index: number): Occurrence {
  if (rows.length === 0) rows = new Int32Array(wasm.foundMemory().buffer, wasm.foundAddress(), CAPACITY * ROW);
  const day = rows[index * ROW] ?? 0;
  const time = rows[index * ROW + 1] ?? 0;
  const offset = rows[index * ROW + 2] ?? 0;
  const moved = rows[index * ROW + 3] ?? 0;
  const date = formatDate(day);
  const { plain, withOffset } = formatTime(time, offset);
  return {
    at: new Date((day * DAY + time - offset) * 1000),
    local: date + withOffset,
    scheduled: moved === 0 ? date + plain : new Date((day * DAY + time - moved) * 1000).toISOString().slice(0, 19),
  };
}
