import * as wasm from "../generated/store.js";
import type { OrchestratorGraph, Report, Scope, SeedReport, StoredLoop, Task, TaskLoop } from "../generated/types.js";
import { bytes, encode, known, list, type FileContent } from "../internal/arguments.js";
import type { Compiled } from "../internal/cache.js";
import { engine, load } from "./engine.js";
import { View } from "./view.js";

/** Full records, such as the payloads of Knowtation's gets. A list's summaries are not enough. */
export interface Records {
  /** The loops. */
  readonly loops?: Iterable<StoredLoop | TaskLoop> | undefined;
  /** The instances of loops, and one-time tasks. */
  readonly tasks?: Iterable<Task> | undefined;
  /** The orchestrator graphs. */
  readonly graphs?: Iterable<OrchestratorGraph> | undefined;
}

/** Who is asking, and about which vault. */
export interface ViewOptions {
  /** The vault, `default` unless given. One that the store lacks is empty. */
  readonly vault?: string | undefined;
  /** `editor` also sees `project`, and `admin` sees `org` too. Any other role, or none, sees `personal` alone. */
  readonly role?: string | undefined;
  /** The visible scopes themselves, in place of a role. */
  readonly scopes?: Iterable<Scope> | undefined;
  /** Whether a vault that has no loops first gets the starter set, as on Knowtation's first read. */
  readonly seed?: boolean | undefined;
}

/**
 * A store in memory. It touches no file, and needs no freeing.
 *
 * @example
 * const view = Store.parse(readFileSync("hub_flow_store.json")).view({ role: "editor" });
 * view.due(new Date(), { catchUp: "all" });
 */
export class Store {
  #compiled: Compiled;

  private constructor(compiled: Compiled) {
    this.#compiled = compiled;
  }

  /**
   * Reads the content of a `hub_flow_store.json`. An invalid row does not fail it: answers count
   * that row in `left_out`, and `check` says what is wrong with it.
   *
   * @throws `parse_error` with the line and column, `invalid_store` or `limit_exceeded`.
   */
  static parse(content: FileContent): Store {
    // The store may be read again, and by then the caller may have changed its bytes.
    return new Store(parse(typeof content === "string" ? content : bytes(content, "content").slice()));
  }

  /** A store with these records in its default vault. Invalid ones are treated as in a file. */
  static of(records: Records = {}): Store {
    const { loops, tasks, graphs } = known(records, ["loops", "tasks", "graphs"]);
    const json = encode({ loops: list(loops, "loops"), tasks: list(tasks, "tasks"), graphs: list(graphs, "graphs") });
    return new Store(load(json.length, () => wasm.ofRecords(bytes(json, "records"))));
  }

  /** One vault as it is at this moment, as one caller sees it. */
  view(options: ViewOptions = {}): View {
    const { vault = "default", role, scopes, seed } = known(options, ["vault", "role", "scopes", "seed"]);
    const caller = { vault_id: vault, role, visible_scopes: list(scopes, "scopes") };
    if (engine.call(() => wasm.openVault(this.#compiled.slot(), encode(caller), seed === true))) this.#keepSeeded();
    return new View(this.#compiled, caller);
  }

  /** Adds the starter set's records that a vault lacks. Views that were taken before stay as they were. */
  seed(options: Pick<ViewOptions, "vault"> = {}): SeedReport {
    const { vault = "default" } = known(options, ["vault"]);
    const caller = encode({ vault_id: vault });
    const report = engine.json(() => wasm.askStore(this.#compiled.slot(), "seed", caller)) as SeedReport;
    if (report.seeded > 0) this.#keepSeeded();
    return report;
  }

  /** Every fault of the store, in every vault and scope. It is the owner's tool. */
  check(): Report {
    const caller = encode({ vault_id: "default" });
    return engine.json(() => wasm.askStore(this.#compiled.slot(), "check_store", caller)) as Report;
  }

  /** The store as a file in UTF-8: all that it was read from, and what has been seeded. */
  toBytes(): Uint8Array {
    return engine.call(() => wasm.bytes(this.#compiled.slot()));
  }

  /** The seeded bytes become this store's source. Earlier views keep the source that they had. */
  #keepSeeded(): void {
    const seeded = this.toBytes();
    this.#compiled.discard();
    this.#compiled = parse(seeded);
  }
}

function parse(content: string | Uint8Array): Compiled {
  return load(content.length, () => wasm.parse(bytes(content, "content")));
}
