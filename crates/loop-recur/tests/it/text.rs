//! Reading and printing iCalendar text.

use loop_recur::ErrorKind::{Conflict, Duplicate, InvalidValue, Missing, UnknownZone, Unsupported};
use loop_recur::jiff::civil::date;
use loop_recur::{ErrorKind, Recurrence, Rule};

use crate::{parse, times};

const CLEAN: &str = "DTSTART;TZID=Europe/Berlin:20260105T090000\nRRULE:FREQ=WEEKLY;BYDAY=MO,WE";

const EVENT: &str = r"BEGIN:VEVENT
DESCRIPTION:It was\nRRULE:FREQ=DAILY and then
 RRULE:FREQ=YEARLY
DTSTART;TZID=Europe/Berlin:20260105T090000
DTEND;TZID=Europe/Berlin:20260105T100000
BEGIN:VALARM
RRULE:FREQ=MINUTELY
END:VALARM
RRULE:FREQ=WEEKLY;
 BYDAY=MO,WE
END:VEVENT";

#[test]
fn dates_may_be_parts_of_the_rule_or_have_dashes_and_colons() {
    for (text, expected) in [
        (
            "FREQ=WEEKLY;DTSTART=20170829T220000Z;BYMONTH=2;COUNT=1",
            &["2018-02-06T22:00:00+00:00"][..],
        ),
        (
            "FREQ=DAILY;COUNT=3;DTSTART=20260105T090000Z;EXDATE=20260105,20260106T090000Z",
            &["2026-01-07T09:00:00+00:00"],
        ),
        (
            "DTSTART:2026-01-05T08:00:00+09:00|RRULE:FREQ=WEEKLY;BYDAY=MO;UNTIL=2026-01-11T23:00:00.000Z|EXDATE:2026-01-05",
            &["2026-01-12T08:00:00+09:00"],
        ),
        (
            "DTSTART;TZID=+05:30:2026-01-05 09:00|FREQ=DAILY;UNTIL=2026-01-05",
            &["2026-01-05T09:00:00+05:30"],
        ),
        ("BEGIN:VEVENT|DTSTART:20260105T090000Z|END:VEVENT", &["2026-01-05T09:00:00+00:00"]),
    ] {
        assert_eq!(times(parse(text)), expected, "{text}");
    }
}

#[test]
fn a_calendar_that_is_more_than_one_series_is_sent_to_import() {
    let overridden = EVENT.replace("DTEND", "RECURRENCE-ID");
    for (text, line) in [(format!("{EVENT}\n{EVENT}"), 12), (overridden, 5)] {
        let error = text.parse::<Recurrence>().unwrap_err();
        assert_eq!((error.kind(), error.line()), (Unsupported, Some(line)));
        assert!(error.message().contains("import"), "{error}");
    }
}

#[test]
fn text_as_people_save_it_reads_like_clean_text() {
    for text in [
        "\u{feff}DTSTART;TZID=Europe/Berlin:20260105T090000\r\nRRULE:FREQ=WEEKLY;BYDAY=MO,WE\r\n",
        "rrule:freq=weekly;byday=mo,we\ndtstart;tzid=Europe/Berlin:20260105t090000",
        "\n  DTSTART;TZID=\"Europe/Berlin\":20260105T090000\n\t RRULE:FREQ=WEEKLY;BYDAY=MO,WE\n ",
        "DTSTART;TZID=Europe/Ber\r\n lin:20260105T090000\r\nRRULE:FREQ=WEEKLY;BY\r\n DAY=MO,WE",
        "DTSTART;VALUE=DATE-TIME;TZID=Europe/Berlin:20260105T090000\nFREQ=WEEKLY;BYDAY=MO,WE;\nEXDATE:",
        "DTSTART;TZID=Europe/Berlin:20260105T090000\rRRULE:FREQ=WEEKLY;BYDAY=MO,WE\r",
        r"DTSTART;TZID=Europe/Berlin:20260105T090000\nRRULE:FREQ=WEEKLY;BYDAY=MO,WE\r\n",
        "DTSTART;TZID=W. Europe Standard Time:2026-01-05T09:00:00\nRRULE:FREQ=WEEKLY;BYDAY=MO,WE",
        "FREQ=WEEKLY;DTSTART=20260105T090000;DTEND=20260105T100000;TZID=Europe/Berlin;BYDAY=MO,WE",
        "RRULE:dtstart=2026-01-05T09:00;TZID=Europe/Berlin;FREQ=WEEKLY;BYDAY=MO,WE",
        EVENT,
        &EVENT.replace('\n', "\r\n  "),
        &format!(
            "BEGIN:VCALENDAR\nBEGIN:VTIMEZONE\nBEGIN:STANDARD\nDTSTART:19701025T030000\nRRULE:FREQ=YEARLY\nEND:STANDARD\nEND:VTIMEZONE\n{EVENT}\nEND:VCALENDAR"
        ),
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
        ("DTSTART:20260105|FREQ=DAILY;DTSTART=20260106", Duplicate, Some(2), "DTSTART"),
        ("DTSTART:2026-1-107", InvalidValue, Some(1), "DTSTART"),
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
    assert_eq!(kind("RRULE:FREQ=DAILY\n".to_owned() + &"EXRULE:FREQ=MONTHLY\n".repeat(100)), None);
    let positions: Vec<_> = (1..=350).map(|position| position.to_string()).collect();
    let most_days =
        format!("EXRULE:FREQ=YEARLY;BYDAY=MO,TU,WE,TH,FR,SA,SU;BYSETPOS={}\n", positions.join(","));
    for lines in [
        "RRULE:FREQ=DAILY\n".to_owned() + &most_days.repeat(30),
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
