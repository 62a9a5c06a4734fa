import type { Failure } from "../generated/types.js";

/** What every function of this package throws. Test its `code`, since the wording may improve. */
export class TaskLoopsError extends Error {
  /** The name that a stack trace shows. */
  override readonly name = "TaskLoopsError";
  /** The stable name of the failure, such as `invalid_rrule` or `BAD_REQUEST`. */
  readonly code: string;
  /** The field, rule part or limit at fault. */
  readonly detail: string;
  /** What to write instead, if something is known to serve: an equal rule, or a zone's name. */
  readonly suggestion: string | undefined;
  /** The line at fault in a text, from 1. */
  readonly line: number | undefined;
  /** The column at fault in that line, in characters from 1. */
  readonly column: number | undefined;

  /** An error from the JSON of a failure, as the `loops` command prints it. */
  constructor(failure: Omit<Failure, "ok">, options?: { cause: unknown }) {
    super(failure.message, options);
    this.code = failure.code;
    this.detail = failure.detail;
    this.suggestion = failure.suggestion;
    this.line = failure.line;
    this.column = failure.column;
  }
}

/** The refusal of an argument that cannot even be sent to the engine. */
export function badRequest(detail: string, message: string): TaskLoopsError {
  return new TaskLoopsError({ code: "BAD_REQUEST", detail, message });
}
