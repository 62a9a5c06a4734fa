//! Each shape of input under the bound: four times the input, plus the answer, plus a constant.
//!
//! The count is of one thread, so no store here has enough loops to start another.

use loop_store::loop_schema::Trigger;
use loop_store::{CatchUp, Code, DueOptions, GraphFormat, HistoryOptions, Mode};

use super::*;

/// The constant, which is small here so that small inputs can show a fault.
const SLACK: usize = 768 << 10;

type Ask = fn(&View) -> usize;

/// Each query, with the length of its answer.
const QUERIES: [(&str, Ask); 12] = [
    ("list", |view| length(view.list_task_loops(&Default::default()))),
    ("tasks", |view| length(view.list_tasks(&Default::default()))),
    ("get loop", |view| length(view.get_task_loop(&id("loop_a"), Mode::Validate))),
    ("get graph", |view| length(view.get_orchestrator_graph(&id("graph_a")))),
    ("get task", |view| length(view.get_task(&id("task_a")))),
    ("graph", |view| length(view.draw_graph(&id("graph_a"), GraphFormat::Text))),
    ("due", |view| length(view.due(now(), CatchUp::Latest))),
    ("agenda", |view| length(view.agenda(now()..now() + chrono::Days::new(2)))),
    ("history", |view| length(view.history(now(), &HistoryOptions::default()))),
    ("propose", |view| length(view.propose(&id("loop_a"), None, None, now()))),
    ("wake", |view| length(view.wake(&id("loop_a"), Trigger::OnPass, Some(&id("k")), now()))),
    ("impact", |view| length(view.impact(&id("loop_a")))),
];

fn now() -> DateTime<Utc> {
    at("2026-01-05T00:00:00Z")
}

fn length(answer: impl serde::Serialize) -> usize {
    struct Count(usize);
    impl std::io::Write for Count {
        fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
            self.0 += bytes.len();
            Ok(bytes.len())
        }
        fn flush(&mut self) -> std::io::Result<()> {
            Ok(())
        }
    }
    let mut count = Count(0);
    serde_json::to_writer(&mut count, &answer).unwrap();
    count.0
}

/// The most bytes that were held at once, and what the work returned.
fn peak<T>(work: impl FnOnce() -> T) -> (usize, T) {
    let mut result = None;
    let most = allocation_counter::measure(|| result = Some(work())).bytes_max;
    (most as usize, result.unwrap())
}

#[track_caller]
fn stays_within_the_bound(text: &str) {
    let open = || Store::from_bytes(text).unwrap().view("default", Scopes::of_role("admin"));
    // Zones are loaded once for the process.
    view_of_loop(rule("FREQ=DAILY"), json!([])).due(now(), CatchUp::Latest);
    let (most, longest) = peak(|| {
        let view = open().unwrap();
        QUERIES.map(|(name, ask)| (ask(&view), name)).into_iter().max().unwrap()
    });
    let bound = 4 * text.len() + longest.0 + SLACK;
    assert!(most <= bound, "{most} bytes for an input of {} and {longest:?}", text.len());
}

/// A loop, a task and a graph, in which `"HERE"` stands for a long part.
fn store_with([of_loop, of_task, of_graph]: [Value; 3], part: &str) -> String {
    let vault = json!({
        "task_loops": [series("loop_a", with(rule("FREQ=DAILY"), of_loop))],
        "tasks": [with(instance("task_a", "loop_a", "2026-01-02"), of_task)],
        "orchestrator_graphs": [with(graph("graph_a", &[("loop_a", "loop_a")]), of_graph)],
    });
    json!({"vaults": {"default": vault}}).to_string().replace("\"HERE\"", part)
}

/// Entries of about this many bytes in all, with commas between them.
fn many(bytes: usize, entry: impl Fn(usize) -> String) -> String {
    (0..bytes / (entry(0).len() + 1)).map(entry).collect::<Vec<_>>().join(",")
}

#[test]
fn unknown_fields_stay_text() {
    let wide = many(200_000, |n| format!("\"{n:x}\":0"));
    let own = || json!({"own": "HERE"});
    let objects = format!("[{}]", many(200_000, |_| r#"{"a":1}"#.into()));
    stays_within_the_bound(&store_with([own(), own(), own()], &objects));

    let direct = store_with([(); 3].map(|()| json!({"HERE": 0})), &format!("{wide},\"z\""));
    stays_within_the_bound(&direct);

    for field in ["own", "dtstart", "source_ical"] {
        let mut changes = rule("FREQ=DAILY");
        changes["recurrence"][field] = "HERE".into();
        for part in [&objects, &format!("{{{wide}}}")] {
            stays_within_the_bound(&store_with([changes.clone(), json!({}), json!({})], part));
        }
    }
}

#[test]
fn exdates_are_not_read_past_their_limit() {
    let mut changes = rule("FREQ=DAILY");
    changes["recurrence"]["exdates"] = "HERE".into();
    let junk = format!("[{}]", many(1_500_000, |_| "\"not a time\"".into()));
    stays_within_the_bound(&store_with([changes, json!({}), json!({})], &junk));
}

#[test]
fn links_and_edges_stay_text_whether_they_are_junk_or_sound() {
    let lists = || {
        [
            json!({"memory_links": "HERE"}),
            json!({"artifact_links": "HERE"}),
            json!({"edges": "HERE"}),
        ]
    };
    let edge = |n| format!(r#"{{"from":"loop_a","to":"loop_{n:x}","trigger":"on_pass"}}"#);
    for list in [
        many(200_000, |_| "0".into()),
        many(400_000, |_| r#"{"kind":"note","ref":"a"}"#.into()),
        many(200_000, edge),
    ] {
        stays_within_the_bound(&store_with(lists(), &format!("[{list}]")));
    }
    let nodes = format!("[{}]", many(100_000, |n| format!("\"loop_{n:x}\"")));
    stays_within_the_bound(&store_with([json!({}), json!({}), json!({"nodes": "HERE"})], &nodes));
}

#[test]
fn tiny_rows_and_vaults_have_a_tiny_index() {
    for row in [r#"{"task_id":""}"#, r#"{"scope":"org"}"#, r#"{"scope":"org","loop_ref":"loop_a"}"#]
    {
        let rows = many(300_000, |_| row.into());
        let vault =
            json!({"task_loops": [series("loop_a", rule("FREQ=DAILY"))], "tasks": ["HERE"]});
        let text = json!({"vaults": {"default": vault}}).to_string();
        stays_within_the_bound(&text.replace("\"HERE\"", &rows));
    }
    let vaults = many(300_000, |n| format!("\"{n:04x}\":{{}}"));
    stays_within_the_bound(&format!("{{\"vaults\":{{{vaults}}}}}"));
}

#[test]
fn long_schedules_are_not_all_held_at_once() {
    let mut changes = rule("FREQ=DAILY");
    let days = at("2026-02-01T00:00:00Z").date_naive().iter_days().step_by(2).take(500);
    changes["recurrence"]["exdates"] = days.map(|day| format!("{day}T09:00Z")).collect();
    let loops: Vec<_> = (0..60).map(|n| series(&format!("loop_{n}"), changes.clone())).collect();
    let view = view_of(json!({"task_loops": loops}));
    let (most, _) = peak(|| QUERIES.map(|(_, ask)| ask(&view)));
    // Less than the eight bytes of each exdate, and the store's text is not counted here.
    assert!(most < 60 * 500 * 8, "{most}");
}

#[test]
fn a_title_is_shared_and_an_answer_past_the_limit_is_refused() {
    let minutely = json!({"kind": "cron", "expression": "* * * * *", "anchor_tz": "UTC"});
    let view =
        view_of_loop(json!({"recurrence": minutely, "title": "x".repeat(200_000)}), json!([]));
    let agenda = |days| peak(|| view.agenda(now()..now() + chrono::Days::new(days)));
    let (most, day) = agenda(1);
    assert_eq!(day.unwrap().occurrences.len(), 1440);
    assert!(most < 2 << 20, "{most}");
    let (most, week) = agenda(7);
    assert_eq!(week.unwrap_err().code(), Code::LimitExceeded);
    assert!(most < 2 << 20, "{most}");
}

#[test]
fn catching_up_past_the_limit_is_refused() {
    // Each loop has 200 proposals of over 300 bytes, since they name a long id twice.
    let row = series("HERE", rule("FREQ=DAILY")).to_string();
    let loops: Vec<_> =
        (0..18_000).map(|n| row.replace("HERE", &format!("loop_{n:048}"))).collect();
    let text = format!(r#"{{"vaults":{{"default":{{"task_loops":[{}]}}}}}}"#, loops.join(","));
    let view = Store::from_bytes(text).unwrap().view("default", Scopes::default()).unwrap();
    let mut options = DueOptions::default();
    options.catch_up = CatchUp::All;
    let refusal = view.due_with(at("2027-01-01T00:00:00Z"), &options).unwrap_err();
    assert_eq!((refusal.code(), refusal.detail()), (Code::LimitExceeded, "answer_size"));
}
