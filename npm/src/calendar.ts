/**
 * iCalendar files to loops, and loops to iCalendar text.
 *
 * @module
 */

import * as wasm from "./generated/calendar.js";
import type { Import, StoredLoop, TaskLoop } from "./generated/types.js";
import { bytes, encode, iso, known, list, optionalIso } from "./internal/arguments.js";
import type { FileContent, InstantLike } from "./internal/arguments.js";
import { Engine } from "./internal/engine.js";

export type * from "./generated/types.js";
export type { FileContent, InstantLike } from "./internal/arguments.js";
export { TaskLoopsError } from "./internal/error.js";

const engine = new Engine(wasm.__wbg_reset_state);

/** How to read a calendar. */
export interface ImportOptions {
  /** The IANA zone of dates, and of times that name none. Without it, the file must settle that. */
  readonly zone?: string | undefined;
  /** The IANA zone for some of the file's own zone names, such as `{ "US-Eastern": "America/New_York" }`. */
  readonly zones?: Readonly<Record<string, string>> | undefined;
  /** Leaves out the series that end, and the tasks that are due, before this instant. */
  readonly from?: InstantLike | undefined;
  /** When the records are created. It is the clock's time unless given. */
  readonly now?: InstantLike | undefined;
}

/** A calendar, and what it could not show. */
export interface ExportedCalendar {
  /** The content of an `.ics` file. */
  text: string;
  /** A sentence for each loop that was left out or may differ. */
  notes: string[];
}

/**
 * Turns each recurring event or to-do into records that Knowtation would take. A series that has no
 * exact equal is listed in `skipped`, with its line and reason.
 *
 * @throws `parse_error` with the line, if the file is cut off or is no calendar.
 * @example
 * const { loops, tasks, skipped } = importCalendar(readFileSync("work.ics"), { zone: "Europe/Berlin" });
 */
export function importCalendar(content: FileContent, options: ImportOptions = {}): Import {
  const { zone, zones, from, now = new Date() } = known(options, ["zone", "zones", "from", "now"]);
  const values = encode({ timezone: zone, zones, from: optionalIso(from, "from"), now: iso(now, "now") });
  return engine.json(() => wasm.askCalendar("import_calendar", values, bytes(content, "content"))) as Import;
}

/**
 * Writes full loop records as a calendar, with the zone data that a reader needs.
 *
 * @example
 * writeFileSync("loops.ics", exportCalendar(loops).text);
 */
export function exportCalendar(loops: Iterable<StoredLoop | TaskLoop>): ExportedCalendar {
  const values = encode({ loops: list(loops, "loops") });
  return engine.json(() => wasm.askCalendar("export_loops", values)) as ExportedCalendar;
}
