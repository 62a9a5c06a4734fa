// The cases of `fixtures/recurrences/`, which the test project has a copy of.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { Recurrence } from "task-loops";

const makers = {
  sets: ({ text, zone }) => Recurrence.parse(text, { zone }),
  dialects: ({ cron, dialect, zone }) => Recurrence.cron(cron, { dialect, zone }),
};

for (const [name, make] of Object.entries(makers)) {
  const lines = readFileSync(new URL(`../recurrences/${name}.jsonl`, import.meta.url), "utf8").trim().split("\n");
  const cases = lines.map((line) => JSON.parse(line));

  test(`the ${cases.length} ${name} have their occurrences`, () => {
    assert.ok(cases.length >= 200);
    for (const vector of cases) {
      const found = make(vector).take(vector.take, vector.after);
      assert.deepEqual(found.map(({ at }) => at.toISOString()), vector.expect, vector.id);
      assert.deepEqual(found.map(({ local }) => new Date(local).toISOString()), vector.expect, vector.id);
    }
  });

  test(`the ${name} come back from their text and from their options`, () => {
    for (const vector of cases) {
      const recurrence = make(vector);
      assert.deepEqual(Recurrence.parse(String(recurrence)), recurrence, vector.id);
      assert.deepEqual(Recurrence.from(JSON.parse(JSON.stringify(recurrence.options))), recurrence, vector.id);
    }
  });
}
