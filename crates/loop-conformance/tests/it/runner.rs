//! The command, and the protocol.

use std::fs;
use std::process::Command;

use loop_conformance::{Options, Reference, Suite};
use serde_json::{Value, json};

const RUNNER: &str = env!("CARGO_BIN_EXE_loop-conformance");

/// The exit status and the report.
fn run(args: &[&str]) -> (i32, Value) {
    let output = Command::new(RUNNER).args(["run", "--json"]).args(args).output().unwrap();
    (output.status.code().unwrap(), serde_json::from_slice(&output.stdout).unwrap())
}

fn counts(report: &Value) -> [u64; 3] {
    ["passed", "failed", "skipped"].map(|name| report[name].as_u64().unwrap())
}

#[test]
fn our_crates_pass_all_seven_tiers_in_process_and_through_the_protocol() {
    let (direct, piped) = (run(&[]), run(&["--timeout-ms", "60000", "--", RUNNER, "adapter"]));
    assert_eq!((direct.0, piped.0, &direct.1["tiers"]), (0, 0, &piped.1["tiers"]));
    let tiers = direct.1["tiers"].as_object().unwrap();
    assert_eq!(tiers.len(), 7);
    assert!(tiers.values().all(|tier| matches!(counts(tier), [(1..), 0, 0])));
}

#[test]
fn flags_select_cases_and_a_run_with_no_pass_fails() {
    let (status, report) = run(&["--level", "spec", "--tier", "e2e,security", "--filter", "trip"]);
    assert_eq!(
        (status, counts(&report), &report["cases"][0]["id"]),
        (0, [1, 0, 0], &json!("e2e/school-trip"))
    );
    assert_eq!(run(&["--filter", "no such case"]).0, 1);
}

#[test]
fn a_budget_and_known_failures_decide_the_verdict() {
    let folder = tempfile::tempdir().unwrap();
    let [known, junit] =
        ["known", "junit.xml"].map(|name| folder.path().join(name).to_str().unwrap().to_owned());
    fs::write(&known, "# slow\r\nperformance/reads/get # for now\r\n").unwrap();
    let get = |more: &[&str]| {
        let (status, report) = run(&[&["--filter", "reads/get", "--junit", &junit], more].concat());
        assert!(report["cases"][0]["p95_ms"].is_number());
        (status, counts(&report))
    };
    assert_eq!(get(&[]), (0, [1, 0, 0]));
    assert_eq!(get(&["--known-failures", &known]), (1, [0, 1, 0]));
    assert_eq!(get(&["--budget-ms", "0", "--known-failures", &known]), (1, [0, 0, 1]));
    assert_eq!(get(&["--budget-ms", "0"]), (1, [0, 1, 0]));
    let xml = fs::read_to_string(&junit).unwrap();
    assert!(
        xml.contains(r#"<testcase name="performance/reads/get""#)
            && xml.contains("<failure")
            && xml.contains("budget")
    );
}

#[test]
fn export_writes_every_case_unabbreviated() {
    let folder = tempfile::tempdir().unwrap();
    assert!(Command::new(RUNNER).arg("export").arg(folder.path()).status().unwrap().success());
    let case: Value = fs::read_to_string(folder.path().join("stress/loop-cap/201.json"))
        .unwrap()
        .parse()
        .unwrap();
    assert_eq!(case["steps"][0]["vault"]["task_loops"][200]["loop_id"], "loop_0200");
}

#[test]
fn the_results_in_the_docs_are_ours() {
    let page = include_str!("../../../../docs/adapter-protocol.md");
    let lines = page.lines().skip_while(|line| *line != "```jsonl").skip(1);
    let lines: Vec<Value> =
        lines.take_while(|line| *line != "```").map(|line| line.parse().unwrap()).collect();
    let step = |pair: &[Value]| {
        let mut step = pair[0].clone();
        step["expect"] = pair[1].clone();
        step
    };
    let mut case = step(&lines);
    case["then"] = lines[2..].chunks(2).map(step).collect();
    (case["id"], case["level"], case["clauses"]) = (json!("docs"), json!("spec"), json!(["a"]));

    let cases = json!([case]).to_string();
    let files = [
        ("conformance/suite.yaml", "clauses: [{id: a, text: b}]"),
        ("conformance/e2e/docs.yaml", &cases),
    ];
    let report = Suite::from_files(files).unwrap().run(&mut Reference, &Options::default());
    assert!(report.is_ok(), "{report}");
}

#[cfg(unix)]
mod broken_adapters {
    use super::*;

    /// A shell adapter that calls every id valid, after `misdeed` has seen the request.
    fn with(misdeed: &str, filter: &str) -> (i32, Value) {
        let script = format!(
            r#"echo '{{"operations": ["match_id"]}}'
            while read -r line; do
              {misdeed}
              id=${{line##*\"id\":}}; echo "{{\"id\": ${{id%%,*}}, \"result\": true}}"
            done"#
        );
        run(&[&format!("--filter={filter}"), "--timeout-ms", "1000", "--", "sh", "-c", &script])
    }

    #[test]
    fn a_crash_a_hang_or_garbage_fails_that_case_only() {
        assert_eq!(counts(&with(":", "-longest").1), [2, 0, 0]);
        for (misdeed, cause) in [
            ("exit 7", "ended without an answer"),
            ("exec sleep 20", "no answer"),
            ("echo hello", "garbage"),
            (r#"echo '{"id": 0, "result": true}'"#, "garbage"),
            ("exec cat /dev/zero", "limit"),
        ] {
            let (status, report) =
                with(&format!("case $line in *occurrence_key*) {misdeed};; esac"), "-longest");
            assert_eq!((status, counts(&report)), (1, [1, 1, 0]), "{misdeed}");
            assert!(report["cases"][0]["message"].as_str().unwrap().contains(cause), "{report}");
        }
    }

    #[test]
    fn a_run_ends_though_every_call_hangs_and_what_the_adapter_lacks_is_skipped() {
        let (status, report) = with("exec sleep 20", "unit/");
        assert!(matches!((status, counts(&report)), (1, [0, (10..), (100..)])));
        assert!(report.to_string().contains("keeps hanging"));
    }

    #[test]
    fn a_huge_answer_is_cut_short() {
        let huge = r#"printf '{"id": 1, "result": "%0999999d"}\n' 0; continue"#;
        let (status, report) = with(huge, "key-longest");
        let message = report["cases"][0]["message"].as_str().unwrap();
        assert!(status == 1 && message.contains("000…") && message.len() < 2000);
    }

    /// The adapter's child holds a pipe open, so reading to its end returns once that child is gone.
    #[test]
    fn a_hang_or_a_signal_ends_the_whole_group_and_leaves_no_folder() {
        use std::io::{BufRead, BufReader};
        use std::os::unix::process::ExitStatusExt;

        for (signal, timeout) in [(None, "2000"), (Some(2), "600000"), (Some(15), "600000")] {
            let (folder, temporary) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
            let pipe = folder.path().join("pipe");
            assert!(Command::new("mkfifo").arg(&pipe).status().unwrap().success());
            let script = r#"echo '{"operations": ["get_task_loop"]}'
                read -r line; (echo started; sleep 60; echo survived) >"$0" & wait"#;
            let mut runner = Command::new(RUNNER)
                .args(["run", "--filter", "starter/school-trip", "--timeout-ms", timeout])
                .args(["--", "sh", "-c", script])
                .arg(&pipe)
                .env("TMPDIR", temporary.path())
                .stdout(std::process::Stdio::null())
                .spawn()
                .unwrap();
            let mut lines = BufReader::new(fs::File::open(&pipe).unwrap()).lines();
            assert_eq!(lines.next().unwrap().unwrap(), "started");
            if let Some(signal) = signal {
                let kill = format!("kill -{signal} {}", runner.id());
                assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
            }
            assert_eq!(runner.wait().unwrap().signal(), signal);
            assert!(lines.next().is_none());
            assert_eq!(fs::read_dir(temporary.path()).unwrap().count(), 0);
        }
    }

    #[test]
    fn a_mute_or_absent_adapter_is_reported() {
        for command in [&["sleep", "20"][..], &["true"], &["echo", "hello"], &["no such program"]] {
            let (status, report) =
                run(&[&["--tier", "e2e", "--timeout-ms", "100", "--"], command].concat());
            assert!(matches!((status, counts(&report)), (1, [0, (1..), 0])));
            assert!(report["cases"][0]["message"].as_str().unwrap().contains("did not open"));
        }
    }
}

#[cfg(unix)]
#[test]
fn every_command_in_the_docs_and_the_help_works() {
    use crate::transcript::{check_docs, check_help};

    assert!(check_docs(RUNNER, |command| command.starts_with("loop-conformance")) > 2);
    let help = Command::new(RUNNER).arg("--help").output().unwrap().stdout;
    assert!(check_help(RUNNER, &String::from_utf8(help).unwrap()) > 0);
}
