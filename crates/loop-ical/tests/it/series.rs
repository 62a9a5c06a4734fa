//! What each part of a series becomes. Berlin is two hours ahead of UTC in summer.

use loop_schema::Recurrence;

use super::*;

const START: &str = "DTSTART;TZID=Europe/Berlin:20260601T090000";

fn daily(more: &str) -> String {
    format!("{START} | RRULE:FREQ=DAILY;COUNT=3 | {more}")
}

fn moved(id: &str, start: &str, more: &str) -> String {
    format!("RECURRENCE-ID;TZID=Europe/Berlin:{id} | DTSTART;TZID=Europe/Berlin:{start} | {more}")
}

#[test]
fn a_loop_keeps_its_recurrence_lines_and_nothing_private() {
    let private = "DESCRIPTION:secret | LOCATION:secret | ATTENDEE;CN=secret:mailto:secret@example.com \
        | BEGIN:VALARM | UID:b | SUMMARY:secret | END:VALARM | EXDATE:20260602T070000Z";
    let import = imported(&[&daily(private)]);
    let task_loop = serde_json::to_value(&import.loops[0]).unwrap();
    assert!(!serde_json::to_string(&import).unwrap().contains("secret"));
    assert_eq!(task_loop["title"], "Piano");
    assert_eq!(task_loop["created"], "2026-06-01T08:00:00.000Z");
    assert_eq!(
        task_loop["recurrence"]["source_ical"],
        format!("{START}\nRRULE:FREQ=DAILY;COUNT=3\nEXDATE:20260602T070000Z")
    );
}

#[test]
fn an_exdate_is_an_instant_or_the_occurrence_on_its_date() {
    for exdate in [
        "EXDATE:20260602T070000Z",
        "EXDATE:20260602T090000",
        "EXDATE;TZID=Asia/Tokyo:20260602T160000",
        "EXDATE;VALUE=DATE:20260602",
        "EXDATE:20260602,20260602T070000Z, 20260602",
    ] {
        assert_shows(&imported(&[&daily(exdate)]), "2026-06-01T07:00 2026-06-03T07:00");
    }
    let missed = imported(&[&daily("EXDATE:20260602T090000Z")]);
    assert_shows(&missed, "2026-06-01T07:00 2026-06-02T07:00 2026-06-03T07:00");
    assert_eq!((kinds(&missed), missed.notes[0].line), (vec![NoteKind::NoOccurrence], Some(7)));
}

#[test]
fn an_all_day_series_ignores_the_times_of_its_rule() {
    let series = "DTSTART;VALUE=DATE:20260601 | RRULE:FREQ=DAILY;BYHOUR=9;UNTIL=20260603T220000Z \
        | EXDATE:20260602T230000Z";
    let text = calendar(&events(&[series]));
    let import = import(text.as_bytes(), &options().timezone("Europe/Berlin")).unwrap();
    assert_shows(&import, "2026-05-31T22:00 2026-06-01T22:00 2026-06-03T22:00");
}

#[test]
fn an_override_moves_cancels_or_changes_nothing() {
    let with = |more: &[&str]| imported(&[more, &[daily("").as_str()]].concat());
    let later = moved("20260602T090000", "20260605T100000", "SEQUENCE:2");
    let import = with(&[&later, &moved("20260602T090000", "20260604T100000", "SEQUENCE:1")]);
    assert_shows(&import, "2026-06-01T07:00 2026-06-03T07:00 2026-06-05T08:00");
    assert_eq!(import.tasks[0].loop_ref, None);

    let cancelled = moved("20260602T090000", "20260602T090000", "STATUS:CANCELLED");
    assert_shows(&with(&[&cancelled]), "2026-06-01T07:00 2026-06-03T07:00");

    let unchanged = with(&[&moved("20260602T090000", "20260602T090000", "RRULE:FREQ=YEARLY")]);
    assert_shows(&unchanged, "2026-06-01T07:00 2026-06-02T07:00 2026-06-03T07:00");
    assert_eq!(unchanged.tasks, []);

    let (first, second) = ("20260601T090000", "20260602T090000");
    let swapped = with(&[&moved(first, second, ""), &moved(second, first, "")]);
    assert_shows(&swapped, "2026-06-01T07:00 2026-06-02T07:00 2026-06-03T07:00");
    assert_eq!(swapped.tasks.len(), 2);
}

#[test]
fn overrides_with_no_series_are_tasks() {
    let import = imported(&[
        &moved("20260602T090000", "20260602T090000", ""),
        &moved("20260603T090000", "20260604T100000", ""),
        &moved("20260605T090000", "20260605T090000", "STATUS:CANCELLED"),
    ]);
    assert_shows(&import, "2026-06-02T07:00 2026-06-04T08:00");
    assert_eq!(kinds(&import), [NoteKind::NoSeries]);
}

#[test]
fn extra_dates_and_a_start_off_the_rule_are_tasks_beside_the_count() {
    let import = imported(&[&format!(
        "{START} | RRULE:FREQ=WEEKLY;BYDAY=TU;COUNT=2 | EXDATE:20260621T100000Z \
        | RDATE:20260602T070000Z,20260621T100000Z | RDATE;VALUE=PERIOD:20260620T100000Z/PT1H"
    )]);
    assert_shows(&import, "2026-06-01T07:00 2026-06-02T07:00 2026-06-09T07:00 2026-06-20T10:00");
    assert_eq!(import.tasks.len(), 2);

    let no_rule = format!("{START} | RDATE:20260620T100000Z");
    let again = "RECURRENCE-ID:20260620T100000Z | DTSTART:20260622T100000Z";
    assert_shows(&imported(&[&no_rule, again]), "2026-06-01T07:00 2026-06-22T10:00");
    assert_shows(&imported(&[&format!("{START} | RRULE:FREQ=DAILY;UNTIL=20260501")]), "");
}

#[test]
fn a_start_in_a_gap_keeps_its_time_of_day() {
    let import =
        imported(&["DTSTART;TZID=Europe/Berlin:20260329T023000 | RRULE:FREQ=DAILY;COUNT=2"]);
    assert_shows(&import, "2026-03-29T01:30 2026-03-30T00:30");
}

#[test]
fn a_to_do_goes_by_its_start_or_else_its_due_time() {
    let to_do = |lines| {
        let text =
            calendar(&format!("BEGIN:VTODO | {lines} | RRULE:FREQ=DAILY;COUNT=1 | END:VTODO"));
        import(text.as_bytes(), &options()).unwrap()
    };
    assert_shows(&to_do("DUE:20260609T100000Z | DTSTART:20260608T100000Z"), "2026-06-08T10:00");
    assert_shows(&to_do("DUE:20260609T100000Z"), "2026-06-09T10:00");
    assert_eq!(to_do("DUE:20260609T100000Z").loops[0].title.as_str(), "Untitled");
    assert_skipped(&to_do("SUMMARY:a"), 2, Code::InvalidRecurrence, "DTSTART");
}

#[test]
fn rules_outside_the_subset_become_loops_an_interval_or_a_cron() {
    let of = |start, rule| imported(&[&format!("DTSTART:{start}T090000Z | RRULE:{rule}")]);
    let birthday = of("20260314", "FREQ=YEARLY;BYMONTHDAY=14");
    assert_shows(&birthday, "2026-03-14T09:00 2027-03-14T09:00 …");
    assert_eq!(kinds(&birthday), [NoteKind::OnceAYear]);
    let picked = of("20260314", "FREQ=YEARLY;BYMONTHDAY=14;BYSETPOS=1");
    assert_shows(&picked, "2026-03-14T09:00 2027-03-14T09:00 …");
    assert_shows(
        &of("20260314", "FREQ=YEARLY;BYMONTHDAY=14,15"),
        "2026-03-14T09:00 2026-03-15T09:00 2026-04-14T09:00 …",
    );

    let twice = of("20260601", "FREQ=DAILY;BYHOUR=9,17;COUNT=3 | EXDATE:20260601T170000Z");
    assert_shows(&twice, "2026-06-01T09:00 2026-06-02T09:00");
    assert_eq!(kinds(&twice), [NoteKind::Rewritten]);
    assert_eq!(kinds(&of("20260101", "FREQ=YEARLY;BYYEARDAY=1")), [NoteKind::Rewritten]);

    let clamped = "FREQ=MONTHLY;BYMONTHDAY=28,29,30;BYSETPOS=-1";
    assert_shows(&of("20260130", clamped), "2026-01-30T09:00 2026-02-28T09:00 2026-03-30T09:00 …");
    assert!(matches!(of("20260130", clamped).loops[0].recurrence, Recurrence::Interval(_)));
    let less_one = format!("{clamped} | EXDATE:20260228T090000Z");
    assert_shows(&of("20260130", &less_one), "2026-01-30T09:00 2026-03-30T09:00 …");

    let begun = of("20260101", "FREQ=HOURLY");
    assert_eq!(kinds(&begun), [NoteKind::Cron]);
    assert_eq!(shown(&begun, instant("2026-06-01T08:30Z").., 1), [instant("2026-06-01T09:00Z")]);
    for (start, rule) in [("20270101", "FREQ=HOURLY"), ("20260101", "FREQ=HOURLY;COUNT=5000")] {
        assert_skipped(&of(start, rule), 6, Code::InvalidRrule, "RRULE");
    }
    assert_eq!(of("20260101", "FREQ=HOURLY | EXDATE:20260701T090000Z").skipped.len(), 1);
}

#[test]
fn what_cannot_be_exact_is_skipped_whole_with_its_line() {
    for (line, code, detail) in [
        ("EXRULE:FREQ=WEEKLY", Code::InvalidRecurrence, "EXRULE"),
        ("RRULE:FREQ=WEEKLY", Code::InvalidRecurrence, "RRULE"),
        ("DTSTART:20260602T090000Z", Code::InvalidRecurrence, "DTSTART"),
        ("EXDATE:20260231T090000Z", Code::ParseError, "time"),
        ("EXDATE:06/02/2026", Code::ParseError, "time"),
        ("RDATE;TZID=Mars:20260609T090000", Code::UnknownTimezone, "TZID"),
        (";INTERVAL=2", Code::ParseError, "fold"),
    ] {
        assert_skipped(&imported(&[&daily(line)]), 7, code, detail);
    }
    let range = "RECURRENCE-ID;RANGE=THISANDPRIOR:20260602T070000Z | DTSTART:20260602T080000Z";
    assert_skipped(&imported(&[range, &daily("")]), 5, Code::InvalidRecurrence, "RANGE");
    let lunar = format!("{START} | RRULE:RSCALE=CHINESE;FREQ=YEARLY");
    assert_skipped(&imported(&[&lunar]), 6, Code::InvalidRrule, "RSCALE");
    assert_eq!(imported(&[&daily("RRULE:FREQ=DAILY;COUNT=3")]).loops.len(), 1);
}

#[test]
fn more_exdates_than_a_loop_holds_are_refused() {
    let with = |count| {
        let days = instant("2026-06-02").date_naive().iter_days().take(count);
        let days: Vec<_> = days.map(|day| day.format("%Y%m%d").to_string()).collect();
        imported(&[&format!("{START} | RRULE:FREQ=DAILY | EXDATE:{}", days.join(","))])
    };
    assert_shows(&with(10_000), "2026-06-01T07:00 2053-10-18T07:00 …");
    assert_skipped(&with(10_001), 7, Code::InvalidRrule, "exdates");
}

#[test]
fn single_events_and_cancelled_series_are_counted() {
    let cancelled = daily("EXRULE:FREQ=DAILY | STATUS:Cancelled");
    let import = imported(&[&cancelled, &moved("20260602T090000", "20260605T100000", ""), START]);
    assert_shows(&import, "");
    assert_eq!(kinds(&import), [NoteKind::NotRecurring, NoteKind::Cancelled]);
}

#[test]
fn from_leaves_out_what_is_over() {
    let text = calendar(&events(&[&daily("RDATE:20260610T090000Z")]));
    let counts = |from| {
        let import = import(text.as_bytes(), &options().from(instant(from))).unwrap();
        (import.loops.len(), import.tasks.len(), kinds(&import).contains(&NoteKind::Past))
    };
    assert_eq!(counts("2026-06-03T07:00:00Z"), (1, 1, false));
    assert_eq!(counts("2026-06-03T07:00:01Z"), (0, 1, true));
    assert_eq!(counts("2026-06-10T09:00:00Z"), (0, 1, true));
    assert_eq!(counts("2026-06-10T09:00:01Z"), (0, 0, true));
}

#[test]
fn the_latest_revision_of_a_series_holds() {
    let older = format!("{START} | RRULE:FREQ=YEARLY | SEQUENCE:1");
    let import = imported(&[&daily("SEQUENCE:2"), &older]);
    assert_shows(&import, "2026-06-01T07:00 2026-06-02T07:00 2026-06-03T07:00");
    assert_eq!(kinds(&import), [NoteKind::Duplicate]);
}

#[test]
fn ids_are_stable_and_differ_within_twenty_characters() {
    let series = |uid| {
        let event = events(&[&format!("{START} | RRULE:FREQ=DAILY;BYHOUR=9,17")]);
        event.replace("UID:a", &format!("UID:{uid}")).replace("Piano", "Wöchentliche Besprechung")
    };
    let ids = |uids: std::ops::Range<u32>, now| {
        let text = calendar(&uids.map(series).collect::<Vec<_>>().join(" | "));
        let import = import(text.as_bytes(), &ImportOptions::new(instant(now))).unwrap();
        import.loops.iter().map(|it| it.loop_id.to_string()).collect::<Vec<_>>()
    };
    let all = ids(0..200, "2026-06-01");
    assert!(all.iter().all(|id| id.starts_with("loop_wochentlich_") && id.len() == 25));
    assert_eq!(std::collections::HashSet::<_>::from_iter(&all).len(), 400);
    assert_eq!(ids(199..200, "2027-01-01"), all[398..]);
}

#[test]
fn a_position_counts_the_weekdays_of_its_own_period() {
    for (rule, expected) in [
        ("MONTHLY;BYDAY=TU;BYSETPOS=2", "2026-01-13T09:00 2026-02-10T09:00 …"),
        ("MONTHLY;BYDAY=TU;BYSETPOS=-3;COUNT=2", "2026-01-13T09:00 2026-02-10T09:00"),
        ("YEARLY;BYMONTH=1;BYDAY=TU;BYSETPOS=2", "2026-01-13T09:00 2027-01-12T09:00 …"),
        ("YEARLY;BYMONTH=1,2;BYDAY=TU;BYSETPOS=2", "2026-01-13T09:00 2027-01-12T09:00 …"),
    ] {
        let series = format!("DTSTART:20260113T090000Z | RRULE:FREQ={rule}");
        assert_shows(&imported(&[&series]), expected);
    }
}

#[test]
fn a_gap_in_the_past_does_not_keep_a_series_from_being_a_cron() {
    let hourly =
        |zone| imported(&[&format!("DTSTART;TZID={zone}:20150105T091500 | RRULE:FREQ=HOURLY")]);
    // Brazil's clocks last changed in 2019.
    let import = hourly("America/Sao_Paulo");
    assert_eq!(kinds(&import), [NoteKind::Cron]);
    assert_eq!(
        shown(&import, instant("2026-06-01T08:00Z").., 2),
        [instant("2026-06-01T08:15Z"), instant("2026-06-01T09:15Z")]
    );
    assert_skipped(&hourly("Europe/Berlin"), 6, Code::InvalidRrule, "FREQ");
}

#[test]
fn a_later_revision_of_the_series_deletes_a_moved_occurrence() {
    let change = moved("20260602T090000", "20260605T100000", "SEQUENCE:2");
    for exdate in ["EXDATE:20260602T070000Z", "EXDATE;VALUE=DATE:20260602"] {
        let at =
            |sequence| imported(&[&daily(&format!("{exdate} | SEQUENCE:{sequence}")), &change]);
        assert_shows(&at(2), "2026-06-01T07:00 2026-06-03T07:00 2026-06-05T08:00");
        assert_shows(&at(3), "2026-06-01T07:00 2026-06-03T07:00");
        assert_eq!(kinds(&at(3)), [NoteKind::NoOccurrence]);
    }
    let kept = imported(&[&daily("SEQUENCE:3"), &change]);
    assert_shows(&kept, "2026-06-01T07:00 2026-06-03T07:00 2026-06-05T08:00");
}

#[test]
fn a_rule_that_is_too_long_for_a_record_skips_only_its_series() {
    let both_ends = |last: i8| (1..=last).flat_map(|nth| [nth, -nth]);
    let weekdays = ["MO", "TU", "WE", "TH", "FR", "SA", "SU"]
        .map(|day| both_ends(5).map(|nth| format!("{nth}{day}")).collect::<Vec<_>>().join(","));
    let days = both_ends(31).map(|day| day.to_string()).collect::<Vec<_>>().join(",");
    let long = format!(
        "DTSTART:20260602T090000Z | RRULE:FREQ=MONTHLY;BYDAY={};BYMONTHDAY={days}",
        weekdays.join(",")
    );
    let records = imported(&[&long, "DTSTART:20260602T090000Z | RRULE:FREQ=DAILY"]);
    assert_eq!((records.loops.len(), records.skipped.len()), (1, 1));
    assert_eq!((records.skipped[0].line, &*records.skipped[0].detail), (6, "oversized"));
}
