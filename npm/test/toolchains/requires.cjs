// Loads every entry point by `require`.
exports.verdict = require("./check.cjs")({
  root: require("task-loops"),
  calendar: require("task-loops/calendar"),
  schedule: require("task-loops/schedule"),
  schemas: require("task-loops/schemas"),
  state: require("task-loops/state"),
  store: require("task-loops/store"),
});
console.log(exports.verdict);
