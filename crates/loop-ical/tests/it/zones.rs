//! Which zone each time is in.

use super::*;

fn zone_of(definition: &str, tzid: &str, rule: &str) -> Import {
    let series = format!("DTSTART;TZID={tzid}:20050411T090000 | RRULE:{rule}");
    let text = calendar(&format!("{} | {definition}", events(&[&series])));
    import(text.as_bytes(), &options()).unwrap()
}

/// New York's rules until 2006, or others with the same dates.
fn definition(tzid: &str, winter: &str, summer: &str) -> String {
    format!(
        "BEGIN:VTIMEZONE | TZID:{tzid} | BEGIN:STANDARD | DTSTART:16010101T020000 \
        | TZOFFSETFROM:{summer} | TZOFFSETTO:{winter} | RRULE:FREQ=YEARLY;BYMONTH=10;BYDAY=-1SU \
        | END:STANDARD | BEGIN:DAYLIGHT | DTSTART:16010101T020000 | TZOFFSETFROM:{winter} \
        | TZOFFSETTO:{summer} | RRULE:FREQ=YEARLY;BYMONTH=4;BYDAY=1SU | END:DAYLIGHT | END:VTIMEZONE"
    )
}

#[test]
fn other_names_become_iana_names_with_a_note() {
    for (tzid, expected) in [
        ("Romance Standard Time", "Europe/Paris"),
        ("\"tokyo standard time\"", "Asia/Tokyo"),
        ("europe/LISBON", "Europe/Lisbon"),
        ("/mozilla.org/20050126_1/America/Argentina/Cordoba", "America/Argentina/Cordoba"),
        ("/freeassociation.sourceforge.net/Tzfile/Asia/Singapore", "Asia/Singapore"),
        ("tzone://Microsoft/Utc", "UTC"),
        ("\"(UTC-05:00) Eastern Time (US & Canada)\"", "America/New_York"),
        (r"(GMT+01:00) Brussels\, Copenhagen\, Madrid\, Paris", "Europe/Paris"),
        ("UTC+01", "Etc/GMT-1"),
        ("GMT-05:00", "Etc/GMT+5"),
    ] {
        let import = zone_of("", tzid, "FREQ=DAILY");
        assert_eq!(import.loops[0].timezone.as_str(), expected);
        assert_eq!(kinds(&import), [NoteKind::Zone], "{tzid}");
    }
    assert_eq!(zone_of("", "\"US/Pacific\"", "FREQ=DAILY").notes, []);
}

#[test]
fn a_known_name_holds_against_its_definition() {
    let import = zone_of(&definition("Asia/Tokyo", "-0500", "-0400"), "Asia/Tokyo", "FREQ=DAILY");
    assert_shows(&import, "2005-04-11T00:00 …");
}

#[test]
fn an_unknown_name_needs_a_zone_that_agrees_for_the_whole_series() {
    let eastern = definition("Custom", "-0500", "-0400");
    let import = zone_of(&eastern, "Custom", "FREQ=MONTHLY;INTERVAL=9;COUNT=2");
    assert_eq!(import.loops[0].timezone.as_str(), "America/New_York");
    assert_shows(&import, "2005-04-11T13:00 2006-01-11T14:00");
    assert_eq!(kinds(&import), [NoteKind::Zone]);

    for (definition, rule) in [
        (&*eastern, "FREQ=DAILY"),
        (&definition("Custom", "+0317", "+0417"), "FREQ=DAILY;COUNT=2"),
        (&eastern.replace("TZOFFSETTO", "X"), "FREQ=DAILY;COUNT=2"),
        ("", "FREQ=DAILY;COUNT=2"),
    ] {
        assert_skipped(&zone_of(definition, "Custom", rule), 5, Code::UnknownTimezone, "TZID");
    }
}

#[test]
fn a_time_with_no_zone_takes_the_callers_or_the_calendars_or_the_files_only_one() {
    let other = |zone| format!("BEGIN:VEVENT | DTSTART;TZID={zone}:20260101T090000 | END:VEVENT");
    let (tokyo, declared) = (other("Asia/Tokyo"), "X-WR-TIMEZONE:America/Chicago");
    for start in ["DTSTART:20260601", "DTSTART:20260601T000000"] {
        let run = |more: &str, options: ImportOptions| {
            let series = events(&[&format!("{start} | RRULE:FREQ=DAILY;COUNT=1")]);
            import(calendar(&format!("{series} | {more}")).as_bytes(), &options)
        };
        let both = format!("{tokyo} | {declared}");
        assert_shows(&run(&both, options().timezone("Europe/Berlin")).unwrap(), "2026-05-31T22:00");
        assert_shows(&run(&both, options()).unwrap(), "2026-06-01T05:00");
        let twice = format!("{tokyo} | {}", other("Tokyo Standard Time"));
        assert_shows(&run(&twice, options()).unwrap(), "2026-05-31T15:00");

        let with_utc = format!("{tokyo} | {}", other("Etc/UTC"));
        assert_shows(&run(&with_utc, options()).unwrap(), "2026-05-31T15:00");

        for more in ["", &format!("{tokyo} | {}", other("Europe/Paris"))] {
            let error = run(more, options()).unwrap_err();
            assert_eq!((error.code(), error.position()), (Code::Usage, Some((5, 1))));
            assert!(!error.message().contains("--"));
        }
        assert_eq!(
            run("", options().timezone("Berlin")).unwrap_err().code(),
            Code::UnknownTimezone
        );
    }
}

#[test]
fn a_start_in_utc_stays_in_utc() {
    let text = calendar(&events(&["DTSTART:20260301T090000Z | RRULE:FREQ=MONTHLY"]));
    let import = import(text.as_bytes(), &options().timezone("Europe/Berlin")).unwrap();
    assert_eq!(import.loops[0].timezone.as_str(), "UTC");
    assert_shows(&import, "2026-03-01T09:00 2026-04-01T09:00 …");
}

#[test]
fn an_abbreviation_or_a_region_goes_by_its_vtimezone() {
    for (tzid, summer, zone) in [
        ("EST", "-0400", "America/New_York"),
        ("EST", "-0500", "EST"),
        ("Eastern", "-0400", "America/New_York"),
    ] {
        let import = zone_of(&definition(tzid, "-0500", summer), tzid, "FREQ=WEEKLY;COUNT=50");
        assert_eq!(import.loops[0].timezone.as_str(), zone);
    }
}

#[test]
fn a_windows_name_is_kept_with_a_note_if_its_definition_is_merely_out_of_date() {
    let name = "Eastern Standard Time";
    let import = zone_of(&definition(name, "-0500", "-0400"), name, "FREQ=DAILY");
    assert_eq!(import.loops[0].timezone.as_str(), "America/New_York");
    assert!(import.notes[0].message.contains("other offsets"), "{:?}", import.notes);
}
