//! The files under `fixtures/calendars/faults/`. Each is reduced from a real export that is easy to misread.

use loop_schema::TaskStatus;

use super::*;

#[track_caller]
fn read(name: &str, options: ImportOptions) -> Import {
    import(fixture(&format!("faults/{name}.ics")).as_bytes(), &options).unwrap()
}

fn has_note(import: &Import, words: &str) -> bool {
    import.notes.iter().any(|note| note.message.contains(words))
}

#[test]
fn times() {
    for (name, expected) in [
        ("wrong-case-zone", "2026-01-05T18:00 2026-01-12T18:00 2026-01-19T18:00"),
        (
            "windows-name-other-offsets",
            "2026-06-01T16:00 2026-09-01T16:00 2026-12-01T16:00 2027-03-01T16:00",
        ),
        ("unmatched-override-dropped", "2026-06-01T09:00 2026-06-03T09:00 2026-06-04T09:01"),
        ("this-and-future", "2026-06-01T07:00 2026-06-08T07:00 2026-06-15T09:00 2026-06-22T09:00"),
    ] {
        assert_shows(&read(name, options()), expected);
    }
}

#[test]
fn days_of_all_day_series() {
    for zone in ["America/New_York", "Pacific/Honolulu", "UTC", "Pacific/Auckland"] {
        for (name, expected) in [
            ("allday-until-loses-last", &[4, 11, 18][..]),
            ("allday-exdate-utc", &[1, 2, 4]),
            ("allday-override-utc", &[1, 10, 15, 22]),
        ] {
            assert_eq!(
                days_of_month(&read(name, options().timezone(zone)), zone),
                expected,
                "{name} in {zone}"
            );
        }
    }
}

#[test]
fn what_is_changed_or_left_out_gets_a_note() {
    for (name, words, loops) in [
        ("utc-start-named-zone", "Europe/Berlin", 1),
        ("retitled-override", "Exam", 1),
        ("count-minus-one", "COUNT=-1", 1),
        ("bare-vevent", "BEGIN:VCALENDAR", 1),
        ("completed-todo", "1 completed series", 0),
        ("cancelled-by-method", "1 cancelled series", 0),
    ] {
        let import = read(name, options().timezone("UTC"));
        assert!(has_note(&import, words), "{name}: {import:?}");
        assert_eq!(
            (import.loops.len(), import.tasks.len(), import.skipped.len()),
            (loops, 0, 0),
            "{name}"
        );
    }
    let extended = imported(&["DTSTART:20260601T090000Z | RRULE:FREQ=DAILY;X-APP=1;COUNT=2"]);
    assert_shows(&extended, "2026-06-01T09:00 2026-06-02T09:00");
    assert!(has_note(&extended, "X-APP=1"));
}

#[test]
fn the_caller_can_name_an_unknown_zone() {
    for (name, tzid, first) in [
        (
            "unknown-zone-no-override",
            "(UTC-05:00) Eastern Time (US and Canada)",
            "2026-06-01T16:00 …",
        ),
        ("old-vtimezone-skipped", "US-Eastern", "2007-06-21T12:00 …"),
    ] {
        assert_eq!(read(name, options()).skipped[0].code, Code::UnknownTimezone);
        assert_shows(&read(name, options().zone(tzid, "America/New_York")), first);
    }
}

#[test]
fn a_completed_override_is_a_done_task_whether_or_not_it_moved() {
    let moved = fixture("faults/completed-override.ics");
    for (text, day) in [(moved.replace("20260609", "20260608"), 8), (moved, 9)] {
        let import = import(text.as_bytes(), &options()).unwrap();
        assert_eq!(days_of_month(&import, "Europe/Berlin"), [1, day, 15, 22]);
        assert_eq!(import.tasks[0].status, TaskStatus::Done);
    }
}

#[test]
fn a_cancellation_in_a_later_calendar_cancels_the_series() {
    let invitation = calendar(&events(&["DTSTART:20260601T090000Z | RRULE:FREQ=DAILY;COUNT=2"]));
    let with = |lines| {
        let text = invitation.clone() + &calendar(&format!("METHOD:CANCEL | {}", events(&[lines])));
        import(text.as_bytes(), &options()).unwrap()
    };
    assert_shows(&with("DTSTART:20260601T090000Z | SEQUENCE:1"), "");
    assert_shows(&with("RECURRENCE-ID:20260601T090000Z | SEQUENCE:1"), "2026-06-02T09:00");
}

#[test]
fn a_cancelled_revision_in_a_later_calendar_cancels_the_series() {
    let series = |more| {
        calendar(&events(&[&format!("DTSTART:20260601T090000Z | RRULE:FREQ=DAILY | {more}")]))
    };
    let text = series("SEQUENCE:0") + &series("SEQUENCE:1 | STATUS:CANCELLED");
    assert_shows(&import(text.as_bytes(), &options()).unwrap(), "");
}

#[test]
fn extra_dates_and_overrides_do_not_depend_on_the_readers_zone() {
    let in_new_york = |lines: &[&str]| {
        import(calendar(&events(lines)).as_bytes(), &options().timezone("America/New_York"))
            .unwrap()
    };
    let all_day = in_new_york(&["DTSTART:20260601 | RDATE;TZID=Europe/Berlin:20260605T000000"]);
    assert_eq!(days_of_month(&all_day, "America/New_York"), [1, 5]);
    let timed = in_new_york(&[
        "DTSTART;TZID=Europe/Berlin:20260601T090000 | RRULE:FREQ=DAILY;COUNT=1 | RDATE:20260603",
        "RECURRENCE-ID:20260601T090000 | DTSTART:20260601T100000",
    ]);
    assert_shows(&timed, "2026-06-01T08:00 2026-06-03T07:00");
}
