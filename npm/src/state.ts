/**
 * The state record of a recurring agent loop: its checker, and the brief for the next run.
 *
 * @module
 */

import * as wasm from "./generated/state.js";
import type { Briefing, Report } from "./generated/types.js";
import { encode, known, optionalIso, type InstantLike } from "./internal/arguments.js";
import { Engine } from "./internal/engine.js";
import { badRequest } from "./internal/error.js";

export type * from "./generated/types.js";
export type { InstantLike } from "./internal/arguments.js";
export { TaskLoopsError } from "./internal/error.js";

const engine = new Engine(wasm.__wbg_reset_state);

/** The text of a YAML, JSON or Markdown file, or the object that it would hold. */
export type Source = string | object;

/** What a record must not hold, beside the built-in kinds of secret. */
export interface PolicyOptions {
  /** A policy or a `knowledge_pack` manifest, or a list of them. */
  readonly policy?: Source | readonly Source[] | undefined;
  /** The text of each file that a policy names, by that name. A file that is missing here is an error. */
  readonly files?: Readonly<Record<string, string>> | undefined;
}

/** What else to hold a record to. */
export interface CheckOptions extends PolicyOptions {
  /** The record before this one, so that escalations, work and risks cannot vanish. */
  readonly previous?: Source | undefined;
  /** What evidence must be found in: the text of an audit file, or a list of references and audit records. */
  readonly audit?: string | readonly (string | object)[] | undefined;
  /** The clock, for `future_run` and `stale_state`. Without it, neither is looked for. */
  readonly now?: InstantLike | undefined;
  /** How many days old `last_run` may be before the record is stale. It needs `now`. */
  readonly maxAgeDays?: number | undefined;
  /** Whether a warning fails the check too. */
  readonly strict?: boolean | undefined;
  /** The path of the record's file. Evidence that cites only this file is `self_assessment`. */
  readonly file?: string | undefined;
}

/**
 * Every fault of a record, each with its place. No finding repeats restricted text.
 *
 * @throws `parse_error` or `invalid_policy`, if a text cannot be read at all.
 * @example
 * const { ok, findings } = checkState(readFileSync("state.yaml", "utf8"), { previous, policy });
 */
export function checkState(record: Source, options: CheckOptions = {}): Report {
  const names = ["previous", "policy", "files", "audit", "now", "maxAgeDays", "strict", "file"] as const;
  const { now, maxAgeDays, ...rest } = known(options, names);
  return ask("check_state", { ...rest, record, now: optionalIso(now, "now"), max_age_days: maxAgeDays }) as Report;
}

/** The restricted content of a log: one finding for each source or kind of secret on a line. */
export function checkLog(log: string, options: PolicyOptions = {}): Report {
  return ask("check_log", { ...known(options, ["policy", "files"]), log }) as Report;
}

/** What the next run starts from: Markdown in `text`, and the same facts as fields. Restricted values are withheld. */
export function brief(record: Source, options: PolicyOptions = {}): Briefing {
  return ask("brief", { ...known(options, ["policy", "files"]), record }) as Briefing;
}

/** Whether a loop may run. One that recurs needs a record without errors. */
export function admit(recurs: boolean, record?: Source | null): boolean {
  return ask("admit", { recurs, record }) as boolean;
}

function ask(operation: string, values: Record<string, unknown>): unknown {
  for (const [name, value] of Object.entries(values)) {
    if ([value].flat().some((item) => ArrayBuffer.isView(item))) {
      throw badRequest(name, `\`${name}\` holds bytes; read the file as text`);
    }
  }
  return engine.json(() => wasm.askState(operation, encode(values)));
}
