// Compiles every schema with strict Ajv, compares its verdicts with those of `loops`, and writes
// the valid values to fixtures.ts for tsc. Usage: node check.mjs PATH_OF_LOOPS
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import Ajv from "ajv/dist/2020.js";

const path = (name) => fileURLToPath(new URL(`../${name}`, import.meta.url));
const read = (name) => JSON.parse(readFileSync(path(name)));
const loops = (args, input) => JSON.parse(spawnSync(process.argv[2], ["--json", ...args], { input }).stdout);

// Each gets an Ajv of its own, which shows that it stands alone.
const schemas = {};
for (const file of readdirSync(path("schemas")).filter((file) => file.endsWith(".schema.json"))) {
  schemas[file.split(".")[0]] = new Ajv({ strict: true }).compile(read(`schemas/${file}`));
}

const typed = ['import type * as T from "../schemas/index.js";'];
function expect(name, value, valid) {
  const validate = schemas[name];
  assert.equal(validate(value), valid, `${name}: ${JSON.stringify([value, validate.errors])}`);
  if (valid) typed.push(`export const v${typed.length}: T.${validate.schema.title} = ${JSON.stringify(value)};`);
}

const store = "fixtures/stores/lived-in";
const vault = read(`${store}/hub_flow_store.json`).vaults.default;
for (const [name, bucket] of Object.entries({ loop: "task_loops", graph: "orchestrator_graphs", task: "tasks" })) {
  const folder = `fixtures/${bucket.replace("_", "-")}/starter`;
  for (const record of [...vault[bucket], ...readdirSync(path(folder)).map((file) => read(`${folder}/${file}`))]) {
    // What a rule says is beyond a schema.
    const { findings } = loops(["check", "-"], JSON.stringify(record));
    expect(name, record, findings.every((finding) => finding.path === "/recurrence/rrule"));
  }
}
expect("store", { vaults: { default: vault } }, false);
expect("store", { vaults: { default: { ...vault, task_loops: vault.task_loops.slice(0, 11) } } }, true);

const state = { loop_id: "a", current_goal: "b", next_action: "c", unresolved_risks: [] };
for (const evidence of ["#1", ["#1", "a/b.md"], "TBD", [], 7]) {
  const record = { loop_state: { ...state, completed: [{ item: "d", evidence }] } };
  expect("loop-state", record, loops(["check", "-"], JSON.stringify(record)).ok);
}

for (const [name, args] of [
  ["loop-list", "list"],
  ["task-list", "tasks"],
  ["loop-get", "get loop_future_kind"],
  ["graph-get", "get graph_music"],
  ["task-get", "get task_someday"],
  ["occurrences", "next loop_piano"],
  ["proposal", "propose loop_piano"],
  ["agenda", "agenda"],
  ["due", "due"],
  ["history", "history loop_piano"],
  ["status-proposal", "propose loop_piano --pause"],
  ["task-proposal", "propose --task task_someday --status done"],
  ["wake", "wake loop_piano --on on_pass --key k"],
  ["impact", "impact loop_piano"],
  ["findings", "check"],
  ["failure", "get loop_mentor"],
]) {
  expect(name, loops(["--data-dir", path(store), "--no-seed", "--now", "2026-12-15", ...args.split(" ")]), true);
}

const records = mkdtempSync(join(tmpdir(), "loops-"));
const inRecords = (args) => loops(["--records", records, "--now", "2026-12-15T09:00Z", ...args.split(" ")]);
inRecords("new loop_a --title A --tz UTC --cron @daily --save");
expect("status", inRecords("status"), true);
expect("run", inRecords("run loop_a -- true"), true);
expect("run", inRecords("run loop_a --key 2026-12-15T00:00 -- false"), true);
expect("status", inRecords("status"), true);
inRecords("new loop_b --tz UTC --cron @hourly --save -- true");
expect("run-all", inRecords("run --all"), true);
expect("restore", inRecords("restore"), true);
expect("prune", inRecords("prune"), true);
expect("job", { command: ["claude", "-p"], verify: "cargo test", timeout: "30m", retries: 2 }, true);
for (const wrong of [{ retrys: 2 }, { timeout: "30" }, { command: [] }]) expect("job", { command: "x", ...wrong }, false);
rmSync(records, { recursive: true });

// The docs' example for Ajv must compile too.
const example = readFileSync(path("docs/schemas.md"), "utf8").split("## Without the npm package")[1].split("```ts\n")[1].split("```")[0];
writeFileSync(path("consumers/fixtures.ts"), [...typed, example.replaceAll("./vendor/task-loops", "../schemas")].join("\n"));
console.log(`${Object.keys(schemas).length} schemas compile, and ${typed.length - 1} valid values go to tsc.`);
