// Makes a million recurrences in one busy loop, keeps none, and prints the peak memory in bytes.
import { Recurrence } from "task-loops";

const zones = Intl.supportedValuesOf("timeZone");
/** A rule whose compiled form is among the largest. Runs of it fill the cache with nothing else. */
const LARGE = "FREQ=SECONDLY;BYHOUR=9,10,11,12,13,14,15,16";

let peak = 0;
for (let turn = 0; turn < 1_000_000; turn += 1) {
  const rule = turn % 200_000 < 2_000 ? LARGE : `FREQ=DAILY;INTERVAL=${(turn % 999) + 1}`;
  const text = turn % 50_000 === 0 ? `${LARGE}\n`.repeat(100) : rule;
  Recurrence.parse(text, { start: "2026-01-01T09:00", zone: zones[turn % zones.length] }).next(0);
  if (turn % 100 === 0) peak = Math.max(peak, process.memoryUsage.rss());
}
console.log(peak);
