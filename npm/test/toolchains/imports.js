// Loads every entry point by `import`.
import * as root from "task-loops";
import * as calendar from "task-loops/calendar";
import * as schedule from "task-loops/schedule";
import * as schemas from "task-loops/schemas";
import * as state from "task-loops/state";
import * as store from "task-loops/store";
import check from "./check.cjs";

export const verdict = check({ root, calendar, schedule, schemas, state, store });
console.log(verdict);
