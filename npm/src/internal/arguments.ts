import { badRequest } from "./error.js";
import { TextEncoder } from "./utf8.js";

/**
 * An instant: a `Date`, epoch milliseconds, or ISO 8601 with `Z` or an offset. A date alone is
 * midnight UTC, and a time with no offset is refused, unless an option's own comment says otherwise.
 */
export type InstantLike = Date | string | number;

/** The furthest from 1970 that a `Date` reaches, in milliseconds. */
const MOST_MILLIS = 8.64e15;

/** The epoch milliseconds of an instant that is not text. */
export function millis(instant: Date | number, name: string): number {
  const time = typeof instant === "number" ? instant : isDate(instant) ? instant.getTime() : NaN;
  if (Math.abs(time) <= MOST_MILLIS) return Math.floor(time);
  throw badRequest(name, `\`${name}\` must be a valid Date, an ISO 8601 string or epoch milliseconds`);
}

/** An instant as text. The engine reads it, and says what is wrong with it. */
export function iso(instant: InstantLike, name: string): string {
  return typeof instant === "string" ? instant : new Date(millis(instant, name)).toISOString();
}

/** The same, for an instant that may be left out. */
export function optionalIso(instant: InstantLike | null | undefined, name: string): string | undefined {
  return instant === undefined || instant === null ? undefined : iso(instant, name);
}

/** A string. */
export function text(value: unknown, name: string): string {
  if (typeof value === "string") return value;
  throw badRequest(name, `\`${name}\` must be a string`);
}

/** A boolean, which may be left out. */
export function flag(value: unknown, name: string, byDefault: boolean): boolean {
  const given = value ?? byDefault;
  if (typeof given === "boolean") return given;
  throw badRequest(name, `\`${name}\` must be true or false`);
}

/** A number of things. */
export function whole(value: number, name: string): number {
  if (Number.isInteger(value) && value >= 0) return value;
  throw badRequest(name, `\`${name}\` must be a whole number from 0`);
}

/** A list, which may be left out. */
export function list<T>(items: Iterable<T> | null | undefined, name: string): T[] | undefined {
  if (items === undefined || items === null) return undefined;
  if (typeof items === "object" && Symbol.iterator in items) return [...items];
  throw badRequest(name, `\`${name}\` must be a list`);
}

/** An object, such as a record. */
export function object<T extends object>(value: T, name: string): T {
  const given: unknown = value;
  if (typeof given === "object" && given !== null && !Array.isArray(given) && !isDate(given)) return value;
  throw badRequest(name, `\`${name}\` must be an object`);
}

/** Options, of which none is misspelt: that one would be ignored without a word. */
export function known<T extends object>(options: T, names: readonly (keyof T & string)[]): T {
  for (const name of Object.keys(object(options, "options"))) {
    if (!(names as readonly string[]).includes(name)) {
      throw badRequest(name, `there is no option \`${name}\` here; there are \`${names.join("`, `")}\``);
    }
    // JSON would turn it into null, which means "not given".
    if (Number.isNaN(options[name as keyof T])) throw badRequest(name, `\`${name}\` is NaN`);
  }
  return options;
}

/** The arguments of a request, as JSON. */
export function encode(values: Record<string, unknown>): string {
  try {
    return JSON.stringify(values);
  } catch (cause) {
    throw badRequest("arguments", `the arguments cannot be written as JSON: ${String(cause)}`);
  }
}

/** The content of a file: its text, or its bytes in UTF-8, or in UTF-16 with a byte-order mark. */
export type FileContent = string | Uint8Array | ArrayBuffer;

/** The bytes of a file. They may be the caller's own, and not a copy. */
export function bytes(content: FileContent, name: string): Uint8Array {
  if (typeof content === "string") return new TextEncoder().encode(content);
  if (ArrayBuffer.isView(content)) return new Uint8Array(content.buffer, content.byteOffset, content.byteLength);
  if (isA("ArrayBuffer", content)) return new Uint8Array(content);
  throw badRequest(name, `\`${name}\` must be a string, a Uint8Array or an ArrayBuffer`);
}

/** Whether a value is a `Date`, of any realm. */
export function isDate(value: unknown): value is Date {
  return value instanceof Date || isA("Date", value);
}

/** Unlike `instanceof`, this also knows a value from another realm, such as a test runner's. */
function isA(type: string, value: unknown): boolean {
  return Object.prototype.toString.call(value) === `[object ${type}]`;
}
