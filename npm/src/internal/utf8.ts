// Jest's jsdom has no `TextEncoder` or `TextDecoder`, so the package and its generated code use these.
import { strFromU8, strToU8 } from "fflate/browser";

export class TextEncoder {
  encode(text: string): Uint8Array {
    return strToU8(text);
  }
}

export class TextDecoder {
  decode(bytes = new Uint8Array()): string {
    return strFromU8(bytes);
  }
}
