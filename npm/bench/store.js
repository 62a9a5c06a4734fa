// The store of the command's benchmark, `crates/loops/benches/store.rs`.
import { Schedule } from "task-loops/schedule";

export const LOOPS = 10_000;
const ZONES = ["America/Los_Angeles", "Europe/Berlin", "Asia/Tokyo", "Australia/Sydney"];
const CREATED = new Date("2026-01-05T16:00:00Z");

/** Loops of five kinds of schedule, each with the instances of its first ten occurrences, stored by age. */
export function generateStore() {
  const loops = [];
  const tasks = Array.from({ length: 10 }, () => []);
  for (let n = 0; n < LOOPS; n += 1) {
    const number = String(n).padStart(5, "0");
    const shared = {
      kind: "personal",
      scope: ["personal", "project", "org"][n % 3],
      title: `Look after the affairs of household ${n}`,
      workspace_id: "ws-home",
      created: CREATED,
      updated: CREATED,
      truncated: false,
    };
    const loop = {
      ...shared,
      schema: "knowtation.task_loop/v0",
      loop_id: `loop_${number}`,
      status: "active",
      recurrence: recurrence(n),
      timezone: ZONES[n % 4],
      flow_id: null,
      boundary_policy: "draft_only",
      memory_links: [{ kind: "note", ref: "note:plan" }],
      handoff_refs: [],
      until_at: null,
    };
    loops.push(loop);
    for (const [index, { at, key }] of Schedule.of(loop).after(CREATED, 10).entries()) {
      tasks[index].push({
        ...shared,
        schema: "knowtation.task/v0",
        task_id: `task_${number}_${index}`,
        status: "done",
        due_at: at,
        assignee_ref: null,
        assigner_ref: null,
        run_ref: null,
        loop_ref: loop.loop_id,
        occurrence_key: key,
        occurrence_at: at,
        series_status_snapshot: "active",
        artifact_links: [],
      });
    }
  }
  return Buffer.from(JSON.stringify({ vaults: { default: { task_loops: loops, tasks: tasks.flat() } } }, null, 2));
}

function recurrence(n) {
  const [zone, start] = [ZONES[n % 4], new Date(CREATED.getTime() + (n % 21) * 86_400_000)];
  const rule = (rrule) => ({ kind: "rrule", rrule, dtstart: start, anchor_tz: zone });
  return [
    rule("FREQ=DAILY"),
    rule("FREQ=WEEKLY;BYDAY=MO,WE,FR"),
    rule("FREQ=MONTHLY;BYDAY=2TU"),
    { kind: "cron", expression: "30 7 * * MON-FRI", anchor_tz: zone },
    { kind: "interval", every: 2, unit: "week", anchor_at: start },
  ][n % 5];
}
