// Lists and iterators of occurrences.
import { TaskLoopsError } from "./error.js";

/** The most occurrences in one list. A rule by the second would otherwise take all the memory. */
const MOST_LISTED = 1_000_000;
/** An iterator fetches this many at first, and then twice as many each time, up to the most. */
const FIRST_BATCH = 8;
const MOST_BATCH = 1024;

/** Finds up to `most` occurrences from `from` on, and before `to`. Both are epoch milliseconds. */
export type Search<T> = (from: number, to: number, most: number) => T[];

/** What a search finds, unless that is too much for one list. */
export function collect<T>(search: Search<T>, from: number, to: number, most: number): T[] {
  const found = search(from, to, Math.min(most, MOST_LISTED + 1));
  if (found.length <= MOST_LISTED) return found;
  const message = `the list is over the limit of ${String(MOST_LISTED)} occurrences; walk them with \`after\``;
  throw new TaskLoopsError({ code: "limit_exceeded", detail: "occurrences", message });
}

/** Every occurrence from `from` on. */
export function* walk<T extends { at: Date }>(search: Search<T>, from: number): Generator<T, void> {
  for (let batch = FIRST_BATCH; ; batch = Math.min(batch * 2, MOST_BATCH)) {
    const found = search(from, Infinity, batch);
    for (const occurrence of found) {
      // The caller may change the `Date`, so it is read first.
      from = occurrence.at.getTime() + 1;
      yield occurrence;
    }
    if (found.length < batch) return;
  }
}
