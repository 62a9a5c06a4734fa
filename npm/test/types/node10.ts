// It is only compiled, with the oldest way of resolving modules and the default target.
export { Recurrence } from "task-loops";
export { importCalendar } from "task-loops/calendar";
export { Schedule } from "task-loops/schedule";
export { schemas } from "task-loops/schemas";
export { checkState } from "task-loops/state";
export { Store } from "task-loops/store";
