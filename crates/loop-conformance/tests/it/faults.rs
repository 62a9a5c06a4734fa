//! Our adapter, wrapped with one fault at a time.

mod neighbours;

use std::path::Path;
use std::sync::LazyLock;
use std::{fs, io};

use loop_conformance::{
    Adapter, Hello, Level, Options, Outcome, Reference, Reply, Report, Suite, Tier,
};
use serde_json::{Value, json};

static SUITE: LazyLock<Suite> = LazyLock::new(|| Suite::embedded().unwrap());

/// The fault stands in for our adapter on one operation.
struct Faulty<F>(&'static str, F);

impl<F: Fn(Value) -> Reply> Adapter for Faulty<F> {
    fn open(&mut self) -> io::Result<Hello> {
        Reference.open()
    }

    fn call(&mut self, operation: &str, args: &Value) -> io::Result<Reply> {
        if operation == self.0 { Ok(self.1(args.clone())) } else { Reference.call(operation, args) }
    }
}

fn run(adapter: &mut dyn Adapter, tier: Tier, level: Level) -> Report {
    let mut options = Options::default();
    (options.tiers, options.level) = (vec![tier], level);
    SUITE.run(adapter, &options)
}

/// `fault` gets the arguments, and our own operation to call as it likes.
#[track_caller]
fn caught(
    tier: Tier,
    level: Level,
    operation: &'static str,
    fault: impl Fn(Value, &dyn Fn(&Value) -> Reply) -> Reply,
) -> Report {
    let ours = |args: &Value| Reference.call(operation, args).unwrap();
    let report = run(&mut Faulty(operation, |args| fault(args, &ours)), tier, level);
    assert!(report.total.failed > 0 && report.total.passed > 0, "{report}");
    report
}

fn replaced(value: &Value, old: &str, new: &str) -> Value {
    value.to_string().replace(old, new).parse().unwrap()
}

fn edited(reply: Reply, edit: impl FnOnce(&mut Value)) -> Reply {
    let Reply::Result(mut result) = reply else { return reply };
    edit(&mut result);
    Reply::Result(result)
}

fn store(args: &Value) -> std::path::PathBuf {
    Path::new(args["data_dir"].as_str().unwrap()).join("hub_flow_store.json")
}

fn rewrite(args: &Value, edit: impl FnOnce(&mut Value)) {
    if let Some(mut file) = fs::read_to_string(store(args)).ok().and_then(|text| text.parse().ok())
    {
        edit(&mut file);
        fs::write(store(args), file.to_string()).unwrap();
    }
}

const PROJECT: &str = "project_next_occurrence";
const LIST: &str = "list_task_loops";

#[test]
fn projecting_in_utc() {
    let report = caught(Tier::DataIntegrity, Level::Spec, PROJECT, |args, ours| {
        ours(&replaced(&args, "America/Los_Angeles", "UTC"))
    });
    let shown = report.to_string();
    for part in [
        "FAILED data-integrity/clock-changes/spring",
        "clause rrule.clock-changes: ",
        "input: project_next_occurrence {",
    ] {
        assert!(shown.contains(part), "{shown}");
    }
    assert!(
        shown.contains("\n    +      \"occurrenceAt\": \"2026-03-08T17:00:00.000Z\""),
        "{shown}"
    );
}

#[test]
fn ignoring_count() {
    caught(Tier::Unit, Level::Spec, PROJECT, |args, ours| {
        ours(&replaced(&args, "COUNT=", "COUNT=1000"))
    });
}

#[test]
fn ignoring_exdates() {
    caught(Tier::Unit, Level::Spec, PROJECT, |args, ours| {
        ours(&replaced(&args, "exdates", "ignored"))
    });
}

#[test]
fn the_calendar_year_in_a_week_key() {
    caught(Tier::DataIntegrity, Level::Spec, PROJECT, |args, ours| {
        edited(ours(&args), |next| {
            let [at, key] = ["occurrenceAt", "occurrenceKey"]
                .map(|name| next[name].as_str().unwrap().to_owned());
            next["occurrenceKey"] = format!("{}{}", &at[..4], &key[4..]).into();
        })
    });
}

#[test]
fn accepting_bysetpos() {
    caught(Tier::Unit, Level::Spec, "validate_task_loop_rrule", |args, ours| {
        ours(&replaced(&args, "BYSETPOS", "INTERVAL"))
    });
}

#[test]
fn accepting_blank_evidence() {
    caught(Tier::Unit, Level::Spec, "check_state", |args, ours| {
        ours(&replaced(&args, r#""evidence":"""#, r##""evidence":"#1""##))
    });
}

#[test]
fn a_leaked_scope() {
    caught(Tier::Security, Level::Spec, LIST, |mut args, ours| {
        args["visible_scopes"] = json!(["personal", "project", "org"]);
        ours(&args)
    });
}

#[test]
fn saying_that_a_hidden_loop_exists() {
    caught(Tier::Security, Level::Contract, "get_task_loop", |args, ours| match ours(&args) {
        Reply::Result(Value::Null)
            if fs::read_to_string(store(&args)).unwrap().contains(args["id"].as_str().unwrap()) =>
        {
            Reply::Error { code: "TASK_LOOP_SCOPE_DENIED".into(), detail: None }
        }
        reply => reply,
    });
}

#[test]
fn serving_a_note_body() {
    caught(Tier::Security, Level::Contract, "get_task_loop", |args, _| {
        let file: Value = fs::read_to_string(store(&args)).unwrap().parse().unwrap();
        let rows = file["vaults"]["default"]["task_loops"].as_array().unwrap();
        Reply::Result(json!(
            rows.iter().find(|row| row["loop_id"] == args["id"] && row["scope"] == "personal")
        ))
    });
}

#[test]
fn no_cap() {
    caught(Tier::Stress, Level::Spec, LIST, |args, _| {
        let file: Value = fs::read_to_string(store(&args)).unwrap().parse().unwrap();
        Reply::Result(json!({"loops": file["vaults"]["default"]["task_loops"], "truncated": false}))
    });
}

#[test]
fn seeding_twice() {
    caught(Tier::Integration, Level::Spec, LIST, |args, ours| {
        rewrite(&args, |file| {
            if let Some(Value::Array(rows)) = file.pointer_mut("/vaults/default/task_loops") {
                rows.extend(rows.clone());
            }
        });
        ours(&args)
    });
}

#[test]
fn an_open_posture() {
    caught(Tier::Integration, Level::Spec, "check_proposed", |mut args, ours| {
        args["rrule_enabled"] = true.into();
        ours(&args)
    });
}

#[test]
fn respelling_foreign_numbers() {
    caught(Tier::DataIntegrity, Level::Contract, LIST, |args, ours| {
        let reply = ours(&args);
        if fs::read_to_string(store(&args)).unwrap().contains("1.10") {
            rewrite(&args, |_| {});
        }
        reply
    });
}

#[test]
fn seeding_over_a_corrupt_store() {
    caught(Tier::DataIntegrity, Level::Contract, LIST, |args, ours| match ours(&args) {
        Reply::Error { .. } => fs::remove_file(store(&args)).map(|()| ours(&args)).unwrap(),
        reply => reply,
    });
}

#[test]
fn staying_due_after_the_instance_is_stored() {
    caught(Tier::E2e, Level::Contract, "due", |args, ours| {
        if fs::read_to_string(store(&args)).unwrap().contains("task_a") {
            rewrite(&args, |file| file["vaults"]["default"]["tasks"] = json!([]));
        }
        ours(&args)
    });
}

#[test]
fn a_quick_wrong_answer() {
    caught(Tier::Performance, Level::Spec, "get_task_loop", |_, _| Reply::Result(Value::Null));
}

#[test]
fn a_panic_fails_its_own_cases_only() {
    let report = caught(Tier::E2e, Level::Contract, "wake", |_, _| panic!("on purpose"));
    assert_eq!(report.total.failed, 2);
}

#[test]
fn an_older_or_unknown_tzdb_skips_only_the_cases_that_say_so() {
    struct Older(Option<&'static str>);
    impl Adapter for Older {
        fn open(&mut self) -> io::Result<Hello> {
            Ok(Hello::new(Reference.open()?.operations, self.0))
        }

        fn call(&mut self, operation: &str, args: &Value) -> io::Result<Reply> {
            assert!(!args.to_string().contains("expect"));
            Reference.call(operation, args)
        }
    }
    for tzdb in [Some("2025b"), Some("system"), None] {
        let report = run(&mut Older(tzdb), Tier::DataIntegrity, Level::Contract);
        let status =
            |name: &str| report.cases.iter().find(|case| case.id.ends_with(name)).unwrap().status;
        assert_eq!(
            (status("/zone-data-is-current"), status("/gap-moves-forward")),
            (Outcome::Skipped, Outcome::Passed)
        );
        assert!(report.is_ok());
    }
}
