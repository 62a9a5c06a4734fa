#![no_main]

use loop_recur::{Cron, Dialect, Recurrence};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let Some((zone, start, expression)) = loop_fuzz::split(data) else { return };
    if let Ok(schedule) = loop_rrule::internal::cron(&expression, zone) {
        loop_fuzz::assert_consistent(&schedule, start);
    }
    for &dialect in Dialect::ALL {
        if let Ok(cron) = Cron::parse(&expression, dialect) {
            let recurrence = Recurrence::builder().cron(cron).zone(zone).build().unwrap();
            loop_fuzz::assert_sound(&recurrence, loop_fuzz::timestamp(start));
        }
    }
});
