/** Asks each entry point a question, and gives "all work" or the answers that were wrong. */
module.exports = function check({ root, calendar, schedule, schemas, state, store }) {
  const title = "Zoë 🏊 水泳";
  const { loop } = store.Store.of().view({ seed: true }).getTaskLoop("loop_weekly_checkin");
  const exported = calendar.exportCalendar([{ ...loop, title }]).text;
  const wrong = [
    [root.Recurrence.parse("FREQ=DAILY", { start: "2026-01-05T09:00", zone: "Asia/Tokyo" }).next(0).local, "2026-01-05T09:00:00+09:00"],
    [schedule.Schedule.cron("0 9 * * *", { zone: "Asia/Tokyo" }).next(0).local, "1970-01-02T09:00:00+09:00"],
    [calendar.importCalendar(exported).loops[0].title, title],
    [state.admit(true, null), false],
    [schemas.schemas.loop.$id, "urn:task-loops:v0:loop"],
  ].filter(([answer, expected]) => answer !== expected);
  return wrong.length === 0 ? "all work" : JSON.stringify(wrong);
};
