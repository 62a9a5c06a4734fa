//! Text as people hold it: from older libraries, from JSON, and typed by hand.

use super::*;

/// Three days at 09:30 in Berlin, without the second.
const SHOWN: &str = "2026-01-07T08:30 2026-01-09T08:30";

#[test]
fn a_start_and_exdates_may_be_parts_of_the_rule() {
    for lines in [
        "RRULE:FREQ=DAILY;DTSTART=20260107T083000Z;COUNT=3;EXDATE=20260108T083000Z,20270101",
        "RRULE:DTSTART=20260107T093000;TZID=Europe/Berlin;FREQ=DAILY;COUNT=3;EXDATE=20260108",
        "RRULE:FREQ=DAILY;COUNT=3;DTSTART=20250101T000000Z;EXDATE=20260108T093000 | DTSTART;TZID=Europe/Berlin:20260107T093000",
    ] {
        assert_shows(&imported(&[lines]), SHOWN);
    }
    let unreadable = imported(&["DTSTART:20260107T083000Z | RRULE:FREQ=DAILY;EXDATE=tomorrow"]);
    assert_eq!((unreadable.skipped[0].code, unreadable.skipped[0].line), (Code::ParseError, 6));
}

#[test]
fn times_may_have_dashes_and_colons() {
    for lines in [
        "DTSTART:2026-01-07T08:30:00.000Z | RRULE:FREQ=DAILY;UNTIL=2026-01-09T08:30:00Z | EXDATE:2026-01-08T08:30Z",
        "DTSTART;TZID=W. Europe Standard Time:2026-01-07T09:30:00 | RRULE:FREQ=DAILY;UNTIL=2026-01-09 | EXDATE:2026-01-08",
        "DTSTART;TZID=GMT+01:00:2026-01-07 09:30 | RRULE:FREQ=DAILY;COUNT=3 | EXDATE:2026-01-08T09:30:00",
    ] {
        assert_shows(&imported(&[lines]), SHOWN);
    }
    // Monday morning at +09:00 is still Sunday in UTC.
    let with_offset =
        imported(&["DTSTART:2026-01-05T08:00+09:00 | RRULE:FREQ=WEEKLY;BYDAY=MO;COUNT=2"]);
    assert_shows(&with_offset, "2026-01-04T23:00 2026-01-11T23:00");
}

#[test]
fn a_line_may_end_in_cr_alone_or_in_a_backslash_and_an_n() {
    let timing = "DTSTART:20260107T083000Z | RRULE:FREQ=DAILY;COUNT=3 | EXDATE:20260108T083000Z";
    let with = |timing: &str| calendar(&events(&[timing])).replace("Piano", r"Piano\nScales");
    let whole = with(timing);
    for text in [
        whole.replace("\r\n", "\r") + "\n",
        whole.replace('\\', r"\\").replace("\r\n", r"\r\n"),
        whole.replace('\\', r"\\").replace("\r\n", r"\n") + "\n",
        with(&timing.replace(" | ", r"\n")),
    ] {
        let records = import(text.as_bytes(), &options()).unwrap();
        assert_shows(&records, SHOWN);
        assert_eq!(records.loops[0].title.as_str(), "Piano\nScales", "{text}");
    }
}

#[test]
fn an_override_gives_its_title_to_the_date_of_a_placeholder_series() {
    let records = import(fixture("placeholder-series.ics").as_bytes(), &options()).unwrap();
    assert_shows(&records, "2025-06-27T12:00");
    assert_eq!(records.tasks[0].title.as_str(), "Task");
}
