// Opens the status page in Chromium, with eight loops in mixed health and then with hostile text.
// Usage: node page.mjs PATH_OF_LOOPS [DIRECTORY_FOR_SCREENSHOTS]. CHROMIUM may name the browser.
/* global document, getComputedStyle */
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { appendFileSync, existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join, resolve } from "node:path";
import { chromium } from "playwright-core";

const [program, screenshots] = process.argv.slice(2).map((path) => resolve(path));
const cwd = mkdtempSync(join(tmpdir(), "loops-"));
const env = { ...process.env, TZ: "Europe/Berlin" };
const loops = (now, ...args) => spawnSync(program, ["--now", `2026-06-${now}Z`, ...args], { cwd, env, encoding: "utf8" }).stdout;

// Each agent is a script that may look at the day of the month, in `$d`.
for (const [id, title, when, agent] of [
  ["triage", "Triage CI", "every weekday at 7:30", '[ $d != 12 ] || loops state escalate "$LOOP_STATE" "The deploy key expires on Friday" --reason "No access" --owner "release manager"'],
  ["deps", "Update one dependency", "every day at 2", "[ $d != 04 ] && [ $d -lt 11 ]"],
  ["docs", "Check the links in the docs", "every day at 6", "[ $d -lt 07 ]"],
  ["backup", "Restore a file from the backup", "every day at 4", "true"],
  ["flaky", "Hunt flaky tests", "every day at 5", "[ $d != 03 ]"],
  ["notes", "Draft the release notes", "every Friday at 8", "true"],
  ["port", "Port the tests to nextest", "every day at 3", '[ $d != 09 ] || loops state stop "$LOOP_STATE" "All pass" --evidence pr:218'],
  ["costs", "Report cloud costs", "every Monday at 8", "true"],
]) {
  const script = `d=$(echo "$LOOP_AT" | cut -c9-10); ${agent}`;
  loops("01T00:00", "new", `loop_${id}`, "--title", title, "--when", when, "--save", "--", "sh", "-c", script);
}
for (let day = 1; day <= 12; day++) {
  if (day === 10) rmSync(join(cwd, ".loops/loop_backup/job.yaml"));
  loops(`${String(day).padStart(2, "0")}T07:00`, "run", "--all");
}
loops("12T08:00", "pause", "loop_costs");

const onPath = process.env.PATH.split(delimiter).map((folder) => join(folder, "chromium")).find(existsSync);
const browser = await chromium.launch({ executablePath: process.env.CHROMIUM ?? onPath, args: ["--disable-quic"] });

/** Opens the page. It may request nothing, run nothing and be no wider than its window. */
async function open(name, width, colorScheme) {
  const page = await browser.newPage({ viewport: { width, height: 400 }, colorScheme });
  const events = [];
  for (const event of ["request", "dialog", "pageerror", "console"]) page.on(event, () => events.push(event));
  await page.setContent(loops("12T09:00", "status", "--format", "html"));
  assert.equal(await page.locator("script, img, iframe, a, svg, link, [onerror]").count(), 0);
  assert.ok((await page.evaluate(() => document.documentElement.scrollWidth)) <= width, name);
  if (screenshots) await page.screenshot({ path: join(screenshots, `${name}.png`), fullPage: true });
  assert.deepEqual(events, []);
  return page;
}

const background = (page) => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
const [desktop, phone] = [await open("status", 1100, "light"), await open("phone", 360, "dark")];
assert.notEqual(await background(desktop), await background(phone));
const healths = await desktop.locator(".health").allTextContents();
assert.deepEqual(healths, ["late", "failing", "held", "ok", "paused", "ok", "ok", "stopped"]);
assert.equal((await desktop.locator("#loop_deps .strip").innerText()).replace(/\s/g, ""), "✓✓✓✕✓✓✓✓✓✓✕✕");

const hostile = `Ana</bdi></h3><script>alert(1)</script><img src="x" onerror="alert(2)">"'&amp;${"W".repeat(200)}`;
loops("12T09:00", "new", "loop_notes", "--save", "--replace", "--title", hostile);
loops("12T09:00", "state", "escalate", ".loops/loop_notes/state.yaml", hostile, "--reason", "Why", "--owner", hostile);
appendFileSync(join(cwd, ".loops/loop_flaky/job.yaml"), "<img src=x>: 1\n");
const page = await open("hostile", 360, "light");
assert.deepEqual(await page.locator("#loop_notes bdi").allTextContents(), [hostile, hostile, hostile]);
assert.match(await page.locator("#loop_flaky .problem").innerText(), /<img src=x>/);

await browser.close();
rmSync(cwd, { recursive: true });
console.log("The status page passes in Chromium.");
