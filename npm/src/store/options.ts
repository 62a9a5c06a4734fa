import type { LoopStatus, Scope, TaskKind, TaskStatus } from "../generated/types.js";

/** Which loops to list. With nothing set, it is the first page of all that the caller sees. */
export interface LoopFilter {
  /** Only this scope, which the caller must be able to see. */
  readonly scope?: Scope | undefined;
  /** Only this workspace. */
  readonly workspaceId?: string | undefined;
  /** Only this status. */
  readonly status?: LoopStatus | undefined;
  /** Only this kind. */
  readonly kind?: TaskKind | undefined;
  /** The size of the page, from 1. None, or one above the cap, means the cap: 200 loops, or 500 tasks. */
  readonly limit?: number | undefined;
  /** The last id of the page before. */
  readonly afterId?: string | undefined;
}

/** Which tasks to list. With nothing set, it is the first page of all that the caller sees. */
export interface TaskFilter extends Omit<LoopFilter, "status"> {
  /** Only this status. */
  readonly status?: TaskStatus | undefined;
  /** Only the instances of this loop. */
  readonly loopRef?: string | undefined;
  /** Only the instances with this key. */
  readonly occurrenceKey?: string | undefined;
  /** The `loop_ref` of the last row of the page before, since instances of two loops may share an id. */
  readonly afterLoop?: string | undefined;
  /** The `occurrence_key` of that row. */
  readonly afterKey?: string | undefined;
}

/** A list's envelope, and what it could not hold. */
export type Page<Envelope> = Envelope & {
  /** How many visible rows were left out as invalid. It is not enumerable, so the JSON stays Knowtation's. */
  readonly left_out: number;
};

/** What a store takes in a proposed loop. */
export interface Posture {
  /** Whether the loop may be of the `rrule` kind. Unless it is given, it may not, as the specification says. */
  readonly rruleEnabled?: boolean | undefined;
}

/** Options that every request to Knowtation takes. */
export interface RequestOptions {
  /**
   * Your own reference for the request: `scooling.task:` and 1 to 200 of `A-Za-z0-9._:-`. An editor
   * needs one to approve their own request. A malformed one throws `EXTERNAL_REF_INVALID`.
   */
  readonly externalRef?: string | undefined;
}
