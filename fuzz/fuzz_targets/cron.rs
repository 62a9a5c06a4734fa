#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    loop_fuzz::schedule(
        data,
        |expression, zone, _| serde_json::json!({"kind": "cron", "expression": expression, "anchor_tz": zone}),
    );
});
