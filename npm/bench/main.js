// The package's goals, as ratios to its peers in the same run: `cargo xtask bench npm`.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { gzipSync } from "node:zlib";
import { Cron } from "croner";
import { build } from "rolldown";
import rrule from "rrule";
import { RRuleSet } from "rrule-rust";
import { RRuleTemporal } from "rrule-temporal";
import { Recurrence } from "task-loops";
import { Schedule } from "task-loops/schedule";
import { Store } from "task-loops/store";
import { atLeast, atMost, median, race } from "./measure.js";
import { generateStore, LOOPS } from "./store.js";

const zone = "America/New_York";
const RULES = ["FREQ=DAILY", "FREQ=WEEKLY;BYDAY=MO,WE,FR", "FREQ=MONTHLY;BYDAY=2TU", "FREQ=MONTHLY;BYDAY=MO,TU,WE,TH,FR;BYSETPOS=-1"];
const MONTH_RULES = [...RULES, "FREQ=WEEKLY", "FREQ=WEEKLY;INTERVAL=2;BYDAY=TU,TH", "FREQ=YEARLY"];
const CRONS = ["30 7 * * MON-FRI", "*/15 * * * *", "0 9 1 * *"];
const PHRASES = ["every day", "every 2 weeks on Monday and Friday", "every month on the 2nd last Friday for 7 times", "every weekday at 9"];
/** Instants all over the eleventh year, so that nobody can repeat an answer. */
const INSTANTS = Array.from({ length: 256 }, (_, index) => new Date(Date.UTC(2026, 0, 5) + index * 123_456_000));

const ical = (rule) => `DTSTART;TZID=${zone}:20160105T090000\nRRULE:${rule}`;

/** Races two searches, once it is clear that they give the same answers. */
function raceSearches(ours, theirs) {
  assert.deepEqual(INSTANTS.map((at) => ours(at).getTime()), INSTANTS.map(theirs));
  return race(...[ours, theirs].map((search) => (turn) => search(INSTANTS[turn % INSTANTS.length])));
}

const suites = {
  next() {
    for (const rule of RULES) {
      const ours = Recurrence.parse(ical(rule));
      const theirs = new RRuleTemporal({ rruleString: ical(rule), cache: false });
      const times = raceSearches((at) => ours.next(at).at, (at) => theirs.next(at).epochMilliseconds);
      atLeast(`next of ${rule}: rrule-temporal / ours`, times[1], times[0], 10);
    }
  },

  cron() {
    for (const expression of CRONS) {
      const [ours, theirs] = [Schedule.cron(expression, { zone }), new Cron(expression, { timezone: zone })];
      const times = raceSearches((at) => ours.next(at).at, (at) => theirs.nextRun(at).getTime());
      atLeast(`next of ${expression}: croner / Schedule`, times[1], times[0], 200);
    }
  },

  month() {
    const texts = Array.from({ length: 100 }, (_, index) => {
      const start = `${2022 + (index % 4)}0${1 + (index % 9)}${10 + (index % 19)}T${10 + (index % 7)}0000`;
      return `DTSTART;TZID=${zone}:${start}\nRRULE:${MONTH_RULES[index % MONTH_RULES.length]}`;
    });
    assert.equal(new Set(texts).size, 100);
    const [from, to] = [new Date("2026-03-01T05:00Z"), new Date("2026-04-01T04:00Z")];
    const ours = () => texts.map((text) => Recurrence.parse(text).between(from, to));
    const theirs = () => texts.map((text) => new RRuleTemporal({ rruleString: text, cache: false }).between(from, to));
    assert.deepEqual(ours().flat().map(({ at }) => at.getTime()), theirs().flat().map((time) => time.epochMilliseconds));
    const times = race(ours, theirs);
    atLeast("a month view of 100 texts: rrule-temporal / ours", times[1], times[0], 5);
  },

  list() {
    for (const rule of RULES.map((rule) => `${rule};COUNT=30`)) {
      const text = ical(rule);
      const ours = () => Recurrence.parse(text).take(30);
      const temporal = () => new RRuleTemporal({ rruleString: text, cache: false }).all();
      const rust = () => {
        const set = RRuleSet.fromString(text);
        set.cache.disable();
        return set.all();
      };
      const expected = temporal().map((time) => time.epochMilliseconds);
      assert.deepEqual(ours().map(({ at }) => at.getTime()), expected);
      assert.equal(rust().length, 30);
      const times = race(ours, rust);
      atLeast(`parse and list ${rule}: rrule-rust / ours`, times[1], times[0], 3);
    }
  },

  english() {
    const start = "2026-01-05T08:00";
    for (const phrase of PHRASES) {
      const ours = () => Recurrence.fromEnglish(phrase, { start, zone: "UTC" });
      const theirs = () => rrule.RRule.fromText(phrase);
      const started = new rrule.RRule({ ...theirs().origOptions, dtstart: new Date(`${start}Z`) });
      assert.deepEqual(ours().take(4).map(({ at }) => at), started.all((_, index) => index < 4));
      const times = race(ours, theirs);
      atLeast(`"${phrase}": rrule.js / ours`, times[1], times[0], 1);
    }
  },

  import() {
    const scripts = [
      `const { Recurrence } = await import("task-loops");
       Recurrence.parse(${JSON.stringify(ical("FREQ=DAILY"))}).next(new Date()).at;`,
      `const { RRuleTemporal } = await import("rrule-temporal");
       new RRuleTemporal({ rruleString: ${JSON.stringify(ical("FREQ=DAILY"))}, cache: false }).next(new Date());`,
    ];
    const timed = (script) => `const start = performance.now(); ${script} console.log(performance.now() - start);`;
    const run = (script) => execFileSync(process.execPath, ["--input-type=module", "--eval", timed(script)]) * 1e6;
    const rounds = Array.from({ length: 15 }, () => scripts.map(run));
    const [ours, theirs] = scripts.map((_, index) => median(rounds.map((round) => round[index])));
    atMost("import and a first answer: ours / rrule-temporal", ours, theirs, 1);
  },

  async size() {
    for (const name of ["index", "schedule", "store", "state", "calendar"]) {
      const { output } = await build({ input: `dist/browser/${name}.js`, write: false, output: { minify: true } });
      const size = gzipSync(output[0].code).length / 1000;
      const verdict = name === "index" ? `  at most 150: ${size <= 150 ? "met" : "MISSED"}` : "";
      console.log(`${name}, minified and gzipped: ${size.toFixed(1)} KB${verdict}`);
    }
  },

  memory() {
    const peak = Number(execFileSync(process.execPath, ["bench/memory.js"])) / 1e6;
    console.log(`a million recurrences, peak of the process: ${peak.toFixed(0)} MB  under 200: ${peak < 200 ? "met" : "MISSED"}`);
  },

  store() {
    const bytes = generateStore();
    const text = bytes.toString();
    const due = (content) => Store.parse(content).view({ role: "admin" }).due("2026-12-15");
    assert.ok(due(bytes).due.length > LOOPS / 2);
    const [parse, ...times] = race(() => JSON.parse(text), () => due(bytes), () => due(text));
    atMost(`Store.parse and due on ${(bytes.length / 1e6).toFixed(0)} MB of bytes: ours / JSON.parse`, times[0], parse, 2);
    atMost("the same from text: ours / JSON.parse", times[1], parse, 2);
  },
};

for (const name of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(suites)) await suites[name]();
