// The cases of `fixtures/recurrences/`, which the test project has a copy of.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { Recurrence } from "task-loops";

const read = (name) => readFileSync(new URL(`../recurrences/${name}.jsonl`, import.meta.url), "utf8").trim().split("\n").map((line) => JSON.parse(line));
const ofCron = ({ cron, dialect, zone }) => Recurrence.cron(cron, { dialect, zone });
const makers = {
  sets: ({ text, zone }) => Recurrence.parse(text, { zone }),
  dialects: ofCron,
  schedulers: ofCron,
};

for (const [name, make] of Object.entries(makers)) {
  const cases = read(name);

  test(`the ${cases.length} ${name} have their occurrences, forward and backward`, () => {
    assert.ok(cases.length >= 200);
    for (const vector of cases) {
      const found = make(vector).take(vector.take, vector.after);
      assert.deepEqual(found.map(({ at }) => at.toISOString()), vector.expect, vector.id);
      assert.deepEqual(found.map(({ local }) => new Date(local).toISOString()), vector.expect, vector.id);
      assert.deepEqual(found.slice(1).map((it) => make(vector).previous(it)), found.slice(0, -1), vector.id);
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

test("the phrases have their occurrences, and come back from their descriptions", () => {
  const cases = read("english");
  assert.ok(cases.length >= 56);
  for (const { text, start, zone, expect } of cases) {
    const first = (phrase) => Recurrence.fromEnglish(phrase, { start, zone }).take(12).map(({ at }) => at.toISOString());
    if (expect === null) {
      assert.throws(() => first(text), ({ code, suggestion }) => code === "invalid_recurrence" && first(suggestion).length > 0, text);
      continue;
    }
    assert.deepEqual(first(text), expect, text);
    assert.deepEqual(first(Recurrence.fromEnglish(text, { start, zone }).describe({ start: false })), expect, text);
  }
});
