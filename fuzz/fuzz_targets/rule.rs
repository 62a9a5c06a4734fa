#![no_main]

use loop_rrule::{Schedule, Series, check_subset, parse_rule};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let Some((zone, start, text)) = loop_fuzz::split(data) else { return };
    let local = start.naive_utc();
    let recurrence = serde_json::json!({
        "kind": "rrule", "rrule": text, "dtstart": local.to_string(), "anchor_tz": zone,
    });
    let stored = Schedule::new(&recurrence, Series::new(zone, None));
    let Ok(rule) = parse_rule(&text) else { return assert!(stored.is_err()) };
    assert_eq!(rule.to_string().parse().as_ref(), Ok(&rule));
    assert_eq!(check_subset(&rule).is_ok(), stored.is_ok());

    let whole = Schedule::rfc5545(&rule, local, zone).unwrap();
    loop_fuzz::assert_consistent(&whole, start);
    assert_eq!(whole.range(..).next().is_some(), whole.range(..).next_back().is_some());
    if let Ok(stored) = stored {
        assert!(stored.range(..).take(4).eq(whole.range(..).take(4)));
    }
});
