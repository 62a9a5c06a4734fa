// ical.js reads what `loops export` writes, and must get the instants of `loops next`. It has no
// zone data of its own, so it goes by our VTIMEZONE alone. Usage: node calendar.mjs PATH_OF_LOOPS
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import ICAL from "ical.js";

const CREATED = "2026-01-01T00:00:00Z";
const MOST = 60;

const loops = (args, record) => JSON.parse(execFileSync(process.argv[2], ["--json", ...args], { input: JSON.stringify(record) }));
const rule = (rrule, dtstart, exdates) => ({ kind: "rrule", rrule, dtstart, exdates });
const interval = (every, unit, anchor_at) => ({ kind: "interval", every, unit, anchor_at });
const cron = (expression) => ({ kind: "cron", expression });

function record(timezone, recurrence, until_at) {
  return {
    schema: "knowtation.task_loop/v0",
    loop_id: "loop_a",
    kind: "personal",
    scope: "personal",
    status: "active",
    title: `Rent; due, "soon" \\ \nEND:VEVENT ${"ü🎹".repeat(30)}`,
    workspace_id: "ws",
    recurrence: recurrence.kind === "interval" ? recurrence : { ...recurrence, anchor_tz: timezone },
    timezone,
    boundary_policy: "observe_only",
    memory_links: [],
    until_at,
    created: CREATED,
    updated: CREATED,
  };
}

/** The first instants of a loop: as ical.js reads them, and as we have them. */
function instants(loop, most) {
  const calendar = new ICAL.Component(ICAL.parse(loops(["export", "-"], loop).text));
  const theirs = calendar.getAllSubcomponents("vevent").flatMap((component) => {
    const event = new ICAL.Event(component);
    assert.equal(event.summary, loop.title);
    const [times, iterator] = [[], event.iterator()];
    while (times.length < most && iterator.next()) times.push(iterator.last.toJSDate().toISOString());
    return times;
  });
  const after = loop.recurrence.kind === "cron" ? "2025-12-31T23:59:59Z" : "1900-01-01";
  const ours = loops(["next", "-", "--after", after, "-n", String(most)], loop).map((next) => next.occurrenceAt);
  assert.ok(ours.length > 0);
  return [theirs.sort().slice(0, most), ours];
}

let count = 0;
function compare(loop, most = MOST) {
  assert.deepEqual(...instants(loop, most), JSON.stringify(loop.recurrence) + loop.timezone);
  count += 1;
}

const schedules = [
  [rule("FREQ=DAILY;INTERVAL=5", "2026-01-03T09:00", ["2026-01-03", "2026-04-03T09:00"])],
  [rule("FREQ=WEEKLY;BYDAY=MO", "2026-06-02T09:00"), "2027-02-01T12:00:00Z"],
  [rule("FREQ=WEEKLY;INTERVAL=2;BYDAY=SU,TU;COUNT=40", "2026-01-07T18:30", ["2026-01-11"])],
  [rule("FREQ=WEEKLY;COUNT=90;UNTIL=20261103", "2026-01-06T22:00")],
  [rule("FREQ=MONTHLY", "2026-01-31T09:00")],
  [rule("FREQ=MONTHLY;INTERVAL=5;BYMONTHDAY=-1,15", "2026-01-20T09:00")],
  [rule("FREQ=MONTHLY;BYDAY=MO,-1FR", "2026-01-01T09:00")],
  [rule("FREQ=MONTHLY;BYDAY=TU;BYMONTHDAY=2,3,4,5,6,7,8", "2026-01-01T09:00")],
  [rule("FREQ=YEARLY", "2028-02-29T09:00")],
  [rule("FREQ=YEARLY;BYMONTHDAY=15", "2026-03-01T09:00")],
  [rule("FREQ=YEARLY;INTERVAL=2;BYMONTHDAY=15", "2026-03-01T09:00")],
  [rule("FREQ=YEARLY;INTERVAL=2;BYMONTHDAY=-1", "2026-03-01T09:00")],
  [interval(10, "day", "2026-01-01T09:00")],
  [interval(3, "week", "2026-01-01T09:00"), "2027-06-01"],
  ...[28, 29, 30, 31].flatMap((day) => [1, 5].map((every) => [interval(every, "month", `2026-01-${day}T09:00`)])),
  [cron("30 7 * * MON-FRI")],
  [cron("*/20 9-10 1 * *")],
  [cron("0 9,17 L */2 *")],
  [cron("0 9,17 * * TUE#2")],
  [cron("0 9 29 2 *")],
  [cron("0 9 1,15 * FRI"), "2026-09-01"],
  [cron("0 9 L * 5L")],
];
for (const zone of ["UTC", "America/Los_Angeles", "Europe/Berlin", "Australia/Lord_Howe", "Asia/Kathmandu"]) {
  for (const [recurrence, until] of schedules) compare(record(zone, recurrence, until));
}

// Zones with odd rules, on each Sunday and the day before it, from 2005 until long after their last change of law.
for (const zone of ["Africa/Cairo", "Africa/Casablanca", "America/Nuuk", "America/Santiago", "America/Vancouver", "Asia/Jerusalem", "Europe/Dublin"]) {
  compare(record(zone, rule("FREQ=WEEKLY;BYDAY=SA,SU", "2005-01-01T12:00")), 4000);
}

// The one known difference. RFC 5545 reads a skipped or repeated time with the offset from before
// the change, as we do, and ical.js with the one after it.
assert.deepEqual(instants(record("Europe/Berlin", rule("FREQ=YEARLY;COUNT=1", "2026-03-29T02:30")), 1), [
  ["2026-03-29T00:30:00.000Z"],
  ["2026-03-29T01:30:00.000Z"],
]);

console.log(`ical.js gets our instants for ${count} loops.`);
