#![no_main]

use loop_recur::Recurrence;

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let Some((zone, start, text)) = loop_fuzz::split(data) else { return };
    let start = loop_fuzz::timestamp(start);
    if let Ok(recurrence) = Recurrence::builder().start(start).zone(zone).parse(&text) {
        loop_fuzz::assert_sound(&recurrence, start);
        if let Ok(moved) = recurrence.with_start(start) {
            assert_eq!(moved.to_string().parse(), Ok(moved));
        }
    }
});
