// Chromium, for the tests that need a browser. CHROMIUM may name the program.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { after } from "node:test";
import { chromium } from "playwright-core";

const onPath = process.env.PATH.split(delimiter).map((folder) => join(folder, "chromium")).find(existsSync);
const executablePath = process.env.CHROMIUM ?? onPath;
assert.ok(executablePath, "install chromium, or name a browser in CHROMIUM");
const browser = await chromium.launch({ executablePath, args: ["--disable-quic"] });
after(() => browser.close());

/** A page that closes with the test. An uncaught error in the page fails the test. */
export async function newPage(context) {
  const page = await browser.newPage({ viewport: { width: 1040, height: 900 }, timezoneId: "Asia/Tokyo" });
  const errors = [];
  page.on("pageerror", (error) => errors.push(error));
  context.after(async () => {
    await page.close();
    assert.deepEqual(errors, []);
  });
  return page;
}

/** Vite's options for a folder, with its servers on a free port of this machine. */
export function viteOptions(root) {
  const address = { host: "127.0.0.1", port: 0 };
  return { root, configFile: false, logLevel: "error", preview: address, server: address };
}

/** The address of one of Vite's servers, which closes with the test. */
export function serve(context, server) {
  context.after(() => server.close());
  return server.resolvedUrls.local[0];
}
