// A conformance adapter that uses only the package's public API. The package touches no file, so
// this reads the store's file, and writes back what was seeded.
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { exportCalendar, importCalendar } from "task-loops/calendar";
import * as schedule from "task-loops/schedule";
import { admit, brief, checkLog, checkState } from "task-loops/state";
import { isId, isRecord, stateId, Store, TaskLoopsError } from "task-loops/store";

const project = (args) => schedule.projectNextOccurrence(args.recurrence, args, args.after);

const pure = {
  match_id: ({ kind, text }) => isId(kind, text),
  validate_record: ({ kind, record }) => isRecord(kind, record),
  state_id: ({ loop }) => stateId(loop),
  validate_task_loop_rrule: (args) => schedule.validateTaskLoopRrule(args.recurrence, args),
  validate_recurrence: (args) => schedule.validateRecurrence(args.recurrence, args),
  project_next_occurrence: project,
  project_next_cron: project,
  project_next_interval: project,
  project_next_rfc5545({ rrule, dtstart, timezone, exdates, rdates, after }) {
    const rule = schedule.Schedule.rrule(rrule, { start: dtstart, zone: timezone, exdates, rdates });
    const next = rule.next(after ?? -8.64e15);
    return next && { occurrenceAt: next.at, occurrenceKey: next.key, skippedExdates: next.skippedExdates };
  },
  check_state: ({ record, ...options }) => checkState(record, camelCase(options)),
  check_log: ({ log, ...options }) => checkLog(log, options),
  brief: ({ record, ...options }) => brief(record, options),
  admit: ({ recurs, record }) => admit(recurs, record),
  import_calendar: ({ text, timezone, from, now }) => importCalendar(text, { zone: timezone, from, now }),
  export_loops: ({ loops }) => exportCalendar(loops),
};

/** The reads that seed a vault which has no loops. */
const seeding = {
  list_task_loops: (view, { query }) => view.listTaskLoops(camelCase(query)),
  get_task_loop: (view, { id, query }) => orNull("unknown_task_loop", () => view.getTaskLoop(id, query).loop),
  get_orchestrator_graph: (view, { id }) => orNull("unknown_orchestrator_graph", () => view.getOrchestratorGraph(id).graph),
};

const queries = {
  list_tasks: (view, { query }) => view.listTasks(camelCase(query)),
  get_task: (view, { id }) => orNull("unknown_task", () => view.getTask(id).task),
  check_proposed: (view, args) => view.checkProposed(args.loop, { rruleEnabled: args.rrule_enabled }),
  due: (view, args) => view.due(args.now, { catchUp: args.catch_up, since: args.since }),
  agenda: (view, args) => view.agenda(args.from, args.to, { loopId: args.loop_id }),
  history: (view, args) => view.history(args.now, { loopId: args.id, from: args.from }),
  propose: (view, args) =>
    view.propose(args.id, args.now, { key: args.occurrence_key, at: args.occurrence_at, externalRef: args.external_ref }),
  propose_pause: (view, args) => view.proposePause(args.id, { externalRef: args.external_ref }),
  propose_cancel: (view, args) => view.proposeCancel(args.id, { externalRef: args.external_ref }),
  propose_create: (view, args) =>
    view.proposeCreate(args.loop, { rruleEnabled: args.rrule_enabled, externalRef: args.external_ref }),
  propose_task: (view, args) =>
    view.proposeTask(args.id, args.status, { reason: args.skip_reason, externalRef: args.external_ref }),
  wake: (view, args) => view.wake(args.id, args.trigger, args.now, { key: args.occurrence_key }),
  impact: (view, { id }) => view.impact(id),
  draw_graph: (view, { id, format }) => view.drawGraph(id, { format }),
};

const operations = {
  ...pure,
  ...onView(seeding, true),
  ...onView(queries, false),
  seed: (args) => onStore(args, (store) => store.seed({ vault: args.vault_id })),
  check_store: (args) => onStore(args, (store) => store.check()),
};

function onView(reads, seed) {
  const view = (store, args) => store.view({ vault: args.vault_id, scopes: args.visible_scopes, role: args.role, seed });
  const wrap = (read) => (args) => onStore(args, (store) => read(view(store, args), args));
  return Object.fromEntries(Object.entries(reads).map(([name, read]) => [name, wrap(read)]));
}

/** A request that is refused writes nothing. */
function onStore(args, ask) {
  const path = join(args.data_dir, "hub_flow_store.json");
  const store = existsSync(path) ? Store.parse(readFileSync(path)) : Store.of();
  const before = store.toBytes();
  const answer = ask(store);
  const after = store.toBytes();
  if (Buffer.compare(before, after) !== 0) writeFileSync(path, after);
  return answer;
}

function orNull(missing, get) {
  try {
    return get();
  } catch (error) {
    if (error.code === missing) return null;
    throw error;
  }
}

function camelCase(options) {
  const rename = (name) => name.replace(/_(.)/g, (_, letter) => letter.toUpperCase());
  return Object.fromEntries(Object.entries(options).map(([name, value]) => [rename(name), value]));
}

console.log(JSON.stringify({ operations: Object.keys(operations), tzdb: schedule.tzdbVersion() }));
for await (const line of createInterface({ input: process.stdin })) {
  const { id, op, args } = JSON.parse(line);
  try {
    console.log(JSON.stringify({ id, result: operations[op](args) }));
  } catch (error) {
    if (!(error instanceof TaskLoopsError)) throw error;
    console.log(JSON.stringify({ id, error: { code: error.code, detail: error.detail } }));
  }
}
