// typescript-eslint needs the JavaScript API that TypeScript 7 lacks. So in package.json
// `typescript` is version 6, for the linter alone, and `tsc` comes from `@typescript/native`.
import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import globals from "globals";
import typescript from "typescript-eslint";

export default defineConfig(
  // check.mjs generates it.
  { ignores: ["fixtures.ts"] },
  js.configs.recommended,
  { files: ["**/*.ts"], extends: [typescript.configs.strict] },
  { languageOptions: { globals: globals.nodeBuiltin }, rules: { eqeqeq: "error", "prefer-const": "error" } },
);
