import * as wasm from "../generated/store.js";
import type * as wire from "../generated/types.js";
import { encode, iso, known, optionalIso, type InstantLike } from "../internal/arguments.js";
import type { Compiled } from "../internal/cache.js";
import { engine } from "./engine.js";
import type { LoopFilter, Page, Posture, RequestOptions, TaskFilter } from "./options.js";

type Values = Record<string, unknown>;

const LOOP_FILTER = ["scope", "workspaceId", "status", "kind", "limit", "afterId"] as const;
const TASK_FILTER = [...LOOP_FILTER, "loopRef", "occurrenceKey", "afterLoop", "afterKey"] as const;

/**
 * One version of one vault, as one caller sees it. Each answer is the JSON of the `loops` command.
 * No query reads the clock, and a record that the caller cannot see answers as a missing one does.
 */
export class View {
  readonly #store: Compiled;
  readonly #caller: Values;

  /** @internal */
  constructor(store: Compiled, caller: Values) {
    this.#store = store;
    this.#caller = caller;
  }

  /** One page of loops, by id. */
  listTaskLoops(filter: LoopFilter = {}): Page<wire.TaskLoopList> {
    return this.#read("list_task_loops", { query: snakeCase(known(filter, LOOP_FILTER)) }) as Page<wire.TaskLoopList>;
  }

  /** One page of tasks, by due time. */
  listTasks(filter: TaskFilter = {}): Page<wire.TaskList> {
    return this.#read("list_tasks", { query: snakeCase(known(filter, TASK_FILTER)) }) as Page<wire.TaskList>;
  }

  /**
   * One loop, as it is stored. In the mode `validate`, one whose schedule cannot be read gains a
   * `recurrence_validation_error`.
   *
   * @throws `unknown_task_loop`, or `invalid_record` if its row is damaged.
   */
  getTaskLoop(id: string, options: { readonly mode?: "stored" | "validate" | undefined } = {}): wire.TaskLoopGet {
    return this.#read("get_task_loop", { id, query: known(options, ["mode"]) }) as wire.TaskLoopGet;
  }

  /**
   * One graph, as it is stored.
   *
   * @throws `unknown_orchestrator_graph`, or `invalid_record` if its row is damaged.
   */
  getOrchestratorGraph(id: string): wire.OrchestratorGraphGet {
    return this.#read("get_orchestrator_graph", { id }) as wire.OrchestratorGraphGet;
  }

  /**
   * The known fields of one task.
   *
   * @throws `unknown_task`, or `invalid_record` if its row is damaged.
   */
  getTask(id: string): wire.TaskGet {
    return this.#read("get_task", { id }) as wire.TaskGet;
  }

  /**
   * What has come due and has no instance, as proposals, and when to wake next. `catchUp` is
   * `latest` unless given, and nothing before `since` counts as missed.
   */
  due(
    now: InstantLike,
    options: { readonly catchUp?: "latest" | "all" | undefined; readonly since?: InstantLike | undefined } = {},
  ): wire.Due {
    const { catchUp, since } = known(options, ["catchUp", "since"]);
    return this.#ask("due", { now: iso(now, "now"), catch_up: catchUp, since: optionalIso(since, "since") }) as wire.Due;
  }

  /**
   * The occurrences of all active loops from `from` up to, but excluding, `to`, and the open one-time
   * tasks that are due in that range. With `loopId`, it has only that loop's occurrences.
   */
  agenda(from: InstantLike, to: InstantLike, options: { readonly loopId?: string | undefined } = {}): wire.Agenda {
    const { loopId } = known(options, ["loopId"]);
    return this.#ask("agenda", { from: iso(from, "from"), to: iso(to, "to"), loop_id: loopId }) as wire.Agenda;
  }

  /** How each occurrence of a loop went, up to `now`. With no `loopId`, it has every loop's counts and no entries. */
  history(
    now: InstantLike,
    options: { readonly loopId?: string | undefined; readonly from?: InstantLike | undefined } = {},
  ): wire.History {
    const { loopId, from } = known(options, ["loopId", "from"]);
    return this.#ask("history", { id: loopId, now: iso(now, "now"), from: optionalIso(from, "from") }) as wire.History;
  }

  /**
   * The request for a loop's next occurrence that has no instance, or for the one that `key` names.
   * A `manual` or `on_wake` loop needs a key, and occurs at `at`, or else `now`.
   *
   * @throws `loop_not_active`, `occurrence_exists` or `no_occurrence`.
   */
  propose(
    id: string,
    now: InstantLike,
    options: RequestOptions & { readonly key?: string | undefined; readonly at?: InstantLike | undefined } = {},
  ): wire.InstanceProposal {
    const { key, at, externalRef } = known(options, ["key", "at", "externalRef"]);
    const values = { id, now: iso(now, "now"), occurrence_key: key, occurrence_at: optionalIso(at, "at") };
    return this.#ask("propose", { ...values, external_ref: externalRef }) as wire.InstanceProposal;
  }

  /** The request to pause a loop. */
  proposePause(id: string, options: RequestOptions = {}): wire.StatusProposal {
    return this.#ask("propose_pause", { id, ...snakeCase(known(options, ["externalRef"])) }) as wire.StatusProposal;
  }

  /** The request to cancel a loop. `impact` says what goes with it. */
  proposeCancel(id: string, options: RequestOptions = {}): wire.StatusProposal {
    return this.#ask("propose_cancel", { id, ...snakeCase(known(options, ["externalRef"])) }) as wire.StatusProposal;
  }

  /**
   * The request to move a task to another status, for example to close it. `reason` says why the
   * task is being skipped. If several tasks share the id, the request reaches the first.
   *
   * @throws `unknown_task`, or `invalid_transition` for a move that Knowtation does not allow.
   */
  proposeTask(
    id: string,
    status: wire.TaskStatus,
    options: RequestOptions & { readonly reason?: string | undefined } = {},
  ): wire.TaskProposal {
    const { reason, externalRef } = known(options, ["reason", "externalRef"]);
    return this.#ask("propose_task", { id, status, skip_reason: reason, external_ref: externalRef }) as wire.TaskProposal;
  }

  /**
   * The request to create a loop, from a draft that may lack what Knowtation fills in.
   *
   * @throws What Knowtation would refuse it with. `checkProposed` lists every fault.
   */
  proposeCreate(draft: object, options: Posture & RequestOptions = {}): wire.CreateProposal {
    const values = { loop: draft, ...snakeCase(known(options, ["rruleEnabled", "externalRef"])) };
    return this.#ask("propose_create", values) as wire.CreateProposal;
  }

  /** Every fault of a loop that is not stored yet. */
  checkProposed(draft: unknown, posture: Posture = {}): wire.Report {
    return this.#ask("check_proposed", { loop: draft, ...snakeCase(known(posture, ["rruleEnabled"])) }) as wire.Report;
  }

  /** The loops that a trigger of this loop wakes. Given a `key`, each comes with its proposal for that key. */
  wake(
    id: string,
    trigger: wire.Trigger,
    now: InstantLike,
    options: { readonly key?: string | undefined } = {},
  ): wire.Wake {
    const { key } = known(options, ["key"]);
    return this.#ask("wake", { id, trigger, now: iso(now, "now"), occurrence_key: key }) as wire.Wake;
  }

  /** The open instances that cancelling a loop would cancel too. */
  impact(id: string): wire.Impact {
    return this.#ask("impact", { id }) as wire.Impact;
  }

  /** A graph as a tree, which is the default, or in Mermaid or DOT. */
  drawGraph(id: string, options: { readonly format?: "text" | "mermaid" | "dot" | undefined } = {}): wire.TextAnswer {
    return this.#ask("draw_graph", { id, ...known(options, ["format"]) }) as wire.TextAnswer;
  }

  #ask(operation: string, values: Values): unknown {
    return engine.json(() => wasm.askStore(this.#store.slot(), operation, encode({ ...values, ...this.#caller })));
  }

  #read(operation: string, values: Values): object {
    const read = () => wasm.read(this.#store.slot(), operation, encode({ ...values, ...this.#caller }));
    const [envelope, leftOut] = engine.json(read) as [object, number | null];
    return leftOut === null ? envelope : Object.defineProperty(envelope, "left_out", { value: leftOut });
  }
}

/** Options under the names that they have in JSON. */
function snakeCase(options: object): Values {
  const rename = (name: string) => name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
  return Object.fromEntries(Object.entries(options).map(([name, value]) => [rename(name), value as unknown]));
}
