use loop_store::{Code, HistoryOptions, LoopHistory, Outcome};

use super::*;

fn history(view: &View, options: Value, now: &str) -> LoopHistory {
    let options: HistoryOptions = serde_json::from_value(options).unwrap();
    view.history(at(now), &options).unwrap().loops.remove(0)
}

fn outcomes(view: &View, now: &str) -> String {
    column(history(view, json!({"loop_id": "loop_a"}), now), "entries", "outcome")
}

fn on(day: u32, changes: Value) -> Value {
    with(instance(&format!("task_{day}"), "loop_a", &format!("2026-01-0{day}")), changes)
}

#[test]
fn each_occurrence_has_the_outcome_of_its_task() {
    let now = "2026-01-06T09:00:00Z";
    let tasks = json!([
        on(1, json!({"status": "done"})),
        on(2, json!({"status": "cancelled", "due_at": "2026-01-02"})),
        on(4, json!({"status": "blocked", "due_at": "2026-01-06T08:59:59Z"})),
        on(5, json!({"due_at": now})),
        on(7, json!({})),
    ]);
    let view = view_of_loop(rule("FREQ=DAILY"), tasks);
    assert_eq!(outcomes(&view, now), "done cancelled missed overdue open missed");
    assert_eq!(
        json!(history(&view, json!({}), now)),
        json!({
            "loop_id": "loop_a", "entries": [], "truncated": false,
            "counts": {"done": 1, "cancelled": 1, "open": 1, "overdue": 1, "missed": 2},
        })
    );
    let late = history(&view, json!({"from": "2026-01-04T09:00:00Z", "latest": 2}), now);
    assert_eq!((late.counts.done, late.counts.overdue, late.counts.missed), (0, 1, 1));
    assert_eq!(late.latest, [Outcome::Open, Outcome::Missed]);
}

#[test]
fn a_task_of_no_occurrence_appears_at_its_own_time() {
    let tasks = json!([
        with(dated("task_old", "old", "2026-01-05T10:00:00Z"), json!({"status": "done"})),
        with(instance("task_undated", "loop_a", "k"), json!({"due_at": "2026-01-09"})),
    ]);
    let options = || json!({"loop_id": "loop_a"});
    let now = "2026-01-10T00:00:00Z";
    let weekly = history(&view_of_loop(rule("FREQ=WEEKLY"), tasks.clone()), options(), now);
    assert_eq!(column(&weekly, "entries", "occurrence_key"), "2026-W01 old 2026-W02 k");

    let manual = history(&view_of_loop(json!({"timezone": "Asia/Tokyo"}), tasks), options(), now);
    assert_eq!(
        json!(manual.entries[0]),
        json!({
            "occurrence_at": "2026-01-05T10:00:00.000Z", "local": "2026-01-05T19:00:00+09:00",
            "occurrence_key": "old", "task_id": "task_old", "outcome": "done",
        })
    );
}

#[test]
fn a_loop_that_is_not_active_misses_nothing_after_its_last_change() {
    let paused = json!({"status": "paused", "updated": "2026-01-02T12:00:00Z"});
    let view = view_of_loop(with(rule("FREQ=DAILY"), paused), json!([on(4, json!({}))]));
    assert_eq!(outcomes(&view, "2026-02-01T00:00:00Z"), "missed missed open");
}

#[test]
fn it_covers_the_newest_ten_thousand_entries() {
    let minutely = json!({"kind": "cron", "expression": "* * * * *", "anchor_tz": "UTC"});
    let view = view_of_loop(json!({"recurrence": minutely}), json!([]));
    // 9,999 minutes are 6 days, 22 hours and 39 minutes.
    for (now, oldest, truncated) in [
        ("2026-01-07T22:39:00Z", "2026-01-01T00:00:00Z", false),
        ("2026-01-07T22:40:00Z", "2026-01-01T00:01:00Z", true),
    ] {
        let told = history(&view, json!({"loop_id": "loop_a"}), now);
        assert_eq!((told.counts.missed, told.entries.len()), (10_000, 10_000));
        assert_eq!((told.entries[0].occurrence_at, told.truncated), (at(oldest), truncated));
    }
}

#[test]
fn an_unreadable_schedule_is_skipped_and_a_hidden_loop_is_unknown() {
    let (view, now) = (lived_in("viewer"), at("2026-12-15T00:00:00Z"));
    let mut options = HistoryOptions::default();
    let all = view.history(now, &options).unwrap();
    assert_eq!(column(&all, "skipped", "loop_id"), "loop_future_kind loop_legacy");
    options.loop_id = Some(id("loop_mentor"));
    assert_eq!(view.history(now, &options).unwrap_err().code(), Code::UnknownTaskLoop);
}
