#![no_main]

use loop_schema::Trigger;
use loop_store::{CatchUp, Code, GraphFormat, Mode, Scopes, Store};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let store = match Store::from_bytes(data) {
        Ok(store) => store,
        Err(error) => {
            let is_json = serde_json::from_slice::<serde_json::Value>(data).is_ok();
            return assert!(error.code() != Code::ParseError || !is_json);
        }
    };
    store.check_with_states(|_| false).unwrap();
    let Ok(view) = store.view("default", Scopes::of_role("admin")) else { return };
    let now = "2026-12-15T00:00:00Z".parse().unwrap();
    view.due(now, CatchUp::Latest);
    view.history(now, &Default::default()).unwrap();
    view.agenda(now..now + chrono::Days::new(1)).unwrap();

    // Whatever is listed can be got.
    for task in view.list_tasks(&Default::default()).unwrap().tasks {
        view.get_task(&task.task_id).unwrap();
    }
    for id in
        view.list_task_loops(&Default::default()).unwrap().loops.into_iter().map(|row| row.loop_id)
    {
        let series = view.get_task_loop(&id, Mode::Validate).unwrap().task_loop;
        assert_eq!(series.recurrence_validation_error().is_some(), view.schedule(&id).is_err());
        view.wake(&id, Trigger::OnPass, "k".parse().ok().as_ref(), now).unwrap();
        view.impact(&id).unwrap();
        let _ = view.propose(&id, None, None, now);
        // What is read lazily from the text agrees with what serde reads.
        let text = serde_json::to_string(&series).unwrap();
        let read: loop_schema::StoredLoop = serde_json::from_str(&text).unwrap();
        assert_eq!((&read.memory_links, &read.title), (&series.memory_links, &series.title));
        for graph in &series.handoff_refs {
            let _ = view.draw_graph(graph, GraphFormat::Text);
        }
    }
});
