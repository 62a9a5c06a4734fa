// The entry points that read files: `state` and `calendar`.
import assert from "node:assert/strict";
import { test } from "node:test";
import { exportCalendar, importCalendar } from "task-loops/calendar";
import { Schedule } from "task-loops/schedule";
import { brief, checkState } from "task-loops/state";

const record = `loop_id: triage
last_run: 2026-06-08T09:00:00Z
current_goal: Ship Project Heron
next_action: Read the log
completed:
  - {item: Sort failures, evidence: "audit:exec-0412"}
unresolved_risks:
  - {risk: Flaky test, mitigation: none yet}
`;
const codes = (report) => report.findings.map(({ code }) => code);

test("a record is held to its predecessor, an audit and the clock", () => {
  assert.deepEqual(checkState(record), { ok: true, findings: [] });
  const previous = `${record}escalated:\n  - {item: Disk full, reason: No budget, owner: Platform team}\n`;
  assert.deepEqual(codes(checkState(record, { previous })), ["dropped_escalation"]);
  assert.deepEqual(codes(checkState(record, { audit: "exec-0412\n" })), []);
  assert.deepEqual(codes(checkState(record, { audit: ["exec-0413"] })), ["unresolved_evidence"]);
  assert.deepEqual(codes(checkState(record, { now: new Date("2026-06-01") })), ["future_run"]);
  const stale = { now: "2026-07-01", maxAgeDays: 7 };
  assert.deepEqual([checkState(record, stale).ok, checkState(record, { ...stale, strict: true }).ok], [true, false]);
});

test("a policy's terms are found, and never repeated", () => {
  const policy = { sources: [{ id: "plans", sensitivity: "confidential", terms: ["Project Heron"] }] };
  const report = checkState(record, { policy: ["sources: []", policy] });
  assert.deepEqual(report.findings.map(({ code, line }) => [code, line]), [["restricted_content", 3]]);
  const briefing = brief(record, { policy });
  assert.match(briefing.text, /Read the log/);
  assert.doesNotMatch(JSON.stringify([report, briefing]), /heron/i);
});

test("a policy's file must be given", () => {
  const words = "the list price falls by a third in the spring";
  const policy = "sources: [{id: prices, sensitivity: internal, text_file: prices.md}]";
  const quoting = record.replace("Read the log", words);
  assert.deepEqual(codes(checkState(quoting, { policy, files: { "prices.md": words } })), ["restricted_content"]);
  assert.throws(() => checkState(quoting, { policy }), { code: "BAD_REQUEST", detail: "files" });
});

test("a record that cannot be read is refused", () => {
  assert.throws(() => checkState("loop_id: [unclosed"), { code: "parse_error" });
  assert.throws(() => checkState(`loop_id: ${"[".repeat(1e5)}`), { code: "limit_exceeded", detail: "nesting" });
  assert.throws(() => checkState(Buffer.from(record)), { code: "BAD_REQUEST", detail: "record" });
  assert.throws(() => checkState(), { code: "BAD_REQUEST", detail: "record" });
});

const calendar = `BEGIN:VCALENDAR
VERSION:2.0
BEGIN:VEVENT
UID:bins
SUMMARY:Mülltonnen
DTSTART:20260317T070000
RRULE:FREQ=WEEKLY;INTERVAL=2;COUNT=2
END:VEVENT
END:VCALENDAR
`;

test("a calendar comes in as text or bytes, and goes out with the same occurrences", () => {
  const options = { zone: "Europe/Berlin", now: new Date("2026-03-01") };
  const imported = importCalendar(calendar, options);
  assert.deepEqual(importCalendar(Buffer.from(`\ufeff${calendar}`, "utf16le"), options), imported);
  for (const { loops } of [imported, importCalendar(exportCalendar(imported.loops).text)]) {
    assert.equal(loops[0].title, "Mülltonnen");
    const times = Schedule.of(loops[0]).after(0, 9).map(({ local }) => local);
    assert.deepEqual(times, ["2026-03-17T07:00:00+01:00", "2026-03-31T07:00:00+02:00"]);
  }
});

test("a calendar that is cut off, or a loop that is none, is refused", () => {
  assert.throws(() => importCalendar(calendar.slice(0, -30), { zone: "UTC" }), { code: "parse_error" });
  assert.throws(() => exportCalendar([{ loop_id: "loop_a" }]), { code: "BAD_REQUEST", detail: "loops" });
});
