// Builds the example editor with Vite, and drives it in Chromium.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { build, createServer, preview } from "vite";
import { newPage, serve, viteOptions } from "./chromium.js";

const vite = viteOptions(join(import.meta.dirname, "../example"));
await build(vite);

/** Opens the editor on 1 December 2026. It starts with Mondays and Wednesdays at 16:00 in Berlin. */
async function open(context, server) {
  const page = await newPage(context);
  await page.clock.setFixedTime("2026-12-01T12:00:00Z");
  await page.goto(serve(context, server ?? (await preview(vite))));
  await page.getByRole("heading", { name: "December 2026" }).waitFor();
  return page;
}

const shown = (page) => page.locator("#grid button").evaluateAll((buttons) => buttons.map((button) => button.title));
const days = async (page) => (await shown(page)).map((local) => local.slice(8, 13));

test("pasted text is shown in words and on the grid, with the package's own zone data", async (context) => {
  const page = await open(context);
  await page.getByLabel("iCalendar text").fill("DTSTART;TZID=America/Vancouver:20260130T090000\nRRULE:FREQ=MONTHLY;BYDAY=MO,TU,WE,TH,FR;BYSETPOS=-1");
  assert.match(await page.getByRole("listitem").innerText(), /^Every month on the last weekday at 09:00/);
  assert.equal(await page.getByLabel("Time zone").inputValue(), "America/Vancouver");
  // British Columbia has kept summer time since March 2026.
  assert.deepEqual(await shown(page), ["2026-12-31T09:00:00-07:00"]);
  await page.getByLabel("Later month").click();
  assert.deepEqual(await shown(page), ["2027-01-29T09:00:00-07:00"]);
});

test("a cron expression is refused until its dialect is chosen", async (context) => {
  const page = await open(context);
  await page.getByLabel("iCalendar text").fill("0 15 10 ? * 6#3");
  assert.match(await page.getByRole("alert").innerText(), /quartz/);
  await page.getByLabel("Cron dialect").selectOption("quartz");
  assert.equal(await page.getByRole("alert").textContent(), "");
  assert.deepEqual(await shown(page), ["2026-12-18T10:15:00+01:00"]);
});

test("the form writes the text", async (context) => {
  const page = await open(context);
  await page.getByLabel("Mon", { exact: true }).uncheck();
  await page.getByLabel("Fri", { exact: true }).check();
  await page.getByLabel("Every").fill("2");
  await page.getByLabel("Times").fill("3");
  await page.getByLabel("Time zone").fill("Asia/Kolkata");
  const text = "DTSTART;TZID=Asia/Kolkata:20261201T160000\nRRULE:FREQ=WEEKLY;INTERVAL=2;BYDAY=WE,FR;COUNT=3";
  assert.equal(await page.getByLabel("iCalendar text").inputValue(), text);
  assert.deepEqual(await days(page), ["02T16", "04T16", "16T16"]);
});

test("one occurrence is skipped, the following are moved, and both texts are copied", async (context) => {
  const page = await open(context);
  await page.getByTitle("2026-12-07").click();
  await page.getByRole("button", { name: "Skip this one" }).click();
  await page.getByTitle("2026-12-21").click();
  await page.getByRole("button", { name: "Change this and following" }).click();
  await page.getByLabel("Start").fill("2026-12-21T18:00");
  assert.deepEqual(await days(page), ["02T16", "09T16", "14T16", "16T16", "21T18", "23T18", "28T18", "30T18"]);

  await page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
  const copied = [];
  for (const item of await page.getByRole("listitem").all()) {
    await item.getByRole("button", { name: "Copy" }).click();
    await item.getByRole("button", { name: "Copied" }).waitFor();
    copied.push(await page.evaluate(() => navigator.clipboard.readText()));
  }
  assert.deepEqual(copied, [
    "DTSTART;TZID=Europe/Berlin:20261201T160000\nRRULE:FREQ=WEEKLY;BYDAY=MO,WE;UNTIL=20261216T150000Z\nEXDATE;TZID=Europe/Berlin:20261207T160000",
    "DTSTART;TZID=Europe/Berlin:20261221T180000\nRRULE:FREQ=WEEKLY;BYDAY=MO,WE",
  ]);
  if (process.env.SCREENSHOT) await page.screenshot({ path: process.env.SCREENSHOT, fullPage: true });
});

const stored = (page) => page.locator("#series pre").allInnerTexts();
const WEEKLY = ["DTSTART;TZID=Europe/Berlin:20261201T160000\nRRULE:FREQ=WEEKLY;BYDAY=MO,WE"];

async function split(page) {
  await page.getByTitle("2026-12-21").click();
  await page.getByRole("button", { name: "Change this and following" }).click();
}

test("a phrase sets the rule, and a refusal offers the choices", async (context) => {
  const page = await open(context);
  await page.getByLabel("In English").fill("last Friday of the month at 5pm");
  assert.deepEqual(await days(page), ["25T17"]);
  await page.getByLabel("In English").fill("biweekly");
  assert.match(await page.getByRole("alert").innerText(), /every 2 weeks/);
  assert.deepEqual(await days(page), ["25T17"]);
});

test("refused input stays until it is fixed, with its message beside it", async (context) => {
  const page = await open(context);
  const misspelt = "DTSTART;TZID=Europe/Berln:20261201T090000\nRRULE:FREQ=DAILY;COUNT=1";
  await page.getByLabel("iCalendar text").fill(misspelt);
  await page.getByLabel("Every").fill("2");
  assert.equal(await page.getByLabel("iCalendar text").inputValue(), misspelt);
  assert.match(await page.locator("label:has(#text) + [role=alert]").innerText(), /Europe\/Berln/);
  await page.getByLabel("iCalendar text").fill(misspelt.replace("Berln", "Berlin"));
  assert.deepEqual([await page.getByRole("alert").textContent(), await days(page)], ["", ["01T09"]]);
});

test("a half-typed rule leaves the event as it was, and cannot be copied", async (context) => {
  const page = await open(context);
  const [text, copy] = [page.getByLabel("iCalendar text"), page.getByRole("button", { name: "Copy" })];
  await text.selectText();
  await text.pressSequentially("FREQ=DAILY;COU");
  assert.deepEqual([await stored(page), await copy.isDisabled()], [WEEKLY, true]);
  await text.pressSequentially("NT=2");
  assert.deepEqual([await days(page), await copy.isDisabled()], [["01T16", "02T16"], false]);
  await page.getByRole("button", { name: "Undo" }).click();
  assert.deepEqual(await stored(page), WEEKLY);
});

test("a split can be undone, and pasting starts afresh", async (context) => {
  const page = await open(context);
  await split(page);
  await page.getByRole("button", { name: "Undo" }).click();
  assert.deepEqual(await stored(page), WEEKLY);
  await split(page);
  await page.getByLabel("iCalendar text").fill("DTSTART:20261224T090000Z\nRRULE:FREQ=YEARLY");
  assert.deepEqual(await days(page), ["24T09"]);
  await page.getByRole("button", { name: "Undo" }).click();
  assert.equal((await stored(page)).length, 2);
});

test("the halves of a split never overlap", async (context) => {
  const page = await open(context);
  await split(page);
  await page.getByLabel("Start").fill("2026-12-21T18:00");
  await page.getByRole("button", { name: "Edit" }).click();
  const later = ["21T18", "23T18", "28T18", "30T18"];
  await page.getByLabel("Times").fill("2");
  assert.deepEqual(await days(page), ["02T16", "07T16", ...later]);
  for (const times of ["20", ""]) {
    await page.getByLabel("Times").fill(times);
    assert.deepEqual(await days(page), ["02T16", "07T16", "09T16", "14T16", "16T16", ...later]);
  }
});

test("the chosen days outlast a change of period, or the form says that it cannot show them", async (context) => {
  const page = await open(context);
  await page.getByLabel("Period").selectOption("monthly");
  assert.deepEqual(await days(page), ["01T16"]);
  await page.getByLabel("Period").selectOption("weekly");
  assert.deepEqual(await stored(page), WEEKLY);
  await page.getByLabel("iCalendar text").fill("FREQ=MONTHLY;BYDAY=-1FR");
  assert.ok(await page.getByText("cannot show this rule").isVisible());
  assert.deepEqual([await page.getByLabel("Period").isDisabled(), await page.getByLabel("Mon", { exact: true }).isDisabled()], [true, true]);
});

test("cron has no start unless one is given, and the page says where the time is set", async (context) => {
  const page = await open(context);
  const note = page.getByText("The time of day is set in the text");
  await page.getByLabel("Start").fill("2026-12-20T16:00");
  assert.equal(await note.isVisible(), false);
  await page.getByLabel("iCalendar text").fill("0 9 1,25 * *");
  assert.deepEqual([await days(page), await page.getByLabel("Start").inputValue()], [["01T09", "25T09"], ""]);
  await page.getByLabel("Start").fill("2026-12-20T16:00");
  assert.deepEqual(await days(page), ["25T09"]);
  await page.getByLabel("iCalendar text").fill("FREQ=DAILY;BYHOUR=7");
  assert.ok(await note.isVisible());
});

test("the editor also works under Vite's development server", async (context) => {
  const page = await open(context, await (await createServer(vite)).listen());
  assert.equal((await shown(page)).length, 9);
});
