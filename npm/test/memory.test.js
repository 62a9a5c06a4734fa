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
const [schedules, stores] = instances;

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
