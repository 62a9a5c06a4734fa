/**
 * The JSON Schemas and the types of every record and answer. It loads no WebAssembly.
 *
 * @module
 */

export type * from "./generated/types.js";
export { schemas, type SchemaName } from "./generated/schemas.js";
