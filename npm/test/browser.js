// Builds the example page with Vite, and drives it in Chromium: node test/browser.js PROJECT [SCREENSHOT]
// PROJECT has the package installed, and the page in `example/`. CHROMIUM may name the browser.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { after, test } from "node:test";
import { chromium } from "playwright-core";
import { build, createServer, preview } from "vite";

const [project, screenshot] = process.argv.slice(2);
const onPath = process.env.PATH.split(delimiter).map((folder) => join(folder, "chromium")).find(existsSync);
const executablePath = process.env.CHROMIUM ?? onPath;
assert.ok(executablePath, "install chromium, or name a browser in CHROMIUM");

const address = { host: "127.0.0.1", port: 0 };
const vite = { root: join(project, "example"), configFile: false, logLevel: "warn", preview: address, server: address };
await build(vite);
const browser = await chromium.launch({ executablePath, args: ["--disable-quic"] });
after(() => browser.close());

/** Opens a server's page on 1 December 2026. An error in the page fails the test. */
async function open(context, server, path = "") {
  const page = await browser.newPage({ viewport: { width: 960, height: 860 }, timezoneId: "Asia/Tokyo" });
  const errors = [];
  page.on("pageerror", (error) => errors.push(error));
  context.after(async () => {
    await page.close();
    await server.close();
    assert.deepEqual(errors, []);
  });
  await page.clock.setFixedTime("2026-12-01T12:00:00Z");
  await page.goto(server.resolvedUrls.local[0] + path);
  return page;
}

const marked = (page) => page.locator("#grid time").evaluateAll((times) => times.map((time) => time.dateTime));

test("a rule is shown in words and on the grid, with the package's own zone data", async (context) => {
  const page = await open(context, await preview(vite));
  await page.getByRole("heading", { name: "December 2026" }).waitFor();
  // British Columbia has kept summer time since March 2026.
  assert.deepEqual(await marked(page), ["2026-12-31T09:00:00-07:00"]);
  await page.getByLabel("Later month").click();
  assert.deepEqual(await marked(page), ["2027-01-29T09:00:00-07:00"]);

  await page.getByLabel("Rule or cron").fill("FREQ=WEEKLY;BYDAY=TU,FR");
  assert.match(await page.getByRole("status").innerText(), /Tuesday and Friday at 09:00/);
  assert.equal(await page.locator("#grid tr:first-child td:nth-child(2)").innerText(), "1\n09:00");
  assert.equal((await marked(page)).length, 9);
  assert.equal(await page.locator("#next li").first().innerText(), "2026-12-01 09:00:00 -07:00\nkey 2026-W49-2");
  if (screenshot) await page.screenshot({ path: screenshot, fullPage: true });
});

test("so is a cron expression", async (context) => {
  const page = await open(context, await preview(vite));
  await page.getByRole("status").waitFor();
  await page.getByLabel("Zone").fill("Pacific/Kiritimati");
  await page.getByLabel("Rule or cron").fill("30 0 10,L * *");
  assert.match(await page.getByRole("status").innerText(), /00:30/);
  assert.deepEqual(await marked(page), ["2026-12-10T00:30:00+14:00", "2026-12-31T00:30:00+14:00"]);
});

test("a refusal offers its suggestion, which mends it", async (context) => {
  const page = await open(context, await preview(vite));
  await page.getByRole("status").waitFor();
  await page.getByLabel("Zone").fill("Europe/Berln");
  await page.getByRole("button", { name: "Use Europe/Berlin" }).click();

  await page.getByLabel("Rule or cron").fill("FREQ=MONTHLY;BYDAY=MO;BYSETPOS=2");
  await page.getByLabel("Only rules that a stored loop may have").check();
  assert.match(await page.getByRole("alert").innerText(), /invalid_rrule.*BYSETPOS/);
  assert.equal(await page.locator("#answer").isVisible(), false);
  if (screenshot) await page.screenshot({ path: screenshot.replace(/\.png$/, "-refusal.png") });
  await page.getByRole("button", { name: "Use FREQ=MONTHLY;BYDAY=2MO" }).click();
  assert.deepEqual(await marked(page), ["2026-12-14T09:00:00+01:00"]);
});

test("the page also works under Vite's development server", async (context) => {
  const page = await open(context, await (await createServer(vite)).listen());
  await page.getByRole("heading", { name: "December 2026" }).waitFor();
});
