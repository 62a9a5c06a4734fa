import assert from "node:assert/strict";
import { test } from "node:test";

/** Each instance that the package starts, so that its memory can be measured and a trap staged. */
const instances = [];
WebAssembly.Instance = class extends WebAssembly.Instance {
  #exports = { ...super.exports };

  constructor(...parts) {
    super(...parts);
    instances.push(this);
  }

  get exports() {
    return this.#exports;
  }
};
const memory = (instance) => instance.exports.memory.buffer.byteLength;

const { Schedule } = await import("task-loops/schedule");
const { Store } = await import("task-loops/store");
const { Recurrence } = await import("task-loops");
const [schedules, stores, recurrences] = instances;

const every = (days) => Schedule.rrule(`FREQ=DAILY;INTERVAL=${days}`, { start: "2026-01-01T09:00", zone: "Asia/Tokyo" });

function repeat(count, work) {
  for (let turn = 0; turn < count; turn += 1) work(turn);
}

test("a million schedules in one busy loop take no more memory than the first tenth, and old ones work", () => {
  const kept = every(10);
  const [occurrence, iterator] = [kept.next("2026-01-02"), kept.after(0)];
  repeat(100_000, (turn) => every((turn % 999) + 1).next(0));
  const early = memory(schedules);
  repeat(900_000, (turn) => every((turn % 999) + 1).next(0));
  assert.ok(memory(schedules) <= early * 1.1 && early < 32 << 20, `${early} bytes became ${memory(schedules)}`);
  assert.deepEqual([occurrence.key, iterator.next().value.key], ["2026-01-11", "2026-01-01"]);
});

test("the cache is bounded in bytes, whatever the rules", () => {
  const [rule, start] = ["FREQ=SECONDLY;INTERVAL=7;BYHOUR=9,10,11,12,13,14,15,16", "2026-01-01T09:00"];
  const kept = Recurrence.parse("FREQ=WEEKLY", { start });
  for (const text of [rule, rule.replace("INTERVAL=7;", "")]) {
    repeat(500, () => Schedule.rrule(text, { start, zone: "UTC" }));
    repeat(500, () => Recurrence.parse(text, { start }));
  }
  repeat(5, () => Recurrence.parse(`${rule}\n`.repeat(100), { start }));
  for (const instance of [schedules, recurrences]) assert.ok(memory(instance) < 100e6, `${memory(instance)} bytes`);
  assert.equal(kept.next("2026-01-02").local, "2026-01-08T09:00:00+00:00");
});

test("recurrences, their edits and their refusals leak nothing", () => {
  const work = (turn) => {
    const zone = `+0${turn % 10}:${10 + (turn % 49)}`;
    const recurrence = Recurrence.from({ start: "2026-01-01T09:00", zone, rules: [{ freq: "daily" }], exdates: [turn * 1000] });
    assert.throws(() => recurrence.skip("2026-01-03").splitAt("2026-02-01")[1].with({ rules: [{ freq: "x" }] }));
  };
  repeat(5_000, work);
  const early = recurrences.exports.heapBytes();
  repeat(15_000, work);
  assert.ok(recurrences.exports.heapBytes() <= early * 1.02, `${early} bytes became ${recurrences.exports.heapBytes()}`);
});

test("refusals leak nothing", () => {
  const refuse = () => assert.throws(() => every("x".repeat(400)), { code: "invalid_rrule" });
  repeat(100, refuse);
  const early = memory(schedules);
  repeat(20_000, refuse);
  assert.equal(memory(schedules), early);
});

test("stores do not pile up either, and an old one keeps what it read and what was seeded", () => {
  const bytes = Buffer.from('{"vaults": {}}');
  const [plain, seeded] = [Store.parse(bytes), Store.parse(bytes)];
  seeded.seed();
  bytes.fill(0);
  const large = JSON.stringify({ vaults: {}, padding: "x".repeat(1 << 20) });
  repeat(50, () => Store.parse(large));
  const early = memory(stores);
  repeat(500, () => Store.parse(large));
  assert.ok(memory(stores) <= early * 1.1, `${early} bytes became ${memory(stores)}`);
  assert.deepEqual([plain, seeded].map((store) => store.view().listTaskLoops().loops.length), [0, 6]);
});

test("after a trap, a new instance takes over, and schedules that were made before it work", () => {
  const kept = every(3);
  schedules.exports.next = () => {
    throw new WebAssembly.RuntimeError("unreachable");
  };
  assert.throws(() => kept.next(0), { code: "limit_exceeded", detail: "memory" });
  assert.equal(every(5).next("2026-01-02").key, "2026-01-06");
  assert.equal(kept.next("2026-01-02").key, "2026-01-04");
});

test("so do recurrences", () => {
  const kept = Recurrence.parse("FREQ=DAILY", { start: "2026-01-01T09:00" });
  assert.equal(kept.next(0).scheduled, "2026-01-01T09:00:00");
  recurrences.exports.search = () => {
    throw new WebAssembly.RuntimeError("unreachable");
  };
  assert.throws(() => kept.next(0), { code: "limit_exceeded", detail: "memory" });
  assert.equal(kept.next("2026-03-01").scheduled, "2026-03-01T09:00:00");
});
