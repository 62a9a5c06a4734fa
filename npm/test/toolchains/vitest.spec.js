import { expect, test } from "vitest";
import { verdict } from "./imports.js";

test("every entry point works", () => {
  expect(verdict).toBe("all work");
});
