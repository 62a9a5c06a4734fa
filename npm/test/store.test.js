import assert from "node:assert/strict";
import { test } from "node:test";
import { Store } from "task-loops/store";

const starter = Store.of().view({ seed: true });
const { loop } = starter.getTaskLoop("loop_weekly_checkin");
const ids = (page) => page.loops.map(({ loop_id }) => loop_id);

test("a store is made of the payloads of gets", () => {
  const { task } = starter.getTask("task_school_trip_2026_w25");
  const { graph } = starter.getOrchestratorGraph("graph_school_trip");
  const view = Store.of({ loops: new Set([loop]), tasks: [task], graphs: [graph] }).view();
  const { due, next_wake_at } = view.due(new Date("2026-06-16"), { catchUp: "all" });
  assert.deepEqual(due[0].proposals.map(({ occurrence_key }) => occurrence_key), ["2026-W24", "2026-W25"]);
  assert.equal(next_wake_at, "2026-06-22T16:00:00.000Z");
  assert.deepEqual(view.getTask(task.task_id).task, task);
  assert.match(view.drawGraph(graph.graph_id, { format: "mermaid" }).text, /^flowchart/);
});

test("a role or a list of scopes decides what is seen", () => {
  const store = Store.of({ loops: [loop, { ...loop, loop_id: "loop_team", scope: "project" }] });
  assert.deepEqual(ids(store.view().listTaskLoops()), [loop.loop_id]);
  assert.deepEqual(ids(store.view({ role: "editor" }).listTaskLoops({ limit: 1 })), ["loop_team"]);
  assert.deepEqual(ids(store.view({ scopes: ["project"] }).listTaskLoops()), ["loop_team"]);
  assert.throws(() => store.view().getTaskLoop("loop_team"), { code: "unknown_task_loop" });
});

test("a list says what it left out, beside Knowtation's envelope", () => {
  const page = Store.of({ loops: [loop, { ...loop, loop_id: "loop_damaged", title: "" }] }).view().listTaskLoops();
  assert.equal(page.left_out, 1);
  assert.deepEqual(Object.keys(page), ["schema", "vault_id", "effective_scope", "loops", "truncated"]);
});

test("seeding gives bytes that keep the rest of the file, and leaves earlier views alone", () => {
  const store = Store.parse('{"vaults": {}, "price": 1.10}');
  const before = store.view();
  assert.deepEqual([store.seed().seeded, store.seed().seeded], [8, 0]);
  assert.deepEqual([before, store.view()].map((view) => ids(view.listTaskLoops()).length), [0, 6]);
  assert.match(new TextDecoder().decode(store.toBytes()), /"price": 1\.10/);
  assert.deepEqual(Store.parse(store.toBytes()).check(), { ok: true, findings: [] });
});

test("a file is text, bytes or a buffer, in UTF-8 or UTF-16", () => {
  const text = JSON.stringify({ vaults: { default: { task_loops: [{ ...loop, title: "Grüße 🎒" }] } } });
  const within = Buffer.from(`xx${text}xx`).subarray(2, -2);
  for (const content of [text, within, new TextEncoder().encode(text).buffer, Buffer.from(`\ufeff${text}`, "utf16le")]) {
    assert.equal(Store.parse(content).view().listTaskLoops().loops[0].title, "Grüße 🎒");
  }
});

test("bad input is refused, with its place", () => {
  assert.throws(() => Store.parse('{\n  "vaults": ?'), { code: "parse_error", line: 2, column: 13 });
  assert.throws(() => Store.parse(`{"a": ${"[".repeat(1e6)}`), { code: "limit_exceeded", detail: "nesting" });
  assert.throws(() => Store.parse({ vaults: {} }), { code: "BAD_REQUEST", detail: "content" });
  assert.throws(() => Store.of({ loops: loop }), { code: "BAD_REQUEST", detail: "loops" });
  assert.throws(() => Store.of().view({ scopes: ["all"] }), { code: "BAD_REQUEST", detail: "visible_scopes" });
  assert.throws(() => starter.due(0, { catch_up: "all" }), { code: "BAD_REQUEST", detail: "catch_up" });
  assert.throws(() => starter.listTasks({ limit: NaN }), { code: "BAD_REQUEST" });
  assert.equal(ids(starter.listTaskLoops()).length, 6);
});

test("a task is closed by request, unless Knowtation would refuse the move", () => {
  const { task } = starter.getTask("task_school_trip_2026_w25");
  const request = starter.proposeTask(task.task_id, "cancelled", { reason: "Rain" });
  assert.deepEqual([request.proposal_kind, request.status, request.skip_reason], ["task_status_update", "cancelled", "Rain"]);
  assert.match(request.base_state_id, /^taskst1_[0-9a-f]{16}$/);
  const blocked = Store.of({ tasks: [{ ...task, status: "blocked" }] }).view();
  assert.throws(() => blocked.proposeTask(task.task_id, "done"), { code: "invalid_transition" });
});

test("every request takes an external reference, and refuses a malformed one", () => {
  const draft = { ...loop, loop_id: "loop_new", recurrence: { kind: "manual" } };
  for (const request of [
    (options) => starter.propose(loop.loop_id, "2026-06-09", options),
    (options) => starter.proposePause(loop.loop_id, options),
    (options) => starter.proposeCancel(loop.loop_id, options),
    (options) => starter.proposeCreate(draft, options),
    (options) => starter.proposeTask("task_school_trip_2026_w25", "done", options),
  ]) {
    assert.equal(request({ externalRef: "scooling.task:a" }).external_ref, "scooling.task:a");
    assert.ok(!("external_ref" in request({})));
    assert.throws(() => request({ externalRef: "a" }), { code: "EXTERNAL_REF_INVALID" });
  }
});

test("an agenda has the open one-time tasks that are due in its range", () => {
  const { task } = starter.getTask("task_school_trip_2026_w25");
  const once = { ...task, loop_ref: null, occurrence_key: null, assignee_ref: "agent_triage", due_at: "2026-06-09T09:00:00Z" };
  const view = Store.of({ tasks: [once, { ...once, task_id: "task_closed", status: "completed" }] }).view();
  assert.deepEqual(view.agenda("2026-06-09", "2026-06-10").tasks.map(({ task_id }) => task_id), [task.task_id]);
  assert.equal(view.getTask("task_closed").task.status, "done");
});
