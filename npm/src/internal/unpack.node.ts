import { gunzipSync } from "node:zlib";

/** Compiles a module that was gzipped and written in Base64. Node's own zlib starts far sooner than one in JavaScript. */
export function unpack(packed: string): WebAssembly.Module {
  return new WebAssembly.Module(gunzipSync(Buffer.from(packed, "base64"), { chunkSize: 1 << 19 }));
}
