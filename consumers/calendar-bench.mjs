// A whole `loops import --json` process, against ical.js only parsing the same text.
// Usage: node calendar-bench.mjs PATH_OF_LOOPS
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const SERIES = 10_000;
const RUNS = 9;
const ZONES = ["Europe/Berlin", "America/Chicago", "Pacific Standard Time", "Australia/Sydney"];
// As in real exports, about half are outside the subset. Each starts on Tuesday, 9 January 2024.
const RULES = [
  "FREQ=WEEKLY;BYDAY=TU",
  "FREQ=WEEKLY;WKST=SU;INTERVAL=2;BYDAY=TU,TH",
  "FREQ=WEEKLY;UNTIL=20270630T120000Z;INTERVAL=1;BYDAY=TU;WKST=MO",
  "FREQ=DAILY;COUNT=30",
  "FREQ=DAILY;BYDAY=MO,TU,WE,TH,FR",
  "FREQ=MONTHLY;BYDAY=2TU",
  "FREQ=MONTHLY;BYDAY=TU;BYSETPOS=2",
  "FREQ=YEARLY",
  "FREQ=YEARLY;BYMONTH=1;BYMONTHDAY=9",
];
// The first parse of a process, which is what a script pays, and then the best of five more.
const PARSE = `import ICAL from "ical.js"; import { readFileSync } from "node:fs";
  const text = readFileSync(process.argv[1], "utf8");
  const time = () => { const start = performance.now(); ICAL.parse(text); return performance.now() - start; };
  console.log(JSON.stringify([time(), Math.min(...Array.from({ length: 5 }, time))]));`;

function series(index) {
  const at = (name, day) => `${name};TZID=${ZONES[index % ZONES.length]}:${day}T${10 + (index % 10)}0000`;
  const event = (...lines) => ["BEGIN:VEVENT", `UID:${index}@example.com`, "DTSTAMP:20260101T000000Z", `SUMMARY:Meeting ${index}`, ...lines, "END:VEVENT"];
  const head = [at("DTSTART", 20240109), at("DTEND", 20240109), `RRULE:${RULES[index % RULES.length]}`, "SEQUENCE:0", "STATUS:CONFIRMED"];
  return [
    ...event(...head, ...(index % 5 === 0 ? [at("EXDATE", 20240123)] : [])),
    ...(index % 10 === 1 ? event(at("RECURRENCE-ID", 20240109), at("DTSTART", 20240108)) : []),
  ];
}

const folder = mkdtempSync(join(tmpdir(), "calendar-"));
const [small, large] = [SERIES, 10 * SERIES].map((count) => {
  const file = join(folder, `${count}.ics`);
  const lines = Array.from({ length: count }, (_, index) => series(index)).flat();
  writeFileSync(file, ["BEGIN:VCALENDAR", "VERSION:2.0", ...lines, "END:VCALENDAR", ""].join("\r\n"));
  return file;
});
const run = (file, options) => execFileSync(process.argv[2], ["import", file, "--json", "--now", "2026-06-01"], options);
function time(file) {
  const start = performance.now();
  run(file, { stdio: "ignore" });
  return performance.now() - start;
}

try {
  assert.equal(JSON.parse(run(small, { maxBuffer: 1 << 28 })).loops.length, SERIES);
  // Each round has all of them, so that a slow spell hits them alike.
  const rounds = Array.from({ length: RUNS }, () => {
    const parses = execFileSync(process.execPath, ["--input-type=module", "-e", PARSE, small], { cwd: new URL(".", import.meta.url) });
    return [...JSON.parse(parses), time(small), time(large)];
  });
  const [cold, warm, ours, tenfold] = rounds[0].map((_, column) => rounds.map((round) => round[column]).sort((a, b) => a - b)[RUNS >> 1]);
  for (const [name, time, base, most] of [
    ["import / ical.js parse", ours, cold, 1],
    ["import / ical.js parse, warmed up", ours, warm, 1.2],
    ["ten times the series / import", tenfold, ours, 12],
  ]) {
    const ratio = time / base;
    console.log(`${name} = ${time.toFixed()} ms / ${base.toFixed()} ms = ${ratio.toFixed(2)}  at most ${most}: ${ratio <= most ? "met" : "MISSED"}`);
  }
} finally {
  rmSync(folder, { recursive: true });
}
