//! Overrides with `RANGE=THISANDFUTURE`. 1 June 2026 is a Monday.

use super::*;

fn from(id: &str, lines: &str) -> String {
    format!("RECURRENCE-ID;RANGE=THISANDFUTURE:2026{id}T090000Z | {lines}")
}

fn series(rule: &str, overrides: &[&str]) -> Import {
    imported(
        &[&[format!("DTSTART:20260601T090000Z | RRULE:FREQ={rule}").as_str()], overrides].concat(),
    )
}

#[test]
fn later_occurrences_move_by_the_same_days_and_time() {
    let next_day = from("0607", "DTSTART:20260608T110000Z");
    assert_shows(
        &series("WEEKLY;INTERVAL=2;BYDAY=MO,SU;UNTIL=20260621T090000Z", &[&next_day]),
        "2026-06-01T09:00 2026-06-08T11:00 2026-06-16T11:00 2026-06-22T11:00",
    );
    assert_shows(
        &series("MONTHLY;COUNT=3", &[&from("0701", "DTSTART:20260704T080000Z")]),
        "2026-06-01T09:00 2026-07-04T08:00 2026-08-04T08:00",
    );
}

#[test]
fn exceptions_name_the_original_times() {
    let rule = "DAILY;COUNT=6 | EXDATE:20260603T090000Z | RDATE:20260610T120000Z";
    let stays = "RECURRENCE-ID:20260604T090000Z | DTSTART:20260604T090000Z";
    let [first, second] =
        [from("0602", "DTSTART:20260602T100000Z"), from("0606", "DTSTART:20260606T110000Z")];
    assert_shows(
        &series(rule, &[&first, stays, &second]),
        "2026-06-01T09:00 2026-06-02T10:00 2026-06-04T09:00 2026-06-05T10:00 2026-06-06T11:00 2026-06-10T14:00",
    );
}

#[test]
fn a_cancellation_ends_the_series() {
    assert_shows(
        &series("DAILY", &[&from("0603", "STATUS:CANCELLED")]),
        "2026-06-01T09:00 2026-06-02T09:00",
    );
}

#[test]
fn a_move_that_no_rule_describes_is_skipped() {
    let import = series("MONTHLY;BYDAY=1MO", &[&from("0706", "DTSTART:20260707T090000Z")]);
    assert_skipped(&import, 11, Code::InvalidRecurrence, "RANGE");
}

#[test]
fn an_id_with_the_wrong_time_means_the_only_occurrence_of_its_day() {
    let at_midnight = |day| {
        format!(
            "RECURRENCE-ID;RANGE=THISANDFUTURE:202606{day}T000000Z | DTSTART:202606{day}T110000Z"
        )
    };
    assert_shows(
        &series("WEEKLY;COUNT=3", &[&at_midnight("08")]),
        "2026-06-01T09:00 2026-06-08T11:00 2026-06-15T11:00",
    );
    assert_skipped(
        &series("WEEKLY;COUNT=3", &[&at_midnight("09")]),
        11,
        Code::InvalidRecurrence,
        "RANGE",
    );
}

#[test]
fn a_new_start_in_a_gap_keeps_its_time_of_day() {
    let import = imported(&[
        "DTSTART;TZID=Europe/Berlin:20260328T090000 | RRULE:FREQ=DAILY;COUNT=3",
        "RECURRENCE-ID;RANGE=THISANDFUTURE:20260329T090000 | DTSTART:20260329T023000",
    ]);
    assert_shows(&import, "2026-03-28T08:00 2026-03-29T01:30 2026-03-30T00:30");
}

#[test]
fn a_newer_range_replaces_or_cancels_a_moved_occurrence() {
    let moved = "RECURRENCE-ID:20260608T090000Z | DTSTART:20260609T090000Z | SEQUENCE:1";
    let later = from("0608", "DTSTART:20260608T110000Z | SEQUENCE:2");
    assert_shows(&series("WEEKLY;COUNT=2", &[moved, &later]), "2026-06-01T09:00 2026-06-08T11:00");
    let cancelled = series("WEEKLY", &[moved, &from("0601", "STATUS:CANCELLED | SEQUENCE:2")]);
    assert_shows(&cancelled, "");
    assert_eq!(kinds(&cancelled), [NoteKind::Cancelled]);
}
