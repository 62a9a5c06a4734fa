import { gunzipSync, strToU8 } from "fflate/browser";

/**
 * Compiles a module that was gzipped and written in Base64. Bundlers get this version whatever
 * their target, because common ones fail on a top-level `await` or on `node:zlib`.
 */
export function unpack(packed: string): WebAssembly.Module {
  return new WebAssembly.Module(gunzipSync(strToU8(atob(packed), true)));
}
