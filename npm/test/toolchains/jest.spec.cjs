const { expect, test } = require("@jest/globals");

test("every entry point works", () => {
  expect(require("./requires.cjs").verdict).toBe("all work");
});
