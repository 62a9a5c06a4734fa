// An example adapter. It answers the two operations that the exported schemas can settle.
import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import Ajv from "ajv/dist/2020.js";

const ajv = new Ajv({ strict: true });
for (const name of ["loop", "graph", "task"]) {
  ajv.addSchema(JSON.parse(readFileSync(new URL(`../schemas/${name}.schema.json`, import.meta.url))));
}
const ids = {
  loop: "loop#/$defs/LoopId",
  graph: "graph#/$defs/GraphId",
  task: "task#/$defs/TaskId",
  occurrence_key: "task#/$defs/OccurrenceKey",
};
const operations = {
  match_id: ({ kind, text }) => ajv.validate(`urn:task-loops:v0:${ids[kind]}`, text),
  validate_record: ({ kind, record }) => ajv.validate(`urn:task-loops:v0:${kind}`, record),
};

console.log(JSON.stringify({ operations: Object.keys(operations), tzdb: process.versions.tz }));
for await (const line of createInterface({ input: process.stdin })) {
  const { id, op, args } = JSON.parse(line);
  console.log(JSON.stringify({ id, result: operations[op](args) }));
}
