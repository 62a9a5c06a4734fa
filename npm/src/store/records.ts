import * as wasm from "../generated/store.js";
import type { OrchestratorGraph, StoredLoop, Task, TaskLoop } from "../generated/types.js";
import { encode } from "../internal/arguments.js";
import { engine } from "./engine.js";

/** Whether a value is an id, or an occurrence key, in the specification's form. */
export function isId(kind: "loop" | "graph" | "task" | "occurrence_key", text: unknown): boolean {
  return ask("match_id", { kind, text }) as boolean;
}

/** Whether a value has the shape of a valid record. `Store.check` says what is wrong, and looks at schedules too. */
export function isRecord<Kind extends "loop" | "graph" | "task">(
  kind: Kind,
  record: unknown,
): record is { loop: TaskLoop; graph: OrchestratorGraph; task: Task }[Kind] {
  return ask("validate_record", { kind, record }) as boolean;
}

/** The `base_state_id` of a loop, by which Knowtation refuses a request for a loop that has changed. */
export function stateId(loop: StoredLoop | TaskLoop): string {
  return ask("state_id", { loop }) as string;
}

function ask(operation: string, values: Record<string, unknown>): unknown {
  return engine.json(() => wasm.askRecord(operation, encode(values)));
}
