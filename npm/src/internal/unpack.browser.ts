import { strToU8 } from "fflate/browser";
import { decompress } from "./lzma.js";

/**
 * Compiles a module that was compressed with LZMA and written in Base64. Bundlers get this version
 * whatever their target, because common ones fail on a top-level `await` or on `node:zlib`.
 */
export function unpack(packed: string): WebAssembly.Module {
  return new WebAssembly.Module(decompress(strToU8(atob(packed), true)));
}
