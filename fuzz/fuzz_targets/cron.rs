#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let Some((zone, start, expression)) = loop_fuzz::split(data) else { return };
    if let Ok(schedule) = loop_rrule::internal::cron(&expression, zone) {
        loop_fuzz::assert_consistent(&schedule, start);
    }
});
