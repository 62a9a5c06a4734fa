//! Reading and printing iCalendar text.

use loop_recur::ErrorKind::{Conflict, Duplicate, InvalidValue, Missing, UnknownZone, Unsupported};
use loop_recur::jiff::civil::date;
use loop_recur::{ErrorKind, Recurrence, Rule};

use crate::{parse, times};

const CLEAN: &str = "DTSTART;TZID=Europe/Berlin:20260105T090000\nRRULE:FREQ=WEEKLY;BYDAY=MO,WE";

#[test]
fn text_as_people_save_it_reads_like_clean_text() {
    for text in [
        "\u{feff}DTSTART;TZID=Europe/Berlin:20260105T090000\r\nRRULE:FREQ=WEEKLY;BYDAY=MO,WE\r\n",
        "rrule:freq=weekly;byday=mo,we\ndtstart;tzid=Europe/Berlin:20260105t090000",
        "\n  DTSTART;TZID=\"Europe/Berlin\":20260105T090000\n\t RRULE:FREQ=WEEKLY;BYDAY=MO,WE\n ",
        "DTSTART;TZID=Europe/Ber\r\n lin:20260105T090000\r\nRRULE:FREQ=WEEKLY;BY\r\n DAY=MO,WE",
        "DTSTART;VALUE=DATE-TIME;TZID=Europe/Berlin:20260105T090000\nFREQ=WEEKLY;BYDAY=MO,WE;\nEXDATE:",
    ] {
        assert_eq!(parse(text).to_string(), CLEAN, "{text:?}");
    }
}

#[test]
fn the_caller_gives_only_what_the_text_lacks() {
    let defaults = Recurrence::builder().start(date(2030, 1, 1).at(7, 0, 0, 0)).zone("Asia/Tokyo");
    assert_eq!(defaults.clone().parse(CLEAN).unwrap(), parse(CLEAN));
    assert_eq!(
        times(defaults.clone().parse("FREQ=DAILY;COUNT=1").unwrap()),
        ["2030-01-01T07:00:00+09:00"]
    );

    let floating = defaults.parse("DTSTART:20260105T090000\nRRULE:FREQ=DAILY;COUNT=1").unwrap();
    assert_eq!(times(&floating), ["2026-01-05T09:00:00+09:00"]);
    assert!(floating.to_string().starts_with("DTSTART;X-ZONE=Asia/Tokyo:20260105T090000\n"));
}

#[test]
fn an_error_names_the_line_and_the_part() {
    for (text, kind, line, part) in [
        ("DTSTART:20260105|SUMMARY:Lunch", Unsupported, Some(2), "SUMMARY"),
        ("DTSTART:20260230", InvalidValue, Some(1), "DTSTART"),
        ("DTSTART:20260105|DTSTART:20260106", Duplicate, Some(2), "DTSTART"),
        ("DTSTART;TZID=Mars/Olympus:20260105T090000", UnknownZone, Some(1), "TZID"),
        ("DTSTART:20260105||RRULE:FREQ=DAILY;BYMONTH=13", InvalidValue, Some(3), "BYMONTH"),
        ("DTSTART:20260105|RRULE:FREQ=YEARLY;RSCALE=HEBREW", Unsupported, Some(2), "RSCALE"),
        ("DTSTART:20260105|EXDATE:20260106,soon", InvalidValue, Some(2), "EXDATE"),
        ("X-CRON:@daily|RRULE:FREQ=DAILY", Conflict, Some(2), "RRULE"),
        ("RRULE:FREQ=DAILY", Missing, None, "DTSTART"),
    ] {
        let error = text.replace('|', "\n").parse::<Recurrence>().unwrap_err();
        assert_eq!((error.kind(), error.line(), error.part()), (kind, line, Some(part)), "{text}");
    }
}

#[test]
fn limits() {
    let kind = |lines: String| {
        format!("DTSTART:20260105T090000Z\n{lines}").parse::<Recurrence>().err().map(|it| it.kind())
    };
    let dates = |count| {
        let days = date(2026, 1, 1).series(jiff::Span::new().days(1)).take(count);
        days.map(|day| format!("RDATE:{}\n", loop_recur::Moment::Date(day))).collect()
    };
    assert_eq!(kind("RRULE:FREQ=DAILY\n".repeat(100)), None);
    assert_eq!(kind(dates(100_000)), None);
    assert_eq!(kind("RRULE:FREQ=DAILY\nEXRULE:FREQ=WEEKLY".into()), None);
    for lines in [
        "RRULE:FREQ=DAILY\n".repeat(101),
        dates(100_001),
        format!("RRULE:FREQ=DAILY;BYDAY={}MO", "MO,".repeat(6_000)),
        "RRULE:FREQ=HOURLY\nEXRULE:FREQ=WEEKLY".into(),
    ] {
        assert_eq!(kind(lines), Some(ErrorKind::LimitExceeded));
    }
}

#[test]
fn serde_stores_the_text() {
    let json = serde_json::to_value(parse(CLEAN)).unwrap();
    assert_eq!(json, CLEAN);
    assert_eq!(serde_json::from_value::<Recurrence>(json).unwrap(), parse(CLEAN));
    assert!(
        serde_json::from_str::<Rule>("\"FREQ=SOMETIMES\"")
            .unwrap_err()
            .to_string()
            .contains("FREQ")
    );
}

#[test]
fn dates_alone_start_at_the_earliest_instant() {
    // Midnight in UTC is 09:00 in Tokyo.
    let text = "RDATE;TZID=Asia/Tokyo:20260105T080000\nRDATE:20260105T000000Z";
    let start = text.parse::<Recurrence>().unwrap().start();
    assert_eq!(start, Some(date(2026, 1, 5).at(8, 0, 0, 0).into()));
}
