/**
 * Knowtation's store in memory: its reads, an orchestrator's queries, and its checks.
 *
 * @module
 */

export type * from "./generated/types.js";
export type { FileContent, InstantLike } from "./internal/arguments.js";
export { TaskLoopsError } from "./internal/error.js";
export { isId, isRecord, stateId } from "./store/records.js";
export { Store, type Records, type ViewOptions } from "./store/store.js";
export type { LoopFilter, Page, Posture, RequestOptions, TaskFilter } from "./store/options.js";
export type { View } from "./store/view.js";
