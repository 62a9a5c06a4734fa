//! The ways in which files are saved, joined and damaged.

use super::*;

fn read(bytes: impl AsRef<[u8]>) -> loop_ical::Result<Import> {
    import(bytes.as_ref(), &options())
}

/// Folds every line after each of its code units.
fn folded<T: Copy + PartialEq + From<u8>>(units: &[T]) -> Vec<T> {
    let mut out = Vec::new();
    for (at, &unit) in units.iter().enumerate() {
        out.push(unit);
        if unit != b'\n'.into() && units.get(at + 1) != Some(&b'\n'.into()) {
            out.extend(b"\r\n ".map(T::from));
        }
    }
    out
}

#[test]
fn every_way_to_save_a_file_gives_the_same_records() {
    let text = fixture("family.ics").replace("Piano", "Piano 🎹");
    let expected = read(&text).unwrap();
    assert_eq!(expected.loops[0].title.as_str(), "Piano 🎹");
    let utf16: Vec<_> = text.encode_utf16().collect();
    let marked = |units: &[u16], bytes: fn(u16) -> [u8; 2]| -> Vec<u8> {
        [0xfeff].iter().chain(units).flat_map(|&unit| bytes(unit)).collect()
    };
    for bytes in [
        text.replace('\n', "\r\n").into_bytes(),
        text.replace('\n', "\r").into_bytes(),
        text.replace('\n', " \n\n").into_bytes(),
        text.trim_end().into(),
        format!("\u{feff}\n{text}").into_bytes(),
        marked(&utf16, u16::to_le_bytes),
        marked(&utf16, u16::to_be_bytes),
        folded(text.as_bytes()),
    ] {
        let import = read(&bytes).unwrap();
        let titles =
            |import: &Import| import.loops.iter().map(|it| it.title.clone()).collect::<Vec<_>>();
        assert_eq!((titles(&import), &import.tasks), (titles(&expected), &expected.tasks));
        assert_eq!(shown(&import, .., 50), shown(&expected, .., 50));
    }
}

#[test]
fn names_in_lower_case_and_spaces_in_a_rule_are_read() {
    let series = "DTSTART;TZID=\"Europe/Berlin\":20260601T090000 | RRULE:FREQ=WEEKLY; BYDAY=MO, WE ;COUNT=2;";
    let import = read(calendar(&events(&[series])).to_lowercase()).unwrap();
    assert_shows(&import, "2026-06-01T07:00 2026-06-03T07:00");
    let recurrence = serde_json::to_value(&import.loops[0].recurrence).unwrap();
    assert_eq!(recurrence["rrule"], "FREQ=WEEKLY;BYDAY=MO,WE;COUNT=2");
}

#[test]
fn a_title_loses_its_escapes() {
    let text = calendar(&events(&["DTSTART:20260601T090000Z | RRULE:FREQ=DAILY"]));
    let text = text.replace("SUMMARY:Piano", r#"SUMMARY;ALTREP="cid:a;b":a\, b\; c:\\n\nd\e"#);
    assert_eq!(read(text).unwrap().loops[0].title.as_str(), "a, b; c:\\n\nd\\e");
}

#[test]
fn calendars_in_a_row_keep_their_own_zones_and_share_their_series() {
    let of = |zone| {
        let series = events(&["DTSTART:20260601 | RRULE:FREQ=DAILY;COUNT=1"]);
        calendar(&format!(
            "X-WR-TIMEZONE:{zone} | {}",
            series.replace("UID:a", &format!("UID:{zone}"))
        ))
    };
    let joined = format!("{}\u{feff}{}", of("Asia/Tokyo"), of("Europe/Berlin"));
    assert_shows(&read(&joined).unwrap(), "2026-05-31T15:00 2026-05-31T22:00");

    let twice = read(joined.repeat(2)).unwrap();
    assert_shows(&twice, "2026-05-31T15:00 2026-05-31T22:00");
    assert!(kinds(&twice).contains(&NoteKind::Duplicate));

    let update = "BEGIN:VEVENT | UID:Asia/Tokyo | RECURRENCE-ID:20260601 | DTSTART:20260609T120000Z | END:VEVENT";
    assert_shows(&read(joined + &calendar(update)).unwrap(), "2026-05-31T22:00 2026-06-09T12:00");
}

#[test]
fn a_file_that_is_cut_anywhere_is_refused_at_its_last_line() {
    let text = fixture("family.ics");
    for end in 0..text.trim_end().len() {
        let cut = &text.as_bytes()[..end];
        let error = read(cut).unwrap_err();
        let line = 1 + cut.trim_ascii_end().iter().filter(|&&byte| byte == b'\n').count();
        assert_eq!(
            (error.code(), error.position().unwrap().0),
            (Code::ParseError, line),
            "{error}"
        );
    }
}

#[test]
fn what_is_no_calendar_is_refused_with_its_line() {
    let whole = calendar(&events(&["DTSTART:20260601T090000Z"]));
    for (text, line) in [
        ("\n<!DOCTYPE html>".into(), 2),
        ("BEGIN:VCARD\nEND:VCARD".into(), 1),
        ("BEGIN:VEVENT\nBEGIN:VEVENT\nEND:VEVENT\nEND:VEVENT".into(), 2),
        (whole.replace("END:VEVENT\r\n", ""), 6),
        (whole.replace("END:VCALENDAR\r\n", "") + &whole, 7),
        (whole.clone() + "BEG", 8),
    ] {
        let error = read(&text).unwrap_err();
        assert_eq!((error.code(), error.position().unwrap().0), (Code::ParseError, line), "{text}");
    }
    assert_eq!(read(b"BEGIN:VCALENDAR\nX:\xfc\n").unwrap_err().position(), Some((2, 3)));
    assert!(kinds(&read(whole + "<!-- cached -->").unwrap()).contains(&NoteKind::Ignored));
}

#[test]
fn limits_are_named() {
    let deep = read(calendar(&"BEGIN:X | ".repeat(200))).unwrap_err();
    assert_eq!((deep.code(), deep.detail()), (Code::LimitExceeded, "nesting"));
    assert_eq!(read(vec![0; (64 << 20) + 1]).unwrap_err().code(), Code::LimitExceeded);
}

proptest::proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_damaged_file_is_refused_or_gives_valid_loops(
        edits in proptest::collection::vec(
            (0..1000usize, 0..3usize, proptest::sample::select(&b"0139TZ-,;:=\"\\ \r\n\xc3\xbc"[..])),
            1..4,
        ),
    ) {
        let mut bytes = fixture("family.ics").into_bytes();
        for (at, length, byte) in edits {
            bytes.splice(at..at + length, [byte]);
        }
        match read(bytes) {
            Err(error) => assert!(error.position().is_some(), "{error}"),
            Ok(import) => assert!(import.loops.iter().all(|it| Schedule::try_from(it).is_ok())),
        }
    }
}
