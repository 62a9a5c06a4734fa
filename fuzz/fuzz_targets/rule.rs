#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    loop_fuzz::schedule(
        data,
        |rule, zone, start| serde_json::json!({"kind": "rrule", "rrule": rule, "dtstart": start, "anchor_tz": zone}),
    );
});
