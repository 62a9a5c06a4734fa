import { TaskLoopsError } from "../internal/error.js";

/** The module calls this to make each error that it throws. */
export function refusal(code: string, detail: string, message: string, line?: number, suggestion?: string): TaskLoopsError {
  return new TaskLoopsError({ code, detail, message, ...(line === undefined ? {} : { line }), ...(suggestion === undefined ? {} : { suggestion }) });
}

/**
 * Makes a call. The engine's errors use iCalendar's names, so one that is about an option, and not
 * about a line of text, gets that option's name from `names`.
 */
export function inTermsOf<T>(names: ReadonlyMap<string, string>, call: () => T): T {
  try {
    return call();
  } catch (error) {
    const detail = error instanceof TaskLoopsError && error.line === undefined && names.get(error.detail);
    if (!detail) throw error;
    // What stands in backticks is a quotation.
    const message = error.message.replace(/`[^`]*`|\b[A-Z]+/g, (word) => names.get(word) ?? word);
    throw refusal(error.code, detail, message.includes(detail) ? message : `\`${detail}\`: ${message}`);
  }
}
