use loop_rrule::LoopBuilder;
use loop_schema::chrono::{DateTime, Utc};
use serde_json::{Value, json};

use super::*;
use crate::read::{compile, parse_run};
use crate::series::{RunId, due_from};

/// A time in June 2026, such as `02T08:00`.
fn at(time: &str) -> DateTime<Utc> {
    format!("2026-06-{time}:00Z").parse().unwrap()
}

/// A loop that occurs each day at 07:30 UTC, from 2 June on.
fn daily(runs: &[Value], now: &str) -> Series {
    let builder = LoopBuilder::new("loop_a".parse().unwrap(), "A".parse().unwrap(), "UTC");
    let record = builder.cron("30 7 * * *").build(at("01T12:00")).unwrap();
    let (record, schedule) = compile(&json!(record).to_string()).unwrap();
    let runs = runs.iter().map(|run| parse_run(&run.to_string()).unwrap()).collect();
    let from = due_from(record.raw());
    Series::new(record, schedule, runs, from, at(now))
}

/// The run of a day, whose last attempt ended at 08:00. `run` adds to that attempt's fields.
fn run(day: u8, status: &str, mut run: Value) -> Value {
    let ended = format!("2026-06-{day:02}T08:00:00Z");
    (run["started_at"], run["ended_at"]) = (json!(ended), json!(ended));
    let key = format!("2026-06-{day:02}T07:30");
    json!({"status": status, "occurrence_key": key, "occurrence_at": format!("{key}:00Z"), "run": run})
}

fn failed(day: u8, attempt: u32) -> Value {
    run(day, "blocked", json!({"attempt": attempt, "reason": "command_failed"}))
}

/// The plan in a few words.
fn planned(series: &Series, job: &str, options: &RunOptions) -> String {
    let job = (!job.is_empty()).then(|| Job::parse(&format!("command: x\n{job}")).unwrap());
    let facts =
        Facts { series, source: None, job: job.as_ref(), has_stopped: false, obstacle: None };
    match plan(&facts, options) {
        Ok(Plan::Run(slot)) => format!("run {}", slot.key),
        Ok(Plan::TooLate(slot)) => format!("cancel {}", slot.key),
        Ok(Plan::Nothing(reason)) => reason.to_string(),
        Ok(Plan::Held(_)) => "held".into(),
        Err(error) => error.code().to_string(),
    }
}

fn plain(series: &Series, job: &str) -> String {
    planned(series, job, &RunOptions::default())
}

#[test]
fn only_the_latest_occurrence_is_due_and_only_once() {
    assert_eq!(plain(&daily(&[], "02T07:29"), ""), "not_due");
    assert_eq!(plain(&daily(&[], "05T07:30"), ""), "run 2026-06-05T07:30");
    assert_eq!(plain(&daily(&[run(5, "done", json!({}))], "06T07:00"), ""), "not_due");
}

#[test]
fn a_pending_run_is_due_however_old_it_is() {
    let options = RunOptions { max_late: Some(Duration::from_secs(60)), ..RunOptions::default() };
    let mut series = daily(&[run(2, "pending", json!({}))], "09T09:00");
    series.due_from = Some(at("08T00:00"));
    assert_eq!(planned(&series, "", &options), "run 2026-06-02T07:30");
    assert_eq!(planned(&daily(&[], "09T09:00"), "", &options), "cancel 2026-06-09T07:30");
}

#[test]
fn the_flag_allows_three_attempts_and_a_key_any_number() {
    let retry = RunOptions { retry: true, ..RunOptions::default() };
    assert_eq!(planned(&daily(&[failed(2, 2)], "02T08:00"), "", &retry), "run 2026-06-02T07:30");
    let spent = daily(&[failed(2, 3)], "02T08:00");
    assert_eq!(planned(&spent, "", &retry), "no_attempts_left");
    let named = RunOptions { key: Some("2026-06-02T07:30".parse().unwrap()), ..retry };
    assert_eq!(planned(&spent, "", &named), "run 2026-06-02T07:30");
}

#[test]
fn a_jobs_wait_doubles_and_a_newer_occurrence_comes_first() {
    for (attempt, now, expected) in [
        (1, "02T08:09", "not_due"),
        (1, "02T08:10", "run 2026-06-02T07:30"),
        (2, "02T08:19", "not_due"),
        (2, "02T08:20", "run 2026-06-02T07:30"),
        (3, "02T08:39", "not_due"),
        (3, "02T08:40", "run 2026-06-02T07:30"),
        (4, "03T07:00", "not_due"),
        (1, "03T07:30", "run 2026-06-03T07:30"),
    ] {
        assert_eq!(
            plain(&daily(&[failed(2, attempt)], now), "retries: 3"),
            expected,
            "{attempt} {now}"
        );
    }
}

#[test]
fn a_limit_holds_only_a_loop_with_a_job_until_it_is_resumed() {
    let after =
        |status, counts: Value| daily(&[run(2, status, json!({"counts": counts}))], "03T08:00");
    let due = "run 2026-06-03T07:30";
    assert_eq!(plain(&after("blocked", json!({"failures_before": 3})), "retries: 0"), due);
    assert_eq!(plain(&after("blocked", json!({"failures_before": 4})), "retries: 0"), "held");
    assert_eq!(plain(&after("blocked", json!({"failures_before": 4})), ""), due);
    assert_eq!(plain(&after("done", json!({"failures_before": 4})), "retries: 0"), due);
    assert_eq!(plain(&after("done", json!({"attempts": 6})), "max_attempts: 7"), due);
    assert_eq!(plain(&after("done", json!({"attempts": 7})), "max_attempts: 7"), "held");
    assert_eq!(
        plain(&after("done", json!({"attempts": 7, "resumed": true})), "max_attempts: 7"),
        due
    );
}

#[test]
fn an_occurrence_that_was_given_up_or_pruned_never_runs_again() {
    let key: OccurrenceKey = "2026-06-02T07:30".parse().unwrap();
    let named = RunOptions { key: Some(key.clone()), ..RunOptions::default() };
    let (mut given_up, mut pruned) = (daily(&[], "02T09:00"), daily(&[], "02T09:00"));
    given_up.spent.push(RunId { key, at: at("02T07:30").try_into().unwrap() });
    pruned.pruned_before = Some(at("02T08:00"));
    for series in [given_up, pruned] {
        assert_eq!(plain(&series, ""), "not_due");
        assert_eq!(planned(&series, "", &named), "occurrence_exists");
    }
}

#[test]
fn an_extra_run_has_its_own_key_and_hides_no_occurrence() {
    let extra = json!({"status": "done", "occurrence_key": "extra-20260602T090000", "due_at": "2026-06-02T09:00:00Z"});
    let series = daily(&[extra], "02T09:00");
    assert_eq!(plain(&series, ""), "run 2026-06-02T07:30");
    let options = RunOptions { extra: true, ..RunOptions::default() };
    assert_eq!(planned(&series, "", &options), "run extra-20260602T090000.2");
}
