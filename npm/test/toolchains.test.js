// Every entry point loads in each toolchain, with that toolchain's default settings.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { test } from "node:test";
import { promisify } from "node:util";
import esbuild from "esbuild";
import * as vite8 from "vite";
import * as vite6 from "vite6";
import webpack from "webpack";
import { newPage, serve, viteOptions } from "./chromium.js";

const folder = join(import.meta.dirname, "toolchains");
const path = (file) => join(folder, file);
const tool = (name) => join(folder, "../../node_modules/.bin", name);

/** Runs a program, which must succeed, and gives all that it printed. */
function run(program, ...args) {
  const { status, stdout, stderr } = spawnSync(program, args, { cwd: folder, encoding: "utf8" });
  assert.equal(status, 0, stdout + stderr);
  return stdout + stderr;
}

async function worksInChromium(context, load) {
  const page = await newPage(context);
  const logged = page.waitForEvent("console", (message) => message.type() === "log");
  await load(page);
  assert.equal((await logged).text(), "all work");
}

for (const source of ["imports.js", "requires.cjs"]) {
  test(`Node: ${source}`, () => {
    assert.equal(run(process.execPath, source), "all work\n");
  });

  test(`esbuild for a browser: ${source}`, async (context) => {
    await esbuild.build({ entryPoints: [path(source)], bundle: true, outfile: path("out/esbuild.js") });
    await worksInChromium(context, (page) => page.addScriptTag({ path: path("out/esbuild.js") }));
  });

  for (const [format, outfile] of [["esm", path("out/node.mjs")], ["cjs", path("out/node.cjs")]]) {
    test(`esbuild for Node, as ${format}: ${source}`, async () => {
      await esbuild.build({ entryPoints: [path(source)], bundle: true, platform: "node", format, outfile });
      assert.equal(run(process.execPath, outfile), "all work\n");
    });
  }
}

test("webpack 5", async (context) => {
  const stats = await promisify(webpack)({ mode: "production", entry: path("imports.js"), output: { path: path("out") } });
  assert.deepEqual(stats.compilation.errors, []);
  await worksInChromium(context, (page) => page.addScriptTag({ path: path("out/main.js") }));
});

for (const vite of [vite6, vite8]) {
  test(`Vite ${vite.version}`, async (context) => {
    await vite.build(viteOptions(folder));
    const address = serve(context, await vite.preview(viteOptions(folder)));
    await worksInChromium(context, (page) => page.goto(address));
  });
}

test("Chromium with no bundler", async (context) => {
  const build = { outDir: path("../../node_modules/task-loops/dist/browser") };
  const page = await newPage(context);
  await page.goto(`${serve(context, await vite8.preview({ ...viteOptions(folder), build }))}schemas.js`);
  const loaded = await page.evaluate(async () => {
    const entries = ["index", "schedule", "store", "state", "calendar"].map((name) => import(`/${name}.js`));
    return (await Promise.all(entries)).map(({ TaskLoopsError }) => typeof TaskLoopsError);
  });
  assert.deepEqual(new Set(loaded), new Set(["function"]));
});

for (const environment of ["node", "jsdom"]) {
  test(`Jest with ${environment}`, () => {
    assert.match(run(tool("jest"), `--env=${environment}`, "jest.spec.cjs"), /1 passed/);
  });
}

test("Vitest", () => {
  assert.match(run(tool("vitest"), "run", "vitest.spec.js"), /1 passed/);
});

test("workerd, bundled with the conditions that Wrangler uses", async () => {
  await esbuild.build({
    stdin: { contents: 'import "./imports.js"; export default { test() {} };', resolveDir: folder },
    bundle: true,
    format: "esm",
    conditions: ["workerd", "worker", "browser"],
    loader: { ".wasm": "copy" },
    assetNames: "[name]",
    outfile: path("out/worker.js"),
  });
  assert.match(run(tool("workerd"), "test", "workerd.capnp"), /all work/);
});

test("TypeScript 5 with `moduleResolution: node10`", () => {
  const options = ["--noEmit", "--strict", "--moduleResolution", "node10", "--typeRoots", "none"];
  assert.equal(run(tool("tsc"), ...options, "../types/node10.ts"), "");
});
