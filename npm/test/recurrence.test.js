import assert from "node:assert/strict";
import { createRequire } from "node:module";
import { test } from "node:test";
import { runInNewContext } from "node:vm";
import { Temporal } from "temporal-polyfill";
import { Recurrence, TaskLoopsError } from "task-loops";

const berlin = { start: "2026-01-05T16:00", zone: "Europe/Berlin" };
const swim = Recurrence.from({ ...berlin, rules: [{ freq: "weekly", byDay: ["MO", "WE"], count: 10 }], exdates: ["2026-01-07"] });
const daily = (options, rule) => Recurrence.from({ ...berlin, rules: [{ freq: "daily", ...rule }], ...options });
const days = (occurrences) => Array.from(occurrences, ({ local }) => local.slice(5, 10));

test("the root export is the engine and nothing else, by `require` too", () => {
  assert.deepEqual({ ...createRequire(import.meta.url)("task-loops") }, { Recurrence, TaskLoopsError });
  assert.match(Recurrence.tzdbVersion, /^20\d\d[a-z]$/);
});

test("an occurrence is plain data", () => {
  const expected = { at: new Date("2026-01-12T15:00Z"), local: "2026-01-12T16:00:00+01:00", scheduled: "2026-01-12T16:00:00" };
  const next = swim.next("2026-01-06");
  for (const copy of [next, { ...next }, structuredClone(next)]) assert.deepEqual(copy, expected);
  assert.equal(JSON.stringify(next), JSON.stringify(expected));
});

test("local times are right in a gap, in a fold, west of UTC and before standard time", () => {
  const { local, scheduled } = daily({ start: "2026-03-01T02:30" }).next("2026-03-29");
  assert.deepEqual([local, scheduled], ["2026-03-29T03:30:00+02:00", "2026-03-29T02:30:00"]);
  const fold = Recurrence.cron("30 * * * *", { zone: "America/St_Johns" }).take(2, "2025-11-02T01:00");
  assert.deepEqual(fold.map(({ local }) => local), ["2025-11-02T01:30:00-02:30", "2025-11-02T01:30:00-03:30"]);
  const [old] = daily({ start: "0800-12-25T09:00" });
  assert.equal(old.local, "0800-12-25T09:00:00+00:53:28");
  assert.ok(daily({ start: "0800-12-25T09:00" }).has(old.local));
});

test("every kind of time is taken everywhere", () => {
  const at = Date.UTC(2026, 0, 12, 15);
  const occurrence = swim.next(at - 1);
  for (const time of [
    at, new Date(at), runInNewContext(`new Date(${at})`), { epochMilliseconds: at }, occurrence, JSON.parse(JSON.stringify(occurrence)),
    "2026-01-12T16:00", "2026-01-12 16:00:00", "2026-01-12T15:00:00.000Z", "2026-01-12T10:00-05:00", "20260112T160000",
    "2026-01-13T00:00[Asia/Tokyo]", "2026-01-12T16:00:00+01:00[Europe/Berlin][u-ca=gregory]",
  ]) {
    assert.ok(swim.has(time), String(time));
    assert.deepEqual(days([swim.previous(time), swim.next(time), ...swim.take(1, time)]), ["01-05", "01-14", "01-14"]);
    assert.deepEqual(days(swim.between(time, "2026-01-15")), ["01-12", "01-14"]);
    assert.deepEqual(days(swim.skip(time).take(2)), ["01-05", "01-14"]);
    assert.deepEqual(days(swim.splitAt(time)[0]), ["01-05"]);
    assert.deepEqual(daily({ start: time }).take(1), [occurrence]);
    assert.deepEqual(daily({}, { until: time }).previous(8.64e15), occurrence);
    assert.deepEqual(Recurrence.cron("0 16 * * *", { zone: berlin.zone, end: time }).previous(8.64e15), occurrence);
    assert.deepEqual([...Recurrence.from({ zone: berlin.zone, rdates: [time] })], [occurrence]);
    assert.equal(daily({ exdates: [time] }).has(at), false);
  }
});

test("a start that has its own zone needs no other", () => {
  const start = { epochMilliseconds: Date.UTC(2026, 0, 5, 15), timeZoneId: "Europe/Berlin" };
  assert.deepEqual(daily({ start, zone: undefined }), daily());
  const mondays = Recurrence.parse("FREQ=WEEKLY;BYDAY=MO", { start: "2026-01-05T08:00+09:00" });
  assert.deepEqual([mondays.options.zone, mondays.next(0).local], ["+09:00", "2026-01-05T08:00:00+09:00"]);
});

test("Temporal's plain dates and times are on the recurrence's clock", () => {
  const [date, time] = [Temporal.PlainDate.from("2026-01-12"), Temporal.PlainDateTime.from("2026-01-12T16:00")];
  assert.deepEqual([swim.has(time), swim.has(time.withCalendar("gregory")), swim.skip(date).has(time)], [true, true, false]);
  assert.deepEqual([daily({ start: date }).isAllDay, daily({ start: time }).next(0).local], [true, "2026-01-12T16:00:00+01:00"]);
  assert.throws(() => swim.next(date.toPlainYearMonth()), { code: "BAD_REQUEST" });
});

test("an included end that is a date lasts through its day", () => {
  assert.deepEqual(days(daily().between("2026-01-08", "2026-01-09", { includeTo: true })), ["01-08", "01-09"]);
  assert.deepEqual(days([daily().previous("2026-01-09", { inclusive: true }), daily().previous("2026-01-09")]), ["01-09", "01-08"]);
});

test("an instant names its local day in an all-day series", () => {
  const [allDay, noon] = [{ start: "2026-01-07", zone: "America/New_York" }, "2026-01-09T12:00-05:00"];
  assert.deepEqual(days(daily(allDay, { count: 4 }).skip(noon)), ["01-07", "01-08", "01-10"]);
  assert.deepEqual(days(daily(allDay, { until: noon })), ["01-07", "01-08", "01-09"]);
  assert.deepEqual(days(daily({ ...allDay, rdates: [noon] }, { count: 1 })), ["01-07", "01-09"]);
});

test("a new time of day keeps a skipped occurrence out and the last one in, unless those are replaced", () => {
  const ending = daily({ rdates: ["2026-02-01T16:00"] }, { until: "2026-01-07T15:00Z" }).skip("2026-01-06T16:00");
  const hours = (changes) => Array.from(ending.with({ start: "2026-01-05T18:00", ...changes }), ({ local }) => local.slice(5, 13));
  assert.deepEqual(hours(), ["01-05T18", "01-07T18", "02-01T16"]);
  assert.deepEqual(hours({ zone: "Asia/Tokyo" }), hours());
  assert.deepEqual(hours({ exdates: ["2026-01-07T18:00"] }), ["01-05T18", "01-06T18", "02-01T16"]);
  assert.deepEqual(hours({ rules: ending.options.rules }), ["01-05T18", "02-01T16"]);
  assert.ok(daily({}, { freq: "hourly" }).with({ start: "2026-01-05", rules: [{ freq: "daily" }] }).isAllDay);
});

test("text is read as people hold it", () => {
  for (const text of [
    "DTSTART;TZID=W. Europe Standard Time:2026-01-05T16:00:00\\nRRULE:FREQ=DAILY",
    "FREQ=DAILY;DTSTART=20260105T160000;TZID=Europe/Berlin",
    "BEGIN:VEVENT\rSUMMARY:Swim\rDTSTART;TZID=Europe/Berlin:20260105T160000\rRRULE:FREQ=DAILY\rEND:VEVENT",
  ]) assert.deepEqual(Recurrence.parse(text), daily());
  assert.equal(Recurrence.cron("CRON_TZ=Asia/Tokyo @daily", { zone: "UTC" }).options.zone, "Asia/Tokyo");
});

test("searches are strict unless asked, to the fraction of a second", () => {
  const [monday, wednesday] = ["2026-01-12T16:00", "2026-01-14T16:00"];
  assert.deepEqual(days([swim.next(monday, { inclusive: true }), swim.previous(monday, { inclusive: true })]), ["01-12", "01-12"]);
  assert.deepEqual(days([swim.previous(`${monday}:00.000001`), swim.next("2026-01-12T15:59:59.9999")]), ["01-12", "01-12"]);
  assert.equal(swim.has(`${monday}:00.001`), false);
  assert.deepEqual(days(swim.between(monday, wednesday)), ["01-12"]);
  assert.deepEqual(days(swim.between(monday, wednesday, { includeFrom: false, includeTo: true })), ["01-14"]);
  assert.deepEqual(days(swim.between(0, "2027-01-01", { limit: 2 })), ["01-05", "01-12"]);
  assert.deepEqual([swim.between(wednesday, monday), swim.take(0)], [[], []]);
});

test("the ends of time have answers", () => {
  assert.deepEqual(days([daily().next(-8.64e15), daily().previous(8.64e15), daily().previous("9999-12-31T23:59:59Z")]), ["01-05", "12-31", "12-31"]);
  assert.deepEqual([daily().previous(-8.64e15), daily().next(8.64e15)], [null, null]);
});

test("an iterator yields each occurrence once, and may have no end", () => {
  assert.deepEqual([swim.isFinite, daily().isFinite, [...swim].length], [true, false, 9]);
  const hourly = Recurrence.parse("DTSTART:19700101T000000Z\nRRULE:FREQ=HOURLY;COUNT=5000");
  assert.deepEqual(Array.from(hourly, ({ at }) => at.getTime()), Array.from({ length: 5000 }, (_, hour) => hour * 3_600_000));
  assert.deepEqual(days([daily().after("2026-06-01T16:00").next().value]), ["06-02"]);
});

test("a list is whole when it spans several calls into the module, and its memory grows", () => {
  for (const count of [255, 256, 257, 512, 5000]) {
    const listed = daily({ start: "1970-01-01", zone: "UTC", exdates: Array.from({ length: count * 10 }, () => "1960-01-01") }).take(count);
    const expected = Array.from({ length: count }, (_, day) => new Date(day * 86_400_000).toISOString().slice(0, 19));
    assert.deepEqual(listed.map(({ scheduled }) => scheduled), expected);
  }
});

test("the options give only what the text lacks", () => {
  const tokyo = { start: "2030-01-01T09:00", zone: "Asia/Tokyo" };
  assert.deepEqual(Recurrence.parse(String(swim), tokyo), swim);
  assert.deepEqual(Recurrence.parse("RRULE:FREQ=DAILY", berlin), daily());
  assert.equal(Recurrence.parse("DTSTART:20260105T160000\nRRULE:FREQ=DAILY", tokyo).next(0).local, "2026-01-05T16:00:00+09:00");
  assert.deepEqual(days(Recurrence.parse("FREQ=WEEKLY;BYDAY=FR;COUNT=2", { ...berlin, startAlwaysOccurs: true })), ["01-05", "01-09"]);
});

test("a date alone makes it all-day, and its occurrences can be skipped in any zone", () => {
  for (const zone of ["Pacific/Kiritimati", "Europe/Berlin", "UTC", "Pacific/Pago_Pago"]) {
    const holiday = daily({ start: "2026-01-05", zone }, { until: "2026-01-07" });
    assert.deepEqual([holiday.isAllDay, holiday.next(0).scheduled], [true, "2026-01-05T00:00:00"]);
    assert.deepEqual(days(holiday.skip(holiday.take(2)[1])), ["01-05", "01-07"]);
  }
});

test("`options` has every part of a rule", () => {
  const rules = [
    { freq: "yearly", interval: 2, count: 9, byDay: ["MO"], byMonth: [1], byWeekNo: [2], byHour: [9], byMinute: [0, 30], bySecond: [5], bySetPos: [-1], wkst: "SU" },
    { freq: "yearly", until: "2030-01-01T00:00:00Z", byYearDay: [100] },
    { freq: "monthly", byMonthDay: [31], skip: "backward" },
  ];
  const options = { start: "2026-01-05T16:00:00", zone: "+05:30", rules, exrules: [{ freq: "monthly", byDay: ["-1FR"] }], rdates: ["2026-01-06"] };
  assert.deepEqual(Recurrence.from(options).options, options);
});

test("recurrences are deeply equal just when their text is, and keep nothing of the caller's", () => {
  assert.notDeepEqual(swim, swim.skip("2026-01-12"));
  assert.notDeepEqual(Recurrence.cron("@daily"), Recurrence.cron("@daily", { zone: "Asia/Tokyo" }));
  assert.deepEqual(Recurrence.parse(JSON.parse(JSON.stringify(swim))), swim);
  swim.options.rules.pop();
  assert.equal(swim.options.rules.length, 1);
});

test("`with` replaces options, and a new zone keeps the local times", () => {
  const ending = daily({ exdates: [new Date("2026-01-06T15:00Z")] }, { until: new Date("2026-01-07T15:00Z") });
  assert.deepEqual(Array.from(ending.with({ zone: "America/Lima" }), ({ local }) => local), ["2026-01-05T16:00:00-05:00", "2026-01-07T16:00:00-05:00"]);
  assert.deepEqual(days(ending.with({ exdates: null, zone: undefined })), ["01-05", "01-06", "01-07"]);
  assert.deepEqual(swim.with({ cron: "0 9 * * *", rules: null, exdates: [], start: null }), Recurrence.cron("0 9 * * *", { zone: berlin.zone }));
});

test("the halves of a split have exactly the old occurrences", () => {
  const [head, tail] = swim.splitAt("2026-01-20");
  assert.deepEqual([[...head].length, [...head, ...tail]], [4, [...swim]]);
  assert.deepEqual([swim.splitAt(0), swim.splitAt("2030-01-01")], [[null, swim], [swim, null]]);
});

test("a description takes its options", () => {
  const standup = Recurrence.parse("FREQ=WEEKLY;BYDAY=MO,TU,WE,TH,FR", berlin);
  assert.equal(standup.describe(), "Every weekday at 16:00 (Europe/Berlin)");
  assert.equal(standup.describe({ zone: false, hour12: true }), "Every weekday at 4:00 PM");
  assert.equal(standup.describe({ zone: false, time: false }), "Every weekday");
  assert.equal(daily({}, { freq: "monthly" }).describe({ start: false }), "Every month");
});

test("a refusal names the option as the caller wrote it", () => {
  for (const [code, detail, call] of [
    ["invalid_recurrence", "byMonthDay", () => daily({}, { byMonthDay: [32] })],
    ["invalid_recurrence", "byWeekNo", () => daily({}, { byWeekNo: [1] })],
    ["invalid_recurrence", "count", () => daily({}, { count: 1.5 })],
    ["invalid_recurrence", "freq", () => daily({}, { freq: undefined })],
    ["invalid_recurrence", "freq", () => daily({ start: "2026-01-05" }, { freq: "hourly" })],
    ["invalid_recurrence", "skip", () => daily({}, { skip: "sideways" })],
    ["invalid_recurrence", "start", () => daily({ start: undefined })],
    ["invalid_recurrence", "start", () => Recurrence.parse("FREQ=DAILY")],
    ["invalid_recurrence", "start", () => Recurrence.fromEnglish("daily", {})],
    ["invalid_recurrence", "end", () => daily({ end: "2027-01-01" })],
    ["invalid_recurrence", "rules", () => swim.with({ cron: "@daily" })],
    ["invalid_recurrence", "BYMONTH", () => Recurrence.parse("FREQ=DAILY;BYMONTH=13", berlin)],
    ["unsupported", "SUMMARY", () => Recurrence.parse("SUMMARY:Swim")],
    ["limit_exceeded", "exrules", () => daily({ exrules: [{ freq: "daily" }] }, { freq: "minutely" })],
    ["limit_exceeded", "occurrences", () => Recurrence.cron("* * * * *").between(0, "2000-01-01")],
    ["unknown_timezone", "zone", () => daily({ zone: "Europe/Berln" })],
    ["unknown_timezone", "zone", () => swim.with({ zone: "" })],
    ["invalid_cron", "cron", () => Recurrence.cron("0 15 10 ? * 6#3")],
    ["invalid_cron", "dialect", () => Recurrence.cron("@daily", { dialect: "jenkins" })],
    ["BAD_REQUEST", "byweekday", () => daily({}, { byweekday: ["MO"] })],
    ["BAD_REQUEST", "byDay", () => daily({}, { byDay: ["MO;COUNT=1"] })],
    ["BAD_REQUEST", "until", () => daily({}, { until: "2026-02-30" })],
    ["BAD_REQUEST", "rules[0]", () => daily({ rules: ["FREQ=DAILY"] })],
    ["BAD_REQUEST", "tzid", () => daily({ tzid: "UTC" })],
    ["BAD_REQUEST", "zone", () => daily({ zone: 1 })],
    ["BAD_REQUEST", "start", () => daily({ start: new Date(NaN) })],
    ["BAD_REQUEST", "exdates", () => daily({ exdates: "2026-01-07" })],
    ["BAD_REQUEST", "exdates", () => daily({ exdates: ["2026-1-107"] })],
    ["BAD_REQUEST", "text", () => Recurrence.parse(null)],
    ["BAD_REQUEST", "options", () => Recurrence.from()],
    ["BAD_REQUEST", "new", () => new Recurrence({ freq: "daily" })],
    ["BAD_REQUEST", "after", () => swim.next()],
    ["BAD_REQUEST", "to", () => swim.between(0, "2026-01-05T9:00")],
    ["BAD_REQUEST", "count", () => swim.take(-1)],
    ["BAD_REQUEST", "hour12", () => swim.describe({ hour12: "yes" })],
  ]) {
    assert.throws(call, TaskLoopsError, String(call));
    assert.throws(call, { code, detail }, String(call));
    assert.throws(call, ({ message }) => message.includes(detail), String(call));
  }
  assert.throws(() => daily({ rules: [{ freq: "daily" }, { freq: "daily", byHour: [24] }] }), /`rules\[1\]`: byHour must be/);
  assert.throws(() => Recurrence.parse("DTSTART:20260105T090000Z\nEXDATE:soon"), { detail: "EXDATE", line: 2 });
});
