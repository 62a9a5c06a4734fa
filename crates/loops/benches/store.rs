//! Large stores, each against one `JSON.parse` of it in Node. It needs Node and GNU time.

#![allow(
    clippy::cast_possible_truncation,
    clippy::cast_precision_loss,
    clippy::cast_sign_loss,
    clippy::unwrap_used
)]

use std::hint::black_box;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use chrono::{DateTime, Days, Utc};
use loop_rrule::{Schedule, Series};
use loop_schema::{LoopId, format_instant};
use loop_store::{Mode, STORE_FILE, Scopes, Store, TaskFilter};
use serde_json::{Value, json};

const LOOPS: usize = 10_000;
const RUNS: usize = 7;
const ZONES: [&str; 4] = ["America/Los_Angeles", "Europe/Berlin", "Asia/Tokyo", "Australia/Sydney"];
const PARSE: &str =
    "const text = fs.readFileSync(process.argv[1], 'utf8'), start = performance.now();
    JSON.parse(text); console.log((performance.now() - start) / 1000)";

/// Each command, with its goal as a share of the baseline.
const GOALS: [(&str, f64); 4] = [("list", 0.3), ("due", 0.7), ("check", 0.8), ("history", 1.5)];

#[derive(Clone, Copy, PartialEq)]
enum Shape {
    /// Each loop has ten tasks, and the file is indented.
    Plain,
    /// The same, with a fault in every row.
    Faulty,
    /// Each loop has an unknown field of 500 small objects, and no task. The file is compact.
    UnknownFields,
}

fn main() {
    // `cargo test --all-targets` builds and runs this too, without the flag.
    if !std::env::args().any(|arg| arg == "--bench") {
        return;
    }
    let one_loop = [("tasks --loop loop_00500", 0.5)];
    let (plain, baseline) = commands("Plain", Shape::Plain, &[&GOALS[..], &one_loop].concat());
    open_store(plain.path(), baseline);
    commands("With unknown fields", Shape::UnknownFields, &GOALS);
    commands("With a fault in every row", Shape::Faulty, &[("check", 2.0)]);
}

/// Times whole processes on a store, and returns it with its baseline in seconds.
fn commands(name: &str, shape: Shape, work: &[(&str, f64)]) -> (tempfile::TempDir, f64) {
    let stores = [LOOPS, LOOPS / 10].map(|loops| generate(loops, shape));
    let file = stores[0].path().join(STORE_FILE);
    let megabytes = file.metadata().unwrap().len() as f64 / 1e6;

    // The rounds interleave the baseline and the commands, so that a slow spell hits them alike.
    let (mut parses, mut samples) = (Vec::new(), vec![[Vec::new(), Vec::new()]; work.len()]);
    for _ in 0..RUNS {
        let output = Command::new("node")
            .args(["-e", PARSE])
            .arg(&file)
            .output()
            .expect("Node runs the baseline");
        parses.push(String::from_utf8(output.stdout).unwrap().trim().parse().unwrap());
        for ((args, _), samples) in work.iter().zip(&mut samples) {
            for (store, samples) in stores.iter().zip(samples) {
                samples.push(process(store.path(), args, i32::from(shape == Shape::Faulty)));
            }
        }
    }
    let baseline = quantile(parses, 0.5);
    println!("\n{name}: {megabytes:.0} MB; JSON.parse takes {:.0} ms", baseline * 1e3);
    for ((args, goal), samples) in work.iter().zip(samples) {
        let [large, small] = samples.map(|runs| {
            [0, 1].map(|part| quantile(runs.iter().map(|run| run[part]).collect(), 0.5))
        });
        println!("{args}: {:.0} ms, {:.0} MB", large[0] * 1e3, large[1]);
        at_most("time / baseline", large[0] / baseline, *goal);
        at_most("memory / file", large[1] / megabytes, 2.0);
        at_most("time at ten times the rows", large[0] / small[0], 12.0);
        at_most("memory at ten times the rows", large[1] / small[1], 12.0);
    }
    let [large, _] = stores;
    (large, baseline)
}

fn open_store(folder: &Path, baseline: f64) {
    // Each round asks for every loop once, in a scattered order. The first finds no row parsed yet.
    let store = Store::open(folder).unwrap();
    let view = || store.view("default", Scopes::of_role("admin")).unwrap();
    let round = |name: String, ask: &dyn Fn(LoopId)| {
        let times = (0..LOOPS).map(|n| {
            let (id, start) =
                (format!("loop_{:05}", n * 7919 % LOOPS).parse().unwrap(), Instant::now());
            ask(id);
            start.elapsed().as_secs_f64()
        });
        let p95 = quantile(times.collect(), 0.95);
        let verdict = if baseline / p95 >= 1e4 { "met" } else { "MISSED" };
        println!(
            "{name} on an open store: {:.1} µs at p95\n  baseline / time = {:.0}, at least 10000: {verdict}",
            p95 * 1e6,
            baseline / p95
        );
    };
    let open = |name, ask: &dyn Fn(LoopId)| {
        ["first", "later"].map(|when| round(format!("{name}, {when} time,"), ask))
    };
    open("get a loop", &|id| drop(black_box(view().get_task_loop(&id, Mode::Validate).unwrap())));
    open("one loop's tasks", &|id| {
        let mut filter = TaskFilter::default();
        filter.loop_ref = Some(id);
        assert_eq!(view().list_tasks(&filter).unwrap().tasks.len(), 10);
    });
}

/// The seconds and the peak megabytes of one whole process.
fn process(folder: &Path, args: &str, status: i32) -> [f64; 2] {
    let mut command = Command::new("time");
    command.args([
        "-f",
        "%M",
        env!("CARGO_BIN_EXE_loops"),
        "--json",
        "--role",
        "admin",
        "--now",
        "2026-12-15",
        "--data-dir",
    ]);
    let start = Instant::now();
    let output = command
        .arg(folder)
        .args(args.split(' '))
        .stdout(Stdio::null())
        .output()
        .expect("GNU time measures memory");
    let seconds = start.elapsed().as_secs_f64();
    assert_eq!(output.status.code(), Some(status));
    let kibibytes: f64 =
        String::from_utf8(output.stderr).unwrap().lines().last().unwrap().parse().unwrap();
    [seconds, kibibytes * 1024.0 / 1e6]
}

/// Loops of five kinds of schedule, each with the instances of its first ten occurrences, which
/// leaves up to 200 missed. Tasks are stored by age, so those of one loop lie far apart.
fn generate(count: usize, shape: Shape) -> tempfile::TempDir {
    let created: DateTime<Utc> = "2026-01-05T16:00:00Z".parse().unwrap();
    let (mut loops, mut tasks) = (Vec::new(), vec![Vec::new(); 10]);
    for n in 0..count {
        let (id, zone, start) =
            (format!("loop_{n:05}"), ZONES[n % 4], created + Days::new(n as u64 % 21));
        let rule = |rule| json!({"kind": "rrule", "rrule": rule, "dtstart": format_instant(start), "anchor_tz": zone});
        let recurrence = match n % 5 {
            0 => rule("FREQ=DAILY"),
            1 => rule("FREQ=WEEKLY;BYDAY=MO,WE,FR"),
            2 => rule("FREQ=MONTHLY;BYDAY=2TU"),
            3 => json!({"kind": "cron", "expression": "30 7 * * MON-FRI", "anchor_tz": zone}),
            _ => {
                json!({"kind": "interval", "every": 2, "unit": "week", "anchor_at": format_instant(start)})
            }
        };
        let row = |own: Value| {
            let scope = if shape == Shape::Faulty {
                "everyone"
            } else {
                ["personal", "project", "org"][n % 3]
            };
            let mut row = json!({
                "kind": "personal", "scope": scope, "title": format!("Look after the affairs of household {n}"), "workspace_id": "ws-home",
                "created": format_instant(created), "updated": format_instant(created), "truncated": false,
            });
            row.as_object_mut().unwrap().extend(own.as_object().unwrap().clone());
            row
        };
        for (index, next) in Schedule::new(&recurrence, Series::new(zone, None))
            .unwrap()
            .after(created)
            .take(if shape == Shape::UnknownFields { 0 } else { 10 })
            .enumerate()
        {
            let at = format_instant(next.at());
            tasks[index].push(row(json!({
                "schema": "knowtation.task/v0", "task_id": format!("task_{n:05}_{index}"), "status": "done", "due_at": at,
                "assignee_ref": null, "assigner_ref": null, "run_ref": null, "loop_ref": id, "occurrence_key": next.key(),
                "occurrence_at": at, "series_status_snapshot": "active", "artifact_links": [],
            })));
        }
        loops.push(row(json!({
            "schema": "knowtation.task_loop/v0", "loop_id": id, "status": "active", "recurrence": recurrence, "timezone": zone, "flow_id": null,
            "boundary_policy": "draft_only", "memory_links": [{"kind": "note", "ref": "note:plan"}], "handoff_refs": [], "until_at": null,
        })));
        if shape == Shape::UnknownFields {
            loops[n]["readings"] = "READINGS".into();
        }
    }
    let folder = tempfile::tempdir().unwrap();
    let store = json!({"vaults": {"default": {"task_loops": loops, "tasks": tasks.concat()}}});
    let text = if shape == Shape::UnknownFields {
        let readings: Value = (0..500).map(|n| json!({"n": n})).collect();
        store.to_string().replace("\"READINGS\"", &readings.to_string())
    } else {
        format!("{store:#}")
    };
    std::fs::write(folder.path().join(STORE_FILE), text).unwrap();
    folder
}

fn at_most(name: &str, ratio: f64, goal: f64) {
    println!(
        "  {name} = {ratio:.2}, at most {goal}: {}",
        if ratio <= goal { "met" } else { "MISSED" }
    );
}

fn quantile(mut values: Vec<f64>, share: f64) -> f64 {
    values.sort_by(f64::total_cmp);
    values[(values.len() as f64 * share) as usize]
}
