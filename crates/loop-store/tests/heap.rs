//! What checking and seeding hold in memory, whatever the shape of their input.
//!
//! This is a binary of its own, since it counts the heap of the whole process, threads included.

#![allow(clippy::unwrap_used)]

use std::sync::{Mutex, PoisonError};

use loop_store::loop_schema::Finding;
use loop_store::loop_schema::check::Budget;
use loop_store::{Code, Posture, STORE_FILE, Scopes, Seeds, Store};
use peak_alloc::PeakAlloc;

#[global_allocator]
static HEAP: PeakAlloc = PeakAlloc;

const MIB: usize = 1 << 20;

/// The size of each shape. The budget's fixed part is scaled down with it.
const SIZE: usize = MIB;

const LOOP: &str = r#""schema":"knowtation.task_loop/v0","kind":"personal","scope":"personal",
    "status":"active","title":"A loop","workspace_id":"ws","timezone":"UTC","memory_links":[],
    "boundary_policy":"observe_only","recurrence":{"kind":"manual"},"loop_id":"loop_a",
    "created":"2026-01-01","updated":"2026-01-01""#;
const GRAPH: &str = r#""schema":"knowtation.orchestrator_graph/v0","graph_id":"graph_a",
    "scope":"personal","workspace_id":"ws","title":"A graph","nodes":["loop_a"],"edges":[],
    "composition_tier":"personal_safe","created":"2026-01-01","updated":"2026-01-01""#;
const RULE: &str =
    r#""kind":"rrule","rrule":"FREQ=DAILY","dtstart":"2026-01-01T09:00:00Z","anchor_tz":"UTC""#;

/// Runs `work`, and fails if it held more than `budget` makes of its result.
#[track_caller]
fn within<T>(shape: &str, work: impl FnOnce() -> T, budget: impl FnOnce(&T) -> usize) -> T {
    HEAP.reset_peak_usage();
    let before = HEAP.current_usage();
    let result = work();
    let (held, budget) = (HEAP.peak_usage() - before, budget(&result));
    assert!(held <= budget, "{shape}: held {held} bytes, with a budget of {budget}");
    result
}

fn alone() -> impl Drop {
    static TURN: Mutex<()> = Mutex::new(());
    TURN.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Entries with commas between them, up to the size of a shape.
fn many(entry: impl Fn(usize) -> String) -> String {
    let mut text = entry(0);
    for n in (1..).take(SIZE / (text.len() + 1)) {
        text.extend([",", &entry(n)]);
    }
    text
}

fn repeated(entry: &str) -> String {
    many(|_| entry.into())
}

/// The last of repeated keys counts, so a shape adds its fields after a sound record's.
fn store_with(loop_fields: &str, graph_fields: &str, vault_fields: &str) -> String {
    format!(
        r#"{{"vaults":{{"default":{{"task_loops":[{{{LOOP}{loop_fields}}}],
        "orchestrator_graphs":[{{{GRAPH}{graph_fields}}}]{vault_fields}}}}}}}"#
    )
    .replace('\n', "")
}

fn shapes() -> Vec<(&'static str, String)> {
    let of_loop = |fields: String| store_with(&format!(",{fields}"), "", "");
    let of_graph = |fields: String| store_with("", &format!(",{fields}"), "");
    let of_vault = |fields: String| store_with("", "", &format!(",{fields}"));
    let of_rule = |fields: String| of_loop(format!(r#""recurrence":{{{RULE},{fields}}}"#));
    let edge = r#"{"from":"loop_a","to":"loop_a","trigger":"on_pass"}"#;
    let exdates = |day: usize| format!(r#""{}-01-{:02}T09:00:00Z""#, 2027 + day / 25, 1 + day % 25);
    let exdates = (0..10_000).map(exdates).collect::<Vec<_>>().join(",");
    let with_exdates = |n| {
        format!(r#"{{{LOOP},"loop_id":"loop_a{n}","recurrence":{{{RULE},"exdates":[{exdates}]}}}}"#)
    };
    vec![
        (
            "an unknown field of small objects",
            of_loop(format!(r#""x":[{}]"#, repeated(r#"{"a":1}"#))),
        ),
        ("many unknown fields", of_loop(repeated(r#""":0"#))),
        ("an escaped title", of_loop(format!(r#""title":"a{}""#, r"\n".repeat(SIZE / 2)))),
        ("junk links", of_loop(format!(r#""memory_links":[{}]"#, repeated("0")))),
        (
            "a link of many keys",
            of_loop(format!(r#""memory_links":[{{{}}}]"#, repeated(r#""":0"#))),
        ),
        ("many handoffs", of_loop(format!(r#""handoff_refs":[{}]"#, repeated(r#""graph_a""#)))),
        ("junk in a recurrence", of_rule(format!(r#""x":[{}]"#, repeated("{}")))),
        ("many fields in a recurrence", of_rule(many(|n| format!(r#""{n:05}":0"#)))),
        ("junk exdates", of_rule(format!(r#""exdates":[{}]"#, repeated("0")))),
        ("loops of many exdates", of_vault(format!(r#""task_loops":[{}]"#, many(with_exdates)))),
        ("many nodes", of_graph(format!(r#""nodes":[{}]"#, repeated(r#""loop_a""#)))),
        (
            "dangling nodes",
            of_graph(format!(r#""nodes":[{}]"#, many(|n| format!(r#""loop_{n:05}""#)))),
        ),
        ("many edges", of_graph(format!(r#""edges":[{}]"#, repeated(edge)))),
        ("junk edges", of_graph(format!(r#""edges":[{}]"#, repeated("{}")))),
        ("junk rows", of_vault(format!(r#""tasks":[{}]"#, repeated("{}")))),
        ("rows of only an id", of_vault(format!(r#""tasks":[{}]"#, repeated(r#"{"task_id":""}"#)))),
        ("many runs", of_vault(format!(r#""runs":[{}]"#, repeated(r#"{"run_id":""}"#)))),
        ("many vaults", format!(r#"{{"vaults":{{{}}}}}"#, many(|n| format!(r#""{n:05}":{{}}"#)))),
    ]
}

fn on_disk(text: &str) -> (tempfile::TempDir, Store) {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(STORE_FILE), text).unwrap();
    let store = Store::open(&folder).unwrap();
    (folder, store)
}

fn answer_size(findings: &[Finding]) -> usize {
    findings.iter().map(|finding| serde_json::to_vec(finding).unwrap().len()).sum()
}

#[test]
fn a_check_holds_four_times_its_input_at_most() {
    let _alone = alone();
    for (shape, text) in shapes() {
        let (_folder, store) = on_disk(&text);
        let check = || store.check_within(&mut Budget::default().share(500), |_| true).unwrap();
        within(shape, check, |found| 4 * text.len() + answer_size(found) + 2 * MIB);
    }
}

#[test]
fn seeding_holds_four_times_its_input_at_most() {
    let _alone = alone();
    let seeds = Seeds::starter();
    for (shape, text) in shapes() {
        let (_folder, store) = on_disk(&text);
        let report =
            within(shape, || store.seed("default", &seeds).unwrap(), |_| 4 * text.len() + 2 * MIB);
        assert_eq!(report.seeded, 8, "{shape}");
    }
}

#[test]
fn a_long_vault_name_over_many_junk_rows_stops_at_the_budget() {
    let _alone = alone();
    let rows = ["0"; 100_000].join(",");
    let text = format!(r#"{{"vaults":{{"{}":{{"tasks":[{rows}]}}}}}}"#, "v".repeat(100_000));
    let (_folder, store) = on_disk(&text);
    let findings = within("a long name", || store.check().unwrap(), |_| 300 * MIB);
    assert!(findings.len() > 1_000);
    assert_eq!(findings.last().unwrap().code, Code::LimitExceeded);
}

#[test]
fn the_stores_of_one_run_share_a_budget_and_one_finding_says_so() {
    let _alone = alone();
    let (_folder, store) =
        on_disk(&store_with("", "", &format!(r#","tasks":[{}]"#, repeated("{}"))));
    let mut budget = Budget::default().share(100);
    let run = || -> Vec<_> {
        (0..10).flat_map(|_| store.check_within(&mut budget, |_| true).unwrap()).collect()
    };
    let findings = within("ten stores", run, |_| 4 * SIZE + 8 * MIB);
    assert_eq!(findings.len(), 10_001);
    assert_eq!(findings.iter().filter(|found| found.code == Code::LimitExceeded).count(), 1);
}

#[test]
fn a_record_that_spends_the_budget_blocks_no_sound_seed_and_lets_no_faulty_one_in() {
    let _alone = alone();
    let junk = format!(r#"{{{LOOP},"memory_links":[{}]}}"#, repeated("0"));
    let [faulty, sound] = [r#","title":0"#, ""].map(|field| format!("{{{LOOP}{field}}}"));
    let seed = || {
        let seeds = Seeds::from_texts([("junk", &*junk), ("faulty", &faulty), ("sound", &sound)]);
        Store::from_bytes("{}").unwrap().seed("default", &seeds).unwrap()
    };
    let report = within("junk seeds", seed, |_| 150 * MIB);
    assert_eq!((report.seeded, &*report.skipped_records[1].file), (1, "faulty"));
}

#[test]
fn indenting_a_deep_record_does_not_multiply_it() {
    let _alone = alone();
    let record =
        format!(r#"{{{LOOP},"x":{}{}{}}}"#, "[".repeat(100), repeated("0"), "]".repeat(100));
    let (_folder, store) = on_disk("{\n        \"vaults\": {}\n}");
    let seed = || store.seed("default", &Seeds::from_texts([("deep", &*record)])).unwrap();
    assert_eq!(within("a deep record", seed, |_| 4 * record.len() + 150 * MIB).seeded, 1);
}

#[test]
fn a_draft_with_a_large_unknown_field_stays_text() {
    let _alone = alone();
    let draft = format!(r#"{{{LOOP},"x":[{}]}}"#, repeated(r#"{"a":1}"#));
    let view = Store::starter().unwrap().view("default", Scopes::default()).unwrap();
    let propose = || view.propose_create(&draft, Posture::default()).unwrap();
    assert!(within("a draft", propose, |_| 3 * draft.len()).task_loop.get().len() > SIZE);
}
