// The second half of `cargo xtask npm`: from the modules in `src/generated/` to the tarball.
import { execSync } from "node:child_process";
import { cpSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename, resolve } from "node:path";
import { brotliCompressSync } from "node:zlib";
import { compress } from "lzma1";
import { build } from "rolldown";

const MODULES = ["recurrence", "schedule", "store", "state", "calendar"];
const ENTRIES = ["index", "schedule", "store", "state", "calendar", "schemas"];
const TARBALLS = "../target/npm";

const { version } = JSON.parse(readFileSync("package.json", "utf8"));
if (version !== process.argv[2]) throw new Error(`npm/package.json must have the crates' version, ${process.argv[2]}`);

for (const folder of ["dist", TARBALLS]) rmSync(folder, { recursive: true, force: true });
mkdirSync(TARBALLS, { recursive: true });
copySchemas();
declare();
await bundle("node", "cjs", (name) => embedded(name, "node", brotliCompressSync));
await bundle("browser", "esm", (name) => embedded(name, "browser", (module) => Buffer.from(compress(module, 9))));
await bundle("workerd", "esm", imported);
for (const name of MODULES) cpSync(`src/generated/${name}_bg.wasm`, `dist/workerd/${name}.wasm`);
for (const licence of ["LICENSE-APACHE", "LICENSE-MIT"]) cpSync(`../${licence}`, licence);
cpSync("node_modules/fflate/LICENSE", "LICENSE-FFLATE");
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

/** Checks the wrapper's types, and writes its declarations beside the CommonJS and the ES modules. */
function declare() {
  execSync("node node_modules/typescript/bin/tsc", { stdio: "inherit" });
  cpSync("src/generated/types.d.ts", "dist/node/generated/types.d.ts");
  // TypeScript 5 targets ES5 by default, which has neither iterators nor `#private`.
  for (const file of readdirSync("dist/node", { recursive: true }).filter((file) => file.endsWith(".d.ts"))) {
    const declarations = readFileSync(`dist/node/${file}`, "utf8").replaceAll("#private;", "private _private;");
    writeFileSync(`dist/node/${file}`, `/// <reference lib="es2015" />\n${declarations}`);
  }
  cpSync("dist/node", "dist/browser", { recursive: true });
  // One CommonJS build serves `import` and `require`, so a process never has two of a module.
  writeFileSync("dist/node/package.json", '{ "type": "commonjs" }\n');
}

/** Inside its script, a WebAssembly module needs nothing of a bundler or a server. */
function embedded(name, folder, pack) {
  const packed = pack(readFileSync(`src/generated/${name}_bg.wasm`));
  return `import { unpack } from "../internal/unpack.${folder}.js";
initSync({ module: unpack("${packed.toString("base64")}") });`;
}

/** Cloudflare's runtime compiles WebAssembly only from an imported file. */
function imported(name) {
  return `import compiled from "./${name}.wasm";
initSync({ module: compiled });`;
}

/** `start` gives the code that starts the WebAssembly module with a given name. */
async function bundle(folder, format, start) {
  const starts = new Map(MODULES.map((name) => [name, start(name)]));
  const startsItself = {
    name: "start",
    resolveId: (path) => (path.endsWith(".wasm") ? { id: path, external: "absolute" } : null),
    transform(code, path) {
      const name = MODULES.find((name) => resolve(path) === resolve(`src/generated/${name}.js`));
      return name ? `import { TextDecoder, TextEncoder } from "../internal/utf8.js";\n${code}\n${starts.get(name)}` : null;
    },
  };
  await build({
    input: ENTRIES.map((name) => `src/${name}.ts`),
    platform: "neutral",
    external: ["node:zlib"],
    plugins: [startsItself],
    experimental: { attachDebugInfo: "none" },
    output: {
      dir: `dist/${folder}`,
      format,
      chunkFileNames: "[name].js",
      codeSplitting: { groups: [{ name: "shared", minShareCount: 2 }] },
      comments: false,
    },
  });
}
