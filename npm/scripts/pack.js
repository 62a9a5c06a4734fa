// The second half of `cargo xtask npm`: from the modules in `src/generated/` to the tarball.
import { execSync } from "node:child_process";
import { cpSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename, resolve } from "node:path";
import { build } from "rolldown";

const MODULES = ["schedule", "store", "state", "calendar"];
const TARBALLS = "../target/npm";

const { version } = JSON.parse(readFileSync("package.json", "utf8"));
if (version !== process.argv[2]) throw new Error(`npm/package.json must have the crates' version, ${process.argv[2]}`);

for (const folder of ["dist", TARBALLS]) rmSync(folder, { recursive: true, force: true });
mkdirSync(TARBALLS, { recursive: true });
copySchemas();
declare();
await bundle("node");
await bundle("browser");
for (const licence of ["LICENSE-APACHE", "LICENSE-MIT"]) cpSync(`../${licence}`, licence);
const tarball = execSync(`npm pack --loglevel=error --pack-destination ${TARBALLS}`, { encoding: "utf8" });
console.log(`Wrote target/npm/${tarball.trim()}`);

function copySchemas() {
  const files = readdirSync("../schemas").filter((file) => file.endsWith(".schema.json"));
  const schemas = {};
  for (const file of files.sort()) {
    cpSync(`../schemas/${file}`, `dist/schemas/${file}`);
    schemas[basename(file, ".schema.json")] = JSON.parse(readFileSync(`../schemas/${file}`, "utf8"));
  }
  const names = Object.keys(schemas).map((name) => JSON.stringify(name));
  const source = `/** The name of a schema, as in \`task-loops/schemas/NAME.schema.json\`. */
export type SchemaName = ${names.join(" | ")};

/** Every JSON Schema, by its name. Each stands alone, and Ajv's strict mode takes it. */
export const schemas: Readonly<Record<SchemaName, Record<string, unknown>>> = ${JSON.stringify(schemas)};
`;
  writeFileSync("src/generated/schemas.ts", source);
  cpSync("../schemas/index.d.ts", "src/generated/types.d.ts");
}

/** Checks the wrapper's types, and writes its declarations beside both builds. */
function declare() {
  execSync("node node_modules/typescript/bin/tsc", { stdio: "inherit" });
  cpSync("src/generated/types.d.ts", "dist/node/generated/types.d.ts");
  cpSync("dist/node", "dist/browser", { recursive: true });
  // One CommonJS build serves `import` and `require`, so a process never has two of a module.
  writeFileSync("dist/node/package.json", '{ "type": "commonjs" }\n');
}

async function bundle(platform) {
  const startsItself = {
    name: "start",
    transform(code, path) {
      const name = MODULES.find((name) => resolve(path) === resolve(`src/generated/${name}.js`));
      if (!name) return null;
      // Inside its script, a module needs nothing of a bundler or a server.
      const packed = readFileSync(`src/generated/${name}.wasm.gz`, "base64");
      return `${code}
import { unpack } from "../internal/unpack.${platform}.js";
initSync({ module: ${platform === "browser" ? "await" : ""} unpack("${packed}") });`;
    },
  };
  await build({
    input: [...MODULES, "schemas"].map((name) => `src/${name}.ts`),
    platform,
    plugins: [startsItself],
    experimental: { attachDebugInfo: "none" },
    output: {
      dir: `dist/${platform}`,
      format: platform === "node" ? "cjs" : "esm",
      chunkFileNames: "[name].js",
      codeSplitting: { groups: [{ name: "shared", minShareCount: 2 }] },
      comments: false,
    },
  });
}
