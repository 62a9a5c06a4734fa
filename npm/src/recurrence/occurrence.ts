/** One occurrence. It is plain data, so it survives a spread, `structuredClone` and JSON. */
export interface Occurrence {
  /** When it occurs. */
  readonly at: Date;
  /**
   * When it occurs on the recurrence's clock, such as `2026-01-12T16:00:00+01:00`. Show this to
   * people, because the runtime's zone data may be older than this package's.
   */
  readonly local: string;
  /**
   * The local time that was asked for, such as `2026-01-12T16:00:00`. It differs from `local` only
   * if a daylight saving gap skipped that time and so moved the occurrence.
   */
  readonly scheduled: string;
}
