import { brotliDecompressSync } from "node:zlib";

/** Compiles a module that was compressed with Brotli and written in Base64. Node's own decoder starts far sooner than one in JavaScript. */
export function unpack(packed: string): WebAssembly.Module {
  return new WebAssembly.Module(brotliDecompressSync(Buffer.from(packed, "base64"), { chunkSize: 1 << 19 }));
}
