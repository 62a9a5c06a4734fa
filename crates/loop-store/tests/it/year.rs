//! A year of loops, in which Knowtation makes instances too, and the orchestrator has outages.

mod knowtation;

use std::collections::BTreeMap;

use chrono::{Days, TimeDelta};
use loop_store::loop_rrule::{Occurrence, Schedule};
use loop_store::loop_schema::{TaskLoop, format_instant};
use loop_store::{CatchUp, HistoryOptions};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use super::*;
use knowtation::Knowtation;

/// Their instances get the same ids.
const LOOPS: [&str; 2] = ["loop_weekly_mentor_checkin_north", "loop_weekly_mentor_checkin_south"];
const ZONES: &[&str] = &["UTC", "America/Los_Angeles", "Australia/Sydney", "Europe/Berlin"];

fn schedules() -> impl Strategy<Value = Value> {
    (0..8_usize, select(ZONES), 0..24 * 7_i64).prop_map(|(kind, zone, hour)| {
        let start = format_instant(at("2026-01-01T00:30:00Z") + TimeDelta::hours(hour));
        let rule =
            |rule| json!({"kind": "rrule", "rrule": rule, "dtstart": start, "anchor_tz": zone});
        let every =
            |n, unit| json!({"kind": "interval", "every": n, "unit": unit, "anchor_at": start});
        let kinds = [
            rule("FREQ=DAILY;INTERVAL=3"),
            rule("FREQ=WEEKLY;BYDAY=MO,SU"),
            rule("FREQ=MONTHLY;BYDAY=-1SU"),
            json!({"kind": "cron", "expression": "30 2,14 * * SUN", "anchor_tz": zone}),
            every(4, "day"),
            every(1, "week"),
            every(2, "week"),
            every(1, "month"),
        ];
        json!({"recurrence": kinds[kind], "timezone": zone})
    })
}

/// The occurrence of each task of a loop, by the rule read word for word.
fn pairs(record: &Value, all: &[Occurrence], tasks: &[Value]) -> Vec<(DateTime<Utc>, Value)> {
    let schedule =
        Schedule::try_from(&serde_json::from_value::<TaskLoop>(record.clone()).unwrap()).unwrap();
    let own: Vec<_> = tasks.iter().filter(|task| task["loop_ref"] == record["loop_id"]).collect();
    let time = |task: &Value| at(task["occurrence_at"].as_str().unwrap());
    let is_default = |task: &Value| task["occurrence_at"] == record["recurrence"]["anchor_at"];
    let exact: Vec<_> = own.iter().filter(|task| !is_default(task)).map(|it| time(it)).collect();
    let mut free = all.iter().filter(|it| !exact.contains(&it.at()));
    let pair = |task: &Value| {
        let (time, day) = (time(task), schedule.local_time(time(task)).date_naive());
        let on_day = all.iter().filter(|it| it.local().date_naive() == day);
        let found = (is_default(task).then(|| free.next()).flatten())
            .or_else(|| all.iter().find(|it| it.at() == time))
            .or_else(|| all.iter().find(|it| task["occurrence_key"] == it.key().as_str()))
            .or_else(|| on_day.min_by_key(|it| (it.at() - time).abs()));
        (found.unwrap().at(), task["task_id"].clone())
    };
    own.into_iter().map(pair).collect()
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 24,
        rng_seed: RngSeed::Fixed(2026),
        failure_persistence: None,
        max_shrink_iters: 0,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_year_loses_nothing_and_doubles_nothing(
        changes in [schedules(), schedules()],
        // The days to the orchestrator's next pass, of which the long ones are outages.
        gaps in vec(prop_oneof![6 => 1..4_u64, 1 => 10..40_u64], 365),
        // For each occurrence, whether somebody asks Knowtation for it, and how many minutes later.
        requests in vec(proptest::option::weighted(0.2, 0..25_i64), 130),
        catch_up in select(&[CatchUp::All, CatchUp::All, CatchUp::Latest][..]),
    ) {
        let loops = LOOPS.iter().zip(changes).map(|(id, changes)| series(id, changes));
        let mut hub = Knowtation::new(loops.collect());
        let (start, end) = (at("2026-01-01T00:00:00Z"), at("2027-01-01T00:00:00Z"));
        let occurrences = |name| hub.view().schedule(&id(name)).unwrap().range(start..end).collect();
        let all: [Vec<Occurrence>; 2] = LOOPS.map(occurrences);

        // A pass is `None`. It is on the hour, so never between an occurrence and its request.
        let mut events = vec![(end, None)];
        let mut pass = start;
        for gap in gaps {
            pass = pass + Days::new(gap);
            events.extend((pass < end).then_some((pass, None)));
        }
        for (index, all) in all.iter().enumerate() {
            let asked = all.iter().zip(requests.iter().skip(index));
            events.extend(asked.filter_map(|(it, late)| Some((it.at() + TimeDelta::minutes((*late)?), Some(index)))));
        }
        events.sort();

        // When the orchestrator last passed, and the stretches that a request cut off from it.
        let (mut passed, mut cut_off) = (start, [Vec::new(), Vec::new()]);
        for (now, request) in events {
            if let Some(index) = request {
                hub.materialize(&json!({"loop_id": LOOPS[index]}), now).unwrap();
                cut_off[index].push(passed..=now);
                continue;
            }
            for proposal in hub.view().due(now, catch_up).due.into_iter().flat_map(|due| due.proposals) {
                prop_assert_eq!(hub.materialize(&json!(proposal), now), Ok(()));
            }
            passed = now;
        }

        let view = hub.view();
        prop_assert_eq!(view.due(end, CatchUp::All).due, []);
        for ((record, all), cut_off) in hub.loops.iter().zip(&all).zip(cut_off) {
            let mut tasks = BTreeMap::new();
            for (at, task) in pairs(record, all, &hub.tasks) {
                prop_assert_eq!(tasks.insert(at, task), None, "two tasks for {}", at);
            }
            let mut options = HistoryOptions::default();
            options.loop_id = Some(id(record["loop_id"].as_str().unwrap()));
            let entries = view.history(end, &options).unwrap().loops.remove(0).entries;
            prop_assert_eq!(entries.len(), all.len());
            for (entry, occurrence) in entries.iter().zip(all) {
                let task = tasks.remove(&occurrence.at());
                prop_assert_eq!(json!(entry)["outcome"] == "missed", task.is_none());
                let is_excused = cut_off.iter().any(|stretch| stretch.contains(&occurrence.at()));
                prop_assert!(task.is_some() || is_excused || catch_up == CatchUp::Latest, "{:?} is lost", entry);
                prop_assert_eq!((entry.occurrence_at, json!(entry.task_id)), (occurrence.at(), json!(task)));
            }
        }
    }
}
