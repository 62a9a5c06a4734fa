use std::time::Duration;

use loop_state::{History, Timestamp, Version};

use super::*;

const WORK: &str = "Bisect the slow start-up on Windows";
const ESCALATION: &str = "Signing key expires in January";
const RISK: &str = "A quarantined test can hide a real regression";
const DONE: &str = "Quarantine the flaky upload test";
const LESSON: &str = "Time-outs on the Arm runner";

fn after(previous: &str, changes: &[(&str, &str)]) -> String {
    let next =
        changes.iter().fold(fixture("good.yaml"), |text, (old, new)| text.replacen(old, new, 1));
    places(&check(
        Checker::new().policy(&sample_policy()).previous(&Document::parse(previous).unwrap()),
        &next,
    ))
}

#[test]
fn an_entry_leaves_its_list_only_for_a_place_that_accounts_for_it() {
    let good = fixture("good.yaml");
    for (text, dropped) in [
        (WORK, "dropped_work /in_progress"),
        (ESCALATION, "dropped_escalation /escalated"),
        (RISK, "dropped_risk /unresolved_risks"),
    ] {
        assert_eq!(after(&good, &[(text, "Another")]), dropped);
        assert_eq!(after(&good, &[(text, &text.to_uppercase().replace(' ', "  "))]), "");
        assert_eq!(after(&good, &[(text, "Another"), (DONE, text)]), "");
        assert_eq!(after(&good, &[(text, "Another"), (LESSON, &format!("{text} is moot."))]), "");
        assert_eq!(
            after(&good, &[(text, "Another"), (LESSON, &format!("Moot is {text}."))]),
            dropped
        );
    }
    assert_eq!(after(&good, &[(ESCALATION, WORK), (WORK, ESCALATION)]), "");
    assert_eq!(
        after(&good, &[(RISK, WORK), (WORK, RISK)]),
        "dropped_work /in_progress, dropped_risk /unresolved_risks"
    );
    assert_eq!(after(&good, &[(DONE, "Another"), (LESSON, "Another")]), "");
}

#[test]
fn a_previous_entry_with_restricted_content_may_go() {
    let previous = good_with("Rotating it", "Project Nightjar");
    assert_eq!(after(&previous, &[(ESCALATION, "Another")]), "");
    assert_eq!(after(&previous, &[(WORK, "Another")]), "dropped_work /in_progress");
}

#[test]
fn the_previous_record_is_this_loops_and_is_not_newer() {
    let good = fixture("good.yaml");
    assert_eq!(after(&good, &[("loop_ci_triage", "loop_other")]), "state_mismatch /loop_id");
    assert_eq!(after(&good, &[("14:42:00Z", "14:42:00+01:00")]), "state_mismatch /last_run");
    assert_eq!(after(&good, &[("2026-12-11T14:42:00Z", "null")]), "state_mismatch /last_run");
    assert_eq!(after(&good, &[("14:42:00Z", "13:42:00-01:00")]), "");
}

/// The messages of the drops between two records that have only these lists.
fn drops(before: &str, after: &str) -> Vec<String> {
    let findings = check(Checker::new().previous(&Document::parse(before).unwrap()), after);
    let dropped = findings.into_iter().filter(|found| found.code.as_str().starts_with("dropped_"));
    dropped.map(|found| found.message).collect()
}

#[test]
fn a_lesson_retires_an_item_in_whole_words() {
    for (item, note, retires) in [
        ("Bump serde", "bump  SERDE", true),
        ("Bump serde", "Bump serde. Nothing needs it", true),
        ("Bump serde", "Bump serde - moot", true),
        ("Bump serde.", "Bump serde is moot", true),
        ("Wait...", "Wait...: moot", true),
        ("Ask (again)", "Ask (again)and stop", true),
        ("Straße sperren", "STRASSE sperren: moot", true),
        ("鍵の更新", "鍵の更新は不要", true),
        ("Bump serde", "Bump serde_json", false),
        ("Bump serde", "Bump serde-yaml: moot", false),
        ("Bump serde.", "Bump serdes", false),
        ("Pin 1.2", "Pin 1.2.3: moot", false),
        ("Fix #12", "Fix #123: moot", false),
        ("Port to C", "Port to C++: moot", false),
        ("Open the cafe", "Open the cafe\u{301}: moot", false),
    ] {
        let found = drops(
            &format!("in_progress: [{{item: '{item}'}}]"),
            &format!("lessons_learned: [{{note: '{note}'}}]"),
        );
        assert_eq!(found.is_empty(), retires, "{item} / {note}");
    }
}

#[test]
fn only_what_is_new_excuses_a_drop() {
    let (lesson, done) =
        ("{date: 2026-01-01, note: 'Key: moot'}", "{item: Key, evidence: [A-1, A-2]}");
    let before =
        format!("escalated: [{{item: Key}}]\nlessons_learned: [{lesson}]\ncompleted: [{done}]");
    for (after, excuses) in [
        (format!("lessons_learned: [{{note: Other}}, {lesson}]\ncompleted: [{done}]"), false),
        ("lessons_learned: [{date: 2026-06-01, note: 'KEY:  moot.'}]".into(), false),
        ("completed: [{evidence: [A-2, A-1], item: key.}]".into(), false),
        (format!("lessons_learned: [{lesson}, {lesson}]"), true),
        (format!("completed: [{done}, {done}]"), true),
        ("completed: [{item: Key, evidence: A-3}]".into(), true),
    ] {
        assert_eq!(drops(&before, &after).is_empty(), excuses, "{after}");
    }
}

#[test]
fn a_rewording_points_to_the_likely_new_entry() {
    let before = "escalated: [{item: Signing key expired, reason: Only an admin can renew it}]";
    for (after, successor) in [
        (
            "escalated:\n- item: Quota\n- item: The signing key has expired",
            Some("/escalated/1, on line 3"),
        ),
        (
            "escalated: [{item: Renew the expired key, reason: Only an admin can renew it}]",
            Some("/escalated/0"),
        ),
        ("completed: [{item: Expired signing key}]", Some("/completed/0")),
        ("escalated: [{item: The disk is full}]", None),
    ] {
        let message = drops(before, after).concat();
        assert_eq!(message.contains("state rename"), successor.is_some(), "{message}");
        assert!(
            message.contains(successor.unwrap_or("is gone")) && !message.contains("key"),
            "{message}"
        );
    }
}

#[test]
fn a_last_run_may_be_a_day_ahead_and_no_stopped_loop_is_stale() {
    let at = |now| Checker::new().now(Timestamp::parse_instant(now).unwrap());
    let good = fixture("good.yaml");
    assert_eq!(places(&check(at("2026-12-10T14:42:00Z"), &good)), "");
    assert_eq!(places(&check(at("2026-12-10T14:41:59Z"), &good)), "future_run /last_run");

    let late = at("2027-01-01").max_age(Duration::from_secs(86_400));
    assert_eq!(places(&check(late, &good)), "stale_state /last_run");
    assert_eq!(places(&check(late, &good_with("2026-12-11T14:42:00Z", "null"))), "");
    let stopped = good_with("met: []", "met: [{condition: Done, evidence: OPS-1}]");
    assert_eq!(places(&check(late, &stopped)), "");
}

proptest::proptest! {
    #![proptest_config(seeded(200))]

    /// Each version holds some of four escalations, and lessons on some of them.
    #[test]
    fn a_history_owes_what_no_later_version_accounted_for(
        versions in proptest::collection::vec((0..16_u8, 0..16_u8), 2..8),
    ) {
        let record = |(held, learnt): (u8, u8)| {
            let list = |set: u8, field: &str| {
                let members = (0..4).filter(|bit| set >> bit & 1 == 1);
                members.map(|bit| format!("{{{field}: e{bit}}}")).collect::<Vec<_>>().join(",")
            };
            let (held, learnt) = (list(held, "item"), list(learnt, "note"));
            Document::parse(&format!("loop_id: a\nescalated: [{held}]\nlessons_learned: [{learnt}]")).unwrap()
        };
        let mut owed = 0;
        for pair in versions.windows(2) {
            let [(held, learnt), (holds, learns)] = [pair[0], pair[1]];
            owed = (owed | held) & !holds & !(learns & !learnt);
        }

        let (policy, now) = (Policy::default(), Timestamp::parse_instant("2026-01-01").unwrap());
        let mut history = History::new(&policy, now, None, []);
        let (last, earlier) = versions.split_last().unwrap();
        for (index, version) in earlier.iter().enumerate() {
            history.commit(&index.to_string(), [Version::new(record(*version), "a.yaml")]);
        }
        let findings = Checker::new().history(&history).check(&record(*last));
        let dropped = findings.iter().filter(|found| found.code == Code::DroppedEscalation);
        assert_eq!(dropped.count(), owed.count_ones() as usize);
    }
}

#[test]
fn an_entry_without_its_dash_is_owed() {
    let lone = |item: &str| format!(r#"{{"escalated": {{"item": "{item}", "owner": "Ana"}}}}"#);
    assert_eq!(after(&lone(ESCALATION), &[]), "");
    assert_eq!(after(&lone("Quota is spent"), &[]), "dropped_escalation /escalated");
}

#[test]
fn a_lesson_retires_only_the_longest_entry_that_it_starts_with() {
    let before = "escalated: [{item: Disk full}, {item: Disk full on db2}]";
    let lesson = |note: &str| format!("lessons_learned: [{{note: '{note}'}}]");
    for (after, dropped) in [
        (lesson("Disk full on db2: moot"), "/escalated/0,"),
        (
            lesson("Disk full on db2: moot") + "\nescalated: [{item: Disk full on db2}]",
            "/escalated/0,",
        ),
        (lesson("Disk full on db3: moot"), "/escalated/1,"),
        (lesson("Disk full on db22"), "/escalated/1,"),
    ] {
        let found = drops(before, &after);
        assert!(found.len() == 1 && found[0].contains(dropped), "{after}: {found:?}");
    }
}

#[test]
fn entries_with_the_same_text_are_counted() {
    let (first, second) = ("{item: Fix, next_action: Write}", "{item: Fix, next_action: Test}");
    let before = format!("in_progress: [{first}, {second}]");
    for (after, dropped) in [
        (format!("in_progress: [{first}]"), &["/in_progress/1,"][..]),
        (format!("in_progress: [{second}]"), &["/in_progress/0,"]),
        (format!("in_progress: [{second}]\ncompleted: [{{item: Fix}}]"), &[]),
        (format!("in_progress: [{second}]\nescalated: [{{item: Fix}}]"), &[]),
        ("completed: [{item: Fix}]".into(), &["/in_progress/1,"]),
        ("escalated: [{item: Fix}]".into(), &["/in_progress/1,"]),
        ("lessons_learned: [{note: 'Fix: moot'}]".into(), &["/in_progress/1,"]),
        ("completed: [{item: Fix}]\nlessons_learned: [{note: 'Fix: moot'}]".into(), &[]),
    ] {
        let found = drops(&before, &after);
        assert_eq!(found.len(), dropped.len(), "{after}");
        assert!(found.iter().zip(dropped).all(|(found, place)| found.contains(place)), "{found:?}");
    }
}
