import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { basename, dirname, join } from "node:path";
import { test } from "node:test";
import { schemas } from "task-loops/schemas";

const require = createRequire(import.meta.url);
const node = (type, script) => execFileSync(process.execPath, [`--input-type=${type}`], { input: script, encoding: "utf8" });

test("it has no dependency and no script", () => {
  const fields = Object.keys(require("task-loops/package.json"));
  assert.deepEqual(fields.filter((field) => /^(?!dev).*dependencies$|^scripts$/i.test(field)), []);
});

test("each entry point loads only its own code", () => {
  for (const name of ["index", "schedule", "store", "state", "calendar", "schemas"]) {
    const script = `require("${name === "index" ? "task-loops" : `task-loops/${name}`}"); console.log(JSON.stringify(Object.keys(require.cache)))`;
    const loaded = JSON.parse(node("commonjs", script)).map((path) => basename(path));
    assert.deepEqual(loaded.filter((file) => file !== "shared.js"), [`${name}.js`]);
  }
});

test("each schema is a file too", () => {
  assert.equal(schemas.loop.$id, "urn:task-loops:v0:loop");
  for (const [name, schema] of Object.entries(schemas)) {
    assert.deepEqual(require(`task-loops/schemas/${name}.schema.json`), schema);
  }
});

test("the README's JavaScript prints what its comments say", () => {
  const readme = readFileSync(join(dirname(require.resolve("task-loops/package.json")), "README.md"), "utf8");
  const blocks = [...readme.matchAll(/^```js\r?\n(.*?)^```/gms)];
  assert.ok(blocks.length > 0);
  for (const [, script] of blocks) {
    const expected = Array.from(script.matchAll(/console\.log\(.*\); +\/\/ (.*)/g), ([, line]) => line);
    assert.deepEqual(node("module", script).trimEnd().split("\n"), expected);
  }
});
