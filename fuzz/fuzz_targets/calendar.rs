#![no_main]

use std::collections::HashSet;

use loop_ical::{ImportOptions, export, import};
use loop_rrule::Schedule;
use loop_schema::{RecordKind, check_record};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut options = ImportOptions::new("2026-06-01T08:00:00Z".parse().unwrap());
    if bytes.len() % 2 == 0 {
        options = options.timezone("America/Santiago");
    }
    let Ok(records) = import(bytes, &options) else { return };

    let mut ids = HashSet::new();
    for task in &records.tasks {
        assert!(ids.insert(task.task_id.as_str()));
    }
    for task_loop in &records.loops {
        assert!(ids.insert(task_loop.loop_id.as_str()));
        let json = serde_json::to_string(task_loop).unwrap();
        assert_eq!(check_record(RecordKind::Loop, &json).unwrap(), []);
        assert!(Schedule::try_from(task_loop).unwrap().range(..).next().is_some());
    }
    // Whatever a title holds, the export is a whole calendar.
    import(export(&records.loops).text.as_bytes(), &options).unwrap();
});
