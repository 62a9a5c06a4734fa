#![no_main]

use loop_recur::Recurrence;

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let Some((zone, start, phrase)) = loop_fuzz::split(data) else { return };
    let start = loop_fuzz::timestamp(start);
    let builder = Recurrence::builder().start(start).zone(zone);
    if builder.clone().build().is_err() {
        return;
    }
    let first = |it: &Recurrence| it.iter().take(8).collect::<Vec<_>>();
    match builder.clone().english(&phrase) {
        Ok(recurrence) => {
            loop_fuzz::assert_sound(&recurrence, start);
            let words = recurrence.describe().start(false).to_string();
            let again = builder.english(&words).map(|it| first(&it));
            assert_eq!(again, Ok(first(&recurrence)), "{phrase} => {words}");
        }
        Err(error) => {
            let works = error.suggestion().is_none_or(|it| builder.english(it).is_ok());
            assert!(works, "{phrase}: {error}");
        }
    }
});
