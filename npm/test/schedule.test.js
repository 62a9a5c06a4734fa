import assert from "node:assert/strict";
import { createRequire } from "node:module";
import { test } from "node:test";
import { inspect } from "node:util";
import { runInNewContext } from "node:vm";
import { projectNextOccurrence, Schedule, TaskLoopsError, validateTaskLoopRrule } from "task-loops/schedule";

const berlin = { start: "2026-01-30T09:00", zone: "Europe/Berlin" };
const payday = Schedule.rrule("FREQ=MONTHLY;BYDAY=MO,TU,WE,TH,FR;BYSETPOS=-1", berlin);
const daily = (options) => Schedule.rrule("FREQ=DAILY", { ...berlin, ...options });
const keys = (occurrences) => Array.from(occurrences, ({ key }) => key);

test("`require` gives the same module as `import`", () => {
  assert.equal(createRequire(import.meta.url)("task-loops/schedule").Schedule, Schedule);
});

test("an occurrence has its instant, key and local time, in JSON and in a log too", () => {
  const expected = { at: new Date("2026-03-31T07:00Z"), key: "2026-03-31", local: "2026-03-31T09:00:00+02:00" };
  const next = payday.next("2026-03-01");
  assert.equal(JSON.stringify(next), JSON.stringify(expected));
  assert.equal(inspect(next), inspect(expected));
  next.at.setUTCFullYear(2000);
  assert.equal(next.key, expected.key);
});

test("an instant is a Date of any realm, ISO text or milliseconds", () => {
  const time = Date.UTC(2026, 1, 27, 7, 59, 59, 999);
  for (const instant of [new Date(time), runInNewContext(`new Date(${time})`), time, "2026-02-27T08:59:59.999+01:00"]) {
    assert.equal(payday.next(instant).key, "2026-02-27");
  }
  for (const start of [new Date("2026-01-30T08:00Z"), Date.UTC(2026, 0, 30, 8), "2026-01-30T03:00-05:00"]) {
    assert.equal(daily({ start }).next("2026-07-01").local, "2026-07-01T09:00:00+02:00");
  }
});

test("searches leave out the instant itself, and a range holds its start but not its end", () => {
  const { at } = payday.occurrence("2026-02-27");
  assert.equal(payday.next(at).key, "2026-03-31");
  assert.equal(payday.previous(at).key, "2026-01-30");
  assert.equal(payday.previous(at.getTime() + 1).key, "2026-02-27");
  assert.deepEqual(keys(payday.after(at, 2)), ["2026-03-31", "2026-04-30"]);
  assert.deepEqual(keys(payday.between(at, "2026-04-30T07:00Z")), ["2026-02-27", "2026-03-31"]);
  assert.deepEqual(payday.between("2027-01-01", "2026-01-01"), []);
  assert.equal(payday.occurrence("2026-02-26"), null);
});

test("the ends of time have answers", () => {
  assert.equal(payday.next(-8.64e15).key, "2026-01-30");
  assert.equal(payday.previous(8.64e15).key, "9998-12-31");
  assert.deepEqual([payday.previous(-8.64e15), payday.next(8.64e15)], [null, null]);
});

test("an iterator yields each occurrence once, across its batches", () => {
  for (const count of [1, 8, 24, 5000]) {
    const hourly = Schedule.rrule(`FREQ=HOURLY;COUNT=${count}`, { start: "1970-01-01T00:00", zone: "UTC" });
    const expected = Array.from({ length: count }, (_, hour) => hour * 3_600_000);
    assert.deepEqual(Array.from(hourly.after(-1), ({ at }) => at.getTime()), expected);
  }
});

test("exdates, extra dates and an end apply", () => {
  const exdates = ["2026-01-31", "2026-02-01T09:00", new Date("2026-02-02T08:00Z")];
  const found = [...daily({ exdates, rdates: ["2026-01-31T15:00"], until: "2026-02-03T08:00Z" }).after(0)];
  assert.deepEqual([found[0].key, found.at(-1).key], ["2026-01-30", "2026-02-03"]);
  assert.deepEqual(keys(daily({ exdates }).after(0, 2)), ["2026-01-30", "2026-02-03"]);
  assert.equal(daily({ rdates: ["2026-01-31T15:00"] }).next("2026-01-31T12:00Z").local, "2026-01-31T15:00:00+01:00");
});

test("a repeated exdate is harmless, however it is written", () => {
  const exdates = ["2026-01-31T09:00", "2026-01-31T09:00", new Date("2026-01-31T08:00Z"), "2026-01-31"];
  assert.deepEqual(keys(daily({ exdates }).after(0, 2)), ["2026-01-30", "2026-02-01"]);
});

test("an end with no offset is on the zone's clock, and a date alone is midnight UTC", () => {
  const { zone } = berlin;
  for (const [until, last] of [["2026-02-03T09:00", "02-03"], ["2026-02-03T08:59", "02-02"], ["2026-02-03", "02-02"]]) {
    for (const schedule of [daily({ until }), Schedule.cron("0 9 * * *", { zone, until })]) {
      assert.equal(schedule.previous("2027-01-01").local, `2026-${last}T09:00:00+01:00`);
    }
  }
});

test("each code is the one that the comments name", () => {
  const until = "2026-02-03T09:00";
  assert.throws(() => daily({ zone: "Mars", until }), { code: "invalid_rrule", detail: "anchor_tz" });
  assert.throws(() => Schedule.cron("@daily", { zone: "Mars", until }), { code: "invalid_cron", detail: "anchor_tz" });
  assert.throws(() => daily({ until: "soon" }), { code: "BAD_REQUEST" });
  assert.throws(() => Schedule.cron("@daily", { zone: "UTC", until: "soon" }), { code: "BAD_REQUEST" });
  assert.equal(daily({ rdates: ["2026-01-20"] }).next(0).local, "2026-01-20T09:00:00+01:00");
});

test("a record is held to the subset, and its refusal suggests an equal rule", () => {
  const recurrence = { kind: "rrule", rrule: "FREQ=MONTHLY;BYDAY=MO;BYSETPOS=2", dtstart: "2026-06-08T09:00:00Z", anchor_tz: "UTC" };
  const loop = { recurrence, timezone: "UTC", until_at: "2026-07-13T09:00:00Z" };
  assert.deepEqual(validateTaskLoopRrule(recurrence, "UTC"), { ok: false, code: "invalid_rrule", detail: "BYSETPOS" });
  assert.throws(() => Schedule.of(loop), { code: "invalid_rrule", detail: "BYSETPOS", suggestion: "FREQ=MONTHLY;BYDAY=2MO" });
  recurrence.rrule = "FREQ=MONTHLY;BYDAY=2MO";
  assert.deepEqual(keys(Schedule.of(loop).after(0)), ["2026-06", "2026-07"]);
  const expected = { occurrenceAt: "2026-07-13T09:00:00.000Z", occurrenceKey: "2026-07", skippedExdates: 0 };
  assert.deepEqual(projectNextOccurrence(recurrence, loop, new Date("2026-07-01")), expected);
});

test("bad input throws our error, and the module goes on working", () => {
  const circle = {};
  circle.recurrence = circle;
  const deep = JSON.parse("[".repeat(500) + "]".repeat(500));
  for (const [code, detail, call] of [
    ["invalid_rrule", "parse", () => Schedule.rrule("banana", berlin)],
    ["invalid_rrule", "oversized", () => Schedule.rrule("é".repeat(1e6), berlin)],
    ["invalid_cron", "expression", () => Schedule.cron("0 0 30 2 *", { zone: "UTC" })],
    ["invalid_recurrence", "recurrence", () => Schedule.of({})],
    ["limit_exceeded", "nesting", () => Schedule.of({ recurrence: deep })],
    ["limit_exceeded", "occurrences", () => Schedule.cron("* * * * *", { zone: "UTC" }).between(0, "2000-01-01")],
    ["BAD_REQUEST", "rrule", () => Schedule.rrule(7, berlin)],
    ["BAD_REQUEST", "options", () => Schedule.rrule("FREQ=DAILY")],
    ["BAD_REQUEST", "tzid", () => daily({ tzid: "UTC" })],
    ["BAD_REQUEST", "exdates", () => daily({ exdates: "2026-01-31" })],
    ["BAD_REQUEST", "loop", () => Schedule.of(null)],
    ["BAD_REQUEST", "arguments", () => Schedule.of(circle)],
    ["BAD_REQUEST", "timestamp", () => payday.next("2026-03-01T09:00")],
    ["BAD_REQUEST", "after", () => payday.next(new Date(NaN))],
    ["BAD_REQUEST", "after", () => payday.next()],
    ["BAD_REQUEST", "count", () => payday.after(0, -1)],
    ["BAD_REQUEST", "occurrence_key", () => payday.occurrence("no key")],
    ["BAD_REQUEST", "occurrence_key", () => payday.occurrence(7)],
  ]) {
    assert.throws(call, TaskLoopsError, String(call));
    assert.throws(call, { code, detail }, String(call));
    assert.equal(payday.next(0).key, "2026-01-30");
  }
  assert.throws(() => daily({ zone: "europe/berlin" }), { suggestion: "Europe/Berlin" });
});
